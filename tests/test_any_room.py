"""Random rooms and casts end in a sound performance or a clear error, never in a traceback."""

import bpy
import numpy as np
import pytest

from benchmarks.stages import plan_of
from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import FPS, length
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.plan import planner
from mammos_blender.plan.timeline.schedule import schedule
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support import rooms
from tests.support.stage import add_mesh
from tests.support.talkers import figure


def cluttered(rng):
    """Furniture thrown into a room, even overlapping, and the whole turned and moved; and the floor's height."""
    size, shift = rng.uniform(2.5, 7, 2), rng.uniform(-12, 12, 3)
    parts = [rooms.room(*size, ceiling=bool(rng.integers(2)))]
    for thing in (rooms.sofa, rooms.bed, *rng.choice([rooms.chair, rooms.table], rng.integers(4))):
        parts.append(thing(rng.uniform(-0.4, 0.4, 2) * size, rng.uniform(0, 7)))
    for _ in range(rng.integers(4)):
        crate = rooms.box((0, 0, 0), rng.uniform(0.02, 0.9, 3))
        parts.append(rooms.placed(crate, rng.uniform(-0.5, 0.5, 2) * size, rng.uniform(0, 7)))
    return rooms.placed(rooms.join(*parts), shift, rng.uniform(0, 7)), shift[2]


def story(rng):
    def step(interaction=None):
        return Step(str(rng.choice(["stand", "sit", "lie"], p=[0.6, 0.3, 0.1])), interaction, rng.uniform(0, 2))

    return Cast(tuple(Person(name, (step(), step(1))[:: rng.choice([1, -1])]) for name in ("Host", "Guest")))


def as_read(geometry, floor, rng):
    """Through a Blender scene in any unit, up to a kilometre from the origin."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    unit, far = rng.choice([1, 0.01, 0.001, 0.0254, 0.3048]), rng.uniform(-1000, 1000, 3) * rng.integers(2)
    bpy.context.scene.unit_settings.scale_length = unit
    room = add_mesh(geometry)
    room.scale, room.location = (1 / unit,) * 3, far / unit
    found, space = read_geometry(bpy.context.evaluated_depsgraph_get(), set())
    return found, floor + far[2] - space.origin[2]


def outcome(seed):
    rng = np.random.default_rng(seed)
    room, cast = cluttered(rng), story(rng)
    geometry, floor = as_read(*room, rng)
    try:
        roles = perform(geometry, cast, Settings(seed)).roles
    except StepError as error:
        assert str(error).startswith(("Host, step", "Guest, step"))
        return "refused"
    for role in roles:
        joints = forward(role.figure.body.rest, role.motion).positions
        assert np.isfinite(joints).all()
        assert joints[:, pair("foot"), 2].min() > floor + 0.02
        assert (length(np.diff(joints[:, JOINT["head"]], 2, axis=0)) * FPS**2).max() < 25
        for step, (start, end) in zip(role.person.steps, role.holds, strict=True):
            assert end - start >= step.least_seconds - 1 / FPS
    assert length(roles[0].motion.pelvis - roles[1].motion.pelvis).min() > 0.45
    return "played"


@pytest.mark.parametrize("first", [0, 6])
def test_a_random_room_is_played_or_refused(first):
    assert [outcome(seed) for seed in range(first, first + 6)].count("played") >= 2


def test_places_that_block_each_other_are_chosen_again(monkeypatch):
    tries = []

    def blocked_once(*arguments):
        tries.append([[stay.anchor.spot for stay in person] for person in arguments[3]])
        if len(tries) == 1:
            raise StepError("Host", 1, "stand", "the way there is blocked", "Move it")
        return schedule(*arguments)

    monkeypatch.setattr(planner, "schedule", blocked_once)
    cast = Cast((Person("Host", (Step("stand"), Step("stand"))),))
    plan = plan_of(survey(rooms.room()), cast, [figure(0).body], PlanOptions())
    assert length(np.subtract(*tries)).max() > 0.5
    assert plan.itineraries[0].position[0] == pytest.approx(tries[1][0][0])
