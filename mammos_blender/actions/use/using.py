"""Turning each `use` step into a place, an act and a stay, once the other steps have their anchors."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ...body.kinematics import forward
from ...body.skeleton import BODY_JOINTS, pair
from ...cast.action_table import Posture
from ...cast.types import Step
from ...core.numeric import FPS, UP, Floats, bearing, direction, frames, length, unit
from ...plan.places.candidates import PIN_COST
from ...plan.types import Anchor, Cue
from .acts.composing import Chore, act_for
from .acts.cueing import EARLY, OVERRUN, on_arrival
from .acts.grips import RIGHT
from .acts.stance import STAYING_PUT, Approach
from .acts.surfaces import free_places, surface_under
from .acts.types import Act
from .approach import approach_of
from .behaviors.props import Prop
from .behaviors.relations import StepKey
from .behaviors.rigid import level, moved
from .behaviors.types import SHUT, Behavior
from .doors.door import Door
from .script_writer import NO_POINTS, ScriptWriter

IN_FRONT = {Posture.STANDING: 0.75, Posture.SEATED: 0.1}  # the cosine of the widest angle at which it may lie
CONTORTED = 2.5  # the effort at which one would rather stand than do it from the seat meant for it
PIN_REACH = 1.5  # metres from a step's pin to its object
PARTNER_ROOM = 0.72  # metres between the feet of two people who pass a thing
BEFORE_NEIGHBOURS = 0.3  # metres ahead of two who sit side by side, at which their hands meet
OVER_TABLE = 0.11  # metres by which they meet higher than standers' do
THROUGH = 1.0  # metres beyond a door


class Using:
    def __init__(self, writer: ScriptWriter) -> None:
        self.writer, self.story, self.offsets = writer, writer.story, writer.offsets

    def write(self, key: StepKey, step: Step, behavior: Behavior, given: Anchor | None) -> None:
        door = next((door for door in self.story.doors if door.prop.name == step.object), None)
        if door and behavior.passage:
            self._door(key, step, behavior, door)
        else:
            self._use(key, step, behavior, given)

    def _door(self, key: StepKey, step: Step, behavior: Behavior, door: Door) -> None:
        writer, who = self.writer, key[0]
        is_open = door in writer.opened
        if behavior.needs is not None and (behavior.needs != SHUT) != is_open:
            problem = f'"{door.prop.name}" is already {"open" if is_open else SHUT}'
            raise writer.error(key, problem, 'Remove this step, or ask to "pass through"')
        if writer.passing.get(who) is door and behavior.needs is None:
            writer.stop_beyond(who)
        writer.beyond.pop(who, None)
        paths = {face: writer.way_to(who, writer.before(door, face, 0.5), step.via)[-1] for face in (1, -1)}
        face = min(paths, key=lambda face: (len(door.crossings(paths[face])) % 2, len(paths[face])))
        through, via = writer.approach(key, writer.before(door, face, 0.5), step.via, but=door)
        step = replace(step, via=via)
        if behavior.needs is not None:
            writer.swing(key, door, not is_open, face, step, through, True)
            return
        beyond = writer.standing(key, writer.before(door, -face, THROUGH), float(bearing(-face * door.normal)))
        if is_open:
            writer.add(key, replace(step, seconds=step.seconds or 0.5), beyond, Cue(), True, [*through, door])
            return
        writer.pass_through(key, door, face, step, through, True)
        if who in writer.passing:
            writer.beyond[who] = key, beyond

    def _use(self, key: StepKey, step: Step, behavior: Behavior, given: Anchor | None) -> None:
        writer, who, name = self.writer, key[0], step.object or ""
        task = Chore(self.story.props[name], behavior, self.offsets[name], step.seconds or 0.0)
        approach = approach_of(behavior, task.offset, RIGHT if behavior.relation == "passive" else self._side(who))
        if approach is None and given is None:
            writer.stop_beyond(who)
        if behavior.has("release"):
            anchor, act = self._put_down(key, step, task)
        elif behavior.has("give"):
            anchor, act = self._offer(key, task, given)
        elif approach:
            anchor, act = self._reach(key, step, task, approach, given)
        else:
            anchor = given or writer.anchor_of(who)
            if (composed := act_for(writer.doer(who, anchor), task)) is None:
                raise self._out_of_reach(key, name)
            act = composed

        if behavior.moves and act.motion is not None:
            contents = tuple(each for each in task.prop.contents if each not in writer.taken)
            self.offsets |= dict.fromkeys(contents, act.motion[-1])
            act = replace(act, contents=contents)
        writer.taken |= {name} if behavior.has("take") else set()
        stays = writer.stays[who]
        walked = bool(stays) and stays[-1].anchor is not anchor and anchor.posture is Posture.STANDING
        early = EARLY * (walked and not step.interaction)
        hold = max(act.length - early - OVERRUN * self._walks_on(key), frames(step.seconds or 0))
        area = moved(task.offset, np.reshape(behavior.area, (-1, 3)))
        cue = Cue(after=(writer.users[name],) if name in writer.users else (), occupies=area, brisk=True)
        index = writer.go(key, replace(step, seconds=(hold + behavior.has("give") * FPS) / FPS), anchor, cue)
        if behavior.has("give"):
            self._receive(key, index, act)
        else:
            writer.players[who].append((key[1], on_arrival(who, index, act, early)))
        for used in {name, *act.contents, *(happening.thing for happening in act.happenings)}:
            writer.users[used] = who, index, act.length
        writer.holds[who] = act.hold
        if act.left_at is not None:
            self.offsets[name] = act.left_at
        if behavior.moves and act.motion is not None:
            writer.obstacles[name] = NO_POINTS if np.allclose(act.motion[-1], task.offset) else area

    def _side(self, who: int) -> int:
        return RIGHT - bool(self.writer.holds[who])

    def _walks_on(self, key: StepKey) -> bool:
        return self.story.order.get((key[0], key[1] + 1), True) is None

    def _out_of_reach(self, key: StepKey, name: str) -> Exception:
        problem = f'there is nowhere to stand from which "{name}" can be reached'
        return self.writer.error(key, problem, "Clear half a metre of floor in front of it, or move it within reach")

    def _from_here(self, who: int, task: Chore, approach: Approach) -> tuple[Anchor, Act] | None:
        """Without getting up or stepping, if that is easy."""
        if not self.writer.stays[who] or who in self.writer.passing:
            return None
        anchor = self.writer.anchor_of(who)
        doer, way = self.writer.doer(who, anchor), level(approach.target - anchor.pose.pelvis)
        if anchor.posture not in IN_FRONT or unit(way) @ direction(doer.heading) < IN_FRONT[anchor.posture]:
            return None
        if not 0.3 < length(way) < 1.0 or (length(level(approach.keep_off - anchor.spot)) < approach.clearance).any():
            return None
        if len(approach.stands) and (unit(level(approach.target - approach.stands)) @ unit(way)).max() < 0.6:
            return None
        act = act_for(doer, task)
        return (anchor, act) if act and act.effort < STAYING_PUT[anchor.posture] else None

    def _stance(self, key: StepKey, task: Chore, approach: Approach, near: Floats) -> tuple[Anchor, Act] | None:
        return self.writer.stance(key, approach, lambda anchor: act_for(self.writer.doer(key[0], anchor), task), near)

    def _reach(
        self, key: StepKey, step: Step, task: Chore, approach: Approach, given: Anchor | None
    ) -> tuple[Anchor, Act]:
        writer, who = self.writer, key[0]
        if step.at:
            if (apart := length(level(np.array(step.at) - approach.target))) > PIN_REACH:
                problem = f'its pin is {apart:.1f} m from "{task.prop.name}"'
                raise writer.error(key, problem, "Move the pin to where the user should stand, or remove it")
            approach = replace(approach, stands=np.array([step.at]), insistence=PIN_COST)
        elif not step.interaction and (found := self._from_here(who, task, approach)):
            return found
        if (
            given
            and given.posture is Posture.SEATED
            and (act := act_for(writer.doer(who, given), task))
            and act.effort < CONTORTED
        ):
            return given, act
        near = writer.anchor_of(who) if writer.stays[who] else given
        assert near
        if (found := self._stance(key, task, approach, near.spot)) is None:
            raise self._out_of_reach(key, task.prop.name)
        return found

    def _put_down(self, key: StepKey, step: Step, task: Chore) -> tuple[Anchor, Act]:
        writer, prop, here = self.writer, task.prop, self.writer.anchor_of(key[0])
        if step.at is None:
            held = {hold.prop.name for hold in writer.holds if hold}
            others = [other for name, other in self.story.props.items() if name not in held]
            taken = [moved(self.offsets[other.name], other.bounds.mean(0)) for other in others]
            under = np.append(here.pose.pelvis[:2], here.spot[2])
            places = free_places(
                writer.site, under, writer.doer(key[0], here).heading, np.ptp(prop.bounds, axis=0), taken
            )
            places.append(prop.base)
        elif (pinned := surface_under(writer.site, np.array(step.at))) is None:
            raise writer.error(key, "there is no surface under its pin", "Put the pin on a table, a shelf or the floor")
        else:
            places = [pinned]
        tries = [(replace(task, goal=place), Approach(place + 0.06 * UP, RIGHT, NO_POINTS)) for place in places]
        without_moving = (self._from_here(key[0], *each) for each in tries)
        if found := next(
            filter(None, chain(without_moving, (self._stance(key, *each, here.spot) for each in tries))), None
        ):
            return found
        problem = f'no place to put "{prop.name}" down can be reached'
        raise writer.error(key, problem, "Pin this step to a surface with half a metre of clear floor beside it")

    def _offer(self, key: StepKey, task: Chore, given: Anchor | None) -> tuple[Anchor, Act]:
        """From the seat, or from where the talk would be held, or else from nearer."""
        partner = self.story.receivers[key]
        theirs, body = self.writer.anchor_of(partner[0]), self.writer.bodies[partner[0]]
        joints = forward(body.rest[:BODY_JOINTS], theirs.pose).positions
        task = replace(task, goal=joints[pair("shoulder")].mean(0))
        assert given and task.goal is not None

        def attempt(anchor: Anchor, task: Chore = task) -> Act | None:
            act = act_for(self.writer.doer(key[0], anchor), task)
            taking = act and self._taking(partner, task.prop, act)
            return act and taking and replace(act, effort=act.effort + taking.effort)

        facing = direction(self.writer.doer(partner[0], theirs).heading)
        if given.posture is Posture.SEATED:
            both = facing + direction(self.writer.doer(key[0], given).heading)
            act = attempt(given, replace(task, goal=task.goal + BEFORE_NEIGHBOURS * both + 2 * OVER_TABLE * UP))
            if act and act.effort < CONTORTED:
                return given, act
        ahead = task.goal + direction(theirs.heading)
        approach = Approach(task.goal, None, ahead[None], theirs.spot[None], 0.45, PARTNER_ROOM)
        if (found := self.writer.stance(key, approach, attempt, given.spot)) is None:
            problem = f"there is no room to come within reach of {self.story.cast.people[partner[0]].name}"
            raise self.writer.error(key, problem, "Pin their step where there is a metre of floor in front of them")
        return found

    def _taking(self, partner: StepKey, prop: Prop, giving: Act) -> Act | None:
        behavior = prop.repertoire.with_event("take")
        assert behavior and giving.left_at is not None
        doer = self.writer.doer(partner[0], self.writer.anchor_of(partner[0]))
        return act_for(doer, Chore(prop, behavior, giving.left_at, handed=True))

    def _receive(self, key: StepKey, index: int, giving: Act) -> None:
        """The partner's hand closes as the giver's opens."""
        writer, partner = self.writer, self.story.receivers[key]
        prop = self.story.props[giving.thing]
        taking = self._taking(partner, prop, giving)
        assert taking
        lag = giving.happenings[-1].frame - taking.happenings[-1].frame
        stays = (key[0], index, 0), (partner[0], len(writer.stays[partner[0]]) - 1, 0)
        writer.players[key[0]].append((key[1], on_arrival(*stays[0][:2], giving, 0, max(-lag, 0), stays[1])))
        writer.players[partner[0]].append((-1, on_arrival(*stays[1][:2], taking, 0, max(lag, 0), stays[0])))
        writer.holds[partner[0]] = taking.hold
