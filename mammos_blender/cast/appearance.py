"""What the artist asks of a person's looks. Casts and panels need this, so it loads nothing heavy."""

from dataclasses import dataclass
from typing import Annotated

from .schema import Spec

_TOPS = ("t-shirt", "polo", "jumper", "shirt", "rolled shirt", "jacket", "hoodie", "blouse", "dress", "suit", "coat")
SKIRTS = ("skirt", "pencil skirt")
_TROUSERS = ("slim", "straight", "shorts", *SKIRTS)
_HAIR = (
    *("short", "swept", "cropped", "balding", "curly", "pixie", "bob"),
    *("fringe", "long", "wavy", "bun", "ponytail", "pigtails"),
)
DRESS_CODES = ("casual", "business", "summer", "winter")
GROWN = 16  # years
_ADULT_HEIGHTS = (1.45, 2.05)  # metres
_HEIGHT_SPREAD = 0.2  # of the usual height at an age, either way
_AT_FOUR, _GROWTH = 1.04, 0.057  # metres, and metres a year


@dataclass(frozen=True)
class Appearance:
    """The seed picks whatever is None. Choices are stored by their places, so a new one goes last."""

    sex: Annotated[str | None, Spec("This person's sex", choices=("female", "male"))] = None
    height: Annotated[
        float | None, Spec("In metres, in shoes, whatever the scene's unit", (0.85, _ADULT_HEIGHTS[1]), "metres")
    ] = None
    build: Annotated[float | None, Spec("-1 is lean and 1 is heavy", (-1, 1))] = None
    skin: Annotated[float | None, Spec("0 is light and 1 is dark", (0, 1))] = None
    top: Annotated[str | None, Spec("This person's top", choices=_TOPS)] = None
    trousers: Annotated[str | None, Spec("This person's trousers, shorts or skirt", choices=_TROUSERS)] = None
    shoes: Annotated[str | None, Spec("This person's shoes", choices=("trainers", "derbies"))] = None
    top_color: Annotated[str | None, Spec("The colour of the top", colour=True)] = None
    trousers_color: Annotated[str | None, Spec("The colour of the trousers", colour=True)] = None
    plain: Annotated[bool, Spec("White all over, like an architect's model")] = False
    betas: Annotated[
        tuple[float, ...] | None,
        Spec("SMPL-X's shape parameters, separated by spaces. Left blank, the seed picks", (-5, 5), most=300),
    ] = None
    age: Annotated[float | None, Spec("It shapes body, face, hair and gait", (4, 90), "years")] = None
    hair: Annotated[str | None, Spec("This person's hair", choices=_HAIR)] = None
    dress_code: Annotated[str | None, Spec("What the clothes that are not set are picked for", choices=DRESS_CODES)] = (
        None
    )

    @property
    def is_child(self) -> bool:
        return self.age is not None and self.age < GROWN


def appearance_fault(wish: Appearance) -> tuple[str, str] | None:
    """The problem and the cure, where values that are each allowed do not go together."""
    if wish.top == "dress" and wish.trousers not in (None, *SKIRTS):
        return f'a dress does not go with "{wish.trousers}"', "Remove the trousers, or choose a blouse"
    if wish.height is None:
        return None
    if not wish.is_child and wish.height < _ADULT_HEIGHTS[0]:
        return f'"height" is {wish.height:g}', "Give a number from {} to {}, in metres, or a child's age".format(
            *_ADULT_HEIGHTS
        )
    if wish.age is not None and wish.is_child:
        usual = _AT_FOUR + _GROWTH * (wish.age - 4)
        low, high = (round(usual * (1 + side * _HEIGHT_SPREAD), 2) for side in (-1, 1))
        if not low <= wish.height <= high:
            return (
                f'"height" is {wish.height:g} at the age of {wish.age:g}',
                f"Give {low} to {high} metres, or another age",
            )
    return None
