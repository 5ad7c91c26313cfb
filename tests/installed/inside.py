"""Steps that run inside the other Blender, where only the installed extension is to be had. The last word picks one."""

import json
import pkgutil
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import bpy

ADDON = "bl_ext.user_default.mammos_blender"


def make_room():
    bpy.ops.wm.read_homefile(use_empty=True)
    vertices, triangles = json.loads(Path("room.json").read_text())
    mesh = bpy.data.meshes.new("Room")
    mesh.from_pydata(vertices, [], triangles)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Room", mesh))


def save_room():
    make_room()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("room.blend").absolute()))


def install():
    assert not [name for name in ("torch", "scipy", "anny", "pip", "mammos_blender") if find_spec(name)]
    [path] = Path.cwd().glob("*.zip")
    bpy.ops.extensions.package_install_files(filepath=str(path), repo="user_default", enable_on_install=True)
    assert ADDON in bpy.context.preferences.addons
    bpy.ops.wm.save_userpref()


def populate():
    """In a file that was never saved."""
    make_room()
    bpy.ops.preferences.addon_enable(module=ADDON)
    assert not {"torch", "scipy"} & set(sys.modules)
    mammos = import_module(ADDON)
    report = mammos.populate(mammos.read_cast(Path("cast.json")))
    assert "torch" not in sys.modules
    ada = report.people[0]
    rig, heights = bpy.data.objects[ada.armature], []
    for step in ada.steps:
        bpy.context.scene.frame_set(step.start)
        heights.append((rig.matrix_world @ rig.pose.bones["pelvis"].head).z)
    Path("heights.json").write_text(json.dumps(heights))


def import_everything():
    bpy.ops.preferences.addon_enable(module=ADDON)
    for module in pkgutil.walk_packages(import_module(ADDON).__path__, f"{ADDON}."):
        import_module(module.name)


if __name__ == "__main__":
    globals()[sys.argv[-1]]()
