"""Pushes, hazards, platforms and climbs through Populate Scene, judged from the keys."""

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Events, Hazard, Person, PopulateError, Push, Step, pipeline
from mammos_blender.blender.data.stored_cast import cast_of
from mammos_blender.blender.ui.operators.cast_files import store_cast
from mammos_blender.body.kinematics import Joints
from mammos_blender.body.skeleton import JOINT, JOINTS, pair
from mammos_blender.core.numeric import UP, length, runs
from mammos_blender.physics import playing_events
from mammos_blender.physics.anatomy import anatomy_of
from mammos_blender.physics.controllers.climbing import KNUCKLES, TOE_SHARE
from tests.support import auditor, rooms
from tests.support.stage import add_mesh, inventory, joint_matrices, joint_positions, tag

STANDS = Person("Host", (Step("stand", seconds=6, at=(0, 0, 0), face=(9, 0, 1)),))
PUSHED = 31


@pytest.fixture
def play(scene, addon, monkeypatch):
    """Populates a hall. Gives the report, and the first person's body and baked joints in the solver's axes."""
    scene.render.fps = 30
    add_mesh(rooms.room(7, 6, 3.6))
    figures, cast_figures = [], pipeline.cast_figures
    monkeypatch.setattr(pipeline, "cast_figures", lambda *given: figures.extend(cast_figures(*given)) or figures)

    def played(*people, **events):
        figures.clear()
        report = mammos_blender.populate(Cast(people, events=Events(**events)))
        rig = bpy.data.objects[report.people[0].armature]
        baked = joint_matrices(rig, range(1, report.frame_end + 1))
        rest = np.array([rig.data.bones[name].matrix_local for name in JOINTS])[:, :3, :3]
        orientations = baked[..., :3, :3] @ rest.swapaxes(1, 2) @ figures[0].bind.orientations
        return report, figures[0].body, Joints(baked[..., :3, 3], orientations)

    return played


@pytest.mark.parametrize(
    ("way", "force", "wall"), [((1, 0, 0), 60, None), ((-1, 0.4, 0), 170, None), ((1, 0, 0), 170, 0.7)]
)
def test_another_engine_finds_the_root_carried_by_forces_inside_the_cones(
    play, monkeypatch, tmp_path, way, force, wall
):
    episodes, react = [], playing_events.react
    monkeypatch.setattr(playing_events, "react", lambda *given: episodes.append(react(*given)) or episodes[-1])
    if wall:
        add_mesh(rooms.box((wall, -1, 0), (wall + 0.1, 1, 2.5)))
    _, body, joints = play(STANDS, pushes=(Push(PUSHED, way, force, person="Host"),), friction=0.6)
    (episode,) = episodes
    assert bool(episode.touches) == bool(wall)
    span = slice(episode.frames.start, episode.frames.stop)
    joints = Joints(joints.positions[span], joints.orientations[span])
    wrenches, soles = auditor.root_wrenches(body, joints, 30, tmp_path), auditor.soles(body, joints)
    weight, shove = anatomy_of(body, 1).mass * auditor.GRAVITY, episode.events[0]

    def left_over(frame, friction=0.6, pushed=True):
        near, now = slice(frame - 1, frame + 2), (span.start + frame) / 30
        pelvis, chest = joints.positions[frame, [0, JOINT["spine3"]]]
        # A second difference of keys is the mean acceleration under a tent that spans the two frames.
        ticks = now + np.array([-1, 0, 1]) / 60
        push = (
            [0.25, 0.5, 0.25] @ np.array([shove.impulse(tick, tick + 1 / 60) for tick in ticks]) * 60 / weight * pushed
        )
        contacts = [(point, UP) for point in soles[frame][soles[near, :, 2].min(0) < 0.012]]
        wrists = joints.positions[frame, pair("wrist")]
        contacts += [(point, np.array([-1.0, 0, 0])) for point in wrists if wall and point[0] > wall - 0.06]
        wrench = wrenches[frame - 1] - np.concatenate([push, np.cross(chest - pelvis, push)])
        return auditor.unexplained(wrench, pelvis, contacts, friction)

    inner = range(1, len(soles) - 1)
    assert max(map(left_over, inner)) < 0.05
    if force > 100 and not wall:  # the audit does notice a missing force, and a cone that is too narrow
        assert max(left_over(frame, pushed=False) for frame in inner) > 0.05
        assert max(left_over(frame, friction=0.01) for frame in inner) > 0.05


def ladder(heights):
    rails = add_mesh(rooms.join(*(rooms.box((3.25, y, 0), (3.31, y + 0.03, 3.1)) for y in (-0.29, 0.26))), "Ladder")
    for height in heights:
        add_mesh(rooms.box((3.265, -0.26, height - 0.03), (3.295, 0.26, height)), "Rung").parent = rails


def test_a_ladder_is_climbed_with_hands_and_feet_on_its_rungs(play):
    rungs = np.arange(1, 11) * 0.3
    ladder(rungs)
    steps = (Step("stand", seconds=0.5, at=(1.5, 0, 0)), Step("climb", object="Ladder"), Step("stand", at=(1, 1, 0)))
    report, body, joints = play(Person("Host", steps))
    step = report.people[0].steps[1]
    assert step.action == "climb"
    sole = (0, -TOE_SHARE * body.toe, -body.rest[JOINT["left_ankle"], 2])
    tops = []
    for joint, offset in zip(pair("ankle") + pair("wrist"), (sole, sole, KNUCKLES, KNUCKLES * (-1, 1, 1)), strict=True):
        points = (joints.positions[:, joint] + joints.orientations[:, joint] @ offset)[step.start : step.end]
        aloft = joints.positions[step.start : step.end, pair("ankle"), 2].min(1) > 0.3
        still = (length(np.gradient(points, axis=0)) < 0.002) & aloft
        held = np.concatenate([points[first:end] for first, end in runs(still) if end - first > 8])
        assert len(held) > 0.6 * aloft.sum()
        assert np.hypot(held[:, 0] - 3.28, np.abs(held[:, 2:] - rungs).min(1)).max() < 0.02
        tops.append(held[:, 2].max())
    assert max(tops[2:]) == pytest.approx(3, abs=0.02)
    assert (length(np.diff(joints.positions[:, JOINT["head"]], 2, axis=0)) * 30**2).max() < 15


def test_holds_out_of_reach_name_the_person_and_the_frame(play):
    ladder([0.3, 0.6, 1.5, 1.8, 2.9])
    before = inventory()
    with pytest.raises(PopulateError, match=r"Host, step 1 \(climb\): at frame \d+ the next holds .* out of reach"):
        play(Person("Host", (Step("climb", object="Ladder"),)))
    assert inventory() == before


@pytest.mark.parametrize(
    ("push", "message"),
    [
        (Push(PUSHED, (1, 0, 0), 2500, person="Host"), "Host: the push at frame 31 is more than they can withstand"),
        (Push(900, (1, 0, 0), person="Host"), "push at frame 900 is not inside the story"),
        (Push(PUSHED, (1, 0, 0), at=(3, 2, 1)), "Nobody is within 1.5 m of the push at frame 31"),
    ],
)
def test_a_push_that_cannot_be_played_is_named(play, push, message):
    with pytest.raises(PopulateError, match=message):
        play(STANDS, pushes=(push,))


def keyed(geometry, name, places):
    obj = add_mesh(geometry, name)
    for frame, obj.location in places.items():
        obj.keyframe_insert("location", frame=frame)
    return obj


@pytest.mark.parametrize("warning", [0.7, 0.0])
def test_a_hazard_is_dodged_or_the_hit_is_named(play, warning):
    keyed(rooms.box((-0.07,) * 3, (0.07,) * 3), "Crate", {40: (3, 0, 1.5), 80: (-3, 0, 1.5)})
    report, _, joints = play(STANDS, hazards=(Hazard("Crate", warning=warning),))
    assert (length(joints.positions[59, JOINT["head"]] - (0, 0, 1.45)) > 0.25) == bool(warning)
    assert any('Host is hit by "Crate" at frame' in each for each in report.warnings) != bool(warning)


def test_a_sitter_is_rocked_and_stays_seated(play):
    add_mesh(rooms.chair())
    _, _, joints = play(Person("Host", (Step("sit", seconds=4),)), pushes=(Push(PUSHED, (1, 0, 0), 150, at=(0, 0, 1)),))
    moved = length(joints.positions[PUSHED : PUSHED + 20] - joints.positions[PUSHED - 2]).max(0)
    assert moved[JOINT["head"]] > 0.04 > 4 * moved[0]


def test_a_push_at_a_table_leaves_the_sitter_on_their_chair(play):
    add_mesh(rooms.chair(), "Chair")
    add_mesh(rooms.table((0.55, 0), np.pi / 2))
    _, _, joints = play(Person("Host", (Step("sit", seconds=4),)), pushes=(Push(PUSHED, (0, 1, 0), 80, person="Host"),))
    assert length(joints.positions[:, 0] - joints.positions[0, 0]).max() < 0.04


def test_a_platform_carries_its_rider(play):
    keyed(rooms.box((-1, -1, 0), (1, 1, 0.04)), "Deck", {20: (0, 0, 0), 130: (1.2, 0, 0)})
    _, _, joints = play(STANDS, platforms=("Deck",))
    feet = joints.positions[:, pair("foot")]
    assert (feet[-1] - feet[0]).ravel() == pytest.approx([1.2, 0, 0] * 2, abs=0.03)


def test_a_passer_by_is_planned_round_a_stumble(play):
    walker = Person("Guest", (Step("stand", seconds=0.3, at=(-0.8, -2.4, 0)), Step("stand", at=(-0.8, 2.4, 0))))
    report, _, joints = play(STANDS, walker, pushes=(Push(65, (-1, 0, 0), 230, person="Host"),))
    other = joint_positions(bpy.data.objects[report.people[1].armature], range(1, report.frame_end + 1))
    assert joints.positions[:, 0, 0].min() < -0.25
    assert length(joints.positions[:, 0] - other[:, 0]).min() > 0.55
    assert not report.warnings


def test_the_sidebar_and_cast_files_say_the_same(scene, addon):
    tag(Cast((STANDS,)))
    bpy.context.view_layer.objects.active, scene.frame_current = scene.objects["Host"], 12
    bpy.ops.mammos.push_add()
    bpy.context.view_layer.objects.active = ball = add_mesh(rooms.chair(), "Ball")
    bpy.ops.mammos.event_role(role="hazard")
    ball.mammos_event.protect = {"head"}
    bpy.context.view_layer.update()
    cast = cast_of(bpy.context.view_layer)
    assert cast.events == Events((Push(12, (1, 0, 0), person="Host"),), (Hazard("Ball", ("head",)),))
    store_cast(bpy.context, cast)
    bpy.context.view_layer.update()
    assert cast_of(bpy.context.view_layer).events == cast.events
