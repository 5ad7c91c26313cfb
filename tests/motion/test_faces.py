"""What faces show, and which of a character's own keys play that."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from mammos_blender.body.expressions import EXPRESSIONS, FULL_GAPE
from mammos_blender.body.figure.casting import Casting
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.body.kinematics import Pose
from mammos_blender.body.rigs.face_keys import played_by
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.style_names import STYLES
from mammos_blender.cast.types import Person
from mammos_blender.core.numeric import FPS, runs
from mammos_blender.core.seeds import Seeds
from mammos_blender.motion.curves import turned
from mammos_blender.motion.life.expressing import MOODS, expressed, following
from tests.support.talkers import STANDING_PAIR, figure, together

STILL = Pose(np.zeros((60, 3)), np.tile(np.eye(3), (60, 55, 1, 1)))


@cache
def talk():
    return together(STANDING_PAIR, 90).faces


def at_rest(style):
    face = expressed(replace(figure(0).body, style=style), 0, np.zeros(9), (), (), (), np.random.default_rng(0), None)
    return {name: float(curve[0]) for name, curve in face.items()}


def test_the_mouth_takes_several_shapes_and_only_while_its_owner_speaks():
    for face in talk():
        assert {*face} <= {*EXPRESSIONS}
        speaking = np.convolve(face["jawOpen"] > 0.03, np.ones(15), "same") > 0
        for name in ("mouthPucker", "mouthFunnel", "mouthStretchLeft", "mouthPressRight"):
            assert face[name][speaking].max() > 0.3 and face[name][~speaking].max() < 0.02
        assert face["browOuterUpLeft"][speaking].max() > 0.3


def test_a_smile_is_answered_within_a_second():
    mine, theirs = (
        [start for start, _ in runs(f["cheekSquintLeft"] > f["cheekSquintLeft"].min() + 0.1)] for f in talk()
    )
    lags = np.abs(np.subtract.outer(mine, theirs)).min(1) / FPS
    assert len(mine) >= 4 and np.mean(lags < 1) > 0.6


def test_everybody_has_a_resting_face_and_every_style_a_mood():
    people = [Person(f"P{number}", (), style=None if number else "sad") for number in range(9)]
    sad, *smiles = (each.resting_face.get("mouthSmileLeft") for each in cast_figures(people, Casting(), Seeds(0)))
    assert sad is None and np.ptp(smiles) > 0.1
    assert {*MOODS} == {*STYLES}
    assert at_rest("sad")["mouthFrownLeft"] > 0.5 < at_rest("happy")["mouthSmileLeft"]


def test_lids_follow_the_eyes_down():
    down = turned(STILL, pair("eye_smplhf"), np.outer(np.arange(60) > 30, (0.3, 0, 0))[:, None])
    face = following(dict.fromkeys(("jawOpen", "eyeBlinkLeft"), np.zeros(60)), down)
    assert (face["eyeLookDownLeft"][[10, 50]], face["eyeLookUpLeft"].max()) == (pytest.approx([0, 0.6]), 0)


@pytest.mark.parametrize(("degrees", "spoken", "closed"), [(4, False, True), (13, False, False), (4, True, False)])
def test_the_lips_stay_together_only_for_chewing(degrees, spoken, closed):
    opening = np.radians(degrees) * np.sin(np.linspace(0, 3 * np.pi, 60)) ** 2
    said = {"jawOpen": spoken * opening / FULL_GAPE, "eyeBlinkLeft": np.zeros(60)}
    face = following(said, turned(STILL, [JOINT["jaw"]], np.outer(opening, (1, 0, 0))[:, None]))
    assert face["mouthClose"].max() == pytest.approx(closed * face["jawOpen"].max(), abs=0.05)


@pytest.mark.parametrize(
    ("keys", "joints", "played"),
    [
        (["eyeBlinkLeft", "JawOpen", "Fat"], (), ["eyeBlinkLeft", "JawOpen"]),
        (["blendShape1.eyeBlink_L", "jawOpen"], ("jaw",), ["blendShape1.eyeBlink_L"]),
        (
            ["Face.M_F00_000_Fcl_EYE_Close", "Fcl_EYE_Close_L", "Fcl_MTH_A"],
            (),
            ["Face.M_F00_000_Fcl_EYE_Close", "Fcl_MTH_A"],
        ),
        (["Blink_L", "Blink_R", "aa"], (), ["aa", "Blink_L", "Blink_R"]),
        (["Fat", "Tall"], (), []),
    ],
)
def test_keys_are_found_by_arkits_names_and_by_vrms(keys, joints, played):
    face = dict.fromkeys(("eyeBlinkLeft", "eyeBlinkRight", "jawOpen"), np.ones(2))
    assert [*played_by(keys, face, joints)] == played
