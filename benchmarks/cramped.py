"""Two rooms joined by a passage 55 cm wide. In roomy scenes the planner alone keeps arms off the walls."""

import bpy

from mammos_blender.cast.types import Cast, Person, Step

PASSAGE = 0.55  # metres
_SHELL: list[tuple[tuple[float, ...], tuple[float, ...]]] = [((0, 0, -0.05), (10, 4, 0.1))]  # centres and sizes
_SHELL += [((0, y, 1.2), (10, 0.1, 2.4)) for y in (-2, 2)] + [((x, 0, 1.2), (0.1, 4, 2.4)) for x in (-5, 5)]
_PARTITIONS = [((0, side * (1 + PASSAGE / 4), 1.2), (3, 2 - PASSAGE / 2, 2.4)) for side in (-1, 1)]


def build() -> Cast:
    """Replace Blender's scene with the rooms, and give a cast that goes through the passage and back."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for centre, size in _SHELL + _PARTITIONS:
        bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    people = []
    for name, x in (("Host", -3.3), ("Guest", 3.3)):
        steps = Step("stand", at=(x, 1, 0)), Step("stand", at=(-x, -1, 0)), Step("stand", 1, at=(3.3, x / 6, 0))
        people.append(Person(name, steps))
    return Cast(tuple(people))
