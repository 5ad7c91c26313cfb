"""The artist's own motion at a step, through the whole solver. The clips are made here."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from mammos_blender.actions.clip import LEAD
from mammos_blender.body.ik import ARMS, LEGS
from mammos_blender.body.kinematics import Pose, forward, skin_points
from mammos_blender.body.rotations import about, facing, heading_of
from mammos_blender.body.skeleton import pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, frames, length, unit
from mammos_blender.job.clips import ArtistClip
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from tests.support.rooms import chair, join, room
from tests.support.strollers import joints, sharpest, slide, story

LIMBS = np.array([bone for limb in (*LEGS, *ARMS) for bone in pairwise(limb.joints)])
HALL, STAND = join(room(8, 6), chair((3, 2), np.pi)), Step("stand", seconds=0.5, at=(-3, -2, 0))


@cache
def clip(kind):
    """A giant swings both arms out and back: while standing, while sitting, or while walking 2.5 m."""
    rest, motion = story()
    gone = motion.pelvis[:, 0] - motion.pelvis[0, 0]
    first, last = (int(np.argmax(gone > metres)) for metres in (1.0, 3.5))
    motion = {"still": motion[0].repeated(61), "seated": motion[-1].repeated(61), "walk": motion[first:last]}[
        kind
    ].opened()
    swing = np.sin(np.linspace(0, np.pi, len(motion)))[:, None] ** 2
    motion.rotations[:, pair("shoulder")] = (
        about((0, 1, 0), swing * [-1.3, 1.3]) @ motion.rotations[:, pair("shoulder")]
    )
    return ArtistClip(kind, 1.3 * rest, Pose(1.3 * motion.pelvis, motion.rotations))


def played(*people, geometry=HALL):
    cast = Cast(tuple(Person(f"P{who}", steps) for who, steps in enumerate(people)))
    return perform(geometry, cast, Settings(clips={kind: clip(kind) for kind in ("still", "seated", "walk")})).roles


def limbs(rest, motion):
    """In the frame of the first pose's hips."""
    return unit(np.diff(joints(rest, motion)[:, LIMBS], axis=2)[:, :, 0]) @ facing(heading_of(motion.rotations[0, 0]))


def degrees_off(role, kind, first, chosen=np.s_[:]):
    source = clip(kind)
    ours = limbs(role.figure.body.rest, role.motion[first : first + len(source.motion)])
    return np.degrees(np.arccos((ours * limbs(source.rest, source.motion)).sum(-1).clip(-1, 1)))[chosen].mean()


@pytest.mark.parametrize("kind", ["still", "walk"])
def test_it_is_played_at_its_pin_joined_smoothly_and_on_planted_feet(kind):
    (role,) = played((STAND, Step("stand", at=(0, 0, 0), clip=kind), STAND))
    rest, first, count = role.figure.body.rest, frames(role.holds[1][0]), len(clip(kind).motion)
    assert degrees_off(role, kind, first) < 5
    assert length(role.motion.pelvis[first + count // 2, :2]) < 0.05
    assert sharpest(rest, role.motion) < 90 and slide(rest, role.motion[first - 30 : first + count + 60]) < 3
    soles = skin_points(role.figure.body.skin, forward(rest, role.motion))[..., 2].min(1)
    assert np.abs(soles).max() < 0.02


def test_it_is_looped_to_fill_its_seconds_from_the_first_frame_on():
    (role,) = played((Step("stand", seconds=7, clip="still"),))
    assert max(degrees_off(role, "still", lap * 60) for lap in range(3)) < 5
    assert role.holds[0][1] >= 7 and sharpest(role.figure.body.rest, role.motion) < 40


def test_a_walk_goes_on_from_where_each_lap_ends():
    (role,) = played((Step("stand", seconds=2 * len(clip("walk").motion) / FPS + 1, at=(0, 0, 0), clip="walk"),))
    assert length(role.motion.pelvis[-1] - role.motion.pelvis[0]) > 4


def test_others_walk_round_it():
    dancer, walker = played(
        (Step("stand", seconds=12, at=(0, 0, 0), face=(0, 3, 1), clip="still"),),
        (replace(STAND, at=(0.7, -2.5, 0)), replace(STAND, at=(0.7, 2.5, 0))),
    )
    theirs, mine = (joints(role.figure.body.rest, role.motion) for role in (dancer, walker))
    assert length(theirs[:, :, None] - mine[:, None]).min() > 0.15


@pytest.mark.parametrize("kind", ["seated", "still"])
def test_a_sitter_plays_it_without_leaving_the_seat(kind):
    (role,) = played((Step("sit", seconds=1, at=(3, 2, 0.45)), Step("sit", at=(3, 2, 0.45), clip=kind)))
    assert degrees_off(role, kind, frames(role.holds[1][0]) + LEAD, np.s_[26:35, 4:]) < 10
    assert np.ptp(role.motion.pelvis, axis=0).max() < 0.02 and sharpest(role.figure.body.rest, role.motion) < 40


def test_one_that_does_not_fit_is_refused_with_the_room_that_it_needs():
    with pytest.raises(PopulateError, match=r'P0, step 1 \(stand\): the clip "walk" needs 1\.\d by 3\.\d m of clear'):
        played((Step("stand", clip="walk"),), geometry=room(2.4, 2.2))
    with pytest.raises(PopulateError, match=r'the clip "walk" moves the hips by 2\.\d m, which no seat allows'):
        played((Step("sit", clip="walk"),))
