"""How fast a populated scene plays, and how long Blender's own bake of the same armatures takes.

python -m benchmarks.playback POPULATED.blend [--frames N] [--nla-bake PEOPLE]
"""

import argparse
import time
from pathlib import Path

import bpy

from mammos_blender.blender.bake.keyframes import assign, slot_of
from mammos_blender.blender.blend_files import open_scene
from mammos_blender.blender.data import stored_traces
from mammos_blender.blender.populate import object_mode


def shot_seconds() -> float:
    scene = bpy.context.scene
    return (scene.frame_end - scene.frame_start + 1) * scene.render.fps_base / scene.render.fps


def frames_per_second(most_frames: int | None = None) -> float:
    """Stepping through the open scene's frames from its first, as the viewport does, but with nothing drawn.

    Each step evaluates all that shows in the viewport: keys, bones, and the skinning of the meshes.
    """
    scene = bpy.context.scene
    frames, current = range(scene.frame_start, scene.frame_end + 1)[:most_frames], scene.frame_current
    scene.frame_set(frames[-1])  # builds the dependency graph
    began = time.perf_counter()
    for frame in frames:
        scene.frame_set(frame)
    seconds = time.perf_counter() - began
    scene.frame_set(current)
    return len(frames) / seconds


def nla_bake_seconds(most_people: int | None = None, most_frames: int | None = None) -> float:
    """Object > Animation > Bake Action, with Visual Keying, of all bones of the cast or of its first so many.

    The scene stays as it is shown, with everybody in it. Afterwards they play their own actions again.
    """
    scene, objects = bpy.context.scene, bpy.context.view_layer.objects
    frames = range(scene.frame_start, scene.frame_end + 1)[:most_frames]
    rigs = [baked.rig for baked in stored_traces.recall(scene).values()][:most_people]
    playing, actions = [(rig.animation_data.action, slot_of(rig.animation_data)) for rig in rigs], {*bpy.data.actions}
    with object_mode():
        for obj in objects:
            obj.select_set(obj in rigs)
        objects.active = rigs[0]
        began = time.perf_counter()
        bpy.ops.nla.bake(
            frame_start=frames[0], frame_end=frames[-1], only_selected=False, visual_keying=True, bake_types={"POSE"}
        )
        seconds = time.perf_counter() - began
    for rig, each in zip(rigs, playing, strict=True):
        assign(rig, *each)
    bpy.data.batch_remove({*bpy.data.actions} - actions)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--frames", type=int, help="time only the first so many")
    parser.add_argument("--nla-bake", type=int, metavar="PEOPLE", help="also time Blender's bake of so many")
    args = parser.parse_args()
    open_scene(args.scene)
    print(f"{len(stored_traces.recall(bpy.context.scene))} people play at {frames_per_second(args.frames):.1f} fps")
    if args.nla_bake:
        print(f"nla.bake takes {nla_bake_seconds(args.nla_bake, args.frames):.1f} s")


if __name__ == "__main__":
    main()
