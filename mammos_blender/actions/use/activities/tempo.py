"""One act as it comes out this time: never twice alike, and for as long as there is time."""

from dataclasses import replace

import numpy as np

from ....core.numeric import Floats, frames
from ..acts.types import Act, Mark
from ..behaviors.rigid import rigid

MOOD = frames(1.2)  # between two draws of the tempo
SLOWNESS = (0.88, 1.5)  # times that a stretch may take of its own time
DRIFT = 0.013  # metres by which hands that go with the body stray, as a standard deviation
DRIFTING = frames(4.0)  # between two draws of that
BURST, THOUGHT = (2.0, 7.0), (0.8, 3.0)  # seconds for which fingers work, and then keep still


def varied(act: Act, rng: np.random.Generator) -> Act:
    knots = np.arange(0, act.length + 2 * MOOD, MOOD)
    slowness = np.clip(rng.lognormal(0.03, 0.2, len(knots) - 1), *SLOWNESS)
    warped = np.append(0, np.cumsum(MOOD * slowness))
    strays = DRIFT * rng.standard_normal((3, act.length // DRIFTING + 2)).clip(-2, 2)
    changes = np.cumsum([frames(rng.uniform(*span)) for _ in knots for span in (BURST, THOUGHT)])

    def when(frame: int) -> int:
        return round(float(np.interp(frame, knots, warped)))

    def this_time(mark: Mark) -> Mark:
        stray: Floats = np.array([np.interp(mark.frame / DRIFTING, np.arange(len(axis)), axis) for axis in strays])
        wrist = rigid(np.eye(3), stray) @ mark.wrist if mark.space == "body" else mark.wrist
        thinking = np.searchsorted(changes, mark.frame) % 2
        return replace(mark, frame=when(mark.frame), wrist=wrist, stir=None if thinking else mark.stir)

    left, right = ([this_time(mark) for mark in marks] for marks in act.hands)
    postures = {when(frame): posture for frame, posture in act.postures.items()}
    looks = [replace(look, frame=when(look.frame)) for look in act.looks]
    happenings = [replace(each, frame=when(each.frame)) for each in act.happenings]
    return replace(
        act, length=when(act.length), hands=(left, right), postures=postures, looks=looks, happenings=happenings
    )


def cut(act: Act, done: int) -> Act:
    """Broken off at that frame, or as soon after as the hands have got there."""
    done = max(done, act.busy_frames[0])
    length = done + act.length - act.done

    def until(marks: list[Mark]) -> list[Mark]:
        kept = [mark for mark in marks[:-1] if mark.frame < done] or marks[:1]
        last = marks[1] if len(kept) == 1 else kept[-1]
        return [*kept, replace(last, frame=done), replace(marks[-1], frame=length)]

    left, right = (until(marks) if marks else [] for marks in act.hands)
    postures = {frame: posture for frame, posture in act.postures.items() if frame <= done}
    postures |= {done: postures[max(postures)]} if postures else {}
    looks = [look for look in act.looks if look.frame <= done]
    looks += [replace(look, frame=done) for look in looks[-1:] if len(looks) < len(act.looks)]
    return replace(act, length=length, hands=(left, right), postures=postures, looks=looks)
