"""The props that activities bring: objects of our own, keyed in the world.

They are no children of the armature, whose meshes other tools take for the person's body.
"""

import bpy
import numpy as np

from ...body.rotations import to_quaternion, unflipped
from ...body.wardrobe.piece import Stuff
from ...body.wardrobe.unwrapping import box_uv
from ...core.numeric import length
from ...job.performance import Belonging, Model, Role
from ..clock import Clock
from ..record.ledger import BELONGING
from ..space import Space
from . import tweak_layer
from .figure_objects import UV
from .keyframes import KeyedProperty, changing, new_action
from .materials import TINT, Materials
from .offstage import visibility_tracks

SHARP = np.radians(40)  # between two faces


def bake_belongings(
    collection: bpy.types.Collection, role: Role, space: Space, clock: Clock, materials: Materials
) -> list[bpy.types.Object]:
    objects = []
    for belonging in role.belongings:
        name = f"{role.person.name}.{belonging.name}"
        objects.append(obj := bpy.data.objects.new(name, _mesh(name, belonging.model, materials)))
        obj[BELONGING], obj.rotation_mode = belonging.kind, "QUATERNION"
        collection.objects.link(obj)
        frames, tracks = changing(clock.frames(len(belonging.places)), _tracks(belonging, space, clock))
        tweak_layer.put_on(obj, new_action(obj, f"{name}.motion", frames, tracks))
    return objects


def _mesh(name: str, model: Model, materials: Materials) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(model.points.tolist(), [], model.faces.tolist())
    colours, slots = np.unique(model.colours, axis=0, return_inverse=True)
    for colour in colours:
        mesh.materials.append(materials.shared("prop", Stuff.SHOES, colour))
    mesh.uv_layers.new(name=UV).uv.foreach_set("vector", box_uv(model.points, model.faces).astype(np.float32).ravel())
    mesh.polygons.foreach_set("material_index", slots.ravel().astype(np.int32))
    tint = mesh.color_attributes.new(TINT, "FLOAT_COLOR", "POINT")
    tint.data.foreach_set("color", np.ones(4 * len(model.points), np.float32))
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=SHARP)
    return mesh


def _tracks(belonging: Belonging, space: Space, clock: Clock) -> list[KeyedProperty]:
    places, count = belonging.places, len(belonging.places)
    sizes = length(places[:, :3, :3].swapaxes(1, 2))
    turns = clock.resample(unflipped(to_quaternion(places[:, :3, :3] / sizes[:, None])))
    rows = np.rint((clock.frames(count) - clock.start) * clock.source / clock.fps).astype(int).clip(max=count - 1)
    return [
        KeyedProperty(
            "location", "Object Transforms", (clock.resample(places[:, :3, 3]) + space.origin) / space.metres
        ),
        KeyedProperty("rotation_quaternion", "Object Transforms", turns / length(turns)[:, None]),
        KeyedProperty("scale", "Object Transforms", sizes[rows] / space.metres),
        *visibility_tracks(~belonging.shown[rows]),
    ]
