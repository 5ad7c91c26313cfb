"""Generates Rigify's human and saves it at the path given."""

import os
import sys

import bpy

bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bones = bpy.context.object.data.edit_bones
bpy.ops.object.mode_set(mode="EDIT")
for bone in [*bones["face"].children_recursive, bones["face"]]:  # it takes most of the time to generate
    bones.remove(bone)
bpy.ops.object.mode_set(mode="OBJECT")
bpy.ops.pose.rigify_generate()
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
os._exit(0)
