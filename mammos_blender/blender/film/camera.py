"""A camera that has the people in view, and cuts to another place when they leave it."""

from dataclasses import dataclass
from itertools import groupby, product

import bpy
import numpy as np
from mathutils import Matrix

from ...core.numeric import UP, Bools, Floats, Ints, direction, ease, length, unit
from ..bake.keyframes import KeyedProperty, write_action
from ..record.borrowed_keys import artists_curves
from .whereabouts import BOTTOM, MIDDLE, TOP, Whereabouts

SENSOR = 36.0  # millimetres across the picture's longer side
WIDEST, LONGEST = 20.0, 45.0  # millimetres of focal length
MARGIN = 0.25  # metres shown around a person
SPACING = 1.5  # metres between the places that views are tried from
HEADINGS = np.linspace(0, 2 * np.pi, 16, endpoint=False)
TRIALS = ((3.0, 0.05), (5.0, 0.05), (5.0, 0.6))  # metres from a head, and the slope up from it
WALL_GAP = 0.3  # metres behind the lens
TOO_NEAR = 1.2  # metres from the lens, within which a person or a thing fills the picture
NEAR_ENOUGH = 4.0  # metres, beyond which a person counts for less
HORIZON = 100.0  # metres; a line of sight that meets nothing so far has left the set
GRAIN = 0.2  # metres; points that are this close share one line of sight
CUT = 1.2  # a cut must gain as much as this many seconds of everybody in full view


@dataclass(frozen=True, eq=False)
class Framing:
    frame: int  # its first
    eye: Floats  # (3,)
    axes: Floats  # (3, 3) columns: right, up, backwards
    lens: float  # millimetres


def plan_shots(action: Whereabouts, aspect: float, fps: float) -> list[Framing]:
    """Try views from around wherever people come, and keep the sequence that shows most for the fewest cuts."""
    half = SENSOR / 2 * np.array([min(aspect, 1), min(1 / aspect, 1)])
    views = _views(action)
    sights = _Sights(action)
    seen = [sights.seen(eye, axes, half / WIDEST) for eye, axes in views]
    scores = np.array([_score(action, *view, half / WIDEST, each) for view, each in zip(views, seen, strict=True)])
    seconds = max(float(np.ptp(action.frames)) / len(action.frames), 1.0) / fps
    shots = []
    for view, run in groupby(enumerate(best_sequence(scores * seconds, CUT)), key=lambda pair: pair[1]):
        times = [time for time, _ in run]
        points = action.points[times][seen[view][times].any(-1)].reshape(-1, 3)
        eye, axes = views[view]
        shots.append(_fitted(int(action.frames[times[0]]), eye, axes, points, half))
    return shots


def best_sequence(scores: Floats, cut: float) -> Ints:
    """For (views, T) scores, the view at each time that gives the highest sum, less `cut` for each change."""
    total, origins = scores[:, 0], []
    for column in scores.T[1:]:
        stay = total >= total.max() - cut
        origins.append(np.where(stay, np.arange(len(total)), total.argmax()))
        total = np.maximum(total, total.max() - cut) + column
    chosen = [total.argmax()]
    for origin in reversed(origins):
        chosen.append(origin[chosen[-1]])
    return np.array(chosen[::-1])


def _views(action: Whereabouts) -> list[tuple[Floats, Floats]]:
    """Backing away from a head, and stopping short of a wall, keeps the camera in that person's room."""
    views = []
    for haunt, heading, (reach, slope) in product(action.haunts(SPACING), HEADINGS, TRIALS):
        away = unit(direction(heading) + slope * UP)
        distance = max(action.free(haunt[TOP], away, reach + WALL_GAP) - WALL_GAP, WALL_GAP)
        eye = haunt[TOP] + distance * away
        views.append((distance, eye, _axes(haunt[MIDDLE] - eye)))
    least = min(TOO_NEAR, max(distance for distance, *_ in views))
    return [(eye, axes) for distance, eye, axes in views if distance >= least]


def _axes(forward: Floats) -> Floats:
    right = unit(np.cross(forward, UP))
    return np.column_stack([right, np.cross(right, unit(forward)), -unit(forward)])


def _projected(points: Floats, eye: Floats, axes: Floats) -> tuple[Floats, Floats]:
    """The tangents (..., 2) across and up the picture, and the depths."""
    local = (points - eye) @ axes
    depth = np.maximum(-local[..., 2], 1e-6)
    return local[..., :2] / depth[..., None], depth


class _Sights:
    """People mostly stay where they are, so far fewer lines of sight are needed than there are points."""

    def __init__(self, action: Whereabouts) -> None:
        points = action.points.reshape(-1, 3)
        _, first, which = np.unique(np.round(points / GRAIN), axis=0, return_index=True, return_inverse=True)
        self._action, self._points, self._which = action, points[first], which.reshape(action.points.shape[:-1])

    def seen(self, eye: Floats, axes: Floats, field: Floats) -> Bools:
        """(T, P, 3) in the picture, and not hidden."""
        seen = (np.abs(_projected(self._points, eye, axes)[0]) < 0.9 * field).all(-1)
        offsets, cast, start = self._points[seen] - eye, self._action.scenery.ray_cast, eye.tolist()
        rays = zip(offsets.tolist(), np.maximum(length(offsets) - GRAIN, 0).tolist(), strict=True)
        seen[seen] = [cast(start, offset, reach)[3] is None for offset, reach in rays]
        return seen[self._which] & self._action.present[..., None]


def _score(action: Whereabouts, eye: Floats, axes: Floats, field: Floats, seen: Bools) -> Floats:
    """(T,) about 1 with everybody whole, near and facing the camera, and with the set behind them."""
    shares = np.zeros(3)
    shares[[TOP, MIDDLE, BOTTOM]] = 0.5, 0.3, 0.2
    offsets = eye - action.points[:, :, MIDDLE]
    distance = length(offsets)
    frontal = 0.8 + 0.2 * (unit(offsets) * action.facing).sum(-1)
    shown = (seen @ shares) * np.minimum(NEAR_ENOUGH / distance, 1) ** 1.5 * frontal
    looming = ease(distance, 1.5 * TOO_NEAR, TOO_NEAR / 2) * (offsets @ axes[:, 2] > -MARGIN)
    across = np.linspace(-0.8, 0.8, 5)
    rays = (unit(axes @ [*field * spot, -1]) for spot in product(across, across[::2]))
    depths = np.array([action.free(eye, ray, HORIZON) for ray in rays])
    clear, set_filled = np.minimum(depths / (1.5 * TOO_NEAR), 1).mean(), (depths < HORIZON).mean()
    return (shown * action.interest).sum(1) * clear**2 * (1 + set_filled) / 2 - (looming * action.present).max(1)


def _fitted(frame: int, eye: Floats, axes: Floats, points: Floats, half: Floats) -> Framing:
    """Centred and zoomed on the people whom this view shows, but not on those far behind the rest."""
    tangents, depth = _projected(points, eye, axes)
    framed = (np.abs(tangents) < half / WIDEST).all(-1)
    if not framed.any():
        return Framing(frame, eye, axes, WIDEST)
    framed &= depth < np.median(depth[framed]) + NEAR_ENOUGH / 2
    points, tangents = points[framed], tangents[framed]
    axes = _axes(axes @ [*(tangents.min(0) + tangents.max(0)) / 2, -1])
    tangents, depth = _projected(points, eye, axes)
    needed = (np.abs(tangents) + MARGIN / depth[:, None]).max(0)
    return Framing(frame, eye, axes, float(np.clip((half / needed).min() * 0.9, WIDEST, LONGEST)))


def add_camera(scene: bpy.types.Scene, action: Whereabouts) -> bpy.types.Object:
    """A new camera, made the scene's."""
    render = scene.render
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    shots = plan_shots(action, aspect, render.fps / render.fps_base)
    places = action.to_world(np.array([shot.eye for shot in shots]))
    turns = np.array([Matrix(shot.axes).to_euler() for shot in shots])
    lenses = np.array([[shot.lens] for shot in shots])

    data = bpy.data.cameras.new("MAMMOS Camera")
    data.sensor_width, data.lens = SENSOR, lenses[0, 0]
    data.clip_start, data.clip_end = 0.05 / action.space.metres, 500 / action.space.metres
    camera = scene.camera = bpy.data.objects.new(data.name, data)
    camera.location, camera.rotation_euler = places[0], turns[0]
    scene.collection.objects.link(camera)
    if len(shots) > 1:
        frames = np.array([shot.frame for shot in shots])
        moves = [KeyedProperty("location", "Cuts", places), KeyedProperty("rotation_euler", "Cuts", turns)]
        for owner, tracks in ((camera, moves), (data, [KeyedProperty("lens", "Cuts", lenses)])):
            write_action(owner, f"{camera.name}.cuts", frames, tracks)
            for key in (key for curve in artists_curves(owner) for key in curve.keyframe_points):
                key.interpolation = "CONSTANT"
    return camera
