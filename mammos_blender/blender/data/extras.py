"""The characters that Fill This Place makes: which of them another fill may replace, and storing new ones."""

import hashlib
from dataclasses import dataclass, replace
from itertools import count, islice

import bpy
from mathutils import Vector

from ...cast.json_files import cast_text
from ...cast.types import Cast, Person, Step
from ...core.work import Work
from ...crowd.wish import extra_name
from ..record import borrowed_keys
from ..record.journal import Journal
from ..ui.operators.cast_files import pins_of, store_person
from ..ui.operators.editing import add_character
from .copying import POINT
from .doubles import double_of
from .stored_cast import EXTRA, cast_so_far, characters, natural, people_as_stored

PEOPLE, PINS = "MAMMOS Extras", "MAMMOS Extras' Pins"  # collections


@dataclass(frozen=True)
class Turnover:
    """What a fill does to the scene's cast."""

    cast: Cast  # as it will be, with one plain step for each newcomer
    newcomers: frozenset[str]
    leavers: frozenset[str]
    staying: tuple[str, ...]  # the extras that are kept

    @property
    def others(self) -> int:
        """How many in the cast are the artist's own."""
        return len(self.cast.people) - len(self.newcomers) - len(self.staying)


def turnover_for(context: bpy.types.Context, people: int) -> Turnover:
    """Extras who are as they were written make way. The rest stay, and count towards the head count."""
    with borrowed_keys.at_rest(context.scene):
        view_layer = context.evaluated_depsgraph_get().view_layer
        cast, stored = cast_so_far(view_layer), people_as_stored(view_layer)
    empties = {empty.name: empty for empty in characters(context.view_layer) if EXTRA in empty}
    untouched = {
        person.name
        for person in stored
        if (empty := empties.get(person.name)) and empty[EXTRA] == _digest(person) and _is_loose(empty)
    }
    leavers = untouched - _needed(cast, untouched)
    over = {step.interaction for each in cast.people if each.name in leavers for step in each.steps}
    kept = [_without_talks(person, over) for person in cast.people if person.name not in leavers]
    staying = tuple(name for name in empties if name not in leavers)
    taken = set(bpy.data.objects.keys()) - leavers
    names = list(
        islice((name for name in map(extra_name, count(1)) if name not in taken), max(people - len(staying), 0))
    )
    everybody = sorted(
        [*kept, *(Person(name, (Step("stand"),)) for name in names)], key=lambda each: natural(each.name)
    )
    return Turnover(replace(cast, people=tuple(everybody)), frozenset(names), frozenset(leavers), staying)


def _digest(person: Person) -> str:
    return hashlib.blake2b(cast_text(Cast((person,))).encode(), digest_size=8).hexdigest()


def _is_loose(empty: bpy.types.Object) -> bool:
    """Whether removing it would take nothing else away."""
    return empty.is_editable and not (empty.animation_data or empty.constraints or len(empty.users_scene) > 1)


def _needed(cast: Cast, untouched: set[str]) -> set[str]:
    """Whom the artist's own and edited characters talk with or look at, who is pushed, and who has children."""
    steps = [step for person in cast.people if person.name not in untouched for step in person.steps]
    parties = cast.interactions()
    partners = {cast.people[who].name for step in steps for who, _ in parties.get(step.interaction or 0, ())}
    named = [*(step.look_at for step in steps), *(push.person for push in cast.events.pushes)]
    parents = {obj.parent.name for obj in bpy.data.objects if obj.parent}
    return partners | parents | {name for name in named if isinstance(name, str)}


def _without_talks(person: Person, over: set[int | None]) -> Person:
    """A partner who is kept spends the time of their other talks alone."""
    steps = (
        replace(step, interaction=None, greeting=None, together=None) if step.interaction in over else step
        for step in person.steps
    )
    return replace(person, steps=tuple(steps))


def store_extras(journal: Journal, context: bpy.types.Context, turnover: Turnover, cast: Cast) -> Work[None]:
    """Make the empties say what `cast` says. It is the turnover's, with the newcomers' stories written."""
    before = {empty.name: empty for empty in characters(context.view_layer)}
    in_use = {pin for name, empty in before.items() if name not in turnover.leavers for pin in pins_of(empty)}
    people, pins = extras_collections(context.scene)
    in_use |= {obj.parent for obj in bpy.data.objects}
    spare = [pin for pin in pins.objects if EXTRA in pin and POINT in pin and pin not in in_use]
    journal.discard([*spare, *(obj for name in turnover.leavers for obj in (before[name], *double_of(before[name])))])
    written = {}
    for done, person in enumerate(cast.people):
        yield done / len(cast.people)
        if person.name in turnover.newcomers:
            with context.temp_override(collection=people):
                empty = add_character(bpy.context, person.name, _start_of(context.scene, person))
            empty.mammos.steps.clear()
            with context.temp_override(collection=pins):
                store_person(bpy.context, person, {person.name: empty})
            for pin in pins_of(empty):
                pin[EXTRA], pin.show_name = True, False
            empty.show_name = False
            written[person.name] = empty
        elif person.name in turnover.staying and _end_talks(journal, before[person.name], person):
            written[person.name] = before[person.name]
    context.view_layer.update()
    for person in cast_so_far(context.view_layer).people:
        if person.name in written:
            journal.put(written[person.name], EXTRA, _digest(person))


def _start_of(scene: bpy.types.Scene, person: Person) -> Vector:
    """Somebody who begins by using a thing has no pin there, and their empty only shows where that is."""
    first = person.steps[0]
    thing = scene.objects.get(first.object or "")
    return thing.matrix_world.translation if thing else Vector(first.at or scene.cursor.location)


def _end_talks(journal: Journal, empty: bpy.types.Object, person: Person) -> bool:
    """Says whether there were any to end."""
    pairs = zip(empty.mammos.steps, person.steps, strict=True)
    over = [stored for stored, step in pairs if stored.interaction and not step.interaction]
    for stored in over:
        journal.set(stored, interaction=0, together=0)
    return bool(over)


def extras_collections(scene: bpy.types.Scene) -> tuple[bpy.types.Collection, bpy.types.Collection]:
    """For the characters and for their pins. Those of an earlier fill are used again, renamed or not."""

    def within(parent: bpy.types.Collection, name: str) -> bpy.types.Collection:
        showing = bpy.context.view_layer.layer_collection
        for each in parent.children:
            if each.get(EXTRA) == name and each.is_editable and not _is_excluded(showing, each):
                return each
        made = bpy.data.collections.new(name)
        made[EXTRA] = name
        parent.children.link(made)
        return made

    return (people := within(scene.collection, PEOPLE)), within(people, PINS)


def _is_excluded(layer: bpy.types.LayerCollection, collection: bpy.types.Collection) -> bool:
    return (
        layer.exclude
        if layer.collection == collection
        else any(_is_excluded(each, collection) for each in layer.children)
    )
