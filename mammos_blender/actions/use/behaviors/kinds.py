"""The kinds of thing that behaviours are built in for. The numbers are stored in .blend files."""

from dataclasses import dataclass

from ....cast.schema import Point

KINDS = (
    ("switch", "Switch, Lamp or TV", "press: lights it, its children and the other selected objects", 1),
    ("fan", "Fan", "press: spins its children, or the other selected objects", 2),
    ("hinged", "Hinged Door", "pass through, open, close", 3),
    ("sliding", "Sliding Door", "pass through, open, close", 4),
    ("drawer", "Drawer", "open, close", 5),
    ("portable", "Small Thing", "pick up, put down, carry, hand over, throw away", 6),
    ("cup", "Cup or Bottle", "drink, and all that a small thing has", 7),
    ("card", "Card or Book", "read, post, and all that a small thing has", 8),
    ("phone", "Phone", "use phone, browse, and all that a small thing has", 9),
    ("hammer", "Hammer", "strike, and all that a small thing has", 10),
    ("mailbox", "Mailbox", "post, check the collection time", 11),
    ("bin", "Bin", "throw away, look in", 12),
    ("workpiece", "Workpiece", "strike", 13),
    ("keyboard", "Keyboard", "type, from a seat if there is one", 14),
)


@dataclass(frozen=True)
class Fitting:
    """The artist's word, where the mesh leaves a choice."""

    front: Point | None = None  # in the object's space; None for the side with the most room
    other_edge: bool = False  # has a door's hinge
    other_way: bool = False  # it swings
    closes: bool = False
    starts_on: bool = False
