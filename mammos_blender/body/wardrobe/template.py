"""The average man and woman whom the clothes are cut for, and the shape modes that make other people of them."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.numeric import Floats
from ..skeleton import JOINT, JOINTS, pair
from .makehuman import base_mesh, target
from .piece import Piece, Stuff, triangles

SOLE = 0.016  # metres of shoe under the foot
PELVIS_ABOVE_HIPS = 0.06  # metres
CROWN = len(JOINTS)  # the landmark after the joints

ANCESTRIES = ("african", "asian", "caucasian")
FEATURES = (
    "head/head-oval",
    "head/head-square",
    "nose/nose-scale-horiz-incr",
    "nose/nose-scale-vert-incr",
    "nose/nose-hump-incr",
    "chin/chin-prominent-incr",
    "chin/chin-width-incr",
    "mouth/mouth-scale-horiz-incr",
)
MODES = (*ANCESTRIES, *FEATURES, "old", "heavy", "lean", "muscular", "tall", "smile", "blink")

# MakeHuman's average woman has a man's jaw and neck, and both have heavy eyelids.
_TOUCHES = {
    "male": {"eyes/l-eye-height2-incr": 0.45, "eyes/r-eye-height2-incr": 0.45, "neck/neck-scale-horiz-decr": 0.15},
    "female": {
        "head/head-oval": 0.4,
        "chin/chin-width-decr": 0.4,
        "chin/chin-bones-decr": 0.6,
        "neck/neck-scale-horiz-decr": 0.4,
        "nose/nose-volume-decr": 0.3,
        "eyes/l-eye-scale-incr": 0.3,
        "eyes/r-eye-scale-incr": 0.3,
        "mouth/mouth-lowerlip-volume-incr": 0.25,
        "torso/torso-vshape-decr": 0.2,
    },
}


@dataclass(frozen=True, eq=False)
class Template:
    """Stands in an A pose with the soles of its shoes on z = 0 and its hips on y = 0."""

    female: bool
    whole: Piece  # every MakeHuman vertex, with no faces
    landmarks: Piece  # the 55 joints and the crown, with no faces

    def group(self, name: str, stuff: Stuff = Stuff.SKIN) -> Piece:
        """The body, or one of MakeHuman's helper shapes."""
        faces = triangles(base_mesh().quads[name])
        return replace(self.whole, faces=faces).made_of(stuff).only(np.ones(len(faces), bool))

    def joint(self, name: str) -> Floats:
        return self.landmarks.points[JOINT[name]]

    @property
    def between_eyes(self) -> Floats:
        """Midway between the centres of the eyes. The face and the hair are measured from here."""
        return self.joint("left_eye_smplhf") * (0, 1, 1)


def without_expression(piece: Piece) -> Piece:
    """For what sits on the face but must not smile or blink with it."""
    return replace(piece, modes=piece.modes * ~np.isin(MODES, ("smile", "blink"))[:, None])


def make_template(female: bool) -> Template:
    base = base_mesh()
    shapes = _shapes("female" if female else "male")
    body = np.unique(base.quads["body"])
    sole, crown = body[shapes[body, 0, 2].argmin()], body[shapes[body, 0, 2].argmax()]
    shapes[..., 2] -= shapes[sole, :, 2]
    shapes[..., 1] -= shapes[base.markers[JOINT["left_hip"]], :, 1].mean(0)
    shapes[:, 0, 2] += SOLE

    marks = np.array([shapes[vertices].mean(0) for vertices in (*base.markers, [crown])])
    marks[0] = marks[pair("hip")].mean(0)
    marks[0, 0, 2] += PELVIS_ABOVE_HIPS
    marks[pair("foot"), :, :2] += (marks[pair("ankle")] - marks[pair("foot")])[..., :2] / 4  # from the toes to the ball
    for eye, helper in zip(pair("eye_smplhf"), ("helper-l-eye", "helper-r-eye"), strict=True):
        marks[eye] = shapes[np.unique(base.quads[helper])].mean(0)
    return Template(female, _loose(shapes, base.weights), _loose(marks, np.eye(len(marks), len(JOINTS))))


def _shapes(sex: str) -> Floats:
    """(V, 1 + M, 3) the average adult, then each of MODES."""

    def build(muscle: str, weight: str) -> Floats:
        return target(f"macrodetails/universal-{sex}-young-{muscle}muscle-{weight}weight")

    def expression(unit: str) -> Floats:
        return np.mean([target(f"expression/units/{ancestry}/{unit}") for ancestry in ANCESTRIES], 0)

    young = np.array([target(f"macrodetails/{ancestry}-{sex}-young") for ancestry in ANCESTRIES])
    modes = dict(zip(ANCESTRIES, young - young.mean(0), strict=True)) | {name: target(name) for name in FEATURES}
    modes |= {
        "old": target(f"macrodetails/caucasian-{sex}-old") - young[ANCESTRIES.index("caucasian")],
        "heavy": build("average", "max"),
        "lean": build("average", "min"),
        "muscular": build("max", "average"),
        "tall": target(f"macrodetails/height/{sex}-young-averagemuscle-averageweight-maxheight"),
        "smile": expression("mouth-corner-puller"),
        "blink": expression("eye-left-closure") + expression("eye-right-closure"),
    }
    average = base_mesh().points + young.mean(0) + sum(share * target(name) for name, share in _TOUCHES[sex].items())
    return np.stack([average, *(modes[name] for name in MODES)], 1)


def _loose(shapes: Floats, weights: Floats) -> Piece:
    faces = np.zeros((0, 3), int)
    return Piece(shapes[:, 0], shapes[:, 1:], weights, np.ones((len(shapes), 3)), faces, faces[:, 0])
