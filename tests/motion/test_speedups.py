"""What is done for speed leaves the motion as it would be without."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.contact.skin_loops import NEAR, sunk_into
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import ease, length, unit
from mammos_blender.core.threads import THREADS, cores
from mammos_blender.motion import refine
from mammos_blender.motion.animate import animate
from mammos_blender.motion.gait import completion
from mammos_blender.motion.gait.stepping import step_through
from mammos_blender.motion.life.gesture_batches import Spell, gestures_for
from mammos_blender.motion.options import MotionOptions
from mammos_blender.motion.take import take_of
from mammos_blender.nets import device
from mammos_blender.plan.types import Itinerary, Meeting, Plan, Visit
from mammos_blender.scene.field.patches import field_of
from mammos_blender.scene.types import Site
from tests.support.rooms import room
from tests.support.talkers import anchor, figure, staying

BODY = figure(0).body
GROUND = field_of(np.array([[[-9, -9, 0], [9, -9, 0], [0, 9, 0.0]]]))


def there_and_back():
    """Two short walks between long holds."""
    now, spots = np.arange(900), [anchor(0, "stand", x, 0, 0) for x in (0, 1.5, 3)]
    frames = [(0, 0, 150, 150), (240, 240, 600, 600), (690, 690, 899, 899)]
    along = 1.5 * (ease(now, 150, 240) + ease(now, 600, 690))
    visits = tuple(Visit(spot, *each) for spot, each in zip(spots, frames, strict=True))
    return Itinerary(visits, np.outer(along, (1, 0, 0)), np.zeros(len(now)))


def walked():
    return forward(BODY.rest, step_through(there_and_back(), BODY, GROUND).motion).positions


def test_cutting_holds_out_of_the_completion_changes_nothing(monkeypatch):
    cut = walked()
    monkeypatch.setattr(completion, "HEARD", 1000)
    assert length(walked() - cut).max() < 1e-5


@pytest.fixture
def choose(monkeypatch):
    def chosen(name):
        monkeypatch.setenv(device.DEVICE, name)
        forget()

    def forget():
        device.device.cache_clear()
        completion._net.cache_clear()

    yield chosen
    forget()


@pytest.mark.skipif(not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="There is no GPU")
def test_a_gpu_gives_the_cpus_motion_within_a_millimetre(choose):
    choose("cpu")
    on_cpu = walked()
    choose("cuda" if torch.cuda.is_available() else "mps")
    assert length(walked() - on_cpu).max() < 1e-3


def test_a_gpu_is_used_only_when_it_is_asked_for(choose, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    for name, used in (("", "cpu"), ("mps", "mps")):
        choose(name)
        assert device.device().type == used


def test_a_device_that_is_not_there_is_refused_with_those_that_are(choose):
    choose("abacus")
    with pytest.raises(PopulateError, match=r'MAMMOS_DEVICE is "abacus".*Set it to .*cpu'):
        walked()


def test_the_number_of_threads_does_not_change_the_motion(monkeypatch):
    ways = tuple(staying(anchor(who, "stand", 0.8 * who, 0, 180 * who), 240)[0] for who in range(2))
    plan, scene = Plan(ways, (Meeting((0, 1), 0, 239),)), Site(None, GROUND, (), (), room(), None)
    monkeypatch.setattr("mammos_blender.motion.animate.scenery_of", lambda *_: refine.Scenery(GROUND))
    results = []
    for count in "13":
        monkeypatch.setenv(THREADS, count)
        results.append(animate(scene, plan, [figure(who).body for who in range(2)], MotionOptions()).motions)
    for one, other in zip(*results, strict=True):
        assert np.array_equal(one.rotations, other.rotations)
        assert np.ptp(one.rotations, axis=0).max() > 0.3


@pytest.mark.parametrize("text", ["0", "-1", "two", "1.5"])
def test_a_thread_count_that_is_none_is_refused(monkeypatch, text):
    monkeypatch.setenv(THREADS, text)
    with pytest.raises(PopulateError, match=r"MAMMOS_THREADS is .* whole number"):
        cores()


def test_a_take_does_not_depend_on_the_rest_of_its_batch():
    roles = ["speak", "listen"] * 3
    spells = [Spell(role, slice(0, 70 + 30 * n), BODY, n > 2, 1, n) for n, role in enumerate(roles)]
    together = gestures_for(spells)
    for spell in spells[:4]:
        assert gestures_for([spell])[spell] == pytest.approx(together[spell], abs=1e-3)
    assert np.abs(together[spells[0]] - together[spells[2]][:37]).max() > 0.1


def test_everybody_who_comes_within_reach_is_a_neighbour():
    rng, still = np.random.default_rng(0), staying(anchor(0, "stand", 0, 0, 0), 61)[1]
    starts, ways = rng.uniform(0, 12, (40, 1, 3)) * (1, 1, 0), unit(rng.normal(size=(40, 1, 3)) * (1, 1, 0))
    tracks = starts + ways * np.arange(61)[:, None] * 1.6 / 30
    actor = take_of(BODY, still)
    actors = [replace(actor, motion=Pose(track, still.rotations)) for track in tracks]
    nearest = length(tracks[:, None] - tracks).min(-1) + 99 * np.eye(40)
    found = np.array([[other in others for other in actors] for others in refine.neighbours(actors)])
    assert found[nearest < refine.NEARBY].all() and not found[nearest > 2].any()


def test_depths_in_a_ball_are_measured_from_its_surface():
    rng = np.random.default_rng(1)
    skin, points = 0.2 * unit(rng.normal(size=(1, 400, 3))), rng.uniform(0, 0.3, (1, 300, 3))
    depths, normals, nearest = sunk_into(points, skin, np.zeros((1, 1, 3)), np.zeros(400, int), np.arange(400))
    gaps = cdist(points[0], skin[0])
    near = gaps.min(1) < NEAR
    assert np.array_equal(np.isfinite(depths[0]), near) and 50 < near.sum() < 250
    assert np.array_equal(nearest[0, near], gaps.argmin(1)[near])
    assert depths[0, near] == pytest.approx(0.2 - length(points[0, near]), abs=0.01)
    assert normals[0, near] == pytest.approx(unit(points[0, near]))
