"""The whole product on a small generated room, judged from the saved file with the add-on not registered."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.__main__ import main
from mammos_blender.blender import addon, blend_files
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.core.numeric import length
from tests.support import rooms
from tests.support.stage import add_mesh, inventory, joint_positions, keys, tag

START, SEAT = (0.25, -0.5, 0.0), (-2.25, 1.5, 0.4375)  # exact in single precision, as an empty stores them
CAST = Cast(
    (
        Person("Ada", (Step("stand", seconds=1, at=START), Step("stand", 1, 2))),
        Person("Bo", (Step("sit", seconds=1, at=SEAT), Step("stand", 1, 2))),
    )
)
SEED, IDLE_AMOUNT = 3, 0.7
FAR = (992.0, -704.0, 32.0)  # metres


@dataclass(frozen=True)
class Take:
    blend: Path
    report: dict

    def rigs(self):
        """Opens the file."""
        blend_files.open_scene(self.blend)
        return [bpy.data.objects[person["armature"]] for person in self.report["people"]]

    def joints(self, seconds):
        """(people, times, 55, 3) metres."""
        return np.array([joint_positions(rig, 1 + seconds * self.report["fps"]) for rig in self.rigs()])

    def holds(self):
        frames = [[(step["start"], step["end"]) for step in person["steps"]] for person in self.report["people"]]
        return (np.array(frames) - 1) / self.report["fps"]


def new_scene(geometry, fps=30, per_metre=1, shift=(0, 0, 0)):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, room = bpy.context.scene, add_mesh(geometry)
    scene.render.fps, scene.unit_settings.scale_length = fps, 1 / per_metre
    room.scale, room.location = (per_metre,) * 3, np.multiply(shift, per_metre)
    return scene


def arguments(folder, cast):
    """Saves the open scene and the cast, and gives the command line that populates them."""
    blend_files.save_copy(folder / "room.blend")
    (folder / "cast.json").write_text(json.dumps(asdict(cast)))
    paths = {"--cast": "cast.json", "--out": "out.blend", "--report": "report.json"}
    options = [f"{option}={folder / name}" for option, name in paths.items()]
    return ["populate", str(folder / "room.blend"), *options, f"--seed={SEED}", f"--idle-amount={IDLE_AMOUNT}"]


def taken(folder):
    return Take(folder / "out.blend", json.loads((folder / "report.json").read_text()))


def same_keys(first, second):
    return all(
        one.keys() == other.keys() and all(np.array_equal(one[channel], other[channel]) for channel in one)
        for one, other in zip(first, second, strict=True)
    )


@pytest.fixture(scope="module")
def shoot(tmp_path_factory):
    @cache
    def shoot(fps=30, per_metre=1, shift=(0, 0, 0)):
        def moved(step):
            return replace(step, at=step.at and tuple(np.add(step.at, shift) * per_metre))

        folder = tmp_path_factory.mktemp("take")
        new_scene(rooms.lounge(), fps, per_metre, shift)
        cast = Cast(tuple(Person(person.name, tuple(map(moved, person.steps))) for person in CAST.people))
        assert main(arguments(folder, cast)) == 0
        return taken(folder)

    return shoot


@pytest.fixture
def reference(shoot):
    return [keys(rig) for rig in shoot().rigs()]


def test_the_saved_file_plays_the_story_without_the_addon(shoot):
    take = shoot()
    holds = take.holds()
    assert (holds[:, 0, 0] == 0).all()
    assert (holds[:, 0, 1] >= 1).all()
    assert (holds[:, 0, 1] <= holds[:, 1, 0]).all()
    assert holds[:, 1, 1].min() - holds[:, 1, 0].max() >= 2 - 1e-9
    (ada_first, ada_last), (bo_first, bo_last) = take.joints(np.array([0, holds.max()]))
    assert not hasattr(bpy.types.Scene, "mammos")
    assert bpy.context.scene.frame_end == take.report["people"][0]["steps"][-1]["end"]
    assert length(ada_first[0, :2] - START[:2]) < 0.3
    assert length(bo_first[0] - SEAT) < 0.35
    for standing in (ada_first, ada_last, bo_last):
        assert standing[0, 2] > 0.75
        assert standing[pair("ankle"), 2].max() < 0.15
    assert 0.5 < length(ada_last[JOINT["head"]] - bo_last[JOINT["head"]]) < 2


def test_the_skin_follows_the_bones_and_stands_on_the_floor(shoot):
    rig = shoot().rigs()[1]
    [joints] = joint_positions(rig, [bpy.context.scene.frame_end])
    [body] = rig.children
    skin = np.array([vertex.co for vertex in body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices])
    assert abs(skin[:, 2].min()) < 0.02
    assert length(skin[skin[:, 2].argmax()] - joints[JOINT["head"]]) < 0.3


@pytest.mark.parametrize("fps", [24, 60])
def test_playback_in_seconds_is_the_same_at_any_frame_rate(shoot, fps):
    first, second = shoot(), shoot(fps=fps)
    assert second.holds() == pytest.approx(first.holds(), abs=0.51 / fps)
    seconds = np.arange(0, first.holds().max() - 0.1, 1 / 12)[::2]  # whole frames at all three rates
    assert length(first.joints(seconds) - second.joints(seconds)).max() < 1e-4


def test_a_room_in_centimetres_a_kilometre_away_plays_the_story(shoot):
    take = shoot(per_metre=100, shift=FAR)
    (ada_first, ada_last), (bo_first, bo_last) = take.joints(np.array([0, take.holds().max()])) - FAR
    assert length(ada_first[0, :2] - START[:2]) < 0.3
    assert length(bo_first[0] - SEAT) < 0.35
    assert ada_first[JOINT["head"], 2] == pytest.approx(shoot().joints(np.zeros(1))[0, 0, JOINT["head"], 2], abs=0.02)
    assert 0.5 < length(ada_last[0] - bo_last[0]) < 2


def test_the_operator_gives_the_command_lines_keys_each_time_and_clear_undoes_it(reference):
    scene = new_scene(rooms.lounge())
    with addon.registered():
        tag(CAST)
        scene.mammos.seed, scene.mammos.idle_amount = SEED, IDLE_AMOUNT
        empty = inventory()
        for start_in_pose_mode in (False, True):
            if start_in_pose_mode:
                bpy.context.view_layer.objects.active = scene.objects["Ada.rig"]
                bpy.ops.object.mode_set(mode="POSE")
            assert bpy.ops.mammos.populate() == {"FINISHED"}
            assert same_keys([keys(scene.objects[name]) for name in ("Ada.rig", "Bo.rig")], reference)
            assert len(bpy.data.armatures) == 2
        bpy.ops.mammos.clear()
        assert inventory() == empty


@pytest.mark.parametrize(("libraries", "ours", "in_process"), [("1", "1", "0"), ("3", "5", "1")])
def test_a_fresh_process_gives_the_same_keys_on_any_threads(reference, tmp_path, libraries, ours, in_process):
    scene = new_scene(rooms.lounge())
    with addon.registered():
        tag(CAST)
        scene.mammos.seed, scene.mammos.idle_amount = SEED, IDLE_AMOUNT
        blend_files.save_copy(tmp_path / "room.blend")
    command = [sys.executable, "-m", "mammos_blender", "populate", tmp_path / "room.blend"]
    outputs = ["--out", tmp_path / "out.blend", "--report", tmp_path / "report.json"]
    variables = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), libraries)
    variables |= {"MAMMOS_THREADS": ours, "MAMMOS_IN_PROCESS": in_process}
    subprocess.run([*command, *outputs], env=os.environ | variables, check=True, timeout=600)
    assert same_keys([keys(rig) for rig in taken(tmp_path).rigs()], reference)


def test_a_batch_gives_the_same_keys(reference, tmp_path):
    new_scene(rooms.lounge())
    _, scene, cast, *_, idle_amount = arguments(tmp_path, CAST)
    assert main(["batch", scene, cast, idle_amount, f"--seeds={SEED}", f"--out={tmp_path}"]) == 0
    result = tmp_path / "room" / f"seed_{SEED:04}.blend"
    take = Take(result, json.loads(result.with_suffix(".json").read_text()))
    assert same_keys([keys(rig) for rig in take.rigs()], reference)


def test_a_script_gives_the_same_keys_for_the_same_seed_only(reference):
    scene = new_scene(rooms.lounge())
    bpy.context.view_layer.objects.active = scene.objects["Room"]
    bpy.ops.object.mode_set(mode="EDIT")
    for seed in (SEED, SEED + 1):
        report = mammos_blender.populate(CAST, seed=seed, idle_amount=IDLE_AMOUNT)
        assert same_keys([keys(scene.objects[person.armature]) for person in report.people], reference) == (
            seed == SEED
        )
    assert bpy.context.object == scene.objects["Room"]


@pytest.mark.parametrize(
    ("steps", "place"),
    [
        ((Step("stand"), Step("sit")), "Ada, step 2 (sit)"),
        ((Step("lie"),), "Ada, step 1 (lie)"),
        ((Step("stand", 1),), "Ada, step 1 (stand)"),
        ((Step("stand", at=(40, 0, 0)),), "Ada, step 1 (stand)"),
        ((Step("stand", at=(-2, 0, 0)), Step("stand", at=(2, 0, 0))), "Ada, step 2 (stand)"),
    ],
    ids=["no seat", "no bed", "nobody to meet", "pin outside", "pin behind a wall"],
)
def test_an_impossible_cast_names_the_step_and_writes_nothing(tmp_path, capsys, steps, place):
    new_scene(rooms.join(rooms.room(), rooms.wall(door=0)))
    assert main(arguments(tmp_path, Cast((Person("Ada", steps),)))) == 2
    assert place in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cast.json", "room.blend"]
