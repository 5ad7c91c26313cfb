"""Point clouds, and scenes in the wrong unit."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.core.errors import PopulateError
from mammos_blender.scene.floor.walkable import nearest_cell, walkable
from mammos_blender.scene.points import meshed
from mammos_blender.scene.scale import check_scale
from mammos_blender.scene.survey import survey
from mammos_blender.scene.triangles import sample
from mammos_blender.scene.types import Geometry
from tests.support import rooms
from tests.support.stage import add_object

SLOPE = np.array([0.02, -0.01])


def cloud(points):
    return Geometry(points, np.zeros((0, 3), int), cloud=np.arange(len(points)))


def scan(storeys=1):
    """A noisy, tilted room with a chair, a table and a blind spot in its floor, and some far reflections."""
    rng = np.random.default_rng(0)
    room = rooms.join(rooms.room(ceiling=True), rooms.chair((-2, 1)), rooms.table((2, 1)))
    points = sample(room.corners(), 0.04)[0]
    points = points[(np.abs(points[:, :2]) < (3.01, 2.51)).all(1) & (np.abs(points[:, 2] - 1.3) < 1.31)]
    points = points[(np.hypot(*points[:, :2].T) > 1) | (points[:, 2] > 0.1)]
    points = np.concatenate([points + np.array([0, 0, 2.9 * storey]) for storey in range(storeys)])
    points = np.concatenate([points + rng.normal(0, 0.004, points.shape), rng.uniform(-15, 15, (40, 3))])
    points[:, 2] += points[:, :2] @ SLOPE
    return cloud(points)


def test_a_scan_gives_its_floor_across_the_blind_spot_and_its_chair():
    scene = survey(meshed(scan()))
    spots = scene.floor.positions[walkable(scene.floor)]
    assert np.abs(spots[:, 2] - spots[:, :2] @ SLOPE).max() < 0.01
    assert (np.abs(spots[:, :2]) < (3, 2.5)).all()
    middle, under_table = nearest_cell(scene.floor, np.array([[0, 0, 0], [2, 1, 0.0]]), walkable(scene.floor))[1]
    assert middle < 0.05 < 0.4 < under_table
    assert [seat.edge for seat in scene.seats] == [pytest.approx((-1.77, 1, 0.40), abs=0.07)]


def test_each_storey_of_a_scan_is_a_floor_and_no_ceiling_is():
    floor = survey(meshed(scan(storeys=2))).floor
    spots = floor.positions[walkable(floor)]
    assert set(np.round(spots[:, 2] - spots[:, :2] @ SLOPE, 1) + 0.0) == {0.0, 2.9}


@pytest.mark.parametrize("kind", ["MESH", "POINTCLOUD"])
def test_loose_vertices_and_point_clouds_are_read_as_scans(scene, kind):
    points = np.random.default_rng(0).uniform(0, 3, (50, 3))
    mesh = bpy.data.meshes.new("Scan")
    mesh.from_pydata(points.tolist(), [], [])
    bpy.context.view_layer.objects.active = obj = add_object("Scan", mesh)
    obj.select_set(True)
    bpy.ops.object.convert(target=kind)
    assert obj.type == kind
    wire = bpy.data.meshes.new("Wire")
    wire.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    add_object("Wire", wire)
    found = read_geometry(bpy.context.evaluated_depsgraph_get(), set())[0]
    assert found.vertices[found.cloud] == pytest.approx(points, abs=1e-6)


def scaled(geometry, factor):
    return Geometry(geometry.vertices * factor, geometry.triangles, cloud=geometry.cloud)


@pytest.mark.parametrize("make", [rooms.room, rooms.lounge, scan])
@pytest.mark.parametrize(("factor", "words"), [(100, "m tall"), (39.37, "m tall"), (0.01, "m across")])
def test_a_scene_in_the_wrong_unit_is_told_so(make, factor, words):
    check_scale(make())
    with pytest.raises(PopulateError, match=f"{words}.*Unit Scale"):
        check_scale(scaled(make(), factor))


def test_towers_outside_and_a_stray_far_above_are_no_wrong_unit():
    towers = [rooms.box((x, 50, -20), (x + 30, 80, 300)) for x in (0, 40, 80)]
    check_scale(rooms.join(rooms.lounge(), *towers, rooms.box((0, 0, 3e5), (1, 1, 3e5 + 1))))
