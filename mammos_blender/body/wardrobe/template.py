"""The average man and woman whom the clothes are cut for, and the shape modes that make other people of them."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.numeric import Floats
from ..expressions import EXPRESSIONS
from ..skeleton import JOINT, JOINTS, pair
from .makehuman import base_mesh, expression, target
from .piece import Piece, Stuff, plain, triangles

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
_AGEING = {  # beyond MakeHuman's own, whose old have smooth faces
    "head/head-age-incr": 0.7,
    "eyes/l-eye-bag-incr": 0.5,
    "eyes/r-eye-bag-incr": 0.5,
    "mouth/mouth-laugh-lines-in": 0.6,
    "mouth/mouth-upperlip-volume-decr": 0.4,
    "mouth/mouth-lowerlip-volume-decr": 0.4,
    "neck/neck-double-incr": 0.4,
}
_YOUTH = {"eyes/l-eye-scale-incr": 0.3, "eyes/r-eye-scale-incr": 0.3, "head/head-age-decr": 0.3}
_BOLDER = {"mouthSmile": 1.5, "eyeBlink": 1.05}  # than MakeHuman's, whose full smile is only polite
MODES = (*ANCESTRIES, *FEATURES, "old", "heavy", "lean", "muscular", "tall", "child", "baby", "girlish")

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


def expressive(template: Template) -> Template:
    """With EXPRESSIONS as further modes, for what has to smile and blink."""
    moves, whole, marks = np.stack([*map(_shown, EXPRESSIONS)], 1), template.whole, template.landmarks
    still = np.zeros((len(marks.points), *moves.shape[1:]))
    whole = replace(whole, modes=np.concatenate([whole.modes, moves], 1))
    return Template(template.female, whole, replace(marks, modes=np.concatenate([marks.modes, still], 1)))


def _shown(name: str) -> Floats:
    return expression(name) * _BOLDER.get(name.removesuffix("Left").removesuffix("Right"), 1)


def make_template(female: bool) -> Template:
    base, shapes = base_mesh(), _standing(_shapes("female" if female else "male"))
    body = np.unique(base.quads["body"])
    crown = body[shapes[body, 0, 2].argmax()]
    shapes[:, 0, 2] += SOLE

    marks = np.array([shapes[vertices].mean(0) for vertices in (*base.markers, [crown])])
    marks[0] = marks[pair("hip")].mean(0)
    marks[0, 0, 2] += PELVIS_ABOVE_HIPS
    marks[pair("foot"), :, :2] += (marks[pair("ankle")] - marks[pair("foot")])[..., :2] / 4  # from the toes to the ball
    for eye, helper in zip(pair("eye_smplhf"), ("helper-l-eye", "helper-r-eye"), strict=True):
        marks[eye] = shapes[np.unique(base.quads[helper])].mean(0)
    return Template(female, _loose(shapes, base.weights), _loose(marks, np.eye(len(marks), len(JOINTS))))


def _shapes(sex: str) -> Floats:
    """(V, 1 + M, 3) the average adult, then each of MODES. A child is made as tall as an adult."""

    def build(muscle: str, weight: str) -> Floats:
        return target(f"macrodetails/universal-{sex}-young-{muscle}muscle-{weight}weight")

    def aged(age: str, of: str = sex) -> Floats:
        return np.array([target(f"macrodetails/{ancestry}-{of}-{age}") for ancestry in ANCESTRIES])

    def as_tall(points: Floats) -> Floats:
        body = np.unique(base_mesh().quads["body"])
        return points * np.ptp(average[body, 2]) / np.ptp(points[body, 2])

    young, base = aged("young"), base_mesh().points
    average = base + young.mean(0) + _mixed(_TOUCHES[sex])
    child = as_tall(base + aged("child").mean(0) + _mixed(_YOUTH))
    modes = dict(zip(ANCESTRIES, young - young.mean(0), strict=True)) | {name: target(name) for name in FEATURES}
    modes |= {
        "old": (aged("old") - young).mean(0) + _mixed(_AGEING),
        "heavy": build("average", "max"),
        "lean": build("average", "min"),
        "muscular": build("max", "average"),
        "tall": target(f"macrodetails/height/{sex}-young-averagemuscle-averageweight-maxheight"),
        "child": child - average,
        "baby": as_tall(base + aged("baby").mean(0)) - child,
        "girlish": 0.7 * _mixed(_TOUCHES["female"]),
    }
    return np.stack([average, *(modes[name] for name in MODES)], 1)


def _mixed(shares: dict[str, float]) -> Floats:
    return np.sum([share * target(name) for name, share in shares.items()], 0)


def _standing(shapes: Floats) -> Floats:
    base = base_mesh()
    body = np.unique(base.quads["body"])
    shapes[..., 2] -= shapes[body[shapes[body, 0, 2].argmin()], :, 2]
    shapes[..., 1] -= shapes[base.markers[JOINT["left_hip"]], :, 1].mean(0)
    return shapes


def _loose(shapes: Floats, weights: Floats) -> Piece:
    return plain(shapes[:, 0], shapes[:, 1:], weights, np.zeros((0, 3), int))
