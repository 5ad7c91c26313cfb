"""Drawing a thing from a trouser pocket, and putting it back."""

from dataclasses import replace

import numpy as np

from ....body.ik import LEGS
from ....cast.action_table import Posture
from ....core.numeric import UP, frames, unit
from ..acts.grips import wrist_at
from ..acts.holding import Hold, take_hold
from ..acts.types import CLOSING, RETURNING, Act, Doer, Happening, Mark, idle_mark
from ..behaviors.props import Prop

# In the left thigh's space: the way that the pocket faces, and metres from the hip joint down to the wrist.
POCKETS = {Posture.STANDING: ((0.85, -0.53, 0.0), 0.03), Posture.SEATED: ((0.5, -0.87, 0.0), 0.1)}
HAND_DEPTH = 0.035  # metres from the cloth to the wrist
FINDING = frames(0.7)  # in which a hand goes to its pocket, or comes from it


def drawing(doer: Doer, prop: Prop) -> Act:
    taking = prop.repertoire.with_event("take")
    assert taking
    behind = np.subtract(taking.keys[-1].hand or (), taking.keys[-1].along or ()) + 0.2 * UP
    hold = take_hold(doer.body, prop, taking, np.eye(4), doer.side, behind)
    pocket, taken = _pocket(doer, hold), FINDING + CLOSING
    marks = [Mark(0), replace(pocket, frame=FINDING, fingers=hold.shape.opened), replace(pocket, frame=taken)]
    marks.append(idle_mark(doer.body, hold, hold.side, taken + FINDING))
    return replace(_act(hold, marks, Happening(taken, "take", prop.name, hold=hold, pocket=True)), hold=hold)


def stowing(doer: Doer) -> Act:
    hold = doer.hold
    assert hold
    pocket, there = _pocket(doer, hold), FINDING + CLOSING // 2
    marks = [idle_mark(doer.body, hold, hold.side, 0), replace(pocket, frame=there)]
    marks += [replace(pocket, frame=there + CLOSING, fingers=hold.shape.opened), Mark(there + RETURNING)]
    return _act(hold, marks, Happening(there, "release", hold.prop.name, pocket=True))


def _act(hold: Hold, marks: list[Mark], happening: Happening) -> Act:
    return Act(marks[-1].frame, ([], marks) if hold.side else (marks, []), happenings=[happening])


def _pocket(doer: Doer, hold: Hold) -> Mark:
    """The palm lies on this body's own thigh, with the fingers down it."""
    facing, down = POCKETS[doer.anchor.posture]
    skin, outward = doer.body.skin, np.array(facing) * (1 - 2 * hold.side, 1, 1)
    thigh = skin.offsets[skin.joints[:, 0] == LEGS[hold.side].root, 0]
    girth = (thigh[thigh[:, 2] > -0.25] @ outward).max(initial=0.07)
    wrist = wrist_at(hold.side, -UP, -outward, np.zeros(3), (girth + HAND_DEPTH) * outward - down * UP)
    return Mark(0, "thigh", wrist, hold.shape.fingers, lead=0.1 * unit(outward + 1.5 * UP))
