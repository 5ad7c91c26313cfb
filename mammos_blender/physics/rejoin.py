"""From the end of a reaction back into the planned motion.

A walker goes on in the planned gait, beside the route and off its timing, and makes both good step by step. What is
left of the difference in pose then dies away. Feet stay where they came down until they next lift.
"""

from dataclasses import replace

import numpy as np
from scipy.interpolate import interp1d

from ..body.kinematics import Pose, forward
from ..body.rotations import about, from_vector, inverse, to_vector
from ..body.skeleton import BODY_JOINTS, pair
from ..core.numeric import FPS, Floats, Ints, ease, frames, length
from ..motion.compose import fading
from ..motion.gait.contacts import Footprints, strides_of
from ..motion.gait.foot_lock import feet_of, plant
from .planned_motion import HALT, Setting
from .simulation import Reaction
from .steps.stepper import REGAINED

FADED = frames(0.7)  # after which the difference in pose is gone


def rejoined(setting: Setting, reaction: Reaction) -> Setting:
    """With the reaction in its motion, and with the prints that follow from it."""
    planned, rest = setting.motion, setting.body.rest[:BODY_JOINTS]
    result = Pose(planned.pelvis.copy(), planned.rotations.copy())
    last = reaction.first + len(reaction.motion) - 1
    shown = slice(reaction.first, min(last + 1, len(planned)))
    result.paste(shown, reaction.motion[: shown.stop - shown.start])
    if last + 1 >= len(planned):
        return replace(setting, motion=result)

    lead, now = reaction.lead * FPS, np.arange(last - 1, len(planned))
    offsets, walk_ends = _offsets(setting, reaction.astray, last + lead)
    span = min(abs(lead) * 0.6 / REGAINED[1] + FPS, max(walk_ends - last, FPS))
    read = np.clip(now + lead * ease(now - last, span, 0), 0, len(planned) - 1)
    prints = _reprinted(setting.prints[0], offsets[0], read, now), _reprinted(setting.prints[1], offsets[1], read, now)
    strides = strides_of(offsets, len(planned))
    tracks = np.dstack([strides.position, strides.heading]), strides.root()[0]
    feet, root = (interp1d(np.arange(len(planned)), track, axis=0)(read) for track in tracks)
    changed = np.flatnonzero((np.abs(feet).max((1, 2)) > 1e-5) | (read != now) | (now <= last + FADED))
    count = min(changed[-1] + frames(0.5), len(now))
    read, feet, root = read[:count], feet[:count], root[:count]
    earlier = np.floor(read).astype(int)
    base = planned[earlier].towards(planned[np.minimum(earlier + 1, len(planned) - 1)], read - earlier)

    ends = reaction.motion[-2:]
    joints, real = forward(rest, base), forward(rest, ends)
    ankles = joints.positions[:, pair("ankle")] + feet[..., :3]
    ankles += fading(real.positions[:, pair("ankle")] - ankles[:2], count, FADED)
    turns = about((0, 0, 1), feet[..., 3]) @ joints.orientations[:, pair("ankle")]
    off_level = to_vector(real.orientations[:, pair("ankle")] @ inverse(turns[:2]))
    turns = from_vector(fading(off_level, count, FADED)) @ turns
    pelvis = base.pelvis + root
    pelvis += fading(ends.pelvis - pelvis[:2], count, FADED)
    off_pose = to_vector(inverse(base.rotations[:2]) @ ends.rotations)
    onward = Pose(pelvis, base.rotations @ from_vector(fading(off_pose, count, FADED)))
    onward = plant(rest, onward, replace(feet_of(rest, onward), ankles=ankles, orientations=turns))
    result.paste(slice(last + 1, last - 1 + count), onward[2:])
    return replace(setting, motion=result, prints=prints)


def _reprinted(prints: Footprints, offsets: Footprints, read: Floats, now: Ints) -> Footprints:
    plant, lift = (each + np.interp(each, read, now - read) for each in (prints.plant, prints.lift))
    position, heading = prints.position + offsets.position, prints.heading + offsets.heading
    return replace(prints, position=position, heading=heading, plant=plant, lift=lift)


def _offsets(setting: Setting, astray: Floats, frame: float) -> tuple[tuple[Footprints, Footprints], float]:
    """For each planned print, how far from it the foot lands; and the frame at which the walk ends."""
    plants = np.sort(np.concatenate([prints.plant[prints.plant > frame + 1e-3] for prints in setting.prints]))
    walk = plants[: np.argmax(np.diff(plants, prepend=frame, append=np.inf) > HALT * FPS)]
    latest = astray[np.argmax([prints.plant[prints.plant <= frame + 1e-3][-1] for prints in setting.prints])]
    steps = max(min(len(walk) - 1, float(length(latest[:2])) / REGAINED[0] * 1.3 + 1), 1)

    def of(side: int) -> Footprints:
        prints = setting.prints[side]
        number = np.searchsorted(plants, prints.plant, "right")
        places = np.where(number[:, None] == 0, astray[side], np.maximum(1 - number / steps, 0)[:, None] * latest)
        return Footprints(places[:, :3], places[:, 3], prints.plant, prints.lift)

    return (of(0), of(1)), float(walk[-1]) if len(walk) else frame
