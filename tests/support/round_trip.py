"""Passes the .blend given through Blender's own exporters and importers, and saves each bone's path beside it."""

import os
import sys

import bpy
import numpy as np

FORMATS = {
    "fbx": (
        lambda path: bpy.ops.export_scene.fbx(filepath=path, bake_anim_simplify_factor=0, add_leaf_bones=False),
        lambda path: bpy.ops.import_scene.fbx(filepath=path),
    ),
    "glb": (
        lambda path: bpy.ops.export_scene.gltf(filepath=path),
        lambda path: bpy.ops.import_scene.gltf(filepath=path),
    ),
    "bvh": (
        lambda path: bpy.ops.export_anim.bvh(filepath=path),
        lambda path: bpy.ops.import_anim.bvh(filepath=path, axis_forward="Y", axis_up="Z"),
    ),
}

blend = sys.argv[-1]
for suffix, (export, load) in FORMATS.items():
    bpy.ops.wm.open_mainfile(filepath=blend)
    frames = range(1, bpy.context.scene.frame_end + 1)
    export(f"{blend}.{suffix}")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    load(f"{blend}.{suffix}")
    [rig] = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    paths = {bone.name: [] for bone in rig.pose.bones}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        for bone in rig.pose.bones:
            paths[bone.name].append(rig.matrix_world @ bone.head)
    np.savez(f"{blend}.{suffix}.npz", **paths)
os._exit(0)
