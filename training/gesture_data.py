"""The stretches of the capture that look like everyday conversation. The choice of clips is model-labelled."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import CubicSpline

from mammos_blender.body.rotations import to_vector
from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import FPS, Bools, Floats, length
from mammos_blender.nets.gesture_net import (
    BLOCK,
    HISTORY,
    LEFT_ARM,
    LEFT_HAND,
    STRIDE,
    UPPER_BODY,
    label,
    mirrored,
    wrists_of,
)

from . import capture
from .reference import REST

CATEGORIES = ("talk", "talk_seated", "talk_walking", "two_person", "gesture", "sit_idle")
SPEAKING = re.compile(
    r"ConversationGestures|cmu/(1[89]_(08|1[012])|2[789]_|30_0[49]|31_|138_|139_25|80_48)"
    r"|presentation|shrug|invite_sit|(trolley|umbrella)_talk"
)
LISTENING = re.compile(r"gestic_listen_(accept|neutral)|laugh_low|sit_.*(breathe|neutral|thoughtful|shrug)")
PROP_IN_RIGHT_HAND = re.compile("trolley|umbrella")
HAND_HELD_OUT = "f_gestic_presentation_right_01"  # fingers come from two performers only, so one clip is spared
# Playback speeds. CMU's performers act for a stage and Rocketbox's are languid, so each is also retimed towards talk.
PACES = {"cmu": (1.0, 0.7), "rocketbox": (1.0, 1.4), "accad": (1.0, 0.8)}

# Wrists, in metres from the chest joint and in its frame.
RAISED, IN_FRONT = -0.26, 0.1
HIGHEST, WIDEST = 0.19, 0.52
CALM_SPEED = (0.08, 0.8)  # m/s, the busier wrist's mean
MOST_STOOP = np.radians(25)
SPAN = STRIDE * (HISTORY + BLOCK - 1) + 1  # frames


@dataclass(frozen=True, eq=False)
class Windows:
    motion: torch.Tensor  # (N, HISTORY + BLOCK, features)
    context: torch.Tensor  # (N, BLOCK, channels)
    odds: torch.Tensor  # (N,) of being drawn


@dataclass(frozen=True, eq=False)
class _Piece:
    motion: Floats
    context: Floats
    group: str  # groups are drawn more evenly than their sizes would have it
    held_out: bool


def _paced(vectors: Floats, pace: float) -> Floats:
    count = len(vectors)
    return CubicSpline(np.arange(count), vectors)(np.linspace(0, count - 1, max(round(count / pace), SPAN)))


def _cut(values: Floats) -> Floats:
    """(N, HISTORY + BLOCK, ...) every window of a clip."""
    return np.moveaxis(sliding_window_view(values, SPAN, axis=0)[..., ::STRIDE], -1, 1)


def _body_piece(vectors: Floats, keep: Bools, context: Floats, group: str, held_out: bool) -> _Piece:
    motion = _cut(vectors[:, UPPER_BODY].reshape(len(vectors), -1))[keep]
    return _Piece(motion, np.tile(context, (len(motion), BLOCK, 1)), group, held_out)


def _speaking(clip: capture.Clip, vectors: Floats) -> Iterator[tuple[str, _Piece]]:
    hands = _cut(wrists_of(REST, vectors))
    raised = ((hands[..., 2] > RAISED) & (hands[..., 1] < -IN_FRONT)).mean(1) > 0.7
    speed = length(np.diff(hands, axis=1)).mean(1) * FPS / STRIDE
    tame = (hands[..., 2] < HIGHEST).all((1, 2)) & (np.abs(hands[..., 0]) < WIDEST).all((1, 2))
    tame &= (_cut(length(vectors[:, UPPER_BODY[:3]].sum(1))) < MOST_STOOP).all(1)
    keep = tame & (raised & (speed > CALM_SPEED[0])).any(1) & (speed.max(1) < CALM_SPEED[1])
    performer = f"{clip.source} {clip.subject}"
    if "sit_" not in clip.name:
        yield "body", _body_piece(vectors, keep, label("speak", False), performer, clip.held_out)
    # Hardly anyone speaks seated in the capture. Standing gestures that stay above the lap stand in for it.
    above_lap = keep & raised.all(1)
    yield "body", _body_piece(vectors, above_lap, label("speak", True), f"{performer} seated", clip.held_out)
    if clip.has_fingers:
        hand, arm = (_cut(vectors[:, joints].reshape(len(vectors), -1)) for joints in (LEFT_HAND, LEFT_ARM))
        moving = (hands[:, :, 0, 1] < -IN_FRONT).all(1) & (speed[:, 0] > CALM_SPEED[0] / 2)
        yield "hand", _Piece(hand[moving], arm[moving, HISTORY:], clip.name, HAND_HELD_OUT in clip.name)


def _pieces(clips: list[capture.Clip]) -> Iterator[tuple[str, _Piece]]:
    hanging = to_vector(next(clip for clip in clips if "f_gestic_listen_neutral_01" in clip.name).pose.rotations[0])
    right_arm = [JOINT[f"right_{part}"] for part in ("collar", "shoulder", "elbow")]
    for clip in clips:
        speaks, listens = SPEAKING.search(clip.name), LISTENING.search(clip.name)
        if len(clip.pose) < SPAN or not (speaks or listens):
            continue
        original = to_vector(clip.pose.rotations)
        if PROP_IN_RIGHT_HAND.search(clip.name):
            original[:, right_arm] = hanging[right_arm]
        for vectors in (original, mirrored(original)):
            if speaks:
                for pace in (1.0,) if clip.held_out else PACES[clip.source]:
                    yield from _speaking(clip, _paced(vectors, pace))
            if listens:
                seated, everything = "sit_" in clip.name, np.ones(len(vectors) - SPAN + 1, bool)
                yield "body", _body_piece(vectors, everything, label("listen", seated), f"listen {seated}", False)


def _join(pieces: list[_Piece]) -> Windows:
    sizes: Counter[str] = Counter()
    for piece in pieces:
        sizes[piece.group] += len(piece.motion)
    odds = np.repeat([max(sizes[piece.group], 1) ** -0.4 for piece in pieces], [len(piece.motion) for piece in pieces])
    motion, context = np.concatenate([p.motion for p in pieces]), np.concatenate([p.context for p in pieces])
    return Windows(*(torch.from_numpy(values).float() for values in (motion, context, odds)))


def load(folder: Path) -> dict[str, tuple[Windows, Windows]]:
    """For the body and for the hand: the windows to train on, and those held out."""
    pieces = list(_pieces(capture.load(folder, CATEGORIES)))

    def windows(part: str, held_out: bool) -> Windows:
        return _join([piece for name, piece in pieces if name == part and piece.held_out == held_out])

    return {part: (windows(part, False), windows(part, True)) for part in ("body", "hand")}
