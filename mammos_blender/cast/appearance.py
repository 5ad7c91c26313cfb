"""What the artist asks of a person's looks. Casts and panels need this, so it loads nothing heavy."""

from dataclasses import dataclass
from typing import Annotated

from .schema import Spec

_TOPS = ("t-shirt", "polo", "jumper", "shirt", "rolled shirt", "jacket")


@dataclass(frozen=True)
class Appearance:
    """The seed picks whatever is None. Choices are stored by their places, so a new one goes last."""

    sex: Annotated[str | None, Spec("This person's sex", choices=("female", "male"))] = None
    height: Annotated[float | None, Spec("In metres, in shoes, whatever the scene's unit", (1.45, 2.05), "metres")] = (
        None
    )
    build: Annotated[float | None, Spec("-1 is lean and 1 is heavy", (-1, 1))] = None
    skin: Annotated[float | None, Spec("0 is light and 1 is dark", (0, 1))] = None
    top: Annotated[str | None, Spec("This person's top", choices=_TOPS)] = None
    trousers: Annotated[str | None, Spec("This person's trousers", choices=("slim", "straight"))] = None
    shoes: Annotated[str | None, Spec("This person's shoes", choices=("trainers", "derbies"))] = None
    top_color: Annotated[str | None, Spec("The colour of the top", colour=True)] = None
    trousers_color: Annotated[str | None, Spec("The colour of the trousers", colour=True)] = None
    plain: Annotated[bool, Spec("White all over, like an architect's model")] = False
    betas: Annotated[
        tuple[float, ...] | None,
        Spec("SMPL-X's shape parameters, separated by spaces. Left blank, the seed picks", (-5, 5), most=300),
    ] = None
