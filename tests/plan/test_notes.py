"""A director's notes, and meetings where people would have them."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT
from mammos_blender.cast.rules import check_cast
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, frames, length, unit
from mammos_blender.job.settings import Settings
from mammos_blender.job.shot_constraints import ShotConstraints
from mammos_blender.pipeline import perform
from tests.support.rooms import chair, join, lounge, room

STAND = Step("stand")
STORY = Cast(
    (
        Person("Ann", (Step("sit", seconds=3), Step("stand", 1), STAND)),
        Person("Bo", (STAND, Step("stand", 1), Step("sit"))),
        Person("Cy", (Step("stand", seconds=4), STAND)),
    )
)


def noted(who, number, cast=STORY, **notes):
    people, steps = list(cast.people), list(cast.people[who].steps)
    steps[number] = replace(steps[number], **notes)
    people[who] = replace(people[who], steps=tuple(steps))
    return replace(cast, people=tuple(people))


def places(done):
    return np.array([stay.pin for trace in done.traces for stay in trace.stays])


@pytest.mark.parametrize(("who", "number", "frame", "fps"), [(0, 0, 41, 24), (0, 1, 701, 25), (2, 0, 334, 60)])
def test_a_hold_ends_at_its_frame_and_nobodys_place_moves(who, number, frame, fps):
    settings = Settings(constraints=ShotConstraints(1, fps))
    plain, done = (perform(lounge(), cast, settings) for cast in (STORY, noted(who, number, leave_at=frame)))
    assert done.warnings == () and 1 + done.roles[who].holds[number][1] * fps == pytest.approx(frame)
    assert length(places(done) - places(plain)).max() < 0.01
    if number:  # the partner is not left to walk away first
        assert done.roles[1].holds[1][1] >= done.roles[0].holds[1][1] - 1 / FPS


def test_a_frame_that_cannot_be_met_is_given_its_reason():
    (warning,) = perform(lounge(), noted(0, 1, leave_at=20), Settings()).warnings
    assert warning.startswith("Ann, step 2 (stand): leaves at frame") and "they get there only at frame" in warning


@pytest.mark.parametrize("activity", [None, "read"])
def test_a_timed_look_begins_and_ends_at_its_frames(activity):
    target = np.array([0.0, 1.6, 2.4])
    step = Step("sit", seconds=10, activity=activity, look_at=tuple(target), look_from=120, look_until=200)
    role = perform(join(room(), chair((-1.5, 0))), Cast((Person("Ann", (step,)),)), Settings(idle_amount=0)).roles[0]
    joints, head = forward(role.figure.body.rest, role.motion), JOINT["head"]
    off = np.degrees(
        np.arccos((-joints.orientations[:, head, :, 1] * unit(target - joints.positions[:, head])).sum(-1))
    )
    assert off[130:200].max() < 15 and off[:85].min() > 30 and off[250:].min() > 30


def visited(action):
    host = Person("Ann", (Step("sit", activity="read", seconds=3), Step(action, 1)))
    guest = Person("Bo", (Step("stand", at=(9, 0, 0), offstage=True), Step("stand", 1)))
    return perform(
        join(room(20, 6), chair((-8, 0)), chair((6, 2))), noted(0, 0, Cast((host, guest)), at=(-8, 0, 0.45)), Settings()
    )


def test_a_visitor_comes_to_a_sitter_who_reads_until_then():
    done = visited("sit")
    ann, bo = done.roles
    assert np.ptp(ann.motion.pelvis, axis=0).max() < 0.15 and bo.holds[0][1] < 1.5
    assert 1 < bo.holds[1][0] - ann.holds[0][1] < 5


def test_a_sitter_who_rises_for_a_visitor_goes_only_a_few_steps():
    ann = visited("stand").roles[0]
    assert length(ann.motion.pelvis[frames(ann.holds[1][0])] - ann.motion.pelvis[0]) < 3


def test_a_long_wait_is_reported():
    people = Person("Ann", (Step("stand", 1, 3),)), Person("Bo", (Step("stand", seconds=30), Step("stand", 1)))
    (warning,) = perform(room(), Cast(people), Settings()).warnings
    assert warning.startswith("Ann, step 1 (stand): waits 3") and "s for Bo" in warning


@pytest.mark.parametrize(
    ("cast", "message"),
    [
        (noted(0, 2, leave_at=50), "a last step is held to the end"),
        (noted(0, 0, gait="run"), "cannot have gait"),
        (noted(0, 0, greeting="wave"), "a greeting, but no interaction"),
        (noted(1, 1, noted(0, 1, greeting="wave"), greeting="handshake"), "both a wave and a handshake"),
        (noted(0, 2, together=1), "nobody else has together 1"),
        (noted(1, 2, noted(0, 2, together=1), together=1, gait="run"), "some of those who go there together run"),
        (noted(1, 1, noted(0, 2, together=1), together=1), "wait for each other forever"),
        (noted(0, 0, look_from=5), "has no look_at"),
        (noted(0, 0, look_at="Bo", look_from=50, look_until=20), "look_until is 20, which comes before"),
    ],
)
def test_notes_that_cannot_be_played_are_refused(cast, message):
    with pytest.raises(PopulateError, match=message):
        check_cast(cast)
