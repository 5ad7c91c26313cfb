"""What a cast asks of the scene's things, checked before any time is spent, and the scene as walkers will find it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...cast.types import Cast
from ...core.errors import PopulateError
from ...scene.types import Geometry
from .behaviors.props import Prop, find_props
from .behaviors.relations import Situation, StepKey, refusal, unfold
from .behaviors.rigid import moved
from .behaviors.types import Behavior
from .doors.door import Door, door_of

SHOWING = "Enable it in renders, remove its own keys, and unlock whoever else uses it"
FREEING = "Remove its own animation, constraints and physics. If it is linked or in an instance, make it local and real"


@dataclass(frozen=True, eq=False)
class Story:
    cast: Cast
    geometry: Geometry  # without what will be carried, and with every door open
    props: dict[str, Prop]
    doors: tuple[Door, ...]
    order: dict[StepKey, Behavior | None]  # every step, in an order in which all can be played
    receivers: dict[StepKey, StepKey]  # for each step that hands a thing over
    earlier_use: dict[StepKey, StepKey]  # the step that last used the same thing

    @cached_property
    def used(self) -> set[str]:
        """The objects that steps name."""
        return {step.object for person in self.cast.people for step in person.steps if step.object}


def prepare(geometry: Geometry, cast: Cast) -> Story:
    """Raises PopulateError for a `use` that is not valid where it stands in the story."""
    props, order, receivers = find_props(geometry), dict[StepKey, Behavior | None](), {}
    names = {thing.name: index for index, thing in enumerate(geometry.things)}
    situation = Situation(cast, {name: prop.repertoire for name, prop in props.items()})
    carried: list[int] = []
    earlier_use, last_use = dict[StepKey, StepKey](), dict[str, StepKey]()
    for key, choice in unfold(situation):
        step = cast.people[key[0]].steps[key[1]]
        if isinstance(choice, tuple):
            if step.object and step.object not in names:
                choice = f'the scene has no object "{step.object}"', "Check its name"
            elif step.object and step.object not in props and geometry.things[names[step.object]].behaviors:
                choice = f'"{step.object}" is hidden, has no faces, or is animated already', SHOWING
            raise refusal(cast, key, *choice)
        order[key] = choice
        if choice is None:
            continue
        prop = props[step.object or ""]
        earlier_use |= {key: last_use[prop.name]} if prop.name in last_use else {}
        last_use[prop.name] = key
        for index in moved_by(prop, choice):
            if not geometry.things[index].movable:
                raise refusal(cast, key, f'"{geometry.things[index].name}" cannot be given keyframes', FREEING)
        if choice.has("take"):
            carried += geometry.family(prop.index)
        if choice.has("give") and (partner := situation.partner(key[0], step)):
            receivers[key] = partner
    doors = tuple(door for prop in props.values() if (door := door_of(prop)))
    return Story(cast, _cleared(geometry, carried, doors), props, doors, order, receivers, earlier_use)


def switched_by(prop: Prop) -> list[int]:
    """The things that go on and off with a prop: itself, what is wired to it, and the children of those."""
    geometry = prop.geometry
    roots = [prop.index, *(i for i, thing in enumerate(geometry.things) if thing.name in prop.repertoire.wired)]
    return list(dict.fromkeys(index for root in roots for index in geometry.family(root)))


def spun_by(prop: Prop) -> list[int]:
    """What is wired to it, or else its own children."""
    things = list(enumerate(prop.geometry.things))
    wired = [index for index, thing in things if thing.name in prop.repertoire.wired]
    parts = wired or [index for index, thing in things if thing.parent == prop.index]
    return [index for index in parts if prop.geometry.owned_by(prop.geometry.family(index)).any()]


def moved_by(prop: Prop, behavior: Behavior) -> list[int]:
    if behavior.effect == "spin":
        if not (parts := spun_by(prop)):
            raise PopulateError(f'"{prop.name}" has nothing to spin. Make its blades an object that is its child.')
        return parts
    return [prop.index] if behavior.moves or behavior.has("take") else []


def _cleared(geometry: Geometry, carried: list[int], doors: tuple[Door, ...]) -> Geometry:
    if not carried and not doors:
        return geometry
    vertices = np.array(geometry.vertices, float)
    for door in doors:
        leaf = np.unique(geometry.triangles[geometry.owned_by(geometry.family(door.prop.index))])
        vertices[leaf] = moved(door.offsets(1.0), vertices[leaf])
    kept = ~geometry.owned_by(carried)
    return replace(geometry, vertices=vertices, triangles=geometry.triangles[kept], owners=geometry.owners[kept])
