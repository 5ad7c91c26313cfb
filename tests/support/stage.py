"""Putting things into a Blender scene for tests, and reading them back."""

import bpy
import numpy as np

from mammos_blender.body.skeleton import JOINTS


def add_mesh(geometry, name="Room", collection=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(geometry.vertices.tolist(), [], geometry.triangles.tolist())
    return add_object(name, mesh, collection)


def add_object(name, data=None, collection=None, at=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.location = at
    (collection or bpy.context.scene.collection).objects.link(obj)
    return obj


def add_collection(name):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    return collection


def tag(cast):
    """Enter a cast as an artist would, through the operators."""
    for person in cast.people:
        bpy.ops.mammos.character_add(name=person.name)
        character = bpy.context.object.mammos
        character.start_here = False
        for index, step in enumerate(person.steps):
            if index:
                bpy.ops.mammos.step_add()
            stored = character.steps[index]
            stored.action, stored.interaction, stored.seconds = step.action, step.interaction or 0, step.seconds or 0
            if step.at:
                bpy.context.scene.cursor.location = step.at
                bpy.ops.mammos.pin_add()


def joint_matrices(rig, frames):
    """(frames, 55, 4, 4) in the world, in metres, as Blender plays them."""
    scene, matrices = bpy.context.scene, []
    for frame in frames:
        scene.frame_set(int(frame), subframe=frame % 1)
        matrices.append(np.array(rig.matrix_world) @ np.array([rig.pose.bones[name].matrix for name in JOINTS]))
    return np.array(matrices) * scene.unit_settings.scale_length


def joint_positions(rig, frames):
    return joint_matrices(rig, frames)[..., :3, 3]


def curves(owner):
    action = owner.animation_data.action
    if bpy.app.version < (4, 4):
        return action.fcurves
    return action.layers[0].strips[0].channelbag(owner.animation_data.action_slot).fcurves


def keys(owner):
    """Each channel's (frame, value) rows."""
    found = {}
    for curve in curves(owner):
        rows = found[curve.data_path, curve.array_index] = np.empty((len(curve.keyframe_points), 2), np.float32)
        curve.keyframe_points.foreach_get("co", rows.ravel())
    return found


def inventory():
    """The names of everything in the file."""
    kinds = ("objects", "meshes", "armatures", "materials", "actions", "collections", "scenes", "shape_keys")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
