"""What the artist asks of a person's looks. Casts and panels need this, so it loads nothing heavy."""

import re
from dataclasses import dataclass

from ..core.errors import PopulateError

CHOICES = {
    "sex": ("female", "male"),
    "top": ("t-shirt", "polo", "jumper", "shirt", "rolled shirt", "jacket"),
    "trousers": ("slim", "straight"),
    "shoes": ("trainers", "derbies"),
}
RANGES = {"height": (1.45, 2.05), "build": (-1.0, 1.0), "skin": (0.0, 1.0)}
COLOURS = ("top_color", "trousers_color")
MAX_BETAS = 300  # as many as an SMPL-X model has
MAX_BETA = 5.0  # standard deviations


@dataclass(frozen=True)
class Appearance:
    """The seed picks whatever is None."""

    sex: str | None = None
    height: float | None = None  # metres, in shoes
    build: float | None = None  # -1 lean, 1 heavy
    skin: float | None = None  # 0 light, 1 dark
    top: str | None = None
    trousers: str | None = None
    shoes: str | None = None
    top_color: str | None = None  # "#rrggbb", sRGB
    trousers_color: str | None = None
    plain: bool = False  # white all over, like an architect's model
    betas: tuple[float, ...] | None = None  # SMPL-X's shape parameters; they need its model file


def check_appearance(wish: Appearance) -> None:
    for key, valid in CHOICES.items():
        if (value := getattr(wish, key)) not in (None, *valid):
            raise PopulateError(f'"{key}" is "{value}". Use one of {", ".join(valid)}.')
    for key, (low, high) in RANGES.items():
        if (value := getattr(wish, key)) is not None and not _within(value, low, high):
            metres = ", in metres" * (key == "height")
            raise PopulateError(f'"{key}" is {value}. Give a number from {low:g} to {high:g}{metres}.')
    for key in COLOURS:
        if (value := getattr(wish, key)) is not None and not re.fullmatch("#[0-9a-fA-F]{6}", str(value)):
            raise PopulateError(f'"{key}" is "{value}". Give a colour such as "#3e5261".')
    if not isinstance(wish.plain, bool):
        raise PopulateError(f'"plain" is {wish.plain}. Give true or false.')
    betas = () if wish.betas is None else wish.betas
    if (
        not isinstance(betas, tuple)
        or len(betas) > MAX_BETAS
        or not all(_within(b, -MAX_BETA, MAX_BETA) for b in betas)
    ):
        raise PopulateError(f'"betas" must list at most {MAX_BETAS} numbers from {-MAX_BETA:g} to {MAX_BETA:g}.')


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high
