"""Making the trace of a person, and holding a locked person's against the scene as it is now."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_dilation

from ..body.kinematics import forward
from ..body.skeleton import BODY_JOINTS, JOINT, Body
from ..cast.action_table import Posture
from ..contact.bones import crossings_of
from ..core.numeric import UP, Bools, Floats, length, unit
from ..job.performance import Role
from ..job.shot_constraints import STRIDE, TRACED, PersonTrace, PlayedStep, ShotConstraints
from ..motion.life.speaking_turns import Conversation, script_of
from ..plan.floor.obstacles import find_obstacles, person_discs
from ..plan.floor.traffic import anchor_stop, join
from ..plan.types import Itinerary, Plan, Visit
from ..scene.types import Field, Geometry, Site

SEAT_DEPTH = 0.35  # metres under a sitter's pelvis within which there is a seat
GIVE = 0.12  # metres off a person's discs, which leaves their trunk
NAMING = 0.03  # metres round a triangle's box within which a crossing is put down to it


def remember(
    site: Site, plan: Plan, who: int, role: Role, talks: Sequence[Conversation], constraints: ShotConstraints
) -> PersonTrace:
    way, name = plan.itineraries[who], role.person.name
    names = [each.name for each in plan.itineraries] + [trace.name for trace in constraints.kept]
    # A conversation with locked people keeps its first staging, so that it does not drift from re-roll to re-roll.
    stays = [_stay(visit) for visit in way.visits]
    stays = [constraints.appointments.get((name, stay.interaction or 0), stay) for stay in stays]
    scripts = {_stay(talk.visits[who]).interaction or 0: script_of(talk, names) for talk in talks if who in talk.visits}
    joints = forward(role.figure.body.rest[:BODY_JOINTS], role.motion[::STRIDE]).positions
    joints = joints[:, [JOINT[joint] for joint in TRACED]]
    amiss = np.isfinite(crossings_of(site.field, joints)).all(1) | _unseated(site.field, joints, stays)
    ground, furniture = way.position[::STRIDE], _furniture(way, role.figure.body)
    return PersonTrace(name, tuple(stays), scripts, way.shown, len(role.motion) - 1, ground, joints, amiss, furniture)


def _furniture(way: Itinerary, body: Body) -> Floats:
    parts = []
    for visit in (visit for visit in way.visits if visit.anchor.routine):
        stop = anchor_stop(visit.anchor, body)
        parts.append(stop.held.during(visit.start, visit.end))
        parts += [stop.swept.during(a, b) for a, b in ((visit.arrive, visit.start), (visit.end, visit.leave)) if a < b]
    taken = join(parts)
    return np.column_stack([taken.centres, taken.radii, taken.first, taken.last])


def _stay(visit: Visit) -> PlayedStep:
    anchor, step = visit.anchor, visit.step
    x, y, z = (anchor.spot if anchor.posture is Posture.STANDING else anchor.pose.pelvis).tolist()
    frames = int(visit.arrive), int(visit.start), int(visit.end)
    return PlayedStep(anchor.posture, step.interaction if step else None, (x, y, z), float(anchor.heading), *frames)


def locked_faults(site: Site, constraints: ShotConstraints) -> Iterator[str]:
    """What each locked person now runs into, or no longer sits on."""
    movers = tuple(mover for mover in constraints.movers if not mover.lent)
    kept = tuple(replace(trace, furniture=trace.furniture[:0]) for trace in constraints.kept)
    lent = np.concatenate([np.zeros((0, 3)), *(mover.stills[0] for mover in constraints.movers if mover.lent)])
    for number, trace in enumerate(kept):
        clock = STRIDE * np.arange(len(trace.joints))
        new = ~binary_dilation(trace.amiss) & (clock >= trace.shown[0]) & (clock <= trace.shown[1])
        crossings, faults = crossings_of(site.field, trace.joints), []
        if len(crossed := np.flatnonzero(np.isfinite(crossings).all(1) & new)):
            faults.append((clock[crossed[0]], f"collides with {_thing_at(site.geometry, crossings[crossed[0]])}"))
        if len(floating := np.flatnonzero(_unseated(site.field, trace.joints, trace.stays) & new)):
            on_own_chair = length(lent - trace.joints[floating[0], 0]).min(initial=np.inf) < 2 * SEAT_DEPTH
            faults += [] if on_own_chair else [(clock[floating[0]], "has nothing to sit or lie on")]
        others = find_obstacles(site.floor, replace(constraints, movers=movers, kept=kept[number + 1 :]))
        if hit := others.loosened(GIVE).first_hit(person_discs(trace).grown(-GIVE)):
            faults.append((max(hit[0], 0), f"collides with {hit[1]}"))
        for frame, fault in faults:
            when = constraints.scene_frame(frame)
            yield f"{trace.name} is locked, and now {fault} at frame {when}. Unlock them to replan."


def _unseated(field: Field, joints: Floats, stays: Sequence[PlayedStep]) -> Bools:
    """(S,) asked once in the middle of each stay on a seat or a bed."""
    middles = [(stay.start + stay.end) // (2 * STRIDE) for stay in stays if stay.posture != Posture.STANDING]
    unseated, pelvises = np.zeros(len(joints), bool), joints[middles, 0]
    if middles:
        unseated[middles] = np.isinf(field.cast(pelvises, pelvises - SEAT_DEPTH * UP))
    return unseated


def _thing_at(geometry: Geometry, point: Floats) -> str:
    if len(geometry.owners):
        corners = geometry.corners()
        around = ((corners.min(1) - NAMING <= point) & (point <= corners.max(1) + NAMING)).all(1)
        if around.any():
            a, b, c = corners[around].swapaxes(0, 1)
            off_plane = np.abs((unit(np.cross(b - a, c - a)) * (point - a)).sum(1))
            return f'"{geometry.things[geometry.owners[around][off_plane.argmin()]].name}"'
    return "the scenery"
