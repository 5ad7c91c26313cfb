"""What a scene shows, and what comes back when it is exported and imported into an empty file.

As a script it does that with the .blend given, and saves each format's points and colours beside it.
"""

import os
import pickle
import re
import sys
from pathlib import Path

import bpy
import numpy as np

IMPORTERS = {".glb": bpy.ops.import_scene.gltf, ".fbx": bpy.ops.import_scene.fbx, ".usdc": bpy.ops.wm.usd_import}
PICTURES = 7


def plain(name):
    """USD spells names its own way, and the glTF importer numbers a mesh that is skinned and blinks."""
    return re.sub(r"\W", "_", name.removesuffix(".001")).lstrip("_")


def shown(frames):
    """For each frame, each rendered mesh's vertices in the world, in metres."""
    scene, found = bpy.context.scene, []
    for frame in frames:
        scene.frame_set(frame)
        found.append(points := {})
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            if each.object.type == "MESH" and not each.object.hide_render:
                own, matrix = np.empty((len(each.object.data.vertices), 3), np.float32), np.array(each.matrix_world)
                each.object.data.vertices.foreach_get("co", own.ravel())
                world = (own @ matrix[:3, :3].T + matrix[:3, 3]) * scene.unit_settings.scale_length
                points[plain(each.object.name)] = world
    return found


def frames_of(scene):
    return np.linspace(scene.frame_start, scene.frame_end, PICTURES).round().astype(int).tolist()


def colours():
    """Each material's, as the importers set it."""
    found = {}
    for material in (each for each in bpy.data.materials if each.node_tree):
        inputs = [socket for node in material.node_tree.nodes for socket in node.inputs if not socket.is_linked]
        chosen = [each for each in inputs if each.identifier in ("Base Color", "A_Color", "B_Color")]
        found[plain(material.name)] = [tuple(each.default_value)[:3] for each in chosen]
    return found


def state():
    kinds = [getattr(bpy.data, name) for name in dir(bpy.data)]
    blocks = [each for kind in kinds if isinstance(kind, bpy.types.bpy_prop_collection) for each in kind]
    context = bpy.context
    selection = context.active_object, context.selected_objects, context.mode
    return [(block.name, block.users) for block in blocks], context.scene, context.scene.frame_current, selection


def main(blend):
    sys.path.insert(0, str(Path(__file__).parents[2]))
    import mammos_blender

    bpy.ops.wm.open_mainfile(filepath=blend)
    frames, fps, before = frames_of(bpy.context.scene), bpy.context.scene.render.fps, state()
    for suffix in IMPORTERS:
        mammos_blender.export(blend + suffix)
    found = {"untouched": state() == before}
    for suffix, load in IMPORTERS.items():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.scene.render.fps = fps
        load(filepath=blend + suffix)
        found[suffix] = shown(frames), colours()
    Path(blend + ".pickle").write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    main(sys.argv[-1])
    os._exit(0)
