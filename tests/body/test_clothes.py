"""What people wear, and that it covers them."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender.body.figure.clothed import figure_of
from mammos_blender.body.figure.colouring import to_srgb
from mammos_blender.body.figure.looks import draw_looks
from mammos_blender.body.wardrobe.clothes.tops import TOPS
from mammos_blender.body.wardrobe.clothes.trousers import CUTS
from mammos_blender.body.wardrobe.head.hair import HAIR
from mammos_blender.body.wardrobe.piece import Stuff
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.schema import keys_of
from mammos_blender.core.numeric import length
from tests.support.fitting_room import anybody, showing_through, worst_in_any_pose


def crowd(**wishes):
    return [draw_looks(np.random.default_rng(seed), Appearance(**wishes)) for seed in range(80)]


@pytest.mark.parametrize(("seed", "top"), [*enumerate(("suit", "coat", "dress", "blouse", "hoodie"))])
def test_nothing_comes_through_by_more_than_five_millimetres(seed, top):
    looks = anybody(seed)
    cut = "skirt" if top in ("dress", "coat") else [*CUTS][seed]
    assert worst_in_any_pose(replace(looks, outfit=replace(looks.outfit, top=top, trousers=cut)))[0] < 0.005


def test_legs_are_seen_through_a_skirt_that_is_too_tight():
    looks = draw_looks(np.random.default_rng(0), Appearance(top="dress"))
    mesh = (figure := figure_of(looks)).mesh
    points = mesh.points.copy()
    points[np.unique(mesh.faces[mesh.stuff == Stuff.TROUSERS]), :2] *= 0.8
    assert showing_through(looks, figure, points)[0] > 0.005


def test_every_choice_of_a_cast_is_in_the_wardrobe():
    keys = keys_of(Appearance)
    assert [{*keys[key].choices} for key in ("top", "trousers", "hair")] == [{*TOPS}, {*CUTS}, {*HAIR}]


@pytest.mark.parametrize(
    ("code", "has", "lacks"),
    [
        ("business", "suit", "shorts"),
        ("summer", "shorts", "coat"),
        ("winter", "coat", "t-shirt"),
        ("casual", "hoodie", "suit"),
    ],
)
def test_a_dress_code_chooses_the_clothes(code, has, lacks):
    worn = {name for looks in crowd(dress_code=code) for name in (looks.outfit.top, looks.outfit.trousers)}
    assert has in worn and lacks not in worn


@pytest.mark.parametrize("wishes", [{}, {"dress_code": "summer"}, {"skin": 0.45}, {"skin": 0.0, "age": 8}])
def test_no_garment_has_the_colour_of_the_skin(wishes):
    colours = to_srgb(np.array([looks.colours for looks in crowd(**wishes)]))
    assert length(colours[:, [Stuff.TOP, Stuff.TROUSERS]] - colours[:, [Stuff.SKIN]]).min() > 0.19


def test_named_trousers_are_never_swapped_for_a_dress_and_a_child_wears_tights_with_a_skirt():
    assert {looks.outfit.trousers for looks in crowd(sex="female", trousers_color="#102030")} == {"slim", "straight"}
    assert all(looks.outfit.tights for looks in crowd(age=7, trousers="skirt"))


def test_uvs_fill_the_map_and_have_area():
    mesh = figure_of(anybody(3)).mesh
    uv = np.concatenate(mesh.uv)
    areas = np.abs(np.cross(uv[:, 1] - uv[:, 0], uv[:, 2] - uv[:, 0])) / 2
    assert len(uv) == len(mesh.faces) and -0.01 < uv.min() < uv.max() < 1.01
    for stuff in (Stuff.TOP, Stuff.TROUSERS, Stuff.SHOES):
        assert 0.25 < areas[mesh.stuff == stuff].sum() < 1
