"""What a face shows: a style's mood, syllables, smiles, brows, and what follows the jaw and the eyes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from ...body.expressions import FULL_GAPE, Face, both
from ...body.kinematics import Pose
from ...body.skeleton import JOINT, Body
from ...core.numeric import FPS, Floats, ease, frames
from ..curves import smooth
from .speaking_turns import Turn

Amounts = Mapping[str, float]  # by a shape's name, without its side

MOODS: Mapping[str, Amounts] = {
    "confident": {"mouthSmile": 0.25, "browOuterUp": 0.15, "eyeSquint": 0.15},
    "drunk": {"eyeBlink": 0.35, "mouthSmile": 0.3, "browInnerUp": 0.35},
    "elderly": {"eyeSquint": 0.3, "mouthPress": 0.25},
    "happy": {"mouthSmile": 0.6, "cheekSquint": 0.4, "browOuterUp": 0.2},
    "limping": {"browDown": 0.35, "eyeSquint": 0.35, "mouthStretch": 0.2},
    "sad": {"browInnerUp": 0.75, "mouthFrown": 0.55, "eyeBlink": 0.15},
    "scared": {"eyeWide": 0.65, "browInnerUp": 0.8, "mouthStretch": 0.35},
    "sneaking": {"browDown": 0.35, "eyeSquint": 0.3, "mouthPress": 0.4},
    "zombie": {"eyeBlink": 0.3, "mouthLowerDown": 0.5, "mouthFrown": 0.3},
}
_VISEMES: Sequence[Amounts] = (
    {"mouthLowerDown": 0.25, "mouthUpperUp": 0.08, "mouthSmile": 0.08},
    {"mouthStretch": 0.35, "mouthLowerDown": 0.2, "mouthUpperUp": 0.12, "mouthSmile": 0.2},
    {"mouthFunnel": 0.5, "mouthPucker": 0.25},
    {"mouthPucker": 0.65},
    {"mouthPress": 0.5, "mouthLowerDown": 0.1},
)
_SMILE: Amounts = {"mouthSmile": 0.6, "cheekSquint": 0.5, "eyeSquint": 0.25, "mouthUpperUp": 0.12}
_RAISED: Amounts = {"browInnerUp": 0.5, "browOuterUp": 0.55}
_KNIT: Amounts = {"browDown": 0.25}
SMILE_CHANCE, ANSWER_CHANCE, BROW_CHANCE = 0.55, 0.85, 0.4  # in a turn, for a listener, and at a stress
ANSWER_SECONDS, SMILE_SECONDS = (0.25, 0.7), (0.6, 1.8)
CHEWED = np.radians(6)  # the jaw opens further only for a bite
FULL_LOOK = np.radians(30)  # of an eye's turn, at which a shape that goes with it is at 1
LOOK_STEP = 0.2  # lids do not follow less


class _Canvas:
    def __init__(self, count: int) -> None:
        self.curves: dict[str, Floats] = defaultdict(lambda: np.zeros(count, np.float32))
        self.count = count

    def hold(self, amounts: Amounts, strength: float = 1.0) -> None:
        for name, amount in amounts.items():
            self.curves[name] += strength * amount

    def swell(self, amounts: Amounts, strength: float, start: float, rise: float, hold: float, fall: float) -> None:
        """Times are frames."""
        peak, end = start + rise, start + rise + hold + fall
        time = np.arange(max(int(start), 0), min(int(end) + 1, self.count))
        shape = strength * ease(time, start, peak) * ease(time, end, peak + hold)
        for name, amount in amounts.items():
            self.curves[name][time] += amount * shape


def expressed(
    body: Body,
    who: int,
    lids: Floats,
    syllables: Sequence[slice],
    turns: Sequence[Turn],
    greetings: Sequence[int],
    rng: np.random.Generator,
    for_turn: Callable[[Turn], np.random.Generator],
) -> Face:
    """`for_turn` draws the same for all who hear a turn, so that they know when its speaker smiles."""
    canvas = _Canvas(len(lids))
    canvas.hold(MOODS.get(body.style or "", {}), body.style_strength)
    canvas.curves["eyeBlink"] += lids
    for span in syllables:
        half = (span.stop - span.start) // 2
        canvas.swell(_VISEMES[rng.integers(len(_VISEMES))], rng.uniform(0.6, 1), span.start - 2, half + 1, 0, half + 3)
    for start in sorted([*(moment - FPS for moment in greetings), *_smiles(who, turns, rng, for_turn)]):
        held = frames(rng.uniform(*SMILE_SECONDS))
        canvas.swell(_SMILE, rng.uniform(0.55, 1), start, frames(0.4), held, frames(1.1))
    for stress in (stress for turn in turns if turn.speaker == who for stress in turn.stresses):
        if (draw := rng.random()) < BROW_CHANCE:
            brows = _KNIT if draw < BROW_CHANCE / 5 else _RAISED
            canvas.swell(brows, rng.uniform(0.5, 1), stress - frames(0.2), frames(0.17), frames(0.1), frames(0.35))
    return {side: curve.clip(0, 1) for name, curve in canvas.curves.items() for side in both(name)}


def _smiles(
    who: int, turns: Sequence[Turn], rng: np.random.Generator, for_turn: Callable[[Turn], np.random.Generator]
) -> list[int]:
    starts = []
    for turn in turns:
        shared = for_turn(turn)
        smiles, start = (
            shared.random() < SMILE_CHANCE,
            turn.phrases[shared.integers(len(turn.phrases))][1] - frames(0.5),
        )
        if smiles and turn.speaker == who:
            starts.append(start)
        elif smiles and who in turn.listeners and rng.random() < ANSWER_CHANCE:
            starts.append(start + frames(rng.uniform(*ANSWER_SECONDS)))
    return starts


def gape(motion: Pose) -> Floats:
    """(T,) radians."""
    return np.arcsin(motion.rotations[:, JOINT["jaw"], 2, 1].clip(0, 1))


def following(face: Face, motion: Pose) -> Face:
    """With what goes with the finished motion's jaw and eyes. The lips stay together while the jaw chews."""
    opening = gape(motion)
    eating = np.maximum(opening - FULL_GAPE * face["jawOpen"], 0)
    chewing = eating * (maximum_filter1d(eating, frames(0.5)) < CHEWED) * (eating > 0.005)
    left, _, up = -motion.rotations[:, JOINT["left_eye_smplhf"], :, 1].T.astype(float)
    left, up = (
        smooth((median_filter(each, 5) / FULL_LOOK / LOOK_STEP).round() * LOOK_STEP, 0.04) for each in (left, up)
    )
    added = {"jawOpen": opening / FULL_GAPE, "mouthClose": chewing / FULL_GAPE}
    added |= dict.fromkeys(both("eyeLookDown"), -up * (1 - face["eyeBlinkLeft"])) | dict.fromkeys(
        both("eyeLookUp"), up * (1 - face["eyeBlinkLeft"])
    )
    added |= dict.fromkeys(("eyeLookOutLeft", "eyeLookInRight"), left)
    added |= dict.fromkeys(("eyeLookInLeft", "eyeLookOutRight"), -left)
    return {**face, **{name: curve.clip(0, 1).astype(np.float32) for name, curve in added.items()}}
