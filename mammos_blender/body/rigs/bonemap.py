"""Which bone of an armature plays which joint.

Naming schemes disagree on what a shoulder or a leg is, but all of them have a head, hands and feet. So those are found
by name, and the rest by walking up the hierarchy from them.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby

import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import Floats, length
from ..skeleton import FINGERS, JOINTS, SIDES

BoneMap = dict[str, str]  # from a joint's name to a bone's

SPINE = ("spine1", "spine2", "spine3")
_LIMBS = (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
REQUIRED = ("pelvis", "head", *(f"{side}_{part}" for side in SIDES for limb in _LIMBS for part in limb))

_SPINE_HEIGHTS = np.array([0.18, 0.43, 0.66])  # shares of the way from the hips to the neck
_FINGER_WORDS = {"middle": {"middle", "mid"}, "pinky": {"pinky", "little"}}
_HELPERS = {"twist", "roll", "ik", "metacarpal", "palm", "end", "nub"}
_METARIG_HEAD = "spine.006"  # Rigify's metarig numbers its neck and head on from the spine


@dataclass(frozen=True, eq=False)
class Bones:
    """An armature at rest, in its own space."""

    parents: dict[str, str | None]
    matrices: dict[str, Floats]  # (4, 4)

    def head(self, bone: str) -> Floats:
        return self.matrices[bone][:3, 3]

    def above(self, bone: str) -> list[str]:
        """Its ancestors, nearest first."""
        parent = self.parents[bone]
        return [] if parent is None else [parent, *self.above(parent)]

    def below(self, bone: str) -> list[str]:
        """Its descendants, each after its parent."""
        return [each for child in self._children.get(bone, ()) for each in (child, *self.below(child))]

    def fork(self, *bones: str) -> str | None:
        """The nearest bone that carries all of these."""
        return next((bone for bone in self.above(bones[0]) if all(bone in self.above(b) for b in bones[1:])), None)

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        children: dict[str | None, list[str]] = {}
        for bone, parent in self.parents.items():
            children.setdefault(parent, []).append(bone)
        return children


def guess_map(bones: Bones) -> BoneMap:
    """As much as can be told, which may be too little for `check_map`."""
    if all(joint in bones.parents for joint in JOINTS):
        return {joint: joint for joint in JOINTS}
    found: BoneMap = {}
    for side in SIDES:
        found |= {f"{side}_{part}": bone for part, bone in (_leg(bones, side) | _arm(bones, side)).items()}
    metarig = next((bone for bone in bones.parents if bone.endswith(_METARIG_HEAD)), None)
    if head := _named(bones, None, "head") or metarig:
        found |= _face(bones, head) | {"head": head}
        if all(joint in found for joint in REQUIRED[1:]):
            found |= _trunk(bones, found)
    return found


def check_map(bones: Bones, bone_map: BoneMap) -> None:
    """The messages follow an armature's name."""
    if gone := [bone for bone in bone_map.values() if bone not in bones.parents]:
        raise PopulateError(f'has no bone "{gone[0]}", which its bone map names')
    if missing := [joint for joint in REQUIRED if joint not in bone_map]:
        raise PopulateError(f"has no bone that is known to be its {', '.join(missing).replace('_', ' ')}")
    for (joint, bone), (other, same) in combinations(bone_map.items(), 2):
        if bone == same:
            raise PopulateError(f'has the bone "{bone}" as both its {joint} and its {other}')
    for side in SIDES:
        for limb in _LIMBS:
            chain = [bone_map[f"{side}_{part}"] for part in limb]
            for upper, lower in combinations(chain, 2):
                if lower in bones.above(upper) or length(bones.head(upper) - bones.head(lower)) < 1e-6:
                    raise PopulateError(f'has "{upper}" and "{lower}" in the wrong order, or in the same place')


def _words(name: str) -> list[str]:
    return [word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition(":")[2])]


def _side(name: str) -> str | None:
    words = _words(name)
    return next((side for side in SIDES if side in words or side[0] in words), None)


def _stem(name: str) -> list[str]:
    return [word for word in _words(name) if word not in (*SIDES, "l", "r")]


def _is_helper(name: str) -> bool:
    return not _HELPERS.isdisjoint(_words(name))


def _named(bones: Bones, side: str | None, *words: str) -> str | None:
    """The bone whose name ends in the first of these words that any does. Controls hang nearer the root than limbs."""
    for word in words:
        named = [b for b in bones.parents if _stem(b)[-1:] == [word] and _side(b) == side and not _is_helper(b)]
        if topmost := [bone for bone in named if bones.parents[bone] not in named]:
            return max(topmost, key=lambda bone: len(bones.above(bone)))
    return None


def _limb(bones: Bones, end: str, parts: Iterable[str]) -> BoneMap:
    """A segment that is cut into numbered pieces starts at the uppermost."""
    chain = [bone for bone in bones.above(end) if _side(bone) == _side(end) and not _is_helper(bone)]
    return dict(zip(parts, [end, *([*pieces][-1] for _, pieces in groupby(chain, _stem))], strict=False))


def _first(names: Iterable[str], words: set[str]) -> str | None:
    """Of those that hold one of the words, the one with the plainest name."""
    named = [name for name in names if words & {*_words(name)} and not _is_helper(name)]
    return min(named, key=lambda name: len(_words(name)), default=None)


def _leg(bones: Bones, side: str) -> BoneMap:
    if not (ankle := _named(bones, side, "ankle", "foot")):
        return {}
    toes = _first(bones.below(ankle), {"toe", "toes", "ball", "foot"})
    return _limb(bones, ankle, ("ankle", "knee", "hip")) | ({"foot": toes} if toes else {})


def _arm(bones: Bones, side: str) -> BoneMap:
    if not (wrist := _named(bones, side, "wrist", "hand")):
        return {}
    found = _limb(bones, wrist, ("wrist", "elbow", "shoulder", "collar"))
    for finger in FINGERS:
        words = _FINGER_WORDS.get(finger, {finger})
        links = [bone for bone in bones.below(wrist) if words & {*_words(bone)} and not _is_helper(bone)]
        found |= {f"{finger}{link}": bone for link, bone in enumerate(links[:3], 1)}
    return found


def _face(bones: Bones, head: str) -> BoneMap:
    face = [bone for bone in bones.below(head) if "upper" not in _words(bone)]
    found = {"jaw": _first((bone for bone in face if not _side(bone)), {"jaw"})}
    for side in SIDES:
        found[f"{side}_eye_smplhf"] = next((b for b in face if _side(b) == side and _stem(b)[-1:] == ["eye"]), None)
    return {joint: bone for joint, bone in found.items() if bone}


def _trunk(bones: Bones, found: BoneMap) -> BoneMap:
    hips = [found[f"{side}_hip"] for side in SIDES]
    if not (pelvis := bones.fork(found["head"], *hips)):
        return {}
    chain = bones.above(found["head"])[::-1]
    chain = chain[chain.index(pelvis) + 1 :]
    carrying = bones.above(found["left_shoulder"])
    back = [bone for bone in chain if bone in carrying and "neck" not in _words(bone)]
    neck = [bone for bone in chain if bone not in back][:1]
    if len(back) > len(SPINE):  # the others ride along
        low, high = (bones.head(hips[0]) + bones.head(hips[1])) / 2, bones.head([*neck, found["head"]][0])
        share = {bone: length(bones.head(bone) - low) / length(high - low) for bone in back}
        threes = combinations(back, len(SPINE))
        back = [*min(threes, key=lambda three: np.abs([share[bone] for bone in three] - _SPINE_HEIGHTS).sum())]
    joints = SPINE if len(back) == len(SPINE) else ("spine1", "spine3")[2 - len(back) :]
    return {"pelvis": pelvis} | dict(zip(joints, back, strict=True)) | dict(zip(["neck"], neck, strict=False))
