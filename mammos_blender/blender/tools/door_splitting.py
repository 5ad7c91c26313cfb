"""A door that comes in one mesh with its frame, as those from building software do. Only the leaf may move."""

import bpy
import numpy as np

from .dividing import without_faces

BEYOND = 0.02  # of the door's height, by which a frame passes the leaf


def separate_casing(obj: bpy.types.Object) -> bpy.types.Object | None:
    """Move the loose parts that reach over or beside the leaf into a new object, if there are any."""
    if obj.type != "MESH" or not obj.data.is_editable or not obj.data.polygons:
        return None
    casing = _casing_faces(obj)
    if not casing.any():
        return None
    frame = bpy.data.objects.new(f"{obj.name} frame", obj.data.copy())
    frame.parent, frame.matrix_parent_inverse = obj.parent, obj.matrix_parent_inverse
    frame.matrix_basis = obj.matrix_basis
    for collection in obj.users_collection:
        collection.objects.link(frame)
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    without_faces(frame.data, ~casing)
    without_faces(obj.data, casing)
    return frame


def _casing_faces(obj: bpy.types.Object) -> np.ndarray:
    """The leaf is every part that has a face in the middle of the doorway."""
    from ...actions.use.behaviors.outline import outline_of  # these load scipy
    from ...scene.triangles import closest, groups

    mesh, matrix = obj.data, np.array(obj.matrix_world)
    points = np.array([vertex.co for vertex in mesh.vertices]) @ matrix[:3, :3].T
    triangles = np.array([triangle.vertices for triangle in mesh.loop_triangles])
    parts = groups(len(points), triangles.ravel(), np.roll(triangles, 1, 1).ravel())
    outline = outline_of(points[triangles], -matrix[:3, 1])
    outline = outline.turned(int(outline.size[1] > outline.size[0]))
    flat = points @ outline.axes.T * [1, 0, 1]
    middle, corners = outline.at() @ outline.axes.T * [1, 0, 1], flat[triangles]
    central = np.linalg.norm(closest(middle, corners) - middle, axis=1) < 0.1 * outline.size[0]
    leaf = flat[np.isin(parts, parts[triangles[central, 0]])]
    if not len(leaf):
        return np.zeros(len(mesh.polygons), bool)
    margin = BEYOND * outline.size[2]
    outside = (flat[:, 2] > leaf[:, 2].max() + margin) | (np.abs(flat - middle)[:, 0] > np.ptp(leaf[:, 0]) / 2 + margin)
    # A leaf built of stiles and panels passes its own middle panel too, but a frame is also deeper than the leaf.
    depths = points @ outline.front
    own = np.ptp(depths[np.isin(parts, parts[triangles[central, 0]])])
    framing = np.isin(parts, parts[outside])
    if not framing.any() or np.ptp(depths[framing]) < max(1.5 * own, 0.035 * outline.size[2]):
        return np.zeros(len(mesh.polygons), bool)
    return framing[[polygon.vertices[0] for polygon in mesh.polygons]]
