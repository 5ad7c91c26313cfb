"""Which of a character's own shape keys play a face."""

import re
from collections.abc import Container, Iterable

import numpy as np

from ..expressions import EXPRESSIONS, Face

# Each of ours drives one key, by a factor: as VRoid Studio, VRM 1.0 or VRM 0 names it.
_VRM = (
    ("eyeBlinkLeft", 1.0, ("Fcl_EYE_Close", "blink")),
    ("jawOpen", 2.0, ("Fcl_MTH_A", "aa", "a")),
    ("mouthUpperUpLeft", 2.0, ("Fcl_MTH_I", "ih", "i")),
    ("mouthStretchLeft", 1.2, ("Fcl_MTH_E", "ee", "e")),
    ("mouthFunnel", 1.2, ("Fcl_MTH_O", "oh", "o")),
    ("mouthPucker", 1.0, ("Fcl_MTH_U", "ou", "u")),
    ("mouthSmileLeft", 0.7, ("Fcl_MTH_Fun", "happy", "joy")),
    ("browOuterUpLeft", 0.6, ("Fcl_BRW_Surprised", "surprised")),
    ("mouthFrownLeft", 1.0, ("Fcl_MTH_Sorrow", "sad", "sorrow")),
    ("browDownLeft", 1.0, ("Fcl_BRW_Angry", "angry")),
)
_VRM_LIDS = (
    ("eyeBlinkLeft", 1.0, ("Fcl_EYE_Close_L", "blinkLeft")),
    ("eyeBlinkRight", 1.0, ("Fcl_EYE_Close_R", "blinkRight")),
)
_DONE_BY = {"jaw": "jawOpen", "left_eye_smplhf": "eyeLook"}


def played_by(keys: Iterable[str], face: Face, joints: Container[str]) -> Face:
    """Curves by the names of the keys. What one of the character's `joints` does already is left to it."""
    spelled, done = (
        {_plain(key): key for key in keys},
        tuple(name for joint, name in _DONE_BY.items() if joint in joints),
    )
    face = {name: curve for name, curve in face.items() if not name.startswith(done)}
    if any(_plain(name) in spelled for name in EXPRESSIONS):
        return {spelled[_plain(name)]: curve for name, curve in face.items() if _plain(name) in spelled}
    found, has_both_lids = {}, any(_plain(name) in spelled for name in _VRM[0][2])
    for ours, factor, names in _VRM + _VRM_LIDS * (not has_both_lids):
        if ours in face and (key := next(filter(None, map(spelled.get, map(_plain, names))), None)):
            found[key] = np.minimum(factor * face[ours], 1)
    return found


def _plain(key: str) -> str:
    """Exporters put a mesh's or a deformer's name in front, and spell the sides and the capitals their own way."""
    name = re.sub(r"[._]r$", "right", re.sub(r"[._]l$", "left", key.lower()))
    return re.sub(r"[\W_]", "", re.split(r"[.:|]|(?=fcl_)", name)[-1])
