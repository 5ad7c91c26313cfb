"""Where people go: groups, pins, sharing, regions, variety, and wishes that cannot be granted."""

from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

from benchmarks.stages import anchors_of
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import direction, length, unit
from mammos_blender.core.seeds import Seeds
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support.rooms import bed, box, chair, join, lounge, placed, room, sofa, table, wall

NAMES = ("Ann", "Ben", "Cy", "Di", "Ed", "Flo")
STAND, SIT, LIE = Step("stand"), Step("sit"), Step("lie")
ROOMS = {
    "bare": room,
    "lounge": lounge,
    "chair": lambda: join(room(), chair((-2, 0))),
    "sofa": lambda: join(room(), sofa((-2.5, 0))),
    "short sofa": lambda: join(room(), sofa((-2.5, 0), length=1.2)),
    "bed": lambda: join(room(), bed((1.9, 0))),
    "bedsit": lambda: join(room(), bed((1.9, -1.75)), chair((-2, 0))),
    "tucked": lambda: join(room(), chair((-0.5, 0)), table((0.3, 0))),
    "door": lambda: join(room(), wall()),
    "shut": lambda: join(room(), wall(door=0), chair((-2, 0))),
    "terrace": lambda: join(room(4, 4), placed(box((-4, -4, -0.1), (4, 4, 0)), (6.1, 0))),
    "alley": lambda: join(room(), sofa((-2.6, -1.35)), table((-1.4, -1.5), np.pi / 2, 2.0, 0.5, 0.4)),
}


@cache
def scene(name):
    return survey(ROOMS[name]())


@cache
def body(who):
    return make_figure(np.random.default_rng(who)).body


def place(name, *people, seed=0):
    cast = Cast(tuple(Person(NAMES[who], tuple(steps)) for who, steps in enumerate(people)))
    return anchors_of(scene(name), cast, [body(who) for who in range(len(people))], PlanOptions(Seeds(seed)))


def talk(action, at=None):
    return Step(action, interaction=1, at=at)


def apart(a, b):
    return length(a.spot - b.spot)


def degrees_off(anchor, point):
    return np.degrees(np.arccos(np.clip(unit((point - anchor.spot) * (1, 1, 0)) @ direction(anchor.heading), -1, 1)))


@pytest.mark.parametrize("seed", range(3))
def test_a_standing_pair_faces_each_other_in_one_room(seed):
    (a,), (b,) = place("door", [talk("stand")], [talk("stand")], seed=seed)
    assert 1.0 <= apart(a, b) <= 1.3
    assert max(degrees_off(a, b.spot), degrees_off(b, a.spot)) < 5
    assert a.spot[0] * b.spot[0] > 0


@pytest.mark.parametrize("count", [3, 4, 6])
def test_a_group_forms_a_ring(count):
    ring = [anchors[0] for anchors in place("bare", *[[talk("stand")]] * count)]
    centre = np.mean([anchor.spot for anchor in ring], 0)
    assert np.ptp([length(anchor.spot - centre) for anchor in ring]) < 0.2
    assert max(degrees_off(anchor, centre) for anchor in ring) < 12
    assert all(0.8 < apart(a, b) < 2.3 for a, b in combinations(ring, 2))


def test_sitters_prefer_seats_that_face_each_other():
    (a,), (b,) = place("lounge", [talk("sit")], [talk("sit")])
    assert max(degrees_off(a, b.spot), degrees_off(b, a.spot)) < 10


@pytest.mark.parametrize("name", ["sofa", "short sofa"])
def test_neighbours_on_a_sofa_leave_room_and_do_not_turn_away(name):
    (a,), (b,) = place(name, [talk("sit")], [talk("sit")])
    assert 0.62 <= apart(a, b) < 1.6
    assert degrees_off(a, b.spot) + degrees_off(b, a.spot) < (171 if name == "sofa" else 181)


@pytest.mark.parametrize(("name", "action"), [("chair", "sit"), ("bed", "lie")])
def test_a_stander_faces_a_resting_partner_clear_of_their_feet(name, action):
    (resting,), (stander,) = place(name, [talk(action)], [talk("stand")])
    assert degrees_off(stander, resting.pose.pelvis) < 30
    assert 0.62 <= apart(resting, stander) < 2.5


def test_ten_seeds_give_different_places_clear_of_the_doorway_and_each_repeats():
    spots = np.array([place("door", [STAND], seed=seed)[0][0].spot for seed in range(10)])
    assert np.median([length(a - b) for a, b in combinations(spots, 2)]) > 1.5
    assert length(spots).min() > 1.0
    assert np.array_equal(place("door", [STAND], seed=3)[0][0].spot, spots[3])


def test_people_really_walk_and_keep_out_of_each_others_places():
    ann, ben = place("lounge", [STAND, SIT, STAND], [SIT, STAND, LIE])
    assert min(apart(a, b) for person in (ann, ben) for a, b in pairwise(person)) > 1.5
    assert min(apart(a, b) for a in ann for b in ben) > 0.62
    assert min(apart(ann[0], ben[0]), apart(ann[-1], ben[-1])) > 1.2


def test_pins_are_met_exactly_even_when_floating_or_far_from_a_partner():
    (a,), (b,) = place("bare", [talk("stand", (-1.23, 0.31, 0.9))], [talk("stand", (1.2, 0.0, 0.0))])
    assert np.allclose([a.spot, b.spot], [(-1.23, 0.31, 0), (1.2, 0, 0)], atol=1e-3)


def test_a_pin_against_a_wall_moves_a_little():
    assert 0.05 < length(place("bare", [Step("stand", at=(2.9, 0, 0))])[0][0].spot - (2.9, 0, 0)) <= 0.3


def test_a_pinned_sitter_draws_the_group():
    (sitter,), (stander,) = place("lounge", [talk("sit", (-1.8, -2.0, 0.8))], [talk("stand")])
    assert length(sitter.pose.pelvis[:2] - (-1.8, -2.0)) < 0.3
    assert length(stander.pose.pelvis - sitter.pose.pelvis) < 2.6


def test_steps_share_an_anchor_at_one_pin_or_on_the_only_seat():
    pin = (1.0, 1.0, 0.0)
    ann, ben = place("chair", [Step("stand", at=pin), talk("stand", pin)], [STAND, talk("stand")])
    assert ann[0] is ann[1]
    assert degrees_off(ann[1], ben[1].spot) < 5
    ((first, second),) = place("chair", [SIT, SIT])
    assert first is second
    ((first, second),) = place("lounge", [SIT, SIT])
    assert apart(first, second) > 1.5


def test_a_seat_is_shared_before_anyone_rises_from_the_bed_to_lie_on_it():
    (sits, lies), _ = place("bedsit", [SIT, LIE], [STAND, Step("sit", at=(-2, 0, 0.45))])
    assert apart(sits, lies) > 1.5


def test_one_seat_serves_two_in_turn():
    ann, ben = place("chair", [SIT, STAND], [STAND, SIT])
    assert apart(ann[0], ben[1]) < 0.01
    assert min(apart(ann[1], ben[1]), apart(ann[0], ben[0])) > 1.2


def test_three_queue_for_one_chair():
    people = place("chair", *[[STAND, SIT, STAND]] * 3)
    assert max(apart(people[0][1], other[1]) for other in people) < 0.1


def test_a_pin_in_the_middle_of_a_bed_is_lain_on():
    ((lying,),) = place("bed", [Step("lie", at=(1.9, 0, 0.5))])
    assert abs(lying.pose.pelvis[1]) < 0.12


@pytest.mark.parametrize("seed", range(3))
def test_three_fit_on_one_sofa(seed):
    sitters = [anchors[0] for anchors in place("sofa", [SIT], [SIT], [SIT], seed=seed)]
    assert min(apart(a, b) for a, b in combinations(sitters, 2)) >= 0.62


@pytest.mark.parametrize("seed", range(3))
def test_whoever_stays_seated_does_not_shut_a_partner_in(seed):
    (stays,), (leaves, _) = place("alley", [talk("sit")], [talk("sit"), STAND], seed=seed)
    assert leaves.spot[1] > stays.spot[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_party_keeps_to_the_room_that_has_what_it_needs(seed):
    people = place("shut", [STAND, talk("stand"), SIT], [STAND, talk("stand")], seed=seed)
    assert max(anchor.spot[0] for person in people for anchor in person) < 0


def test_people_stay_indoors_beside_a_larger_terrace():
    assert max(place("terrace", [STAND], seed=seed)[0][0].spot[0] for seed in range(3)) < 2


def stand_at(x, y=0.0, z=0.0):
    return Step("stand", at=(x, y, z))


@pytest.mark.parametrize(
    ("name", "people", "message"),
    [
        ("bare", [[STAND, SIT]], r"Ann, step 2 \(sit\): the scene has no seat\. Add"),
        ("chair", [[LIE]], r"Ann, step 1 \(lie\): the scene has no bed"),
        ("chair", [[SIT], [SIT]], r"step 1 \(sit\): there are too few seats"),
        ("chair", [[STAND, SIT], [STAND, SIT]], r"step 2 \(sit\): there are too few seats"),
        ("chair", [[talk("sit")], [talk("sit")]], "too few seats .* interaction 1"),
        ("tucked", [[STAND, SIT]], "cannot be pulled out or turned, because it is no object of its own.*Make it"),
        ("bare", [[stand_at(9)]], "Ann, step 1 .*off the floor"),
        ("bare", [[stand_at(0, z=2)]], "off the floor"),
        ("bare", [[stand_at(3.2)]], "wall"),
        ("chair", [[Step("sit", at=(1, 1, 0.4))]], "no seat at its pin"),
        ("shut", [[stand_at(-1), stand_at(1)]], "Ann, step 2 .*no way on foot .* Ann's step 1"),
        ("shut", [[stand_at(1), SIT]], "no seat can be reached on foot from the pin of Ann's step 1"),
        ("bare", [[talk("stand", (-2, 0, 0))], [talk("stand", (2, 0, 0))]], r"Ben, step 1 .*4\.0 m .* Ann's step 1"),
        ("bare", [[stand_at(0)], [stand_at(0)]], "step 1 needs the place at its pin"),
    ],
)
def test_an_impossible_wish_names_its_cause(name, people, message):
    with pytest.raises(StepError, match=message):
        place(name, *people)
