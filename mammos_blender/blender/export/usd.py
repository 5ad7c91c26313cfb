"""A .usdc: Blender's exporter writes the meshes, and the animation is added with the USD library that it brings."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...body.rigs.humanoid import transform
from ...body.rotations import from_quaternion
from .recording import Node, Recording, needed

Prim = Any


def spell(name: str) -> str:
    """As an identifier, which the exporter leaves as it is."""
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return name if name.isidentifier() else f"_{name}"


def write(path: Path, recording: Recording) -> None:
    """Any textures go into a folder beside it, which has its name."""
    if hasattr(bpy.utils, "expose_bundled_modules"):  # the bpy module keeps them off its path
        bpy.utils.expose_bundled_modules()
    from pxr import Usd, UsdUtils

    bpy.ops.wm.usd_export(filepath=str(path), allow_unicode=True, export_custom_properties=False)
    stage = Usd.Stage.Open(str(path))
    stage.SetStartTimeCode(int(recording.frames[0]))
    stage.SetEndTimeCode(int(recording.frames[-1]))
    stage.SetTimeCodesPerSecond(recording.fps)
    stage.SetFramesPerSecond(recording.fps)
    _move_objects(stage, recording)
    for skeleton in [prim for prim in stage.Traverse() if prim.GetTypeName() == "Skeleton"]:
        _pose(skeleton, recording)
    if (textures := path.with_name("textures")).is_dir():
        folder = textures.rename(path.with_name(f"{path.stem}_textures")).name
        UsdUtils.ModifyAssetPaths(stage.GetRootLayer(), lambda each: each.replace("./textures/", f"./{folder}/", 1))
    stage.Save()


def _move_objects(stage: Any, recording: Recording) -> None:
    from pxr import Gf, UsdGeom

    nodes: dict[Prim, Node] = {}
    for prim in (prim for prim in stage.Traverse() if prim.GetTypeName() in ("Xform", "SkelRoot")):
        rest, parent = np.array(UsdGeom.Xformable(prim).GetLocalTransformation()).T, nodes.get(prim.GetParent())
        nodes[prim] = Node((prim.GetName() if parent else "", ""), parent, rest)
    prims = {node: prim for prim, node in nodes.items()}
    for node, placings in recording.placings([*prims], np.eye(4)):
        matrices = transform(from_quaternion(placings.turns) * placings.scales[:, None], placings.shifts)
        operation = UsdGeom.Xformable(prims[node]).MakeMatrixXform()
        for row in needed(matrices):
            operation.Set(Gf.Matrix4d(matrices[row].T.tolist()), int(recording.frames[row]))


def _pose(prim: Prim, recording: Recording) -> None:
    from pxr import UsdGeom, UsdSkel, Vt

    skeleton, name = UsdSkel.Skeleton(prim), prim.GetParent().GetName()
    animation = UsdSkel.Animation.Define(prim.GetStage(), prim.GetPath().AppendChild("Anim"))
    UsdSkel.BindingAPI.Apply(prim).CreateAnimationSourceRel().SetTargets([animation.GetPath()])
    joints = skeleton.GetJointsAttr().Get()
    nodes = {"": Node((name, ""), None, np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(0)).T)}
    for joint, rest in zip(joints, skeleton.GetRestTransformsAttr().Get(), strict=True):
        above, _, bone = joint.rpartition("/")
        nodes[joint] = Node((name, bone), nodes[above], np.array(rest).T)
    if placed := [each for _, each in recording.placings([nodes[joint] for joint in joints], np.eye(4))]:
        animation.CreateJointsAttr(joints)
        turns = [np.roll(each.turns, -1, 1) for each in placed]
        _key(animation.CreateTranslationsAttr(), Vt.Vec3fArray, [each.shifts for each in placed], recording)
        _key(animation.CreateRotationsAttr(), Vt.QuatfArray, turns, recording)
        _key(animation.CreateScalesAttr(), Vt.Vec3hArray, [each.scales for each in placed], recording)
    if shapes := _shapes(prim, recording):
        animation.CreateBlendShapesAttr([*shapes])
        _key(animation.CreateBlendShapeWeightsAttr(), Vt.FloatArray, [*shapes.values()], recording)


def _shapes(skeleton: Prim, recording: Recording) -> dict[str, np.ndarray]:
    """By the names that the skeleton knows them by, which differ where two of its meshes have shapes of one name."""
    from pxr import Usd, UsdSkel

    shapes: dict[str, np.ndarray] = {}
    for mesh in Usd.PrimRange(skeleton.GetParent()):
        binding = UsdSkel.BindingAPI(mesh)
        if binding.GetSkeletonRel().GetTargets() == [skeleton.GetPath()]:
            names, targets = binding.GetBlendShapesAttr().Get() or (), binding.GetBlendShapeTargetsRel().GetTargets()
            parts = zip(names, ((mesh.GetParent().GetName(), target.name) for target in targets), strict=True)
            shapes |= {name: recording.shapes[part] for name, part in parts if part in recording.shapes}
    return shapes


def _key(attribute: Any, kind: Any, columns: list[np.ndarray], recording: Recording) -> None:
    values = np.stack(columns, 1).astype(np.float32)
    for row in needed(values):
        attribute.Set(kind.FromNumpy(values[row]), int(recording.frames[row]))
