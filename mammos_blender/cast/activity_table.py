"""What somebody can do while they hold a pose. A new activity is a row here, and an item that has its behaviour."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityRow:
    number: int  # stored in .blend files
    tooltip: str
    behavior: str  # that is played, on a thing of the scene or on an item
    items: tuple[str, ...]  # in `actions/use/activities/items.py`: the first that can come and go there is brought
    at_table: bool = False
    on_the_move: bool = False  # it carries on through a walk
    pauses: tuple[float, float] | None = None  # seconds between mouthfuls; None where it is done without a break
    chewed: bool = False


ACTIVITIES = {
    "phone": ActivityRow(1, "Look at a phone", "browse", ("phone",), on_the_move=True),
    "call": ActivityRow(2, "Talk on a phone", "use phone", ("phone",), on_the_move=True),
    "read": ActivityRow(3, "Read a book", "read", ("book",)),
    "type": ActivityRow(4, "Type on a laptop, seated at a table", "type", ("laptop",), at_table=True),
    "eat": ActivityRow(
        5, "Eat from a bowl, seated at a table", "eat", ("spoon",), True, pauses=(0.5, 6.0), chewed=True
    ),
    "drink": ActivityRow(
        6, "Sip from a cup or a bottle", "drink", ("cup", "bottle"), on_the_move=True, pauses=(3.5, 10.0)
    ),
}
