"""Score a scene and its casts with every part on, then with each part off. Prints a Markdown table.

python -m benchmarks.ablation [SCENE.blend CAST.json ...] [--seeds N]

With no files it uses a built-in cramped passage.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from mammos_blender.blender.blend_files import open_scene
from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.cast.json_files import read_cast
from mammos_blender.cast.types import Cast
from mammos_blender.core.numeric import Floats
from mammos_blender.core.seeds import Seeds
from mammos_blender.job.performance import Movement
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.field.patches import field_of
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Field, Site

from . import cramped
from .routes import route_variety
from .scores import score
from .stages import anchors_of, animated, scheduled

VARIANTS = {
    "everything on": (PlanOptions(), MotionOptions()),
    "no gestures": (PlanOptions(), MotionOptions(gestures=False)),
    "no eye contact": (PlanOptions(), MotionOptions(eye_contact=False)),
    "no collision term": (PlanOptions(avoidance=False), MotionOptions()),
    "no local field": (PlanOptions(), MotionOptions(local_field=False)),
    "no Neural Mapper": (PlanOptions(mapper=False), MotionOptions()),
    "no refinement": (PlanOptions(), MotionOptions(refinement=False)),
    # Refinement hides the field's worth.
    "neither field nor refinement": (PlanOptions(), MotionOptions(local_field=False, refinement=False)),
}


def measure(scene: Site, cast: Cast, seed: int) -> Iterator[tuple[str, str, Floats]]:
    """Samples by variant and score. All variants share the seed's bodies and anchors."""
    seeds = Seeds(seed)
    bodies = [make_figure(seeds.random("figure", person.name)).body for person in cast.people]
    anchors = anchors_of(scene, cast, bodies, PlanOptions(seeds))
    planned = {}
    for variant, (planning, moving) in VARIANTS.items():
        if (planner := (planning.avoidance, planning.mapper)) not in planned:
            spread = route_variety(scene, cast, bodies, anchors, planning, seeds=5).spread
            planned[planner] = scheduled(scene, cast, bodies, anchors, replace(planning, seeds=seeds)), spread
        plan, spread = planned[planner]
        animation = animated(scene, cast, plan, bodies, replace(moving, seeds=seeds))
        for name, samples in score(_unmoved(scene, animation.movements), plan, bodies, animation.motions):
            yield variant, name, samples
        yield variant, "route diversity, cm", np.array([100 * spread])


def _unmoved(scene: Site, movements: Sequence[Movement]) -> Field:
    """Without the chairs that people pull out, which are no longer where the scene has them."""
    geometry, names = scene.geometry, {movement.thing for movement in movements}
    moved = [part for n, thing in enumerate(geometry.things) if thing.name in names for part in geometry.family(n)]
    return field_of(geometry.corners(~geometry.owned_by(moved))) if moved else scene.field


def _open_each(files: list[Path]) -> Iterator[Cast]:
    """Make each scene Blender's current one, and give its cast."""
    if not files:
        yield cramped.build()
    for blend, cast in zip(files[::2], files[1::2], strict=True):
        open_scene(blend)
        yield read_cast(cast)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="*", metavar="SCENE CAST")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    if len(options.files) % 2:
        parser.error("give a cast after each scene")
    table = {variant: defaultdict[str, list[Floats]](list) for variant in VARIANTS}
    for cast in _open_each(options.files):
        geometry, space = read_geometry(bpy.context.evaluated_depsgraph_get(), set())
        scene = survey(geometry)
        for seed in range(options.seeds):
            for variant, name, samples in measure(scene, space.place(cast), seed):
                table[variant][name].append(samples)
    names = list(table["everything on"])
    print("| | " + " | ".join(names) + " |\n|---|" + "--:|" * len(names))
    for variant, row in table.items():
        figures = (f"{np.concatenate(row[name]).mean():.{3 if name.startswith('non') else 2}f}" for name in names)
        print(f"| {variant} | " + " | ".join(figures) + " |")


if __name__ == "__main__":
    main()
