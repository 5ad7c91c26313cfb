"""The mesh operations that clothes are made with, and the cache that keeps them."""

import os

import numpy as np
import pytest

from mammos_blender.body.wardrobe import store
from mammos_blender.body.wardrobe.forms import sheet
from mammos_blender.body.wardrobe.piece import plain


def square(count=11):
    """A unit square facing up, whose one mode and whose weights are linear in position."""
    x, y = np.meshgrid(*[np.linspace(0, 1, count)] * 2)
    points, faces = sheet(np.stack([x, y, 0 * x], -1))
    weights = np.zeros((len(points), 55))
    weights[:, 1], weights[:, 2] = points[:, 0], 1 - points[:, 0]
    return plain(points, 2 * points[:, None], weights, faces)


def area(piece):
    a, b, c = piece.points[piece.faces.T]
    return np.cross(b - a, c - a)[:, 2].sum() / 2


def assert_channels_follow(piece):
    assert piece.modes[:, 0] == pytest.approx(2 * piece.points)
    assert piece.weights[:, 1] == pytest.approx(piece.points[:, 0])


def test_a_cut_follows_the_zero_line_through_faces():
    piece = square().within(lambda p: p[:, 0] - 0.43, lambda p: 0.26 - p[:, 1])
    assert area(piece) == pytest.approx(0.43 * 0.74)
    assert np.linalg.norm(np.diff(piece.points[piece.border], axis=1), axis=-1).sum() == pytest.approx(2 * 1.17)
    assert_channels_follow(piece)


def test_subdividing_and_thinning_keep_the_surface():
    fine = square().subdivided()
    coarse = fine.thinned(0.08)
    assert len(fine.points) == 21 * 21
    assert len(coarse.points) < 0.7 * len(fine.points)
    for piece in (fine, coarse):
        assert area(piece) == pytest.approx(1)
        assert len(piece.border) == 80
        assert_channels_follow(piece)


def test_a_pair_faces_outwards_and_follows_the_other_leg():
    pair = square().paired()
    assert area(pair) == pytest.approx(2)
    assert pair.weights[pair.points[:, 0] == -1, 2] == pytest.approx(1)


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Asks a fresh cache for the square, and returns how often it has been built."""
    monkeypatch.setattr(store, "cache_folder", lambda: tmp_path / "cache")
    built = []

    def build():
        built.append({"square": square().points})
        return built[-1]

    def ask():
        assert store.cached("test", build)["square"] == pytest.approx(square().points)
        return len(built)

    return ask


def test_parts_are_built_once(builds):
    assert (builds(), builds()) == (1, 1)


def test_changed_code_rebuilds_and_only_the_latest_versions_are_kept(builds, monkeypatch):
    for version in range(1, 5):
        monkeypatch.setattr(store, "_FINGERPRINT", version)
        assert builds() == version
        os.utime(store.cache_folder() / f"test-{version}.npz", (version, version))
    assert sorted(path.stem for path in store.cache_folder().iterdir()) == ["test-2", "test-3", "test-4"]


@pytest.mark.parametrize("kept", [0, 10, 2000])
def test_a_truncated_file_is_replaced(builds, kept):
    builds()
    (path,) = store.cache_folder().iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert (builds(), builds()) == (2, 2)


def test_a_cache_that_cannot_be_written_only_costs_time(builds):
    store.cache_folder().write_text("a file where the folder should be")
    assert (builds(), builds()) == (1, 2)
