"""Staged people and plans, for testing the layers of life without a scene."""

from dataclasses import replace
from functools import cache

import numpy as np

from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.ik import ARMS, reach
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.relaxed_hands import relaxed_fingers
from mammos_blender.body.rotations import about, facing, from_vector
from mammos_blender.body.skeleton import FINGER_JOINTS, JOINT, pair
from mammos_blender.cast.action_table import Posture
from mammos_blender.contact.scenery import Scenery
from mammos_blender.core.numeric import frames
from mammos_blender.core.seeds import Seeds
from mammos_blender.motion.life.enliven import enliven
from mammos_blender.motion.options import MotionOptions
from mammos_blender.motion.take import take_of
from mammos_blender.plan.types import Anchor, Itinerary, Meeting, Plan, Visit
from mammos_blender.scene.field.patches import field_of

FLOOR = np.array([[[-20, -10, 0], [20, -10, 0], [0, 20, 0.0]]])


@cache
def figure(who):
    return make_figure(np.random.default_rng(who))


def anchor(who, action, x, y, degrees):
    rest = figure(who).body.rest
    vectors = np.zeros((55, 3))
    vectors[pair("shoulder")] = np.radians([[0, 78, 0], [0, -78, 0]])
    vectors[pair("elbow")] = np.radians([[0, 0, -16], [0, 0, 16]])
    if action == "sit":
        vectors[pair("hip"), 0], vectors[pair("knee"), 0] = np.radians([-85, 85])
    if action == "lie":
        vectors[0, 0], vectors[pair("hip"), 0] = np.radians([-90, -3])
    rotations = from_vector(vectors)
    rotations[FINGER_JOINTS] = relaxed_fingers()
    pose = Pose(np.array([0, 0, rest[0, 2] if action == "stand" else 0.6]), rotations)
    if action == "sit":
        joints = forward(rest, pose).positions
        for arm, hip, knee, sign in zip(ARMS, pair("hip"), pair("knee"), (-1, 1), strict=True):
            lap = 0.6 * joints[hip] + 0.4 * joints[knee] + [-0.03 * sign, 0, 0.11]
            pose.rotations[arm.middle] = pose.rotations[arm.middle] @ about((1, 0, 0), 0.8)
            pose = reach(rest, pose, arm, lap, about((0, 0, 1), sign * np.radians(100)))
    spot, heading = np.array([x, y, 0.0]), np.radians(degrees)
    return Anchor(Posture(action), pose.moved(facing(heading), spot), spot, heading)


def staying(anchor, count):
    way = Itinerary(
        (Visit(anchor, 0, 0, count - 1, count - 1),), np.tile(anchor.spot, (count, 1)), np.full(count, anchor.heading)
    )
    return way, Pose(np.tile(anchor.pose.pelvis, (count, 1)), np.tile(anchor.pose.rotations, (count, 1, 1, 1)))


def gliding(who, visits, position, heading):
    """Someone carried along a track in their standing pose."""
    pose = anchor(who, "stand", 0, 0, -90).pose
    still = Pose(np.tile(pose.pelvis, (len(heading), 1)), np.tile(pose.rotations, (len(heading), 1, 1, 1)))
    return Itinerary(tuple(visits), position, heading), still.moved(facing(heading), position)


class Staged:
    def __init__(self, people, meetings=(), seed=0, **settings):
        ways, self.before = zip(*people, strict=True)
        self.plan = Plan(ways, tuple(meetings))
        self.bodies = [figure(who).body for who in range(len(ways))]
        takes = [
            replace(
                take_of(body, motion),
                on_foot=np.zeros(len(motion), bool),
                resting=np.full(len(motion), float(any(visit.anchor.sits_down for visit in way.visits))),
            )
            for body, motion, way in zip(self.bodies, self.before, ways, strict=True)
        ]
        self.faces = enliven(self.plan, takes, Scenery(field_of(FLOOR)), MotionOptions(Seeds(seed), **settings))
        self.motions = [take.motion for take in takes]
        self.joints = [forward(body.rest, motion) for body, motion in zip(self.bodies, self.motions, strict=True)]

    def at(self, who, joint):
        return self.joints[who].positions[:, JOINT[joint]]

    def ahead(self, who, joint):
        return -self.joints[who].orientations[:, JOINT[joint], :, 1]


def together(places, seconds, **settings):
    """People who hold (action, x, y, degrees) throughout, and talk if there are several."""
    count = frames(seconds)
    people = [staying(anchor(who, *place), count) for who, place in enumerate(places)]
    return Staged(people, [Meeting(tuple(range(len(places))), 0, count - 1)] if len(places) > 1 else [], **settings)


def ring(count, radius):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return [("stand", radius * np.cos(a), radius * np.sin(a), np.degrees(a) + 180) for a in angles]


STANDING_PAIR = ring(2, 0.55)
SEATED_PAIR = [("sit", 0, 0, 10), ("sit", 1.5, 0, 170)]
SOFA = [("sit", 0, 0, -90), ("sit", 0.7, 0, -90)]
BEDSIDE = [("lie", 0, 0, -90), ("stand", 1.0, -0.2, 150)]
