"""The artist's wishes for how people look."""

from dataclasses import replace
from itertools import combinations

import bpy
import numpy as np
import pytest

from mammos_blender.blender.data.copying import read_record, store_record
from mammos_blender.body.figure.casting import Casting
from mammos_blender.body.figure.clothed import figure_of
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.body.figure.looks import draw_looks
from mammos_blender.body.wardrobe.clothes.shoes import SHOES
from mammos_blender.body.wardrobe.clothes.tops import TOPS
from mammos_blender.body.wardrobe.clothes.trousers import CUTS
from mammos_blender.body.wardrobe.piece import Stuff
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.rules import check_cast
from mammos_blender.cast.schema import keys_of
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import PopulateError
from mammos_blender.job.settings import Settings

KEYS = keys_of(Appearance)
WISH = Appearance("female", 1.91, 0.5, 0.25, "jacket", "slim", "derbies", "#ff0000", "#0a1b2c", betas=(0.5, -1.0))


def looks(seed=0, **wishes):
    return draw_looks(np.random.default_rng(seed), Appearance(**wishes))


def test_the_choices_are_the_wardrobes():
    assert [KEYS[key].choices for key in ("top", "trousers", "shoes")] == [tuple(TOPS), tuple(CUTS), tuple(SHOES)]


def test_wishes_are_met():
    drawn = draw_looks(np.random.default_rng(0), WISH)
    assert (drawn.female, drawn.outfit.top, drawn.outfit.trousers, drawn.outfit.shoes) == (
        1,
        "jacket",
        "slim",
        "derbies",
    )
    assert drawn.colours[Stuff.TOP] == pytest.approx((1, 0, 0))
    tones = [looks(skin=skin).colours[Stuff.SKIN].sum() for skin in np.linspace(0, 1, 11)]
    assert (np.diff(tones) < 0).all()


@pytest.mark.parametrize("sex", KEYS["sex"].choices)
def test_every_height_and_build_stands_on_the_floor(sex):
    girths = []
    for height, build in zip(KEYS["height"].limits, KEYS["build"].limits, strict=True):
        points = figure_of(looks(sex=sex, height=height, build=build)).mesh.points
        assert points[:, 2].min() == pytest.approx(0, abs=0.002)
        assert height - 0.005 < points[:, 2].max() < height + 0.06  # with hair
        girths.append(np.ptp(points[(np.abs(points[:, 2] / height - 0.6) < 0.02) & (np.abs(points[:, 0]) < 0.1), 1]))
    assert girths[1] > 1.2 * girths[0]


def test_a_plain_person_is_one_white_on_the_same_body():
    plain, usual = figure_of(looks(plain=True)), figure_of(looks())
    assert np.ptp(plain.colours) == 0 and plain.colours.min() > 0.75 and (plain.mesh.tint == 1).all()
    assert (plain.mesh.points == usual.mesh.points).all()


def test_no_two_of_a_cast_wear_the_same_top():
    for seed in range(30):
        cast = []
        for who in range(8):
            cast.append(draw_looks(np.random.default_rng([seed, who]), others=cast))
        tops = [each.colours[Stuff.TOP] ** (1 / 2.2) for each in cast]
        assert min(np.linalg.norm(a - b) for a, b in combinations(tops, 2)) > 0.1


def test_colours_stay_when_the_others_are_locked():
    cast = Cast(tuple(Person(f"P{who}", (Step("stand"),), appearance=Appearance(top="jacket")) for who in range(5)))
    settings = Settings(casting=Casting(everyone=cast.people))
    [alone] = cast_figures(replace(cast, people=cast.people[-1:]).people, settings.casting, settings.seeds)
    assert (alone.colours == cast_figures(cast.people, settings.casting, settings.seeds)[-1].colours).all()


@pytest.mark.parametrize(
    "fault", [{"sex": "f"}, {"height": 175}, {"build": float("nan")}, {"top_color": "red"}, {"betas": (9.0,)}]
)
def test_a_faulty_wish_is_named(fault):
    with pytest.raises(PopulateError, match=next(iter(fault))):
        check_cast(Cast((Person("A", (Step("stand"),), appearance=Appearance(**fault)),)))


def test_an_empty_stores_every_wish(addon):
    bpy.ops.mammos.character_add()
    stored = bpy.context.object.mammos.appearance
    for wish in (WISH, Appearance(plain=True)):
        store_record(wish, stored, None)
        assert read_record(Appearance, stored) == wish


def test_a_crowd_does_not_end_up_in_one_colour():
    crowd = []
    for seed in range(100):
        crowd.append(draw_looks(np.random.default_rng(seed), others=crowd))
    for stuff, most in ((Stuff.TOP, 15), (Stuff.TROUSERS, 30)):
        assert np.unique([each.colours[stuff] for each in crowd], axis=0, return_counts=True)[1].max() < most
