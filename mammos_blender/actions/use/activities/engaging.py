"""Choosing the thing for an activity, how it comes to hand, and where it goes afterwards."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from ....cast.action_table import Posture
from ....cast.types import Step
from ....core.numeric import FPS, Floats, length
from ....plan.types import Anchor, Cue
from ..acts.composing import Chore, act_for
from ..acts.grips import LEFT, RIGHT
from ..acts.stance import STAYING_PUT
from ..acts.types import Act, Doer
from ..behaviors.props import Prop
from ..behaviors.relations import StepKey, serves
from ..behaviors.rigid import level, moved
from ..script_writer import ScriptWriter, stays_put
from .items import Item, item_named
from .pacing import least_frames
from .pockets import drawing, stowing
from .tables import Laid, spots_for
from .types import Brought, Pastime, row_of

LEFT_HANDERS = 0.15  # their share of all people
WITHIN_REACH = 1.0  # metres in plan from the pelvis, beyond which a thing is not even tried
AT_HAND = 0.3  # of effort
BESIDE_HAND = (0.42, 0.22)  # as `Item.place`, for a thing that was carried to a table


def engage(writer: ScriptWriter, key: StepKey, step: Step, anchors: Mapping[int, Anchor]) -> None:
    """Write the stay of a step that has an activity. `anchors` are this person's, by step."""
    (who, number), own = key, writer.pastimes[key[0]]
    if not (own and number in own[-1].steps):
        own.append(_Engaging(writer, key, anchors).pastime())
    pastime = own[-1]
    seconds = step.least_seconds if step.offstage else max(step.least_seconds, least_frames(pastime, number) / FPS)
    pastime.stays[number] = writer.go(key, replace(step, seconds=seconds), anchors[number], Cue())
    writer.holds[who] = None if pastime.leaving and number == max(pastime.steps) else pastime.doers[number].hold


def hand_of(writer: ScriptWriter, who: int) -> int:
    """The right one is kept free for a handshake."""
    person, greetings = writer.story.cast.people[who], writer.story.cast.greetings()
    shakes = any(step.activity and greetings.get(step.interaction or 0) == "handshake" for step in person.steps)
    return LEFT if shakes or writer.seeds.random("hand", f"{person.name}.hand").random() < LEFT_HANDERS else RIGHT


class _Engaging:
    def __init__(self, writer: ScriptWriter, key: StepKey, anchors: Mapping[int, Anchor]) -> None:
        self.writer, self.key, (self.who, first) = writer, key, key
        steps, last = writer.story.cast.people[self.who].steps, first
        while last + 1 < len(steps) and _carries_on(steps, anchors, last):
            last += 1
        self.steps = {number: steps[number] for number in range(first, last + 1)}
        side = hand_of(writer, self.who)
        self.doers = {number: replace(writer.doer(self.who, anchors[number]), side=side) for number in self.steps}
        self.first, self.last, self.row = self.doers[first], self.doers[last], row_of(steps[first])
        self.opens, self.closes = not first, last == len(steps) - 1  # the story
        self.in_one_place = all(stays_put(self.first.anchor, doer.anchor) for doer in self.doers.values())

    def pastime(self) -> Pastime:
        if hold := self.first.hold:  # which the story has made sure is the right kind of thing
            return Pastime(self.steps, self.doers, hold.prop, np.eye(4))
        if found := self._with_the_scenes() or self._with_an_item() or self._with_what_was_left():
            self.writer.laid += filter(None, [found.left])
            return found
        problem = f'there is no bare table within reach of this seat to "{self.steps[self.key[1]].activity}" at'
        raise self.writer.error(self.key, problem, "Clear 0.4 m of the table before it, or pin another seat")

    def _with_the_scenes(self) -> Pastime | None:
        """What a `use` step or somebody else has a claim on is left alone."""
        writer, story = self.writer, self.writer.story
        for prop in self._nearest({prop: writer.offsets[name] for name, prop in story.props.items()}):
            taking = prop.repertoire.with_event("take")
            movable = story.geometry.things[prop.index].movable and prop.name not in story.used
            if taking and not (movable and writer.borrowed.get(prop.name, self.who) == self.who):
                continue
            side = self.first.side if taking and taking.symmetry > 1 else RIGHT
            if found := self._lying(prop, writer.offsets[prop.name], side, pocket=False):
                writer.borrowed[prop.name] = self.who
                if found.left:
                    writer.offsets[prop.name] = found.left.offset
                return replace(found, ours=False)
        return None

    def _with_an_item(self) -> Pastime | None:
        writer, name = self.writer, self.writer.story.cast.people[self.who].name
        for kind in self.row.items:
            item = item_named(kind, self.first.side, writer.seeds.random("item", f"{name}.{kind}"))
            prop = item.prop(f"\0{len(writer.brought)}")  # which no object can be named
            for spots in self._spots(self.first, item.bounds, item.place, item.held, item.pocket):
                if found := _handiest(self._lying(prop, offset, self.first.side, item.pocket) for offset in spots):
                    writer.brought.append(Brought(self.who, item, prop, found.offset))
                    writer.laid.append(Laid(item.bounds, found.offset))
                    return found
            if not self.row.at_table and (item.pocket or self.opens) and (found := self._pocketed(item, prop)):
                return found
        return None

    def _pocketed(self, item: Item, new: Prop) -> Pastime | None:
        """The same one as last time, if that went back into the pocket."""
        writer = self.writer
        before = {each.prop: each.leaving for each in writer.pastimes[self.who]}
        stowed = [prop for prop, act in before.items() if act and act.happenings[-1].pocket]
        prop = next((each.prop for each in writer.brought if each.item.name == item.name and each.prop in stowed), new)
        found = self._in_hand(prop, None, drawing(self.first, prop), item.pocket)
        if found and prop is new:
            writer.brought.append(Brought(self.who, item, prop, None))
        return found

    def _with_what_was_left(self) -> Pastime | None:
        """A place that is laid for one user of a seat serves the others too."""
        laid = {each.prop: each.offset for each in self.writer.brought if each.offset is not None and self.row.at_table}
        for prop in self._nearest(laid):
            owners = (each for own in self.writer.pastimes for each in own if each.prop is prop)
            doer = next(iter(next(owners).doers.values()))
            if stays_put(doer.anchor, self.first.anchor) and (found := self._lying(prop, laid[prop], doer.side, False)):
                return found
        return None

    def _nearest(self, offsets: Mapping[Prop, Floats]) -> list[Prop]:
        """Those that would serve, and may be within reach."""
        serving = (prop for prop in offsets if all(serves(prop.repertoire, step) for step in self.steps.values()))
        gaps = {
            prop: float(length(level(moved(offsets[prop], prop.base) - self.first.anchor.pose.pelvis)))
            for prop in serving
        }
        return sorted((prop for prop in gaps if gaps[prop] < WITHIN_REACH), key=gaps.__getitem__)

    def _spots(
        self, doer: Doer, bounds: Floats, place: tuple[float, float], held: bool, pocket: bool
    ) -> Iterator[list[Floats]]:
        """Somebody on their feet keeps in a pocket what fits into one."""
        if not (pocket and doer.anchor.posture is Posture.STANDING):
            props = (prop for prop in self.writer.story.props.values() if prop.name in self.writer.story.used)
            lying = [Laid(prop.bounds, self.writer.offsets[prop.name]) for prop in props]
            yield from spots_for(doer, bounds, place, held, [*self.writer.laid, *lying])

    def _lying(self, prop: Prop, offset: Floats, side: int, pocket: bool) -> Pastime | None:
        taking = prop.repertoire.with_event("take")
        behavior = prop.repertoire.named(self.row.behavior)
        assert behavior
        if behavior.held and taking:
            act = _easily(replace(self.first, side=side), Chore(prop, taking, offset))
            return self._in_hand(prop, offset, act, pocket) if act else None
        if not (self.in_one_place and _easily(self.first, Chore(prop, behavior, offset))):
            return None
        return Pastime(self.steps, self.doers, prop, offset)

    def _in_hand(self, prop: Prop, offset: Floats | None, taking: Act, pocket: bool) -> Pastime | None:
        """None if there is no good way to be rid of it afterwards."""
        if not (taking.hold and (release := prop.repertoire.with_event("release"))):
            return None
        doers = {number: replace(doer, hold=taking.hold, side=taking.hold.side) for number, doer in self.doers.items()}
        pastime, last = (
            Pastime(self.steps, doers, prop, np.eye(4) if offset is None else offset, taking),
            doers[max(doers)],
        )
        if offset is not None and self.in_one_place:
            back = act_for(last, Chore(prop, release, offset, back=True))
            return replace(pastime, leaving=back, rests=True) if back else None
        if self.closes:
            return pastime
        for spot in chain(*self._spots(last, prop.bounds, BESIDE_HAND, True, pocket)):
            act = _easily(last, Chore(prop, release, np.eye(4), goal=moved(spot, prop.base)))
            if act and act.left_at is not None:
                return replace(pastime, leaving=act, left=Laid(prop.bounds, act.left_at))
        return replace(pastime, leaving=stowing(last)) if pocket else None


def _carries_on(steps: tuple[Step, ...], anchors: Mapping[int, Anchor], number: int) -> bool:
    """Whether the next step goes on with the same thing."""
    step, following = steps[number : number + 2]
    if not following.activity or row_of(step).items != row_of(following).items:
        return False
    return row_of(step).on_the_move or (stays_put(anchors[number], anchors[number + 1]) and not following.via)


def _handiest(pastimes: Iterable[Pastime | None]) -> Pastime | None:
    """The first whose thing is taken without bending, or else with the least."""
    tried = []
    for pastime in filter(None, pastimes):
        if not pastime.taking or pastime.taking.effort < AT_HAND:
            return pastime
        tried.append((pastime.taking.effort, pastime))
    return min(tried, key=lambda each: each[0])[1] if tried else None


def _easily(doer: Doer, chore: Chore) -> Act | None:
    act = act_for(doer, chore)
    return act if act and act.effort < STAYING_PUT[doer.anchor.posture] else None
