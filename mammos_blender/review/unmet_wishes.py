"""After the solve: which of the artist's wishes the motion does not meet. The bodies decide, not the plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..body.kinematics import forward
from ..body.skeleton import BODY_JOINTS, JOINT
from ..cast.action_table import Posture
from ..cast.types import Cast
from ..core.numeric import FPS, Floats, frames, length, unit
from ..core.seeds import Seeds
from ..job.performance import Performance, Role
from ..job.shot_constraints import ShotConstraints
from ..motion.life.attention import target_of
from ..motion.life.speaking_turns import conversations
from ..plan.floor.sight import in_view
from ..plan.places.preferences import TOO_NEAR
from ..plan.timeline.stop_lists import Times, times_of
from ..plan.types import Plan
from ..scene.types import Site
from .company import company_faults
from .missed_events import missed_events, with_pushes
from .traces import locked_faults, remember

MISSED = 0.4  # metres, level, from the pelvis to a via point
OFF_PIN = 1.5  # and to a pin, which may be on the far side of a table or a bed
TURNED_AWAY = np.radians(45)  # between the chest or the head, and what they should be turned to


def reviewed(
    performance: Performance, site: Site, cast: Cast, plan: Plan, seeds: Seeds, constraints: ShotConstraints
) -> Performance:
    """With a trace of each person, and a warning for each wish that is not met."""
    talks = conversations(plan, seeds, constraints)
    traces = tuple(remember(site, plan, who, role, talks, constraints) for who, role in enumerate(performance.roles))
    traces = with_pushes(traces, cast.events, constraints)
    warnings = [*locked_faults(site, constraints), *missed_events(traces, cast.events, constraints)]
    if traces:
        count = traces[0].last + 1
        heads = {trace.name: trace.joint("head", count) for trace in (*traces, *constraints.kept)}
        times = times_of(cast, constraints, [person.steps for person in cast.people])
        faults = [
            (who, number, fault)
            for who, role in enumerate(performance.roles)
            for number in range(len(role.person.steps))
            for fault in (
                *_timing(role, number, times[who][number], constraints),
                *_leaving(performance.roles, who, number, constraints),
                *_staging(site, role, number, times[who][number], heads, constraints),
            )
        ]
        for who, number, fault in (*faults, *company_faults(cast, performance.roles)):
            person = cast.people[who]
            warnings.append(f"{person.name}, step {number + 1} ({person.steps[number].action}): {fault}.")
        warnings += _length(cast, count - 1, constraints)
    return replace(performance, traces=traces, warnings=(*performance.warnings, *warnings))


def _timing(role: Role, number: int, times: Times, constraints: ShotConstraints) -> Iterator[str]:
    step, start = role.person.steps[number], frames(role.holds[number][0])
    if step.arrive_by is not None and (frame := constraints.scene_frame(start)) > step.arrive_by:
        yield (
            f"arrives at frame {frame}, not by {step.arrive_by}, even in a hurry. "
            "Allow more time, shorten the steps before, or pin them nearer"
        )
    if (
        kept := constraints.appointments.get((role.person.name, step.interaction or 0))
    ) and start > kept.start + times.grace:
        yield (
            f"joins a locked partner at frame {constraints.scene_frame(start)}, who expects them at frame "
            f"{constraints.scene_frame(kept.start)}. Re-roll, or unlock the partner"
        )
    walk = role.motion.pelvis[frames(role.holds[number - 1][1]) : start + 1]
    there = role.motion.pelvis[frames(role.holds[number - 1][1]) * bool(number) : frames(role.holds[number][1]) + 1]
    if step.at and (miss := length((there - step.at)[:, :2]).min()) > OFF_PIN:
        yield f"comes no nearer than {miss:.1f} m to its pin. Move the pin to where the step can be done, or remove it"
    for count, point in enumerate(step.via, 1):
        if (miss := length((walk - point)[:, :2]).min()) > MISSED:
            yield f"passes {miss:.1f} m from via point {count}. Move it further from the scenery and from other people"


def _leaving(roles: Sequence[Role], who: int, number: int, constraints: ShotConstraints) -> Iterator[str]:
    step, holds = roles[who].person.steps[number], roles[who].holds
    start, end = (constraints.scene_frame(seconds * FPS) for seconds in holds[number])
    if step.leave_at is None or end == step.leave_at:
        return
    partners = [
        (constraints.scene_frame(role.holds[index][0] * FPS), role.person.name)
        for role in roles
        for index, other in enumerate(role.person.steps)
        if step.interaction and other.interaction == step.interaction
    ]
    if start > step.leave_at:
        reason = f"they get there only at frame {start}. Shorten the steps before, or give a later frame"
    elif partners and (last := max(partners))[0] > step.leave_at:
        reason = f"{last[1]} gets there only at frame {last[0]}. Shorten their steps before, or give a later frame"
    elif step.object or step.clip or step.activity:
        reason = "what they do there is not over, or their way is not free. Give a later frame"
    else:
        reason = "somebody is in their way, or at their next place. Give a later frame, or pin the next step elsewhere"
    yield f"leaves at frame {end}, not at {step.leave_at}, since {reason}"


def _staging(
    site: Site, role: Role, number: int, times: Times, heads: dict[str, Floats], constraints: ShotConstraints
) -> Iterator[str]:
    step = role.person.steps[number]
    if step.offstage or not (step.face or step.look_at or constraints.lens):
        return
    start, end = role.holds[number]
    held = np.linspace(frames(start), frames(end), 7).round().astype(int)[2:-1]
    joints = forward(role.figure.body.rest[:BODY_JOINTS], role.motion[held])
    head, ahead = joints.positions[:, JOINT["head"]], -joints.orientations[..., 1]
    if step.face and step.posture is not Posture.LYING:
        angle = _angle(ahead[:, JOINT["spine3"], :2], (np.array(step.face) - head)[:, :2])
        if angle > TURNED_AWAY:
            yield f"is turned {np.degrees(angle):.0f} degrees from what they should face. Pin another place or seat"
    if step.look_at:
        edges = [frames(edge) if told is None else told for edge, told in zip((start, end), times.look, strict=True)]
        yield from _looking(role, target_of(step.look_at, heads, constraints, len(role.motion)), *edges)
    if (lens := constraints.lens) and step.at is None and not step.object:
        if not in_view(site.field, lens, head).any():
            yield f'no fitting place was found in the view of "{lens.name}". Widen the view, or pin the step'
        elif (metres := length(head - lens.position).min()) < TOO_NEAR[0]:
            yield f'is {metres:.1f} m from the lens of "{lens.name}". Move the camera back, or pin the step'


def _looking(role: Role, target: Floats, first: int, last: int) -> Iterator[str]:
    if last < first:
        yield "the look is timed for when they are not there. Give frames within the step"
        return
    during = np.minimum(np.linspace(first, last, 7).round().astype(int)[2:-1], len(target) - 1)
    joints, head = forward(role.figure.body.rest[:BODY_JOINTS], role.motion[during]), JOINT["head"]
    if (angle := _angle(-joints.orientations[:, head, :, 1], target[during] - joints.positions[:, head])) > TURNED_AWAY:
        yield f"looks {np.degrees(angle):.0f} degrees past their target, which is too far round. Have them face it"


def _angle(directions: Floats, others: Floats) -> float:
    return float(np.median(np.arccos(np.clip((unit(directions) * unit(others)).sum(-1), -1, 1))))


def _length(cast: Cast, last: int, constraints: ShotConstraints) -> Iterator[str]:
    if cast.shot.story_frames and not cast.shot.open_end and last > constraints.last_frame(cast.shot.story_frames):
        yield (
            f"The story takes {constraints.scene_frame(last) - constraints.start - cast.shot.lead_in + 1} frames "
            "even in a hurry, "
            f"and the shot has {cast.shot.frames}. Lengthen the shot, or shorten or remove steps."
        )
    seen = min(last, constraints.least) if cast.shot.open_end and constraints.least else last
    frozen = [trace for trace in constraints.kept if trace.last + FPS < seen and trace.shown[1] == trace.last]
    if frozen:
        yield (
            f"The story now ends at frame {constraints.scene_frame(last)}, and the keys of "
            f"{', '.join(trace.name for trace in frozen)} (locked) end at {constraints.scene_frame(frozen[0].last)}. "
            "Unlock them, re-roll, or shorten the steps."
        )
    if constraints.movers and last > constraints.horizon:
        yield (
            f"Animated objects were followed to frame {constraints.scene_frame(constraints.horizon)} only, "
            "and the story goes on. Set the shot's length to have them followed further."
        )
