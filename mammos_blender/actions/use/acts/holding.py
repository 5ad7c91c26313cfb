"""How one thing is held, in either hand or both. All is in the space of the thing as the artist left it."""

from dataclasses import dataclass, replace

import numpy as np

from ....body.limbs import frame
from ....body.rotations import about, rotate
from ....body.skeleton import Body
from ....core.numeric import UP, Floats, arctan2, bearing, length, unit
from ..behaviors.props import Prop, nearest_on
from ..behaviors.rigid import level, moved, point, reflection, rigid, turning
from ..behaviors.types import CARRY, Behavior, Key
from .grips import HANDLE, LEFT, RIGHT, HandShape, closed_on, mirror_image, other_side, pointing, shape_of, wrist_at

HAND_SPAN = 0.16  # metres round a grip in which fingers may touch
HAND_WIDTH = 0.075  # metres
PALM_PATCH = 0.035  # metres round the middle of the palm that lie on a thing
MOST_SLANT = np.radians((28, 58))  # of the hand across a thing, to spare the wrist: as a rule, and overhead
UPRIGHT_SLANT = np.radians(14)  # of a hand that comes down on an upright thing, and will have to raise it
PINCH_PITCH = np.radians(12)  # keeps the wrist off the table
PINCH_DEPTH = 0.095  # metres from a flat thing's edge to the fingertips
USUAL_CARRY = Key(0.0, (-0.17, -0.3, -0.33), space="body")


@dataclass(frozen=True, eq=False)
class Hold:
    prop: Prop
    swivel: Floats  # (4, 4) the turn that the thing's symmetry allowed; mirrored for the left hand
    grip: Floats  # (4, 4) the frame that keys aim: along, palm and their cross product, at the middle of the grasp
    wrist: Floats  # (4, 4)
    shape: HandShape
    side: int = RIGHT
    second: Floats | None = None  # (4, 4) the other wrist, if the thing takes two hands

    @property
    def ahead(self) -> Floats:
        """The way that the holder's arms come."""
        if self.second is None:
            return pointing(self.side, self.wrist)
        return np.cross((self.second - self.wrist)[:3, 3], (2 * self.side - 1) * UP)

    def tip(self, behavior: Behavior | None) -> Floats:
        if behavior is None or behavior.tip is None:
            return self.grip[:3, 3]
        return nearest_on(self.prop.corners, moved(self.swivel, behavior.tip))

    def placed(self, key: Key, tip: Floats, heading: Floats) -> Floats:
        """The thing's offset, in a key's space, that puts the tip on the key's hand.

        A key without directions keeps the thing as it is carried, by somebody whose body has the axes `heading`.
        """
        if key.along and key.palm:
            rotation = frame(np.array(key.along), np.array(key.palm)) @ self.grip[:3, :3].T
        elif (carry := self.carry_key).along:
            rotation = heading @ self.placed(carry, tip, heading)[:3, :3]
        else:
            ahead = self.grip[:3, 0] if abs(self.grip[2, 0]) < 0.9 else -self.grip[:3, 1]
            rotation = heading @ about(UP, np.radians((-110, -70)[self.side]) - bearing(ahead))
        return rigid(rotation, np.array(key.hand) - rotation @ tip)

    @property
    def carry_key(self) -> Key:
        carry = self.prop.repertoire.named(CARRY)
        keys = [key for key in carry.keys if key.hand and key.space == "body"] if carry and carry.held else []
        key = keys[-1] if keys else USUAL_CARRY
        return left_handed(key) if self.side == LEFT else key


def left_handed(key: Key) -> Key:
    """The mirror image of a key that goes with the body."""
    if key.space not in ("body", "head"):
        return key
    hand, along, palm, gaze = (
        each and point(other_side(np.array(each))) for each in (key.hand, key.along, key.palm, key.gaze)
    )
    side = "right" if key.side == "left" else "left" if key.side == "right" else key.side
    return replace(key, hand=hand, along=along, palm=palm, gaze=gaze, side=side)


def middle_plane(taking: Behavior) -> Floats:
    """(4, 4) the reflection that swaps left and right, for whoever takes the thing."""
    key = next(key for key in taking.keys if key.event == "take")
    ahead = np.array(key.along) if taking.stand is None else np.subtract(taking.pivot, taking.stand)
    return reflection(taking.pivot, np.cross(UP, level(ahead)))


def swivels(behavior: Behavior) -> Floats:
    """(symmetry, 4, 4)"""
    return turning(behavior.pivot, np.outer(2 * np.pi * np.arange(behavior.symmetry) / behavior.symmetry, UP))


def from_the_other_side(taking: Behavior) -> Floats:
    """(4, 4) in place of a swivel, for a handle that somebody offers: half way round it, and above their hand."""
    key = next(key for key in taking.keys if key.event == "take")
    thumb = unit(np.cross(np.array(key.along), np.array(key.palm)))
    return turning(key.hand or (), np.pi * thumb, HAND_WIDTH * thumb)


def take_hold(body: Body, prop: Prop, taking: Behavior, swivel: Floats, side: int, shoulder: Floats) -> Hold:
    """The grasp that the key with the event "take" stands for, on this mesh and from this side."""
    key = next(key for key in taking.keys if key.event == "take")
    swivel = swivel @ middle_plane(taking) if side == LEFT else swivel
    centre, axes = moved(swivel, key.hand or ()), frame(*rotate(swivel[:3, :3], np.array([key.along, key.palm])))
    if key.grip == "pen":
        shape = shape_of(body, side, key.grip)
        return Hold(
            prop, swivel, rigid(axes, centre), wrist_at(side, axes[:, 0], axes[:, 1], shape.point, centre), shape, side
        )
    along, palm, aside = axes.T
    to_edge = float(length(np.ptp(prop.bounds, axis=0))) / 2 * (key.grip == "pinch")
    surface = prop.surface(centre, max(HAND_SPAN, to_edge))
    surface = np.concatenate([surface, centre[None]])  # never empty, wherever the key is
    local = rotate(axes.T, surface - centre)
    if key.grip == "pinch":
        edge = local[np.abs(local[:, 2]) < PALM_PATCH / 2, 0].min()
        centre = centre + min(edge + PINCH_DEPTH, -0.6 * edge) * along
        local = rotate(axes.T, surface - centre)
    depth = local[length(local[:, [0, 2]]) < PALM_PATCH, 1].min(initial=0)

    wanted = unit(centre - shoulder + 0.2 * UP)  # the elbow hangs below the line from the shoulder
    most = np.interp((centre - shoulder)[2], (0.25, 0.55), MOST_SLANT)
    slant = np.clip(arctan2(-wanted @ aside, wanted @ along), -most, most)
    thumbward = 2 * side - 1
    slant = thumbward * min(thumbward * slant, UPRIGHT_SLANT) if thumbward * aside[2] > 0.9 else slant
    turn = about(palm, slant) @ about(aside, PINCH_PITCH * (key.grip == "pinch"))
    target = centre + (depth + HANDLE * (key.grip == "wrap")) * palm
    wrist = wrist_at(side, turn @ along, turn @ palm, shape_of(body, side, key.grip).point, target)
    felt = moved(np.linalg.inv(wrist), surface)
    second = mirror_image(swivel @ middle_plane(taking) @ np.linalg.inv(swivel), wrist) if key.side == "both" else None
    return Hold(prop, swivel, rigid(axes, centre), wrist, closed_on(body, side, key.grip, felt), side, second)
