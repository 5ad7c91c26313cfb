"""Pushes and hazards that meet a locked person, whose keys cannot answer them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..cast.events import Events, Push
from ..core.numeric import length
from ..job.shot_constraints import TRACED, PersonTrace, ShotConstraints

FLESH = 0.06  # metres round a joint


def with_pushes(traces: Sequence[PersonTrace], events: Events, constraints: ShotConstraints) -> tuple[PersonTrace, ...]:
    """Each with those that they have just reacted to."""
    pushed = [(_pushed(push, traces, constraints), push.signature) for push in events.pushes]
    return tuple(replace(each, pushes=tuple(push for name, push in pushed if name == each.name)) for each in traces)


def missed_events(traces: Sequence[PersonTrace], events: Events, constraints: ShotConstraints) -> Iterator[str]:
    cure, pushed = "Unlock them to have them react", [_pushed(push, traces, constraints) for push in events.pushes]
    for trace in constraints.kept:
        for push, name in zip(events.pushes, pushed, strict=True):
            if name == trace.name and push.signature not in trace.pushes:
                yield f"{name} is locked, and keeps their keys in spite of the push at frame {push.frame}. {cure}."
        for hazard in events.hazards:
            flight, now = constraints.flights[hazard.object], np.arange(trace.shown[0], trace.shown[1] + 1)
            joints = np.stack([trace.joint(name, trace.last + 1)[now] for name in TRACED], 1)
            balls = flight.centres[np.minimum(now, len(flight.centres) - 1)]
            for frame in now[(length(joints[:, :, None] - balls[:, None]) < flight.radii + FLESH).any((1, 2))][:1]:
                when = constraints.scene_frame(frame)
                yield f'{trace.name} is locked, and is hit by "{hazard.object}" at frame {when}. {cure}.'


def _pushed(push: Push, traces: Sequence[PersonTrace], constraints: ShotConstraints) -> str:
    count = max(round(constraints.frame(push.frame)), 0) + 1
    return push.nearest({trace.name: trace.joint("pelvis", count)[-1] for trace in (*traces, *constraints.kept)})[1]
