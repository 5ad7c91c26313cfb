"""Blinks, the speaker's jaw and the listeners' nods."""

from collections.abc import Sequence

import numpy as np

from ...body.kinematics import Pose
from ...body.skeleton import JOINT
from ...core.numeric import FPS, Floats, ease, frames, length
from ..curves import spells, turned
from .attention import Attention
from .speaking_turns import Turn

BLINK = np.array([0.5, 1.0, 1.0, 0.65, 0.3, 0.1])  # frame by frame: lids fall faster than they rise
BLINK_SECONDS = (1.5, 6.0)  # from one to the next
LEAST_BLINK_GAP = frames(0.8)
BLINKING_SHIFT = np.radians(20)  # people blink as they look this far across
DOZE_SECONDS = (1.5, 2.5)  # after lying down alone: when the lids start to fall, and when they are shut

SYLLABLE_SECONDS = (0.17, 0.3)
JAW_OPENING = np.radians([2.5, 8.0])
JAW_AJAR = np.radians(1.2)  # between the syllables of a phrase

NOD_CHANCE = 0.55  # at the end of each phrase heard
NOD_SECONDS = (0.38, 0.55)
NOD_DEPTH = np.radians([4.0, 9.0])
NOD_DECAY = 0.65  # from each dip to the next
GREETING_NOD, GREETING_NOD_SECONDS = np.radians(12), (0.65, 0.85)


def blinks(attention: Attention, rng: np.random.Generator) -> Floats:
    """(T,) from 0, open, to 1, shut."""
    count = len(attention.look)
    shifts = np.flatnonzero(length(np.diff(attention.look + attention.glance, axis=0)) > BLINKING_SHIFT)
    lids = np.zeros(count + len(BLINK))
    now = frames(rng.uniform(0.3, 3.0))
    while now < count:
        lids[now : now + len(BLINK)] = BLINK
        due = now + frames(rng.uniform(*BLINK_SECONDS))
        now = int(shifts[shifts > now + LEAST_BLINK_GAP].min(initial=due))
    return lids[:count]


def dozing(count: int, start: int, end: int) -> Floats:
    """(count,) the lids of someone who lies alone between those frames."""
    time = np.arange(count)
    waking = ease((end - time) / FPS, 0.4, 0.8) if end < count else 1.0
    return ease((time - start) / FPS, *DOZE_SECONDS) * waking


def syllables_of(turns: Sequence[Turn], rng: np.random.Generator) -> list[slice]:
    least, phrases = frames(SYLLABLE_SECONDS[0]), (phrase for turn in turns for phrase in turn.phrases)
    spans = (span for start, end in phrases for span in spells(start, end - least // 2, SYLLABLE_SECONDS, rng))
    return [span for span in spans if span.stop - span.start >= least]


def speak(motion: Pose, turns: Sequence[Turn], syllables: Sequence[slice], rng: np.random.Generator) -> Pose:
    """Open and close the jaw once for each syllable of those turns."""
    opening = np.zeros(len(motion))
    for start, end in (phrase for turn in turns for phrase in turn.phrases):
        opening[start:end] = JAW_AJAR * np.minimum(4 * _bump(end - start), 1)
    for syllable in syllables:
        opening[syllable] += (rng.uniform(*JAW_OPENING) - JAW_AJAR) * _bump(syllable.stop - syllable.start)
    return turned(motion, [JOINT["jaw"]], opening[:, None, None] * [1.0, 0, 0])


def nod(motion: Pose, heard: Sequence[Turn], rng: np.random.Generator) -> Pose:
    """One to three dips of the head, as a phrase ends."""
    dip = np.zeros(len(motion))
    free = 0
    for _, end in (phrase for turn in heard for phrase in turn.phrases):
        start = end - frames(rng.uniform(0.1, 0.6))
        if start < free or rng.uniform() > NOD_CHANCE:
            continue
        bump = rng.uniform(*NOD_DEPTH) * _bump(frames(rng.uniform(*NOD_SECONDS)))
        dips = np.concatenate([bump * NOD_DECAY**number for number in range(rng.integers(1, 4))])
        free = start + len(dips)
        dip[start:free] = dips[: len(dip) - start]
    return _dipped(motion, dip)


def acknowledge(motion: Pose, moments: Sequence[int], rng: np.random.Generator) -> Pose:
    """One clear nod about each of those frames, as on meeting and parting."""
    dip, time = np.zeros(len(motion)), np.arange(len(motion))
    for moment in moments:
        bump = GREETING_NOD * _bump(frames(rng.uniform(*GREETING_NOD_SECONDS)))
        dip += np.interp(time - moment - frames(rng.uniform(-0.5, -0.1)), np.arange(len(bump)), bump, 0, 0)
    return _dipped(motion, dip)


def _dipped(motion: Pose, dip: Floats) -> Pose:
    return turned(motion, [JOINT["neck"], JOINT["head"]], dip[:, None, None] * [[0.3, 0, 0], [0.7, 0, 0]])


def _bump(count: int) -> Floats:
    return np.sin(np.pi * (np.arange(count) + 0.5) / count) ** 2
