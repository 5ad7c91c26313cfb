"""Paths and timeline: when everybody leaves each pose, and the track that takes them to the next."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...body.skeleton import Body
from ...cast.types import Cast, Person, Step
from ...core.errors import StepError
from ...core.numeric import Floats
from ...job.shot_constraints import ShotConstraints
from ...scene.types import Site
from ..floor.lens_room import lens_room
from ..floor.obstacles import find_obstacles
from ..floor.traffic import PASSING, UPRIGHT, Discs, discs, join
from ..floor.walkways import lay_walkways
from ..routes.bystanders import SLACKS, Standpoints
from ..routes.open_ways import OpenWays
from ..routes.pacing import cruising_pace
from ..routes.refuges import fit_for_waiting
from ..routes.walks import Walk, assemble
from ..routes.waypoints import for_walks, with_waypoints
from ..types import Plan, PlanOptions, Stay
from .attempts import SharedGround
from .hurrying import in_time, lateness
from .ordering import find_order
from .rehearsal import Company, Jam
from .stop_lists import Rounds, list_rounds, wished_end
from .walker import play

STUMBLE = 3  # frames either side of each place in a reaction
CAMERA = -1  # among those who stumble, since it too passes and cannot give way


def schedule(
    site: Site, cast: Cast, bodies: Sequence[Body], stays: Sequence[Sequence[Stay]], options: PlanOptions
) -> Plan:
    """Join each person's stays by timed walks on which nobody meets anybody, or raise StepError."""
    ways, constraints, written = lay_walkways(site.floor), options.constraints, stays
    stays = [for_walks(ways, _as_directed(person, own)) for person, own in zip(cast.people, stays, strict=True)]
    rounds = with_waypoints(ways, cast, stays, list_rounds(cast, bodies, stays, constraints))
    obstacles = find_obstacles(site.floor, constraints)
    for call in (call for calls in rounds for call in calls if call.times.until):
        obstacles = obstacles.beside(call.stop.swept)
    names = [person.name for person in cast.people]
    stumbles = {
        who: _stumbling(constraints.stumbles[name]) for who, name in enumerate(names) if name in constraints.stumbles
    }
    lens, dolly = lens_room(site.floor, constraints)
    stumbles[CAMERA] = _off_stops(dolly, rounds)
    atlas, fit = OpenWays(Standpoints(ways)), fit_for_waiting(site, ways)
    paces = [
        person.pace * cruising_pace(body, options.seeds.random("pace", person.name))
        for body, person in zip(bodies, cast.people, strict=True)
    ]
    wished = wished_end(cast, constraints)
    last = max(wished or 0, constraints.least) or None
    venue = SharedGround(atlas, fit, names, paces, stumbles, obstacles, lens.grown(0.2), last, options)
    if options.avoidance and (crowded := _crowded_start(rounds)):
        raise _explain(crowded, cast, stays, constraints)
    played: list[list[Walk]] = []
    for squeeze in range(len(SLACKS) if options.avoidance else 1):
        order = find_order(Company(atlas, rounds, paces, fit, options.avoidance, squeeze))
        walks = order if isinstance(order, Jam) else in_time(partial(play, venue, order, squeeze), order, wished)
        if isinstance(walks, Jam):
            jam = walks
            continue
        played.append(walks)
        if not any(walk.late for walk in walks if walk.call.times.until):  # an appointment may have needed slack before
            break
    if not played and cast.parties():  # as where a door has to be shut behind each. The review tells of it
        people = (
            replace(each, steps=tuple(replace(step, together=None) for step in each.steps)) for each in cast.people
        )
        return schedule(site, replace(cast, people=tuple(people)), bodies, written, options)
    if not played:
        raise _explain(jam, cast, stays, constraints)
    return assemble(cast, rounds, min(played, key=lateness), stays, last)


def _as_directed(person: Person, stays: Sequence[Stay]) -> list[Stay]:
    """Of a step's several stays, all share its gait, the first is walked to together, and the last is left on time."""
    shown = [(stay.number, stay) for stay in stays if stay.shown]
    firsts, lasts = dict(reversed(shown)), dict(shown)

    def directed(stay: Stay, step: Step) -> Stay:
        together = step.together if stay is firsts.get(stay.number) else None
        leave_at = step.leave_at if stay is lasts.get(stay.number) else None
        told = step if stay.shown else Step("stand")
        looking = replace(stay.step, look_at=told.look_at, look_from=told.look_from, look_until=told.look_until)
        return replace(stay, step=replace(looking, gait=step.gait, together=together, leave_at=leave_at))

    return [directed(stay, person.steps[stay.number]) for stay in stays]


def _off_stops(passing: Discs, rounds: Rounds) -> Discs:
    """Without those that pass over a place that has been settled on, as the artist's pins are."""
    stops, kept = join([call.stop.held for calls in rounds for call in calls]), np.ones(len(passing.radii), bool)
    kept[passing.pairs(stops.centres, stops.radii, 0.0)[1]] = False
    return passing[kept]


def _stumbling(rows: Floats) -> Discs:
    return discs(rows[:, :3], UPRIGHT + PASSING, rows[:, 3] - STUMBLE, rows[:, 3] + STUMBLE)


def _crowded_start(rounds: Rounds) -> Jam | None:
    bodies = [calls[0].stop.held for calls in rounds]
    everybody, owners = join(bodies), np.repeat(np.arange(len(bodies)), [len(body.radii) for body in bodies])
    pairs = owners[np.column_stack(everybody.pairs(everybody.centres, everybody.radii, -SLACKS[-1]))]
    if not (clashing := [(first, second) for first, second in pairs.tolist() if first < second]):
        return None
    first, second = (rounds[who][0] for who in min(clashing))
    return Jam(second, second, (first,))


def _explain(jam: Jam, cast: Cast, stays: Sequence[Sequence[Stay]], constraints: ShotConstraints) -> StepError:
    person = cast.people[jam.call.who]
    step = stays[jam.call.who][(jam.origin.step or 0) + 1 if jam.call.step is None else jam.call.step].number
    others = " and ".join(
        cast.people[other.who].name
        + ("" if other.step is None else f" (step {stays[other.who][other.step].number + 1})")
        for other in jam.blockers
    )
    if jam.frame is not None:
        problem = f"{jam.obstacle} runs into them there, at frame {constraints.scene_frame(jam.frame)}"
        cure = "Pin the step out of its way, shorten the step, or change what runs into them"
    elif jam.obstacle:
        problem = f"{jam.obstacle} blocks the way there, and stays"
        cure = "Pin the step elsewhere, make it earlier, or have the way cleared"
    elif not others:
        problem = "no way wide enough leads there from the step before"
        cure = "Pin both steps to connected floor, or clear a way between them"
    elif jam.origin is jam.call:
        problem, cure = f"starts in the same place as {others}", "Pin their first steps further apart"
    else:
        problem = f"the way there is blocked by {others}, in whatever order people move"
        cure = "Pin one of these steps somewhere roomier, or add a later step that takes the other person away"
    return StepError(person.name, step, person.steps[step].action, problem, cure)
