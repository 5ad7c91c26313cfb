"""The stored properties are spelled out, since they are a file format. This holds them to the cast's keys."""

from dataclasses import MISSING, is_dataclass

import bpy
import pytest

from mammos_blender import Appearance, Events, Hazard, Person, Push, Shot, Step
from mammos_blender.blender.data.copying import read_record
from mammos_blender.cast.action_table import ACTIONS
from mammos_blender.cast.schema import keys_of

pytestmark = pytest.mark.usefixtures("addon")


def groups():
    """Each record's group, and the keys that are no property of it: the objects themselves say those."""
    bpy.ops.mammos.character_add()
    empty = bpy.context.object
    return {
        Person: (empty.mammos, ("name", "steps")),
        Step: (empty.mammos.steps[0], ("at",)),
        Appearance: (empty.mammos.appearance, ()),
        Shot: (bpy.context.scene.mammos, ()),
        Push: (empty.mammos_event, ("direction", "at")),
        Hazard: (empty.mammos_event, ("object",)),
    }


def test_every_key_has_a_property_with_its_type_limits_tooltip_and_default():
    for record, (stored, elsewhere) in groups().items():
        untouched = read_record(record, stored, **dict.fromkeys(elsewhere))
        for key in (key for key in keys_of(record).values() if key.name not in elsewhere):
            prop = stored.bl_rna.properties[key.name]
            assert prop.description == key.tooltip != ""
            assert key.default in (MISSING, getattr(untouched, key.name))
            if key.names or is_dataclass(key.kind):
                assert prop.type == "POINTER"
            elif key.kind in (bool, int, float) and not key.is_list:
                assert prop.type == {bool: "BOOLEAN", int: "INT", float: "FLOAT"}[key.kind]
                assert not key.limits or (prop.hard_min, prop.hard_max) == pytest.approx(key.limits)
            elif prop.type == "ENUM":
                assert [name for name in prop.enum_items.keys() if name != "any"] == [*key.choices]  # noqa: SIM118
    assert bpy.context.scene.mammos_friction == pytest.approx(Events().friction)


def test_the_stored_numbers_stay():
    assert {name: row.number for name, row in ACTIONS.items()}.items() >= {
        *zip(("stand", "sit", "lie", "use", "climb", "lean"), range(1, 7), strict=True)
    }
    assert len({row.number for row in ACTIONS.values()}) == len(ACTIONS)
