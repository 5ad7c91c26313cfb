"""BVH files as they are really saved all give one motion."""

import gzip

import numpy as np
import pytest

from mammos_blender import PopulateError
from mammos_blender.body.rigs.bvh import bvh_motion
from mammos_blender.body.rigs.humanoid import size_of
from tests.support.captures import Y_UP, assert_is_the_dance, bvh_text

TEXT = bvh_text()


@pytest.fixture
def read(tmp_path):
    def read(data, name="dance.bvh"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return bvh_motion(tmp_path / name, longest=10)

    return read


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@pytest.mark.parametrize(
    "way",
    [
        {},
        {"metres": 1},
        {"metres": 0.0254},
        {"metres": 0.001},
        {"metres": 0.056444},  # CMU's own, which is no unit
        {"axes": np.eye(3)},
        {"axes": np.eye(3), "rest_axes": Y_UP},
        {"fps": 24},
        {"fps": 100},
        {"t_pose": True},
        {"floor": -0.4},
        {"order": "YXZ"},
        {"line": True, "t_pose": True},
        {"line": True},
    ],
    ids=str,
)
def test_the_way_of_writing_makes_no_difference(read, way):
    assert_is_the_dance(*read(bvh_text(**way)))


def test_a_fast_capture_loses_its_t_pose(read):
    assert_is_the_dance(*read(bvh_text(fps=120, t_pose=True)), start=3 / 120)


def test_nor_does_the_way_of_saving(read):
    assert_is_the_dance(*read(TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig")))
    assert_is_the_dance(
        *read(TEXT.replace("\n{", " {").replace("Left", "Ä Left ").replace("\n", "\r").encode("cp1252"))
    )
    assert_is_the_dance(*read(gzip.compress(TEXT.encode()), "dance.bvh.gz"))


def test_a_child_keeps_their_size(read):
    assert size_of(read(bvh_text(metres=0.01 / 0.6))[0]) == pytest.approx(0.6, abs=0.001)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not begin with HIERARCHY"),
        (TEXT.encode("utf-16"), "as UTF-8"),
        (TEXT[:500], "hierarchy is not whole"),
        (TEXT.replace("MOTION", "}\nMOTION"), "braces do not match"),
        (TEXT[: TEXT.index("\n", 9000)], r"ends after \d+ of its 61 frames"),
        (TEXT[:-30], r"frame 61 has \d+ numbers for 66 channels"),
        (TEXT.replace("97.500000", "nan"), "no number"),
        (TEXT.replace("97.500000", "97,5"), "97,5"),
        (TEXT.replace("0.033333\n", "0\n"), "Frame Time above zero"),
        (TEXT.replace("Frames: 61", "Frames: 900000"), "lasts 30000 s, and the limit is 10"),
        (TEXT.replace("Foot", "Paw"), "no bone that is known to be its pelvis, left hip.*Bone Map"),
    ],
    ids=lambda value: "",
)
def test_a_faulty_file_is_named_with_its_fault(read, text, message):
    with pytest.raises(PopulateError, match=f'"dance.bvh".*{message}'):
        read(text)
