"""The compiled loops that choose and fit places, against plain array versions."""

import numpy as np
from scipy.sparse import random_array
from scipy.sparse.csgraph import connected_components

from mammos_blender.actions.sit.chairs import height_plan
from mammos_blender.contact import still_body
from mammos_blender.core.numeric import length, onto_segment, unit
from mammos_blender.plan.places import blocking
from mammos_blender.plan.places.spacing import FAR, gaps_between
from tests.support import rooms


def test_gaps_between_footprints():
    rng = np.random.default_rng(0)
    mine, theirs = (rng.uniform(-3, 3, (count, 1, 3)) + rng.normal(0, 0.4, (count, 6, 3)) for count in (40, 30))
    mine[::2], theirs[::3] = mine[::2, :1], theirs[::3, :1]  # standers
    every = length(mine[:, None, :, None] - theirs[:, None]).min((2, 3))
    assert np.allclose(gaps_between(mine, theirs), np.minimum(every, FAR), atol=1e-6)


def test_spreading_finds_the_connected_parts_within_a_radius():
    rng = np.random.default_rng(0)
    links = random_array((200, 200), density=0.008, rng=rng)
    links, points, free = (links + links.T).tocsr(), rng.normal(size=(200, 3)), rng.random(200) < 0.9
    nodes = np.flatnonzero(free & (length(points) < 2))
    part = blocking._spread(links.indptr, links.indices, points, free, nodes, np.zeros(3), 2.0)
    true = connected_components(links[nodes][:, nodes])[1]
    assert np.array_equal(np.flatnonzero(part), nodes)
    assert np.array_equal(part[nodes, None] == part[nodes], true[:, None] == true)


def test_skin_is_felt_from_its_nearest_bone():
    rng = np.random.default_rng(0)
    points, joints, bones = rng.normal(size=(3, 50, 3)), rng.normal(size=(3, 5, 3)), np.array([(0, 1), (1, 2), (3, 4)])
    outward, metres = still_body._under_skin(points, joints, bones)
    each = onto_segment(points[:, :, None], joints[:, None, bones[:, 0]], joints[:, None, bones[:, 1]])
    assert np.allclose(metres, length(each - points[:, :, None]).min(-1))
    assert np.allclose(length(outward), 1)
    cores = points - metres[..., None] * outward
    assert length(each - cores[:, :, None]).min(-1).max() < 1e-9


def test_the_gap_to_a_limb_follows_its_radius_in_each_direction():
    angles, heights = np.meshgrid(np.linspace(0, 2 * np.pi, 24, endpoint=False), np.linspace(0, 0.4, 9))
    ways = np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1).reshape(-1, 3)
    skin = np.outer(heights, (0, 0, 1)) + (0.08 + 0.02 * ways[:, :1]) * unit(ways)
    gaps = still_body._off_limb(np.zeros(3), np.array([0, 0, 0.4]), skin, np.array([(0.15, 0, 0.2), (-0.05, 0, 0.22)]))
    assert np.allclose(gaps, (0.05, -0.01), atol=0.002)


def test_layers_know_the_room_beside_a_box_and_how_far_a_chair_gets():
    home = np.zeros(4)
    fixed = height_plan.layers_of(rooms.box((0.5, -1, 0), (0.7, 1, 1.5)).corners(), 1.2)
    standers = np.array([(0.0, 0, 0, np.pi / 2), (0.1, 0.3, 0, -np.pi / 2)])  # a shoulder is 0.25 m to the side
    assert np.allclose(fixed.room(home, standers), (0.25, 0.15), atol=0.02)
    way = np.outer(np.arange(0, 0.5, 0.1), (1, 0, 0, 0))
    passes = fixed.lets_pass(home, height_plan.layers_of(rooms.chair().corners(), 1.2), way)
    assert passes.tolist() == [True, True, True, False, False]
