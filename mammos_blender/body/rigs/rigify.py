"""Rigify's human, where one set of bones is keyed and another shows the result."""

from ..skeleton import FINGERS
from .bonemap import BoneMap, Bones

# A joint, the bone that shows it, and the control that turns it. `spine_fk` hangs from the torso and pivots at its
# upper end, so the torso carries the small of the back, and the pelvis swings beneath it.
_TRUNK = (
    ("spine1", "spine.001", "torso"),
    ("pelvis", "spine", "spine_fk"),
    ("spine2", "spine.002", "spine_fk.002"),
    ("spine3", "spine.003", "spine_fk.003"),
    ("neck", "spine.004", "neck"),
    ("head", "spine.006", "head"),
)
_SIDED = (
    ("hip", "thigh", "thigh_fk"),
    ("knee", "shin", "shin_fk"),
    ("ankle", "foot", "foot_fk"),
    ("foot", "toe", "toe_fk"),
    ("collar", "shoulder", "shoulder"),
    ("shoulder", "upper_arm", "upper_arm_fk"),
    ("elbow", "forearm", "forearm_fk"),
    ("wrist", "hand", "hand_fk"),
    *(
        (f"{finger}{link}", *[f"{'f_' * (finger != 'thumb')}{finger}.0{link}"] * 2)
        for finger in FINGERS
        for link in (1, 2, 3)
    ),
)
_ROWS = _TRUNK + tuple(
    (f"{side}_{joint}", f"{shown}.{letter}", f"{control}.{letter}")
    for side, letter in (("left", "L"), ("right", "R"))
    for joint, shown, control in _SIDED
)

ROOT = "spine1"  # the joint whose control carries the others
IDLE_CONTROLS = ("root", "hips", "chest", "spine_fk.001")  # they move the body too, so they are held at rest
IDLE_WORDS = ("tweak", "_master", "palm.")  # and so do the controls with these in their names
SWITCHES = {"torso": {"head_follow": 1.0, "neck_follow": 1.0}} | {
    f"{limb}_parent.{letter}": {"IK_FK": 1.0, "FK_limb_follow": 0.0}
    for limb in ("thigh", "upper_arm")
    for letter in "LR"
}


def is_rigify(bones: Bones) -> bool:
    return all(f"ORG-{shown}" in bones.parents and control in bones.parents for _, shown, control in _TRUNK)


def rigify_maps(bones: Bones) -> tuple[BoneMap, BoneMap]:
    """The bones that show the joints, and their controls. Older rigs have one toe control for both IK and FK."""
    shown, controls = {}, {}
    for joint, bone, control in _ROWS:
        control = control if control in bones.parents else control.replace("toe_fk", "toe")
        if f"ORG-{bone}" in bones.parents and control in bones.parents:
            shown[joint], controls[joint] = f"ORG-{bone}", control
    return shown, controls
