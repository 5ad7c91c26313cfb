"""What is asked of a fill. The panel and the command line need this, so it loads nothing heavy."""

import math
from dataclasses import asdict, dataclass, fields, replace
from numbers import Integral, Real

from ..cast.appearance import DRESS_CODES
from ..cast.json_values import unknown
from ..cast.rules import MAX_PEOPLE, MAX_PERSON_SECONDS
from ..cast.types import MAX_SECONDS, Shot
from ..core.errors import PopulateError

LEAST_SECONDS = 5
LEAD_IN = 5.0  # seconds for which a fill's story has been going on when its shot starts
MOST_CHILDREN = 0.6  # since no grown-up minds more than two
MAX_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Mix:
    """How everybody's time is divided. Only the ratios count."""

    sit: float = 0.0
    talk: float = 0.0
    walk: float = 0.0
    use: float = 0.0

    @property
    def shares(self) -> dict[str, float]:
        """By activity, summing to one."""
        weights = asdict(self)
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}


ACTIVITIES = tuple(field.name for field in fields(Mix))
USUAL_MIX = Mix(sit=3, talk=3, walk=3, use=1)
_EXAMPLE = "sit=3,talk=3,walk=3,use=1"


@dataclass(frozen=True)
class Crowd:
    people: int
    seconds: float = 60.0
    mix: Mix = USUAL_MIX
    area: str | None = None  # an object, within whose bounds people stay
    characters: str | None = None  # a collection, whose rigged characters are copied to play them
    children: float = 0.0  # the share of the people who are
    dress_code: str | None = None

    def shot(self, before: Shot, fps: float, lead_in: bool = True) -> Shot:
        frames = max(math.floor(self.seconds * fps + 1e-6), 2)
        return replace(
            before, frames=frames, open_end=True, lead_in=round(LEAD_IN * fps) if lead_in else before.lead_in
        )


def extra_name(number: int) -> str:
    return f"Extra {number}"


def parse_mix(text: str | None) -> Mix:
    """From text such as `sit=3,talk=1`, in which what is left out gets no time. None gives the usual mix."""
    if text is None:
        return USUAL_MIX
    weights: dict[str, float] = {}
    for part in text.split(","):
        word, _, number = (each.strip() for each in part.partition("="))
        try:
            weight = float(number.removesuffix("%"))
        except ValueError:
            raise PopulateError(f'The mix has "{part}", which is not a name and a number. Write {_EXAMPLE}.') from None
        if (name := word.casefold()) not in ACTIVITIES:
            raise PopulateError(f"The mix has an {unknown('activity', word, ACTIVITIES)}")
        if name in weights:
            raise PopulateError(f'The mix has "{name}" twice. Remove one.')
        weights[name] = weight
    return Mix(**weights)


def check_crowd(crowd: Crowd, others: int = 0) -> None:
    """Raise PopulateError for the first fault. `others` are in the cast besides, and count towards its limits."""
    people, seconds = crowd.people, crowd.seconds
    if not isinstance(people, Integral) or people < 1:
        raise PopulateError(f"The head count is {people!r}. Give a whole number from 1 up.")
    if not isinstance(seconds, Real) or not LEAST_SECONDS <= seconds <= MAX_SECONDS:
        raise PopulateError(f"The duration is {seconds!r}. Give {LEAST_SECONDS} to {MAX_SECONDS} seconds.")
    _check_mix(crowd.mix)
    for key, name in (("area", crowd.area), ("characters", crowd.characters)):
        if not isinstance(name, str | None):
            raise PopulateError(f"The fill's {key} is {name!r}. Give a name, as the Outliner has it.")
    _check_looks(crowd)
    most = max(min(MAX_PEOPLE, MAX_PERSON_SECONDS // math.ceil(seconds)) - others, 0)
    if people > most:
        besides = f" beside the scene's own {others}" if others else ""
        shorter = f", or for {MAX_PERSON_SECONDS // (people + others)} seconds" * (people + others <= MAX_PEOPLE)
        raise PopulateError(
            f"{people} people for {seconds:g} seconds are over the limit{besides}. Ask for at most {most}{shorter}."
        )


def _check_looks(crowd: Crowd) -> None:
    if not isinstance(crowd.children, Real) or not 0 <= crowd.children <= MOST_CHILDREN:
        raise PopulateError(f"The share of children is {crowd.children!r}. Give a number from 0 to {MOST_CHILDREN}.")
    if crowd.dress_code not in (None, *DRESS_CODES):
        raise PopulateError(f"The fill has an {unknown('dress code', str(crowd.dress_code), DRESS_CODES)}")
    if crowd.characters is not None and (crowd.children or crowd.dress_code):
        raise PopulateError(
            "Your own characters keep their ages and clothes. Leave out them, or the children and the dress code."
        )


def _check_mix(mix: Mix) -> None:
    if not isinstance(mix, Mix):
        raise PopulateError(f"The mix is {mix!r}. Give one such as Mix(sit=3, talk=3, walk=3, use=1).")
    for name, weight in asdict(mix).items():
        if not isinstance(weight, Real) or not 0 <= float(weight) <= MAX_WEIGHT:
            raise PopulateError(f'The mix gives "{name}" {weight!r}. Give a number from 0 to {MAX_WEIGHT:,}.')
    if not any(asdict(mix).values()):
        raise PopulateError(f"The mix is all zeros. Give a share to at least one of {', '.join(ACTIVITIES)}.")
