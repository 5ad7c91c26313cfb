"""Saying which shares of a mix the scene could not give."""

from collections.abc import Mapping

from ..core.errors import PopulateError
from .lives import SITTING, TALKING, USING, WALKING

ENOUGH = 0.6  # of a share, below which the artist is told
_WORDS = {SITTING: "sitting", TALKING: "talking", WALKING: "walking", USING: "using things"}


def shortfalls(wished: Mapping[str, float], got: Mapping[str, float], people: int, things: int) -> tuple[str, ...]:
    """A warning for each share that falls short, or PopulateError if nothing that was asked for can be done."""
    short = [name for name, share in wished.items() if got.get(name, 0) < ENOUGH * share]
    reasons = {name: _reason(name, got.get(name, 0) > 0, people, things) for name in short}
    if not any(got.get(name, 0) > 0 for name, share in wished.items() if share):
        problems = "; ".join(problem for problem, _ in reasons.values())
        raise PopulateError(f"Nothing in the mix can be done here: {problems}. Give a share to something else.")
    return tuple(
        f"{_WORDS[name].capitalize()} gets {got.get(name, 0):.0%} of the time and not {wished[name]:.0%}, since "
        f"{problem}. Its share goes to the rest. {cure}."
        for name, (problem, cure) in reasons.items()
    )


def _reason(activity: str, some: bool, people: int, things: int) -> tuple[str, str]:
    if activity == SITTING:
        problem = "too few seats can be reached and used in that time" if some else "no seat can be reached and used"
        return problem, "Add seats with half a metre of floor in front"
    if activity == USING and things:
        return f"only {things} of the scene's things can be used, by one person at a time", "Give more a behaviour"
    if activity == USING:
        return "nothing within reach has a behaviour to use on its own", "Add one under Behaviours in the sidebar"
    if activity == TALKING and people == 1:
        return "one person has nobody to talk to", "Ask for more people"
    return "there is too little free floor or time for more", "Ask for fewer people or more seconds"
