"""How far anything comes through the clothes that should cover it."""

import bpy  # noqa: F401  which brings mathutils
import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.spatial.transform import Rotation

from mammos_blender.body.figure.clothed import bound_skin, figure_of
from mammos_blender.body.figure.looks import draw_looks
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.skeleton import JOINT
from mammos_blender.body.wardrobe.clothes.tops import TOPS
from mammos_blender.body.wardrobe.piece import Stuff
from mammos_blender.cast.appearance import DRESS_CODES, Appearance
from mammos_blender.core.numeric import length, unit

_DOWN = {"left_shoulder": (0, 74, 0), "right_shoulder": (0, -74, 0)}
POSES = {  # degrees about x, y and z
    "walking": {"left_hip": (-30, 0, 0), "right_hip": (16, 0, 0), "left_knee": (12, 0, 0), "right_knee": (45, 0, 0)}
    | {"left_shoulder": (0, 74, 20), "right_shoulder": (-20, -74, 0), "right_elbow": (0, 0, 35)},
    "seated": {"left_hip": (-80, 0, 5), "right_hip": (-80, 0, -5), "left_knee": (85, 0, 0), "right_knee": (85, 0, 0)}
    | {"spine1": (8, 0, 0), "left_elbow": (0, 0, -60), "right_elbow": (0, 0, 60), **_DOWN},
    "arms folded": {"left_shoulder": (60, 60, -50), "right_shoulder": (60, -60, 50)}
    | {"left_elbow": (0, 0, -110), "right_elbow": (0, 0, 110)},
}
DEEPEST = 0.04  # metres that are looked into
NEIGHBOURS = 0.07  # metres apart at rest. A hand on a hip has not come through the trousers


def anybody(seed):
    rng = np.random.default_rng(seed)
    age, code = rng.uniform(4, 90), rng.choice([None, *DRESS_CODES])
    return draw_looks(rng, Appearance(age=age, dress_code=code, build=rng.uniform(-1, 1)))


def posed(figure, angles):
    rotations = np.tile(np.eye(3), (55, 1, 1))
    for joint, degrees in angles.items():
        rotations[JOINT[joint]] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
    joints, mesh = forward(figure.body.rest, Pose(figure.body.rest[0], rotations)), figure.mesh
    skin = bound_skin(mesh.points, mesh.joints.astype(int), mesh.weights, figure.bind)
    carried = np.einsum("vkij,vkj->vki", joints.orientations[skin.joints], skin.offsets) + joints.positions[skin.joints]
    return np.einsum("vk,vki->vi", skin.weights, carried)


def worst_in_any_pose(looks):
    figure = figure_of(looks)
    return max((*showing_through(looks, figure, posed(figure, angles)), name) for name, angles in POSES.items())


def showing_through(looks, figure, points):
    """Metres, and what through what: of a face that can be seen, and has the outside of its cover just under it."""
    mesh, tucked = figure.mesh, TOPS[looks.outfit.top].hem is None
    covers = dict.fromkeys((Stuff.SKIN, Stuff.TIGHTS), (Stuff.TOP, Stuff.UNDERSHIRT, Stuff.TROUSERS, Stuff.SHOES))
    covers[Stuff.TROUSERS] = (Stuff.LEATHER if tucked else Stuff.TOP,)
    covers |= {Stuff.TOP: (Stuff.TROUSERS,)} if tucked else {}
    a, b, c = points[mesh.faces.T]
    normals, middles, at_rest = unit(np.cross(b - a, c - a)), (a + b + c) / 3, mesh.points[mesh.faces].mean(1)
    whole, worst = BVHTree.FromPolygons(points.tolist(), mesh.faces.tolist()), (0.0, "", [])
    ankle = figure.bind.positions[JOINT["left_ankle"], 2]  # a leg comes out of its shoe's top, and trousers lie on that
    open_to_leg = np.isin(mesh.stuff, (Stuff.SHOES, Stuff.LEATHER)) & (abs(at_rest[:, 2] / ankle - 1.3) < 0.6)
    for inner, outers in covers.items():
        rows, faces = np.flatnonzero(np.isin(mesh.stuff, outers) & ~open_to_leg), np.flatnonzero(mesh.stuff == inner)
        cover = BVHTree.FromPolygons(points.tolist(), mesh.faces[rows].tolist())
        for face, middle, normal in zip(faces, middles[faces] - 1e-4 * normals[faces], normals[faces], strict=True):
            _, facing, hit, depth = cover.ray_cast(middle, -normal, DEEPEST)
            if hit is None or depth < worst[0] or normal @ facing < 0.5:
                continue
            if (
                length(at_rest[rows[hit]] - at_rest[face]) < NEIGHBOURS
                and not whole.ray_cast(middle + 1e-3 * normal, normal)[0]
            ):
                worst = (
                    depth,
                    f"{inner.name} through {Stuff(mesh.stuff[rows[hit]]).name}",
                    at_rest[face].astype(float).round(2).tolist(),
                )
    return worst
