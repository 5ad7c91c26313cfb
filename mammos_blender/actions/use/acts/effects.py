"""What the acts do to things. A held thing follows the hand as it was really posed, so it cannot jump or drift."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ....body.ik import ARMS
from ....body.kinematics import Pose, forward
from ....body.rotations import to_vector
from ....body.skeleton import BODY_JOINTS, Body
from ....core.numeric import FPS, UP, Floats, ease, frames, length
from ....job.performance import Change, Movement
from ....motion.curves import smooth
from ..behaviors.props import Prop
from ..behaviors.rigid import level, moved, rigid, turning
from ..story import Story, spun_by, switched_by
from .cueing import Timed
from .types import CLOSING, Happening

GRAVITY = 9.8  # m/s²
SLIDING = 0.5  # m/s, into a slot
SETTING_DOWN = frames(0.5)  # in which a thing comes to exactly its place, so that no error adds up
SPIN = 3.0  # turns a second; any faster would seem to stand still between frames
SPINNING_UP = 0.6  # seconds


def happenings_of(acts: Sequence[Sequence[Timed]], *events: str) -> list[tuple[int, int, Happening]]:
    """(frame, who, what), in order. In one frame a thing is given before it is taken."""
    found = [
        (start + happening.frame, who, happening)
        for who, own in enumerate(acts)
        for start, act in own
        for happening in act.happenings
        if happening.event in events
    ]
    return sorted(found, key=lambda each: (each[0], each[2].event == "take"))


def swings_of(acts: Sequence[Sequence[Timed]]) -> Iterator[Movement]:
    for who, own in enumerate(acts):
        for start, act in own:
            if act.motion is not None:
                yield from (Movement(thing, who, start, act.motion) for thing in (act.thing, *act.contents))


def carryings_of(
    story: Story,
    acts: Sequence[Sequence[Timed]],
    bodies: Sequence[Body],
    motions: Sequence[Pose],
    laid: Mapping[str, Floats],
) -> Iterator[Movement]:
    """`laid` has the first offsets of things that are not the artist's."""
    happenings = happenings_of(acts, "take", "release", "drop", "give")
    offsets = {happening.thing: np.eye(4) for _, _, happening in happenings} | dict(laid)
    offsets |= {swing.thing: swing.offsets[-1] for swing in sorted(swings_of(acts), key=lambda swing: swing.start)}
    for index, (frame, who, happening) in enumerate(happenings):
        name = happening.thing
        if happening.event == "take":
            later = ((at, other.offset) for at, _, other in happenings[index + 1 :] if other.thing == name)
            end, put = next(later, (len(motions[who]), None))
            taken = None if happening.pocket or frame < 0 else offsets[name]
            track = _in_hand(bodies[who], motions[who][max(frame, 0) : end + 1], happening, taken, put)
        elif happening.rest is not None and happening.event == "drop":
            track = _falling(story.props[name], offsets[name], happening.rest)
        else:
            continue
        offsets[name] = track[-1]
        yield Movement(name, who, max(frame, 0), track)


def _in_hand(body: Body, motion: Pose, taking: Happening, taken: Floats | None, put: Floats | None) -> Floats:
    """From the offset at which it is taken to that at which it is put down, where those are seen."""
    assert taking.hold
    joints, wrist = forward(body.rest[:BODY_JOINTS], motion), ARMS[taking.hold.side].end
    wrists = rigid(joints.orientations[:, wrist], joints.positions[:, wrist])
    track = wrists @ (np.linalg.inv(taking.hold.wrist) if taken is None else np.linalg.inv(wrists[0]) @ taken)
    if put is None:
        return track
    share = ease(np.arange(len(track)), max(len(track) - 1 - SETTING_DOWN, 0), len(track) - 1)[:, None]
    grips, turn = moved(track, taking.hold.grip[:3, 3]), to_vector(put[:3, :3] @ track[-1, :3, :3].T)
    return turning(grips, share * turn, share * (moved(put, taking.hold.grip[:3, 3]) - grips[-1])) @ track


def _falling(prop: Prop, offset: Floats, rest: Floats) -> Floats:
    """As the fingers open it slides until it is over its rest, and then falls."""
    way = rest - moved(offset, prop.bounds.mean(0))
    opening, sliding = CLOSING / FPS / 3, float(length(level(way))) / SLIDING + 1e-3
    falling = np.sqrt(2 * abs(way[2]) / GRAVITY) + 1e-3
    time = np.arange(frames(opening + sliding + falling) + 2) / FPS - opening
    fallen = np.clip((time - 0.8 * sliding) / falling, 0, 1) ** 2
    return rigid(np.eye(3), np.outer(ease(time, 0, sliding), level(way)) + np.outer(fallen, way[2] * UP)) @ offset


def changes_of(
    story: Story, acts: Sequence[Sequence[Timed]], count: int
) -> tuple[tuple[Change, ...], tuple[Movement, ...]]:
    """Each press turns all that a prop governs on if it is off, and off if it is on. Two switches may share a lamp."""
    levels: dict[int, Floats] = {}
    people: dict[int, list[int]] = {}
    spinning: dict[int, Prop] = {}
    for frame, who, happening in happenings_of(acts, "switch"):
        prop = story.props[happening.thing]
        behavior = next(behavior for behavior in prop.repertoire.behaviors if behavior.has("switch"))
        spinning |= dict.fromkeys(spun_by(prop) if behavior.effect == "spin" else [], prop)
        for index in switched_by(prop) if behavior.effect else [prop.index]:
            track = levels.setdefault(index, np.full(count, float(behavior.starts_on)))
            track[frame:] = 1 - track[frame]
            people.setdefault(index, []).append(who)
    things = story.geometry.things
    changes = (Change(things[index].name, tuple(people[index]), track) for index, track in levels.items())
    spins = (
        Movement(things[index].name, people[index][0], 0, _spin(prop, index, levels[index]))
        for index, prop in spinning.items()
    )
    return tuple(changes), tuple(spins)


def _spin(prop: Prop, index: int, levels: Floats) -> Floats:
    """About the axis along which the part is thinnest, through the middle of its area."""
    corners = prop.geometry.corners(prop.geometry.owned_by(prop.geometry.family(index)))
    areas = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) + 1e-12
    middle = np.average(corners.mean(1), axis=0, weights=areas)
    axis = np.linalg.eigh(np.cov(corners.reshape(-1, 3).T, aweights=areas.repeat(3)))[1][:, 0]
    lagging = np.concatenate([np.full(frames(2.5 * SPINNING_UP), levels[0]), levels])
    speed = smooth(lagging, SPINNING_UP)[: len(levels)]
    return turning(middle, np.outer(2 * np.pi * SPIN * np.cumsum(speed) / FPS, axis))
