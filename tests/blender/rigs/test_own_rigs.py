"""People played by the artist's own characters."""

import pickle
from operator import attrgetter
from unittest.mock import Mock

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Person, PopulateError, Step
from mammos_blender.blender.bake import roles
from mammos_blender.blender.bake.baking import bake
from mammos_blender.blender.bake.tweak_layer import motion_of
from mammos_blender.blender.read.players import cast_objects, read_casting
from mammos_blender.blender.record import result
from mammos_blender.blender.rigs.rig_reading import recognise, world_space
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.body.kinematics import Joints, Pose, skin_points
from mammos_blender.core.numeric import length
from mammos_blender.core.seeds import Seeds
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Performance, Role
from tests.support import rooms
from tests.support.puppets import flesh, heads, puppet, rigify_human
from tests.support.stage import add_mesh, add_object, inventory

SEAT = 0.45  # metres
STRAIGHT = np.tile(np.eye(3), (55, 1, 1))


def cast_of(**rigs):
    return Cast(tuple(Person(name, (Step("stand"),), rig=rig and rig.name) for name, rig in rigs.items()))


def figures(scene, cast):
    return cast_figures(cast.people, pickle.loads(pickle.dumps(read_casting(scene, cast))), Seeds())


def glide(scene, face=None, **rigs):
    """Bake each person moving a metre in a T pose."""
    cast, motion = cast_of(**rigs), Pose(np.linspace((0, 0, 1), (1, 0, 1), 6), np.tile(STRAIGHT, (6, 1, 1, 1)))
    pairs = zip(cast.people, figures(scene, cast), strict=True)
    return finished(
        bake(scene, Performance(tuple(Role(*p, motion, face or {}, ((0, 0.1),)) for p in pairs)), world_space(), 0)
    )


def skin(body, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(
        [body.matrix_world @ v.co for v in body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices]
    )


def waving(rig):
    """The artist's own work: an action, an NLA track and a pose."""
    arm, head = rig.pose.bones["mixamorig1:LeftArm"], rig.pose.bones["mixamorig1:Head"]
    for name, bone in (("Nod", head), ("Wave", arm)):
        bone.rotation_quaternion = (0.8, 0.6, 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=1)
        rig.animation_data.action.name = name
        if name == "Nod":
            rig.animation_data.nla_tracks.new().strips.new(name, 1, rig.animation_data.action)
            rig.animation_data.action = None
    rig.pose.bones["mixamorig1:Spine"].location = (0, 5, 0)
    return rig


def test_a_mixamo_rig_in_centimetres_and_a_rigify_rig_walk_and_sit_without_sliding(scene):
    rigs = [puppet(size=0.92), rigify_human()]
    bodies = [flesh(rig, recognise(rig).shown) for rig in rigs]
    rigs[0].location = bodies[0].location = (0.3, 1, 0)  # in the way, were it scenery
    add_mesh(rooms.join(rooms.room(), *(rooms.chair((1.8, y), np.pi, SEAT) for y in (1, -1))))
    people = (
        Person(
            rig.name,
            (Step("stand", seconds=0.5, at=(-1, y, 0)), Step("sit", seconds=1, at=(1.8, y, SEAT))),
            rig=rig.name,
        )
        for rig, y in zip(rigs, (1, -1), strict=True)
    )
    report = mammos_blender.populate(Cast(tuple(people)))
    for rig, body, person in zip(rigs, bodies, report.people, strict=True):
        assert person.armature == rig.name
        bones, (stand, sit) = recognise(rig).shown, person.steps
        names = [bones[joint] for joint in ("pelvis", "left_ankle", "right_ankle", "left_foot", "right_foot")]
        speeds = length(np.diff(heads(rig, names, range(stand.start, sit.end)), axis=0)) * report.fps
        walking, stillest = speeds[:, 0] > 0.4, speeds[:, 1:].min(1)
        print(f"{rig.name} slides {100 * stillest[walking].mean():.1f} cm/s")
        assert walking.sum() > report.fps
        assert max(stillest[walking].mean(), stillest.mean()) < 0.03
        lowest = [skin(body, frame)[:, 2].min() for frame in range(stand.start, sit.end, 5)]
        assert np.abs(lowest).max() < 0.015
        buttocks = skin(body, sit.start + 5)[:8]
        assert buttocks[:, 2].min() == pytest.approx(SEAT, abs=0.03)


@pytest.mark.parametrize("dressed", [True, False])
def test_the_solver_gets_the_characters_own_proportions(scene, addon, dressed):
    rig = puppet(size=0.8, droop=45)
    if dressed:
        body = flesh(rig, recognise(rig).shown)
        body.parent, body.matrix_parent_inverse = rig, rig.matrix_world.inverted()
    waving(rig).location = (4, 5, 6)
    [figure] = figures(scene, cast_of(Ada=rig))
    points = skin_points(figure.body.skin, Joints(figure.body.rest, STRAIGHT))
    assert points[:, 2].min() == pytest.approx(0, abs=0.004)
    assert points[:, 2].max() == pytest.approx(1.44, abs=0.05)
    assert points[:, 0].max() == pytest.approx(0.68, abs=0.05)
    assert figure.body.heel + figure.body.toe == pytest.approx(0.195 if dressed else 0.24, abs=0.02)


def test_the_artists_work_is_kept_through_runs_and_saving_and_given_back(scene, addon, tmp_path):
    rig = waving(puppet())
    names = [bone.name for bone in rig.pose.bones]
    before, posed = inventory(), heads(rig, names, [1])
    for _ in range(2):
        glide(scene, Ada=rig)
    assert inventory()["actions"] == ["Ada.motion", "Nod", "Wave"]
    assert heads(rig, ["mixamorig1:LeftHand"], [1])[0, 0] == pytest.approx((0.71, 0.01, 1.43), abs=0.01)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lent.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lent.blend"))
    result.clear(bpy.context.scene)
    rig = bpy.data.objects["Hero"]
    assert (inventory(), rig.animation_data.action.name) == (before, "Wave")
    assert length(heads(rig, names, [1]) - posed).max() < 1e-6


def test_a_rig_that_leaves_the_cast_is_given_back(scene, addon):
    rig = puppet()
    body = flesh(rig, recognise(rig).shown)
    glide(scene, Ada=rig)
    assert cast_objects(scene, cast_of(Ada=None)) == {rig, body}
    glide(scene, Ada=None)
    assert rig.animation_data is None
    assert cast_objects(scene, cast_of(Ada=None)) == set()


def test_a_failed_bake_leaves_the_rig_playing_the_earlier_one(scene, addon, monkeypatch):
    rig = waving(puppet())
    glide(scene, Ada=rig)
    before, motion = inventory(), motion_of(rig)
    monkeypatch.setattr(roles, "add_body", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        glide(scene, Ada=rig, Bo=None)
    assert (inventory(), motion_of(rig)) == (before, motion)
    result.clear(scene)
    assert rig.animation_data.action.name == "Wave"


def test_tweaks_on_a_borrowed_rig_survive_a_new_bake(scene, addon):
    rig = waving(puppet())
    glide(scene, Ada=rig)
    bpy.ops.mammos.tweaks_add()
    scene.frame_set(1)
    rig.pose.bones["mixamorig1:Spine"].rotation_quaternion = (0.8, 0.6, 0, 0)
    rig.pose.bones["mixamorig1:Spine"].keyframe_insert("rotation_quaternion")
    tweaked = heads(rig, ["mixamorig1:Head"], [3])
    glide(scene, Ada=rig)
    assert abs(tweaked[0, 0, 2] - 1.58) > 0.02
    assert heads(rig, ["mixamorig1:Head"], [3]) == pytest.approx(tweaked, abs=1e-5)
    result.clear(scene)
    assert (rig.animation_data.action.name, len(rig.animation_data.nla_tracks)) == ("Wave", 1)


def test_unknown_names_are_mapped_by_hand(scene, addon):
    rig = puppet()
    known = recognise(rig).shown
    for joint in ("left_wrist", "head"):
        rig.data.bones[known[joint]].name = known[joint] = f"Knochen {len(joint)}"
    with pytest.raises(PopulateError, match="head, left shoulder"):
        recognise(rig)
    bpy.ops.mammos.bone_map_edit()
    assert rig.mammos_bones["right_knee"].bone == "mixamorig1:RightLeg"
    for joint, bone in known.items():
        rig.mammos_bones[joint].bone = bone
    assert recognise(rig).shown == known
    rig.mammos_bones["left_knee"].bone = known["right_knee"]
    with pytest.raises(PopulateError, match="as both"):
        recognise(rig)


def _driven(rig):
    constraint = rig.pose.bones["mixamorig1:LeftUpLeg"].constraints.new("COPY_ROTATION")
    constraint.target = add_object("Target")
    constraint.driver_add("influence").driver.expression = "1"


def _carried(rig):
    rig.parent = add_object("Trolley")
    rig.parent.keyframe_insert("location")


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda rig: setattr(rig, "scale", (1, 1, 1)), "174 m tall.*Scale it"),
        (lambda rig: setattr(rig.data, "pose_position", "REST"), "Pose Position"),
        (_driven, 'LeftFoot" ends up'),
        (_carried, 'its parent "Trolley"'),
    ],
)
def test_a_rig_that_cannot_play_is_refused_before_solving(scene, addon, spoil, problem):
    spoil(rig := puppet())
    before = inventory()
    with pytest.raises(PopulateError, match=f"^Ada: .*{problem}"):
        read_casting(scene, cast_of(Ada=rig))
    assert inventory() == before


def test_size_is_judged_by_the_mesh_and_the_advice_gives_a_usual_height(scene, addon):
    rig = puppet(size=0.45)  # a cartoon: a child's legs under a huge head
    body = flesh(rig, recognise(rig).shown)
    crown = sorted(body.data.vertices, key=lambda vertex: vertex.co.z)[-4:]
    for vertex in crown:
        vertex.co.z = 1.6
    read_casting(scene, cast_of(Ada=rig))
    for vertex in crown:
        vertex.co.z = 3.44
    with pytest.raises(PopulateError, match=r"3\.44 m tall.*by about 0\.5,"):
        read_casting(scene, cast_of(Ada=rig))


def test_a_cartoon_in_high_boots_stands_on_their_soles_whatever_it_holds(scene, addon):
    rig = puppet(size=0.5)
    body = flesh(rig, recognise(rig).shown)
    for vertex in body.data.vertices:
        vertex.co.z -= 0.12 * (vertex.co.z < 0.001)
    spear = add_mesh(rooms.box((-1, -1, -1), (1, 1, 1)), "Spear")
    spear.parent, spear.parent_type, spear.parent_bone = rig, "BONE", "mixamorig1:LeftHand"
    spear.scale = (100, 100, 100)
    add_mesh(rooms.room())
    mammos_blender.populate(cast_of(Ada=rig))
    assert skin(body, 1)[:, 2].min() == pytest.approx(0, abs=0.01)


def test_skin_that_no_bone_moves_is_refused_by_name(scene, addon):
    rig = puppet()
    body = flesh(rig, recognise(rig).shown)
    body.vertex_groups["mixamorig1:Head"].remove([40, 41])
    with pytest.raises(PopulateError, match='2 vertices of "Hero flesh" follow no bone'):
        read_casting(scene, cast_of(Ada=rig))


def test_a_rig_plays_one_person_and_must_be_in_the_scene(scene, addon):
    rig = puppet()
    with pytest.raises(PopulateError, match="plays Ada already"):
        read_casting(scene, cast_of(Ada=rig, Bo=rig))
    with pytest.raises(PopulateError, match=r'no rig "hero".*"Hero"'):
        read_casting(scene, Cast((Person("Ada", (Step("stand"),), rig="hero"),)))


def test_the_panels_draw_only_what_exists(scene, addon):
    def check(data, name, *_, **__):
        assert name in data.bl_rna.properties
        drawn.append(name)

    drawn, layout, rig = [], Mock(prop=check, prop_search=check), puppet(without=["LeftFoot"])
    layout.row.return_value = layout.column.return_value = layout
    layout.panel.return_value, layout.operator = (layout, layout), lambda name, **_: attrgetter(name)(bpy.ops).poll()
    bpy.ops.mammos.bone_map_edit()
    bpy.types.MAMMOS_PT_bone_map.draw(Mock(layout=layout), bpy.context)
    assert drawn.count("bone") == len(rig.mammos_bones) == 55
    bpy.ops.mammos.character_add()
    for panel in ("body", "keys", "smplx"):
        getattr(bpy.types, f"MAMMOS_PT_{panel}").draw(Mock(layout=layout), bpy.context)
    assert {"rig", "height", "plain", "reduce_keys", "smplx_model"} <= {*drawn}
