"""Generated characters with the names, hierarchies, units and axes of other tools' rigs."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from mammos_blender.body.rotations import about
from tests.support.stage import add_object

_FINGERS = {"Thumb": -0.035, "Index": -0.025, "Middle": 0, "Ring": 0.02, "Pinky": 0.04}  # metres behind the wrist
_ARM = {"collar": (0.04, 0, 1.44), "shoulder": (0.18, 0.01, 1.43), "elbow": (0.45, 0.02, 1.43)}
_LEG = {"hip": (0.095, 0, 0.93), "knee": (0.1, -0.01, 0.5), "ankle": (0.11, 0.02, 0.09), "ball": (0.13, -0.1, 0.02)}
_SCHEMES = {  # the trunk from the root up with heights, the words for the sides, the leg, the arm and a finger
    "mixamo": (
        {"Hips": 1, "Spine": 1.1, "Spine1": 1.21, "Spine2": 1.33, "Neck": 1.49, "Head": 1.58, "HeadTop_End": 1.78},
        ("Left", "Right"),
        "{s}UpLeg {s}Leg {s}Foot {s}ToeBase",
        "{s}Shoulder {s}Arm {s}ForeArm {s}Hand",
        "{s}Hand{F}{n}",
    ),
    "unreal": (
        {"root": 0, "pelvis": 0.96}
        | {f"spine_0{n}": z for n, z in enumerate((1, 1.07, 1.14, 1.23, 1.4), 1)}
        | {"neck_01": 1.5, "neck_02": 1.55, "head": 1.6},
        ("l", "r"),
        "thigh_{s} calf_{s} foot_{s} ball_{s}",
        "clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s}",
        "{f}_0{n}_{s}",
    ),
    "creator": (
        {"BoneRoot": 0, "Hip": 0.98, "Waist": 1.05, "Spine01": 1.12, "Spine02": 1.27}
        | {"NeckTwist01": 1.5, "NeckTwist02": 1.54, "Head": 1.58},
        ("L", "R"),
        "{s}_Thigh {s}_Calf {s}_Foot {s}_ToeBase",
        "{s}_Clavicle {s}_Upperarm {s}_Forearm {s}_Hand",
        "{s}_{F}{n}",
    ),
    "biped": (
        {"Pelvis": 0.93, "Spine": 1.04, "Spine1": 1.17, "Spine2": 1.29, "Neck": 1.47, "Head": 1.56},
        ("L", "R"),
        "{s}_Thigh {s}_Calf {s}_Foot {s}_Toe0",
        "{s}_Clavicle {s}_UpperArm {s}_Forearm {s}_Hand",
        "{s}_Finger{d}{m}",
    ),
}
_PREFIXES = {"mixamo": "mixamorig1:", "unreal": "", "creator": "CC_Base_", "biped": "Bip01 "}


def _skeleton(kind, droop):
    """Each bone's parent and head, in metres with Z up."""
    trunk, sides, leg, arm, finger = _SCHEMES[kind]
    names = list(trunk)
    bones = {name: (parent, (0, 0, trunk[name])) for parent, name in zip([None, *names], names, strict=False)}
    hips, chest = (
        next(name for name in names[::-1] if trunk[name] < below) for below in (1.001 - 0.01 * (kind == "unreal"), 1.45)
    )
    if kind == "creator":
        bones["Pelvis"], hips = (hips, (0, 0, 0.97)), "Pelvis"
    if kind == "biped":
        hips, chest = "Spine", "Neck"
    shoulder, lower = np.array(_ARM["shoulder"]), about((0, 1, 0), np.radians(droop))

    def chain(parent, names, heads, sign):
        for name, head in zip(names, heads, strict=True):
            bones[name], parent = (parent, np.multiply(head, (sign, 1, 1))), name
        return parent

    def drooped(*points):
        return [shoulder + lower @ (point - shoulder) for point in points]

    for side, sign in zip(sides, (1, -1), strict=True):
        chain(hips, leg.format(s=side).split(), _LEG.values(), sign)
        heads = [_ARM["collar"], *drooped(shoulder, _ARM["elbow"], (0.71, 0.01, 1.43))]
        hand = chain(chest, arm.format(s=side).split(), heads, sign)
        for digit, (name, y) in enumerate(_FINGERS.items()):
            name = "Mid" if (kind, name) == ("creator", "Middle") else name
            start, step = (
                ((0.74, y, 1.42), (0.025, -0.02, -0.01)) if name == "Thumb" else ((0.8, y, 1.43), (0.03, 0, 0))
            )
            parent = hand
            if kind == "unreal" and name != "Thumb":
                parent = chain(hand, [f"{name.lower()}_metacarpal_{side}"], drooped((0.73, y, 1.43)), sign)
            links = [finger.format(s=side, F=name, f=name.lower(), n=n, d=digit, m=n - 1 or "") for n in (1, 2, 3)]
            chain(parent, links, drooped(*(np.add(start, np.multiply(step, n)) for n in range(3))), sign)
        if kind == "unreal":
            chain(f"upperarm_{side}", [f"upperarm_twist_01_{side}"], drooped((0.3, 0.01, 1.43)), sign)
            chain("root", [f"ik_foot_{side}"], [_LEG["ankle"]], sign)
    prefix = _PREFIXES[kind]
    return {prefix + name: (parent and prefix + parent, np.array(head)) for name, (parent, head) in bones.items()}


def puppet(kind="mixamo", droop=0, size=1.0, without=(), name="Hero"):
    """As FBX files arrive: in centimetres with Y up under a scaled and turned object, and with tails anywhere."""
    rig, rng = add_object(name, bpy.data.armatures.new(name)), np.random.default_rng(0)
    rig.scale, rig.rotation_euler = (0.01,) * 3, (np.pi / 2, 0, 0)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for each, (parent, head) in _skeleton(kind, droop).items():
        bone = bones.new(each)
        bone.head = 100 * size * head @ about((1, 0, 0), np.pi / 2)
        bone.tail, bone.roll = np.add(bone.head, rng.normal(0, 4, 3)), rng.uniform(-3, 3)
        bone.parent = bones[parent] if parent else None
    for bone in [bone for bone in bones if any(word in bone.name for word in without)]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def rebuild(rig, **bones):
    """Add bones, or hang them elsewhere. Each is given as its parent and, if it is new, its head in the world."""
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    edited, inwards = rig.data.edit_bones, rig.matrix_world.inverted()
    for name, (parent, *head) in bones.items():
        if head:
            bone = edited.new(name)
            bone.head = inwards @ Vector(*head)
            bone.tail = np.add(bone.head, (1, 2, 3))
        edited[name].parent = edited[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def run_apart(name, path):
    """A script in a Blender of its own. The bpy module hangs at exit after loading torch beside Rigify or glTF."""
    script, blender = Path(__file__).with_name(name), bpy.app.binary_path
    command = (
        [blender, "-b", "--python-exit-code", "1", "--python", script, "--"] if blender else [sys.executable, script]
    )
    subprocess.run([*command, path], check=True, stdout=subprocess.DEVNULL, timeout=300)


@cache
def _rigify_folder():
    folder = tempfile.TemporaryDirectory()
    run_apart("rigify_human.py", Path(folder.name, "human.blend"))
    return folder


def rigify_human():
    """The generated rig. Its metarig joins the file, but not the scene."""
    with bpy.data.libraries.load(str(Path(_rigify_folder().name, "human.blend"))) as (_, appended):
        appended.objects = ["rig", "metarig"]
    bpy.context.scene.collection.objects.link(appended.objects[0])
    bpy.context.view_layer.update()
    return appended.objects[0]


def flesh(rig, bones):
    """One mesh of boxes, each bound to a bone. `bones` maps our joints' names to the rig's."""
    bpy.context.view_layer.update()
    at = {joint: np.array(rig.matrix_world @ rig.data.bones[bone].head_local) for joint, bone in bones.items()}
    size = at["left_hip"][2] / 0.93
    spans = [("pelvis", at["left_hip"] * (0, 1, 1) - (0, 0, 0.07 * size), at["spine1"], 0.14, 0.09)]
    spans += [
        (a, at[a], at[b], 0.14, 0.09) for a, b in (("spine1", "spine2"), ("spine2", "spine3"), ("spine3", "neck"))
    ]
    spans += [("neck", at["neck"], at["head"], 0.04, 0.04), ("head", at["head"], at["head"] + (0, 0, 0.2), 0.07, 0.09)]
    for side in ("left", "right"):
        for a, b, half in (("hip", "knee", 0.065), ("knee", "ankle", 0.045), ("shoulder", "elbow", 0.04)):
            spans.append((f"{side}_{a}", at[f"{side}_{a}"], at[f"{side}_{b}"], half, half))
        elbow, wrist = at[f"{side}_elbow"], at[f"{side}_wrist"]
        spans += [
            (f"{side}_elbow", elbow, wrist, 0.03, 0.03),
            (f"{side}_wrist", wrist, 1.4 * wrist - 0.4 * elbow, 0.015, 0.035),
        ]
        ankle, ball = (at[f"{side}_{part}"] * (1, 1, 0) + (0, 0, 0.03 * size) for part in ("ankle", "foot"))
        spans.append((f"{side}_ankle", 1.5 * ankle - 0.5 * ball, ball, 0.04, 0.03))
        spans.append((f"{side}_foot", ball, 1.5 * ball - 0.5 * ankle, 0.04, 0.03))
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    corners = []
    for joint, start, end, wide, deep in spans:
        across = np.cross(end - start, (0, 0, 1) if joint.endswith(("ankle", "foot")) else (0, 1, 0))
        axes = [axis * size / np.linalg.norm(axis) for axis in (across, np.cross(end - start, across))]
        corners += [p + i * wide * axes[0] + j * deep * axes[1] for p in (start, end) for i in (-1, 1) for j in (-1, 1)]
    mesh = bpy.data.meshes.new(f"{rig.name} flesh")
    mesh.from_pydata(corners, [], np.concatenate([quads + 8 * box for box in range(len(spans))]).tolist())
    body = add_object(mesh.name, mesh)
    for box, (joint, *_) in enumerate(spans):
        body.vertex_groups.new(name=bones[joint].replace("ORG-", "DEF-")).add(range(8 * box, 8 * box + 8), 1, "ADD")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def heads(rig, bones, frames):
    """(frames, bones, 3) in the world, as Blender plays them."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame))
        found.append([rig.matrix_world @ rig.pose.bones[bone].head for bone in bones])
    return np.array(found)
