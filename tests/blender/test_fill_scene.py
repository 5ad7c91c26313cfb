"""Fill This Place in Blender: the button, the empties that it leaves, and what a second click keeps."""

from dataclasses import replace
from unittest.mock import Mock

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Crowd, Mix, Person, PopulateError, Step
from mammos_blender.__main__ import main
from mammos_blender.blender import fill_scene
from mammos_blender.blender.data import extras
from mammos_blender.blender.data.stored_cast import read_characters
from mammos_blender.blender.record.journal import Journal
from mammos_blender.cast.rules import check_cast
from mammos_blender.core.errors import StepError
from mammos_blender.core.work import finished
from mammos_blender.worker import jobs
from tests.support import rooms
from tests.support.stage import add_mesh, inventory, keys, tag

pytestmark = pytest.mark.usefixtures("addon")


def cast():
    return read_characters(bpy.context.evaluated_depsgraph_get())


def store(people, stories=None):
    """A fill without the solver. Each newcomer stands twice, unless they have a story."""
    turnover = extras.turnover_for(bpy.context, people)
    plain = (Step("stand", at=(0, 0, 0)), Step("stand", seconds=1.5, at=(1, 0, 0)))
    written = [
        replace(person, steps=(stories or {}).get(person.name, plain)) if person.name in turnover.newcomers else person
        for person in turnover.cast.people
    ]
    with Journal() as journal:
        finished(extras.store_extras(journal, bpy.context, turnover, Cast(tuple(written))))
    assert cast().people == tuple(written)
    return turnover


def talk(*interactions):
    return tuple(Step("stand", number, 5, (number, 0, 0)) for number in interactions)


def test_the_button_leaves_a_cast_that_populates_to_the_same_keys(scene):
    room = add_mesh(rooms.lounge())
    scene.unit_settings.scale_length, room.scale, room.location = 0.01, (100,) * 3, (7000, -3300, 0)
    own = scene.mammos_fill
    own.people, own.seconds, own.use = 2, 14, 0
    assert bpy.ops.mammos.fill() == {"FINISHED"}
    assert [person.name for person in cast().people] == ["Extra 1", "Extra 2"]
    assert scene.frame_end - scene.frame_start + 1 == 14 * 24
    filled = [keys(scene.objects[f"Extra {number}.rig"]) for number in (1, 2)]
    bpy.ops.mammos.populate()
    for number, before in enumerate(filled, 1):
        after = keys(scene.objects[f"Extra {number}.rig"])
        assert all(np.array_equal(before[channel], after[channel]) for channel in before)


def test_the_command_saves_the_cast_in_the_file_and_as_json(tmp_path, capsys):
    add_mesh(rooms.room())
    tag(Cast((Person("Host", (Step("stand", at=(0, 0, 0)),)),)))
    source, out, text = (str(tmp_path / name) for name in ("room.blend", "out.blend", "cast.json"))
    bpy.ops.wm.save_as_mainfile(filepath=source)
    options = ["--fill", "2", "--duration", "5", "--mix", "talk=2,sit=1", "--seed", "7", "--write-cast", text]
    assert main(["populate", source, "--out", out, *options]) == 0
    assert "Sitting gets 0% of the time and not 33%, since no seat" in capsys.readouterr().err
    bpy.ops.wm.open_mainfile(filepath=out)
    assert cast() == mammos_blender.read_cast(text)
    assert [person.name for person in cast().people] == ["Extra 1", "Extra 2", "Host"]
    assert bpy.context.scene.mammos.seed == 7


def test_a_refusal_changes_nothing(scene):
    add_mesh(rooms.room(4, 3))
    before = inventory()
    with pytest.raises(PopulateError, match=r"30 people do not fit .* at most \d,"):
        mammos_blender.fill(Crowd(30))
    with pytest.raises(PopulateError, match="Nothing in the mix can be done here: no seat"):
        mammos_blender.fill(Crowd(1, mix=Mix(sit=1)))
    with pytest.raises(PopulateError, match="a scene stores none above"):
        mammos_blender.fill(Crowd(1), seed=2**31)
    assert inventory() == before
    assert not scene.mammos.use_frames


def test_characters_that_change_during_the_solve_stop_the_bake():
    add_mesh(rooms.room())
    store(1)
    read = fill_scene.read_filling(Crowd(1))
    bpy.data.objects["Extra 1"].mammos.pace = 1.2
    with pytest.raises(PopulateError, match="changed while the place was being filled"):
        finished(fill_scene.bake_filling(read, Mock()))


def test_a_step_that_is_refused_is_written_otherwise(monkeypatch):
    add_mesh(rooms.room())
    tried = []

    def refuse(_geometry, written, *_, **__):
        tried.append(written.people[0].steps[0].at)
        raise StepError("Extra 1", 0, "stand", "the floor is lava", "Jump")

    monkeypatch.setattr("mammos_blender.crowd.filling.perform", refuse)
    with pytest.raises(PopulateError, match=r"in 4 tries\. In the last, the floor is lava\. Ask for fewer"):
        jobs.call(*fill_scene.read_filling(Crowd(1)).problem)
    assert len(set(tried)) == 4


def test_a_second_fill_replaces_the_extras_and_their_pins():
    store(3)
    first = inventory()
    bpy.data.objects.remove(bpy.data.objects["Extra 2"])
    store(5)
    assert store(3).leavers == {f"Extra {number}" for number in range(1, 6)}
    assert inventory() == first


def test_edited_extras_stay_with_their_partners_and_count():
    tag(Cast((Person("Extra 5", (Step("stand"),)),)))  # the artist's own, whatever the name
    store(5, {"Extra 1": talk(1), "Extra 2": talk(1, 2), "Extra 3": talk(2)})
    bpy.data.objects["Extra 1"].location.y += 1
    bpy.data.objects["Extra 6"].mammos.locked = True
    turnover = store(4)
    assert turnover.staying == ("Extra 1", "Extra 2", "Extra 6")
    assert (turnover.newcomers, turnover.others) == ({"Extra 3"}, 1)
    check_cast(cast())
    assert cast().people[0].steps[0].at == (1, 1, 0)
    assert [step.interaction for step in cast().people[1].steps] == [1, None]
    bpy.data.objects.remove(bpy.data.objects["Extra 1"])
    assert store(1).staying == ("Extra 6",)


def test_the_sidebar_stays_short_with_a_crowd(scene):
    store(200)
    tag(Cast((Person("Host", (Step("stand"),)),)))
    bpy.ops.mammos.character_find(name="Extra 137")
    assert bpy.context.object.name == "Extra 137"
    scene.mammos_fill.people, scene.mammos_fill.seconds = 200, 600

    def check(data, name, **_):
        assert name in data.bl_rna.properties

    layout = Mock(prop=check)
    layout.row = layout.column = layout.box = layout.grid_flow = lambda **_: layout
    for panel in ("populate", "fill", "cast"):
        getattr(bpy.types, f"MAMMOS_PT_{panel}").draw(Mock(layout=layout), bpy.context)
    buttons = [(call.args[0], call.kwargs.get("text")) for call in layout.operator.call_args_list]
    assert [text for name, text in buttons if name == "mammos.character_select"] == ["Extra 137", "Host"]
    assert {("mammos.fill", None), ("mammos.character_find", "Find Among All 201")} <= set(buttons)
    assert "Ask for at most 50" in " ".join(call.kwargs["text"] for call in layout.label.call_args_list)
