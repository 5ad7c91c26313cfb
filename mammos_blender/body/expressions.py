"""The 52 face shapes of Apple's ARKit, by which a face is modelled and keyed."""

from collections.abc import Mapping

import numpy as np

from ..core.numeric import Floats

_PAIRED = (
    *("eyeBlink", "mouthSmile", "browOuterUp", "mouthStretch", "cheekSquint", "eyeLookDown", "mouthLowerDown"),
    *("mouthUpperUp", "mouthPress", "browDown", "mouthFrown", "eyeSquint", "eyeWide", "eyeLookUp", "mouthDimple"),
    *("noseSneer", "eyeLookIn", "eyeLookOut"),
)
_SINGLE = (
    *("mouthPucker", "browInnerUp", "mouthFunnel", "mouthClose", "mouthRollLower", "mouthRollUpper", "mouthShrugLower"),
    *("mouthShrugUpper", "mouthLeft", "mouthRight", "cheekPuff", "jawOpen", "jawForward", "jawLeft", "jawRight"),
    "tongueOut",
)
FULL_GAPE = np.radians(20)  # of the jaw's joint, which matches `jawOpen` at 1

Face = Mapping[str, Floats]  # (T,) from 0 to 1, for some of EXPRESSIONS


def both(name: str) -> tuple[str, ...]:
    """The left and the right shape of that name, or the only one."""
    return (f"{name}Left", f"{name}Right") if name in _PAIRED else (name,)


EXPRESSIONS = tuple(each for name in (*_PAIRED, *_SINGLE) for each in both(name))
_TELLING = (*_PAIRED[:2], *_SINGLE[:3], *_PAIRED[2:6], *_SINGLE[3:4], *_PAIRED[6:], *_SINGLE[4:])
BY_IMPORTANCE = tuple(map(both, _TELLING))  # to somebody who sees the face from across a room
_AT_REST = {"mouthSmile": (0.12, 0.34), "browInnerUp": (-0.15, 0.2), "cheekSquint": (-0.1, 0.2)}  # the least, the most


def draw_resting_face(rng: np.random.Generator) -> dict[str, float]:
    """The two sides differ a little."""
    drawn = {name: rng.uniform(*span) for name, span in _AT_REST.items()}
    return {
        side: amount * rng.uniform(0.85, 1.15) for name, amount in drawn.items() for side in both(name) if amount > 0
    }
