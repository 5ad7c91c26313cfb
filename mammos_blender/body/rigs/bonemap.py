"""Which bone of an armature plays which joint.

Naming schemes disagree on what a shoulder or a leg is, but all of them have a head, hands and feet. So names say which
bones might be those, and the skeleton's shape says which are: a bracelet or an axe's head is not at the end of a limb.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby

import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import Floats, length, unit
from ..skeleton import FINGERS, JOINTS, SIDES

BoneMap = dict[str, str]  # from a joint's name to a bone's

SPINE = ("spine1", "spine2", "spine3")
_LIMBS = (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
REQUIRED = ("pelvis", "head", *(f"{side}_{part}" for side in SIDES for limb in _LIMBS for part in limb))

_SPINE_HEIGHTS = np.array([0.18, 0.43, 0.66])  # shares of the way from the hips to the neck
_FINGER_WORDS = {"middle": {"middle", "mid"}, "pinky": {"pinky", "little"}}
_DIGITS = {*FINGERS, "mid", "little", "finger", "toe"}
_TWISTS = {"twist", "roll"}
_HELPERS = {*_TWISTS, "ik", "pole", "target", "metacarpal", "palm", "end", "nub"}
_PROPORTIONS = (0.6, 1.7)  # the least and the most for a limb's upper segment, over its lower
_LEAST_SPAN = 0.55  # the share of the way from the trunk to a hand or a foot that the two segments make up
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
    if head := _head(bones, found):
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
    return [word for word in _words(name) if word not in (*SIDES, "l", "r", "bone", "jnt", "joint")]


def _is_helper(name: str) -> bool:
    return not _HELPERS.isdisjoint(_words(name))


def is_twist(name: str) -> bool:
    return not _TWISTS.isdisjoint(_words(name))


def _named(bones: Bones, side: str | None, words: set[str]) -> list[str]:
    return [bone for bone in bones.parents if words & {*_words(bone)} and _side(bone) == side and not _is_helper(bone)]


def _topmost(bones: Bones, names: list[str]) -> list[str]:
    return [bone for bone in names if not any(above in names for above in bones.above(bone))]


def _head(bones: Bones, found: BoneMap) -> str | None:
    """It rises from the trunk near the arms. A control hangs nearer the root, and a weapon from a limb."""
    limbs = {found.get(f"{side}_{limb[0]}") for side in SIDES for limb in _LIMBS}
    trunk = {above for limb in limbs if limb for above in bones.above(limb)}
    named = [bone for bone in _named(bones, None, {"head"}) if limbs.isdisjoint(bones.above(bone))]
    return max(
        _topmost(bones, named) or [bone for bone in bones.parents if bone.endswith(_METARIG_HEAD)],
        key=lambda bone: (len(trunk.intersection(bones.above(bone))), -len(_words(bone)), len(bones.above(bone))),
        default=None,
    )


def _limb(bones: Bones, side: str, words: set[str]) -> list[str]:
    """From a hand or a foot upwards. Of several limbs, it is the one with fingers or toes, or the plainest name."""
    ends = [bone for bone in _named(bones, side, words) if _DIGITS.isdisjoint(_words(bone))]
    limbs = {end: limb for end in ends if (limb := _jointed(bones, end, _segments(bones.above(end), side)))}
    limbs = limbs or {end: limb for end in _topmost(bones, ends) if (limb := _detached(bones, end, side))}
    limbs = limbs or {end: [end, *_segments(bones.above(end), side)] for end in ends}
    ranks = {end: (len(limbs[end][:3]), min(len(bones.below(end)), 6), -len(_words(end))) for end in limbs}
    return limbs[max(_topmost(bones, [*limbs]), key=ranks.__getitem__)] if limbs else []


def _segments(chain: list[str], side: str) -> list[str]:
    """One that is cut into numbered pieces starts at the uppermost."""
    own = (bone for bone in chain if _side(bone) == side and not _is_helper(bone))
    return [[*pieces][-1] for _, pieces in groupby(own, _stem)]


def _jointed(bones: Bones, end: str, chain: list[str]) -> list[str]:
    """The end, the middle and the root of a limb, and what lies above. Empty if no bones of `chain` make one."""
    for (_, middle), (number, root) in combinations(enumerate(chain), 2):
        lower, upper = length(np.diff([bones.head(bone) for bone in (end, middle, root)], axis=0))
        way = length(bones.head(end) - bones.head(bones.parents[chain[-1]] or chain[-1]))
        if _PROPORTIONS[0] * lower < upper < _PROPORTIONS[1] * lower and lower + upper > _LEAST_SPAN * way:
            return [end, middle, *chain[number:]]
    return []


def _detached(bones: Bones, end: str, side: str) -> list[str]:
    """A foot that is its own IK target hangs from the root. Its limb is the one that points straight at it."""
    others = (bone for bone in bones.parents if _side(bone) == side and end not in (bone, *bones.above(bone)))
    limbs = (_jointed(bones, end, _segments([bone, *bones.above(bone)], side)) for bone in others)

    def straightness(limb: list[str]) -> float:
        return float(np.dot(*unit(np.diff([bones.head(bone) for bone in limb[:3]], axis=0))))

    return max((limb for limb in limbs if limb and straightness(limb) > 0.5), key=straightness, default=[])


def _first(names: Iterable[str], words: set[str]) -> str | None:
    """Of those that hold one of the words, the one with the plainest name."""
    named = [name for name in names if words & {*_words(name)} and not _is_helper(name)]
    return min(named, key=lambda name: len(_words(name)), default=None)


def _leg(bones: Bones, side: str) -> BoneMap:
    limb = _limb(bones, side, {"ankle", "foot"})
    toes = _first(bones.below(limb[0]), {"toe", "toes", "ball", "foot"}) if limb else None
    return dict(zip(("ankle", "knee", "hip"), limb, strict=False)) | ({"foot": toes} if toes else {})


def _arm(bones: Bones, side: str) -> BoneMap:
    if not (limb := _limb(bones, side, {"wrist", "hand"})):
        return {}
    hand = [bone for bone in bones.below(limb[0]) if not _is_helper(bone)]
    named = {name: [b for b in hand if _FINGER_WORDS.get(name, {name}) & {*_words(b)}] for name in FINGERS}
    fingers = named if any(named.values()) else _numbered_fingers(bones, limb[0], hand)
    links = {f"{name}{link}": bone for name, chain in fingers.items() for link, bone in enumerate(chain[:3], 1)}
    return dict(zip(("wrist", "elbow", "shoulder", "collar"), limb, strict=False)) | links


def _numbered_fingers(bones: Bones, wrist: str, hand: list[str]) -> dict[str, list[str]]:
    """The thumb starts nearest to the wrist, and the others lie ever further from it."""
    firsts = _topmost(bones, [bone for bone in hand if "finger" in _words(bone)])
    if len(firsts) < 2:
        return {}
    thumb = min(firsts, key=lambda bone: length(bones.head(bone) - bones.head(wrist)))
    firsts.sort(key=lambda bone: length(bones.head(bone) - bones.head(thumb)))
    chains = ([bone for bone in (first, *bones.below(first)) if bone in hand] for first in firsts)
    return dict(zip(("thumb", "index", "middle", "ring", "pinky"), chains, strict=False))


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
    low = (bones.head(hips[0]) + bones.head(hips[1])) / 2
    if "spine" in _words(pelvis) and (parent := bones.parents[pelvis]):  # a 3ds Max Biped's thighs hang from its spine
        pelvis = min(pelvis, parent, key=lambda bone: length(bones.head(bone) - low))
    chain = bones.above(found["head"])[::-1]
    chain = chain[chain.index(pelvis) + 1 :]
    carrying = bones.above(found["left_shoulder"])
    back = [bone for bone in chain if bone in carrying and "neck" not in _words(bone)]
    neck = [bone for bone in chain if bone not in back][:1]
    if len(back) > len(SPINE):  # the others ride along
        high = bones.head([*neck, found["head"]][0])
        share = {bone: length(bones.head(bone) - low) / length(high - low) for bone in back}
        threes = combinations(back, len(SPINE))
        back = [*min(threes, key=lambda three: np.abs([share[bone] for bone in three] - _SPINE_HEIGHTS).sum())]
    joints = SPINE if len(back) == len(SPINE) else ("spine1", "spine3")[2 - len(back) :]
    return {"pelvis": pelvis} | dict(zip(joints, back, strict=True)) | dict(zip(["neck"], neck, strict=False))
