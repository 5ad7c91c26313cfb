"""The things that activities bring, with their behaviours.

Each lies at the origin as it would on a table, for a right hand that comes along -Y at x = 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ....body.limbs import frame
from ....body.rotations import about
from ....cast.schema import Point
from ....core.numeric import UP, Floats, unit
from ....job.performance import Model
from ....scene.types import Geometry, Thing
from ..acts.grips import LEFT
from ..behaviors import fixtures, portable
from ..behaviors.outline import Outline
from ..behaviors.props import Prop
from ..behaviors.rigid import moved, point, reflection, rigid
from ..behaviors.types import Behavior, Key, Repertoire
from .models import box, joined, placed, turned

AHEAD = np.array([0, -1.0, 0])
# Linear RGB.
COLOURS = ((0.5, 0.06, 0.04), (0.04, 0.14, 0.4), (0.05, 0.25, 0.16), (0.75, 0.45, 0.06), (0.07, 0.08, 0.1))
BLACK, SCREEN, PAPER = (0.015, 0.015, 0.018), (0.45, 0.6, 0.8), (0.8, 0.77, 0.68)
STEEL, CHINA, COFFEE, SOUP, PRINT = (
    (0.55, 0.56, 0.58),
    (0.85, 0.85, 0.82),
    (0.06, 0.025, 0.01),
    (0.7, 0.3, 0.06),
    (0.4,) * 3,
)


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    model: Model
    behaviors: tuple[Behavior, ...]
    place: tuple[float, float]  # on a table, metres from the pelvis: ahead, and to the side of the hand
    pocket: bool = False  # it fits into one
    dish: Model | None = None  # stays on the table
    flap: Model | None = None  # is folded over in a pocket
    hinge: Floats | None = None  # (2, 3) a point of the fold, and the axis

    def for_hand(self, side: int) -> "Item":
        """Behaviours are mirrored as they are played."""
        if side != LEFT:
            return self
        mirror = reflection((0, 0, 0), np.array([1.0, 0, 0]))
        dish, flap = (part and placed(part, mirror) for part in (self.dish, self.flap))
        hinge = None if self.hinge is None else self.hinge * [(-1, 1, 1), (1, -1, -1)]
        return replace(self, model=placed(self.model, mirror), dish=dish, flap=flap, hinge=hinge)

    def prop(self, name: str) -> Prop:
        whole = joined(self.model, *filter(None, [self.flap]))
        geometry = Geometry(whole.points, whole.faces, (Thing(name, np.eye(4)),), np.zeros(len(whole.faces), int))
        return Prop(name, 0, Repertoire(self.behaviors), geometry)

    @property
    def held(self) -> bool:
        return any(behavior.held for behavior in self.behaviors)

    @property
    def bounds(self) -> Floats:
        """(2, 3) of what stands on the table."""
        points = (self.dish or joined(self.model, *filter(None, [self.flap]))).points
        return np.array([points.min(0), points.max(0)])


def _outline(model: Model) -> Outline:
    return Outline(model.points[model.faces], -AHEAD)


def _phone(colour: Point) -> Item:
    body = box((-0.034, -0.073, 0.001), (0.034, 0.073, 0.009), np.multiply(colour, 0.3))
    model = joined(body, box((-0.031, -0.068, 0), (0.031, 0.068, 0.001), SCREEN))
    turn = about(UP, portable.PHONE_SLANT)
    model = placed(model, rigid(turn, (0, 0, 0)))
    behaviors = portable.phone(Outline(model.points[model.faces], turn @ AHEAD))
    return Item("phone", model, tuple(replace(each, stand=None) for each in behaviors), (0.42, 0.25), pocket=True)


def _cup(colour: Point) -> Item:
    outside = turned([(0, 0), (0.031, 0), (0.034, 0.005), (0.038, 0.105)], colour)
    inside = turned([(0.038, 0.105), (0.035, 0.105), (0.034, 0.075)], CHINA)
    model = joined(outside, inside, turned([(0.034, 0.075), (0, 0.075)], COFFEE))
    return Item("cup", model, portable.cup(_outline(model)), (0.48, 0.16))


def _bottle(colour: Point) -> Item:
    body = turned([(0, 0), (0.025, 0), (0.028, 0.005), (0.028, 0.115), (0.013, 0.145)], colour)
    model = joined(body, turned([(0.013, 0.145), (0.013, 0.165), (0, 0.165)], STEEL))
    return Item("bottle", model, portable.cup(_outline(model)), (0.48, 0.16), pocket=True)


def _book(colour: Point) -> Item:
    """Open and face down. The hand comes in over the lower corner, as it does in reading."""
    across, up = np.array([-0.78, -0.62, 0]), np.array([0.62, -0.78, 0])  # of the pages, to the reader's left
    lying = rigid(frame(across, up), 0.035 * across + 0.015 * up)

    def half(sign: int) -> Model:
        def slab(near: float, far: float, top: float, low: float, high: float, stuff: Point) -> Model:
            return box((min(sign * near, sign * far), -top, low), (max(sign * near, sign * far), top, high), stuff)

        parts = slab(0, 0.118, 0.088, 0.0075, 0.0095, colour), slab(0, 0.114, 0.085, 0.0005, 0.0075, PAPER)
        lines = (
            placed(slab(0.014, 0.1, 0.0015, 0, 0.0005, PRINT), rigid(np.eye(3), (0, y, 0)))
            for y in np.linspace(-0.066, 0.066, 15)
        )
        return placed(joined(*parts, *lines), lying)

    page, top = np.array([0, 0.64, 0.77]), np.array([0, -0.77, 0.64])
    middle, along = (0.0, -0.38, -0.1), point(np.array([0.62, 0, 0]) + 0.78 * top)

    def line(time: float, aside: float, down: float) -> Key:
        gaze = point(middle + np.array([aside, 0, 0]) - down * top)
        return Key(time, middle, along, point(page), side="both", space="body", gaze=gaze)

    keys = (
        line(1.2, 0.07, -0.04),
        line(4.2, 0.05, 0.06),
        line(5.2, -0.05, -0.04),
        line(8.2, -0.07, 0.06),
        line(9.2, 0.07, -0.04),
    )
    read = Behavior("read", keys, held=True, tip=point(lying[:3, 3]), loop=(1.2, 9.2))
    taking = Key(1.3, (0, 0, 0.005), point(AHEAD), fixtures.DOWN, "pinch", gaze=(0, 0, 0), event="take")
    carry = Key(0.8, (-0.14, -0.32, -0.32), (0.4, -0.85, 0.2), (0.6, 0.4, 0.65), space="body")
    behaviors = portable.basics(Behavior("pick up", (taking,)), carry, read)
    hinge = np.array([lying[:3, 3], up])
    return Item("book", half(-1), behaviors, (0.46, 0.08), pocket=True, flap=half(1), hinge=hinge)


def _laptop(colour: Point) -> Item:
    shell = point(0.8 * np.array(STEEL) + 0.15 * np.array(colour))
    keys = (
        box((x, y, 0.012), (x + 0.017, y + 0.016, 0.0135), BLACK)
        for x in np.arange(14) * 0.02 - 0.1385
        for y in np.arange(5) * 0.019 - 0.075
    )
    lid = joined(
        box((-0.155, -0.006, 0), (0.155, 0, 0.205), shell), box((-0.146, 0, 0.014), (0.146, 0.001, 0.197), SCREEN)
    )
    upright = rigid(about((1, 0, 0), np.radians(18)), (0, -0.1, 0.01))
    pad = box((-0.045, 0.035, 0.012), (0.045, 0.095, 0.0125), PRINT)
    keyboard = joined(*keys)
    base = joined(box((-0.155, -0.105, 0), (0.155, 0.105, 0.012), shell), pad, keyboard)
    (typing,) = fixtures.keyboard(_outline(keyboard))
    screen = point(moved(upright, (0, 0, 0.12)))
    typing = replace(typing, keys=tuple(replace(key, gaze=screen) for key in typing.keys))
    return Item("laptop", joined(base, placed(lid, upright)), (typing,), (0.47, 0.0))


def _spoon(colour: Point) -> Item:
    """It leans in its bowl, so that the hand which takes it is clear of the table."""
    palm, way = (0.87, 0.0, -0.5), unit(np.array([0.53, -0.65, -0.53]))  # of the spoon, from its handle
    grip = np.array([0, 0, 0.026 - 0.095 * way[2]])
    tip, axes = grip + 0.095 * way, frame(way, UP)[:, [0, 2, 1]] * [1, -1, 1]
    scoop = turned([(0, -0.004), (0.011, -0.002), (0.017, 0.003), (0.011, 0), (0, -0.002)], STEEL)
    scoop = placed(scoop, rigid(np.diag([1.45, 1, 1]), (-0.012, 0, 0)))
    model = placed(joined(scoop, box((-0.17, -0.004, 0.001), (-0.034, 0.004, 0.004), STEEL)), rigid(axes, tip))
    outside = turned([(0, 0), (0.035, 0), (0.04, 0.004), (0.064, 0.026), (0.075, 0.063)], colour)
    inside = turned([(0.075, 0.063), (0.072, 0.063), (0.064, 0.036)], CHINA)
    bowl = joined(outside, inside, turned([(0.064, 0.036), (0, 0.036)], SOUP))
    bowl = placed(bowl, rigid(np.eye(3), (tip + 0.012 * way) * [1, 1, 0]))

    def holding(time: float, at: Floats, pointing: Point, **more: object) -> Key:
        turn = frame(np.array(pointing, float), UP) @ frame(way, UP).T
        return Key(time, point(at), point(turn @ AHEAD), point(turn @ palm), **more)  # type: ignore[arg-type]

    def dip(time: float, up: float) -> Key:
        return Key(time, (0, 0, up), space="surface", gaze=(0, 0, 0))

    def mouthful(time: float, gap: float, tilt: float) -> Key:
        inwards = unit(np.array([0.86, 0.5, tilt]))
        at = portable.LIPS + 0.004 * UP - gap * inwards
        return holding(time, at, point(inwards), space="head", gaze=(0, -1, 0.15), lean=0.13)

    keys = (
        dip(0.75, 0),
        dip(1.15, 0.014),
        mouthful(2.2, -0.016, 0.03),
        mouthful(2.55, -0.022, -0.03),
        mouthful(2.95, 0.05, 0.0),
    )
    eat = Behavior("eat", keys, held=True, tip=point(tip))
    taking = Key(1.1, point(grip), point(AHEAD), palm, "pen", gaze=point(tip), event="take")
    carry = holding(0.8, np.array([-0.12, -0.32, -0.22]), (0.75, -0.6, -0.2), space="body")
    return Item("spoon", model, portable.basics(Behavior("pick up", (taking,)), carry, eat), (0.45, 0.0), dish=bowl)


_MAKERS: dict[str, Callable[[Point], Item]] = {
    "phone": _phone,
    "cup": _cup,
    "bottle": _bottle,
    "book": _book,
    "laptop": _laptop,
    "spoon": _spoon,
}


def item_named(name: str, side: int, rng: np.random.Generator) -> Item:
    return _MAKERS[name](point(rng.choice(COLOURS))).for_hand(side)
