"""A body for each person: made, SMPL-X, or that of the artist's own character."""

from collections.abc import Sequence
from dataclasses import replace

from ...cast.appearance import Appearance
from ...cast.types import Person
from ...core.errors import PopulateError
from ...core.seeds import Seeds
from ...core.threads import side_by_side
from ..expressions import draw_resting_face
from .casting import Casting
from .clothed import Figure, figure_of
from .likeness import own_figure
from .looks import Looks, draw_looks
from .smplx_figure import smplx_figure

ELDERLY = 78  # years


def cast_figures(people: Sequence[Person], casting: Casting, seeds: Seeds) -> list[Figure]:
    """Each person avoids the colours of those before them in the whole cast."""
    looks: dict[str, Looks] = {}
    for person in casting.everyone or people:
        looks[person.name] = draw_looks(seeds.random("figure", person.name), _in_style(person), [*looks.values()])

    def aged(person: Person) -> Figure:
        figure = _figure(person, looks[person.name], casting, seeds)
        resting = (
            {} if person.style else draw_resting_face(seeds.random("figure", person.name, "face"))
        )  # it has a mood
        return replace(figure, body=replace(figure.body, age=person.appearance.age), resting_face=resting)

    return side_by_side(aged, people)


def _in_style(person: Person) -> Appearance:
    """Whoever walks like the old looks old."""
    wish = person.appearance
    return replace(wish, age=ELDERLY) if person.style == "elderly" and wish.age is None else wish


def _figure(person: Person, looks: Looks, casting: Casting, seeds: Seeds) -> Figure:
    wish = person.appearance
    if person.rig:
        if person.rig not in casting.likenesses:
            raise PopulateError(f'{person.name}: the rig "{person.rig}" has not been read. Populate from Blender.')
        return own_figure(casting.likenesses[person.rig], {"female": 1.0, "male": 0.0, None: 0.5}[wish.sex])
    if wish.betas and not casting.smplx:
        raise PopulateError(f"{person.name} has betas, which need SMPL-X. Choose your model file, or clear them.")
    if wish.betas and (wish.height, wish.build) != (None, None):
        raise PopulateError(f"{person.name} has betas as well as a height or a build. Keep one or the other.")
    if casting.smplx and wish.is_child:
        raise PopulateError(f"{person.name} is a child, and SMPL-X has no clothes. Clear the model, or the age.")
    if casting.smplx:
        return smplx_figure(casting.smplx, looks, wish.betas, seeds.random("betas", person.name))
    return replace(figure_of(looks), described=looks.described)
