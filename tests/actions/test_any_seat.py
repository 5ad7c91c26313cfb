"""Seats over the range of real furniture are sat on cleanly, or refused with a cure that works."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender.actions.sit.already_seated import Settled
from mammos_blender.body.kinematics import forward
from mammos_blender.body.rotations import heading_of
from mammos_blender.body.skeleton import pair
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import wrap
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.review.sketch import sketch
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Geometry
from tests.support import rooms
from tests.support.diners import STAND, meal, objects, sit_at
from tests.support.perches import bench, mattress, office_chair, stool


def chair_of(rng):
    height, width, depth = rng.uniform((0.42, 0.42, 0.42), (0.49, 0.54, 0.5))
    if rng.integers(2):
        return office_chair(height=height, pad=(low := rng.uniform(0.15, 0.3), low + 0.2), arms=rng.uniform() < 0.3)
    back = rooms.box((-depth / 2, -width / 2, height), (0.03 - depth / 2, width / 2, height + rng.uniform(0.3, 0.55)))
    return rooms.join(rooms.table(length=depth, width=width, height=height), back)


def nook(seed, **changed):
    """A chair at a table whose edge is the line x = 0, with a wall behind and one to its right. Gives the pin too."""
    rng = np.random.default_rng(seed)
    sizes = {"behind": rng.uniform(0.6, 1.5), "beside": rng.uniform(0.4, 1.5)} | changed
    middle, turn = (rng.uniform(-0.3, -0.05), 0.0), rng.uniform(-0.4, 0.4)
    meshes = {
        "Room": rooms.room(7, 6),
        "Table": rooms.table((0.4, 0.3), length=0.8, width=1.4, height=rng.uniform(0.72, 0.78)),
        "Chair": rooms.placed(chair_of(rng), middle, turn),
        "Wall": rooms.box((-sizes["behind"] - 0.1, -1.6, 0), (-sizes["behind"], 0.5, 2)),
        "Cupboard": rooms.box((-1.6, -sizes["beside"] - 0.4, 0), (1, -sizes["beside"], 2)),
    }
    return survey(objects(meshes, heading := rng.uniform(0, 7))), sit_at(*middle, heading), heading


def assert_clean(done, heading=None):
    assert not done.animation.flaws
    touches = done.touches()
    assert len(np.unique(touches.frame[touches.depth > 0.06])) < 0.03 * len(done.frames())
    if heading is not None:
        assert abs(wrap(heading_of(done.stay().anchor.pose.rotations[0]) - heading)) < 0.7


@pytest.mark.parametrize("seed", range(16))
def test_a_chair_at_a_table_is_sat_on_or_its_cure_works(seed):
    scene, sit, heading = nook(seed)
    try:
        done = meal(scene, [STAND, sit, STAND], first=seed % 4)
    except StepError as error:
        assert "Leave 0.8 m of floor behind it" in str(error)
        scene, sit, heading = nook(seed, behind=0.8 + 0.55)  # its back is that far from the table at the most
        done = meal(scene, [STAND, sit, STAND], first=seed % 4)
    assert_clean(done, heading)


def cubicle():
    walls = (
        rooms.box((-0.9, -0.85, 0), (-0.85, 0.25, 1.5)),
        *(rooms.box((-0.9, y, 0), (0.6, y + 0.05, 1.5)) for y in (-0.9, 0.85)),
    )
    desk = rooms.box((0, -0.85, 0.71), (0.6, 0.85, 0.74))
    return {"Room": rooms.room(), "Cubicle": rooms.join(*walls, desk), "Chair": office_chair((-0.15, 0), 0.3)}


def test_in_a_cubicle_the_chair_is_turned_and_the_sitter_faces_the_desk():
    done = meal(survey(objects(cubicle())), [STAND, sit_at(-0.15, 0), STAND])
    turns = heading_of(done.animation.movements[0].offsets[:, :3, :3])
    assert np.ptp(np.unwrap(turns)) > 0.8
    assert abs(heading_of(done.stay().anchor.pose.rotations[0])) < 0.1
    assert_clean(done)


def booth():
    """A bench with a back, along a fixed table."""
    seat = rooms.join(bench((-0.18, 0), np.pi / 2), rooms.box((-0.45, -0.8, 0), (-0.38, 0.8, 0.9)))
    top = rooms.join(rooms.box((0.05, -0.8, 0.71), (0.85, 0.8, 0.75)), rooms.box((0.55, -0.1, 0), (0.65, 0.1, 0.71)))
    return rooms.join(rooms.room(), seat, top)


def test_one_shuffles_along_a_bench_to_its_middle():
    done = meal(survey(booth()), [STAND, sit_at(-0.18, 0), STAND])
    hips = done.stay().anchor.routine.hips
    assert abs(hips[0, 1]) > 0.5 and abs(hips[-1, 1]) < 0.15
    assert_clean(done, 0.0)


def test_somebody_who_never_gets_up_needs_no_way_in():
    ends = (rooms.box((-0.5, y, 0), (0.9, y + 0.05, 1.2)) for y in (-0.87, 0.82))
    scene = survey(rooms.join(booth(), *ends))
    with pytest.raises(StepError, match="one cannot get on to the seat"):
        meal(scene, [STAND, sit_at(-0.18, 0)])
    done = meal(scene, [sit_at(-0.18, 0)])
    assert isinstance(done.stay().anchor.routine, Settled)
    assert_clean(done, 0.0)


def short_person(furniture, *steps):
    cast = Cast((Person("Kim", steps, appearance=Appearance(height=1.45)),))
    return perform(objects({"Room": rooms.room(), "Seat": furniture}), cast, Settings())


def test_short_legs_climb_on_to_a_high_chair_and_hang():
    done = short_person(rooms.chair(height=0.57), STAND, Step("sit"))
    (role,) = done.roles
    assert forward(role.figure.body.rest, role.motion[-1]).positions[pair("foot"), 2].min() > 0.08
    assert not done.warnings


def test_a_stool_above_the_hips_is_named_and_its_cures_work():
    with pytest.raises(
        StepError, match=r"0\.86 m high, and this person's hips only 0\.7\d m\. Lower it to (0\.\d+)"
    ) as refusal:
        short_person(stool(height=0.86), STAND, Step("sit"))
    assert not short_person(stool(height=float(refusal.value.cure.split()[3])), STAND, Step("sit")).warnings
    assert not short_person(stool(height=0.86), Step("sit")).warnings


def test_a_chair_that_is_out_of_scale_is_named_with_the_factor():
    def at_desk(factor):
        chair = rooms.chair()
        meshes = {"Chair": rooms.placed(Geometry(factor * chair.vertices, chair.triangles), (-0.15, 0))}
        return survey(objects({"Room": rooms.room(), "Desk": rooms.table((0.4, 0), length=0.8, width=1.6), **meshes}))

    steps = [STAND, replace(sit_at(-0.15, 0), at=(-0.15, 0, 0.7))]
    with pytest.raises(StepError, match=r'"Chair" is about 1\.4 times life size.* Scale it by 0\.70'):
        meal(at_desk(1.45), steps)
    assert_clean(meal(at_desk(1.45 * 0.7), steps), 0.0)


def test_a_mattress_on_the_floor_is_lain_on():
    done = perform(
        objects({"Room": rooms.room(), "Mattress": mattress()}),
        Cast((Person("A", (STAND, Step("lie"), STAND)),)),
        Settings(),
    )
    (role,) = done.roles
    assert role.motion.pelvis[:, 2].min() < 0.35 and not done.warnings


def test_the_sketch_tells_usable_seats_from_others():
    shut_in = rooms.join(
        rooms.chair((-2.7, 0)),
        *(rooms.box((x, y, 0), (-1.9, y + 0.1, 1.2)) for x, y in ((-3, -0.4), (-3, 0.3))),
        rooms.box((-2, -0.4, 0), (-1.9, 0.4, 1.2)),
    )
    found = sketch(objects({"Room": rooms.room(), "Free": rooms.chair((1, 1)), "Built in": shut_in}))
    free, blocked = (found.reasons[row] for row in np.argsort(-found.seats[:, 0]))
    assert not free and '"Built in" cannot be pulled out' in blocked
    assert len(found.shapes["seats"]) == len(found.shapes["refused"]) == 3
