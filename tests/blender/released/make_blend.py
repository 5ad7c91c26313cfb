"""How `0.1.0.blend` was made. In that release's root: `PYTHONPATH=.:tests python make_blend.py OUT`."""

import sys
from dataclasses import replace

import bpy

import mammos_blender
from mammos_blender import Appearance, Cast, Crowd, Events, Hazard, Mix, Person, Push, Shot, Step

LOOKS = Appearance(
    **{"sex": "female", "height": 1.68, "build": 0.25, "skin": 0.75, "top_color": "#336699"},
    **{"top": "shirt", "trousers": "straight", "shoes": "derbies", "trousers_color": "#202030"},
)
ADA = (
    Step("use", object="Switch"),
    Step("use", object="Cup", behavior="pick up"),
    Step("stand", 7, 1.5, (1, 0.5, 0)),
)
BO = (
    Step("stand", seconds=0.5, at=(2.5, -2, 0), offstage=True),
    Step("sit", seconds=1, at=(2.5, 0, 0.45), look_at="Ada", via=((1.5, -1.5, 0),), arrive_by=110),
    Step("stand", 7, 1.5, face=(0, 2, 0), look_at=(0, 2, 1.5)),
)
CAST = Cast(
    (
        Person("Ada", ADA, "happy", 0.5, appearance=LOOKS, pace=1.125, strength=1.25, take=2),
        Person("Bo", BO, rig="Hero", appearance=Appearance(plain=True, betas=(0.5, -1.0))),
    ),
    Shot(11, 240, "Camera"),
)
EVENTS = Events((Push(230, (1, 0, 0), 40, 0.25, "Bo"),), (Hazard("Ball", ("head", "arms"), 0.5),), ("Raft",), 0.5)


def build():
    import puppets
    import rooms
    from stage import add_mesh, add_object

    def give(obj, kind, *wired):
        bpy.context.view_layer.update()
        bpy.context.view_layer.objects.active = obj
        for each in bpy.context.view_layer.objects:
            each.select_set(each in (obj, *wired))
        bpy.ops.mammos.behavior_add(kind=kind)

    add_mesh(rooms.join(rooms.room(7, 6), rooms.chair((2.5, 0), 3.14159), rooms.table((-0.5, 2.5))))
    lamp = add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), at=(0, 0, 2.4))
    give(add_mesh(rooms.box((-2.04, 2.98, 1.2), (-1.96, 3, 1.28)), "Switch"), "switch", lamp)
    give(add_mesh(rooms.box((-0.53, 2.2, 0.75), (-0.46, 2.27, 0.86)), "Cup"), "cup")
    add_mesh(rooms.box((-3.4, -2.9, 0), (-3, -2.5, 0.45)), "Crate").mammos_mark = "obstacle"
    add_object("Camera", bpy.data.cameras.new("Camera"), at=(0, -2.9, 1.5)).rotation_euler.x = 1.57
    for name, z in (("Ball", 5), ("Raft", 7)):
        add_mesh(rooms.box((0, 0, z), (0.3, 0.3, z + 0.3)), name)
        for x in (0, 1):
            bpy.data.objects[name].location.x = x
            bpy.data.objects[name].keyframe_insert("location", frame=20 + 20 * x)
    hero = puppets.puppet()
    hero.pose.bones["mixamorig1:Head"].keyframe_insert("rotation_quaternion", frame=1)
    hero.animation_data.action.name = "Wave"
    bpy.context.scene.timeline_markers.new("Mine", frame=3)


def main(path):
    from mammos_blender.blender import cast_files, events, roles

    # A few of each body's triangles and keys keep the file small.
    def add_body(rig, figure, *rest, whole=roles.add_body):
        mesh = figure.mesh
        few = replace(mesh, light_faces=mesh.light_faces[::200], light_stuff=mesh.light_stuff[::200])
        return whole(rig, replace(figure, mesh=few.light()), *rest)

    def tracks_of(*rest, whole=roles.tracks_of):
        return [each if each.kept is None else replace(each, kept=each.kept[::8]) for each in whole(*rest)[:24]]

    roles.add_body, roles.tracks_of, scene = add_body, tracks_of, bpy.context.scene
    build()
    scene.render.fps, scene.render.filepath = 12, "//"
    scene.mammos_bodies.reduce_keys, scene.mammos_bodies.key_tolerance = True, 50
    scene.mammos_fill.people, scene.mammos_fill.seconds = 1, 20
    cast_files.store_cast(bpy.context, CAST)
    print(mammos_blender.fill(Crowd(1, 20, Mix(walk=1)), seed=3, idle_amount=0.5)[1])
    events.write_events(bpy.context, EVENTS)
    scene.objects["Ada"].mammos.locked = True
    for name, bone in (("Extra 1.rig", "head"), ("Hero", "mixamorig1:Head")):
        rig = bpy.context.view_layer.objects.active = scene.objects[name]
        bpy.ops.mammos.tweaks_add()
        rig.pose.bones[bone].scale = (1.25,) * 3
        rig.pose.bones[bone].keyframe_insert("scale", frame=20)
    scene.frame_set(200)
    bpy.data.batch_remove([each for each in bpy.data.workspaces if each != bpy.context.workspace])
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=True, copy=True)


if __name__ == "__main__":
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    mammos_blender.register()
    try:
        main(sys.argv[1])
    finally:
        mammos_blender.unregister()
