"""One person's reactions through a story: which seconds are simulated, and with which controllers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.kinematics import Pose
from ..cast.events import Hazard, HazardPath
from ..core.numeric import FPS, Floats, frames
from .controllers.dodge import Dodge, Threat, evasions, gaps, threats
from .controllers.keeping_clear import Clearance
from .controllers.pushes import Pushes, Shove
from .controllers.riding import Journey, Ride
from .controllers.support import Support
from .planned_motion import Setting
from .rejoin import rejoined
from .simulation import Controller, Reaction, Reactor, simulate
from .steps.stepper import REFLEXES

TRIES = 6  # evasions that are simulated before the best of them has to do
CLEAR = 0.015  # metres by which a hazard has to miss the sampled skin

Event = Shove | Threat | Journey


@dataclass(frozen=True, eq=False)
class Episode:
    events: tuple[Event, ...]
    reaction: Reaction
    after: Setting  # with the reaction in it, unless they fell
    touches: tuple[tuple[int, float, float], ...]  # as in Support

    @property
    def frames(self) -> range:
        return range(self.reaction.first, self.reaction.first + len(self.reaction.motion))


def span_of(event: Event) -> tuple[int, int]:
    """The frames between which it has to be attended to."""
    if isinstance(event, Shove):
        return max(int(event.start * FPS) - 1, 0), frames(event.start + event.seconds)
    if isinstance(event, Threat):
        return max(event.first - frames(event.hazard.warning) - 1, 0), event.last
    return event.frames.start, event.frames.stop


def react(setting: Setting, events: Sequence[Event], seated: bool = False) -> Episode:
    """To events that overlap. Reflexes, or with a threat ways out of it, are tried until one works."""
    dangers = [event for event in events if isinstance(event, Threat)]
    first, last = min(span_of(event)[0] for event in events), max(span_of(event)[1] for event in events)
    ways = [evasions(setting.body, setting.motion, danger, seated) for danger in dangers]
    episodes = []
    for attempt in range(TRIES if dangers else 1 if seated else len(REFLEXES)):
        reactor = Reactor(setting, first, last, seated, REFLEXES[min(attempt, 1) if dangers else attempt])
        support = Support(reactor)
        controllers: list[Controller] = [Pushes(reactor, [event for event in events if isinstance(event, Shove)])]
        controllers += [Ride(reactor, event) for event in events if isinstance(event, Journey)]
        controllers += [Dodge(reactor, danger, way[attempt]) for danger, way in zip(dangers, ways, strict=True)]
        reaction = simulate(reactor, [*controllers, Clearance(reactor), *([] if seated else [support])])
        after = setting if reaction.fallen else rejoined(setting, reaction)
        episode = Episode(tuple(events), reaction, after, tuple(support.touches))
        gap = min((_gap(episode, danger) for danger in dangers), default=np.inf)
        episodes.append((not reaction.fallen, gap, episode))
        if not reaction.fallen and gap > CLEAR:
            break
    return max(episodes, key=lambda each: each[:2])[2]


def _gap(episode: Episode, threat: Threat) -> float:
    found = gaps(episode.after.body, episode.after.motion, threat.hazard, threat.flight)
    return float(found[max(threat.first - FPS, 0) : threat.last + FPS].min())


def episodes_of(
    setting: Setting,
    planned: Sequence[Shove | Journey],
    hazards: Sequence[tuple[Hazard, HazardPath]],
    play: Callable[[Setting, list[Event]], Episode | None],
) -> tuple[Setting, list[Episode]]:
    """In order of time, since each changes what the later ones meet. `play` gives None for what is let happen."""
    episodes, done = list[Episode](), -1
    while True:
        dangers = [threat for hazard in hazards for threat in threats(setting.body, setting.motion, *hazard)]
        coming: list[Event] = list(planned)
        coming += [_noticed_after(danger, done) for danger in dangers if danger.first > done + frames(0.2)]
        if not (coming := sorted(coming, key=span_of)):
            return setting, episodes
        taken = 1
        while True:
            episode = play(setting, coming[:taken])
            done = max(episode.frames.stop if episode else 0, *(span_of(event)[1] for event in coming[:taken]))
            begun = sum(span_of(event)[0] <= done for event in coming)
            if begun == taken or episode is None:
                break
            taken = begun
        planned = [event for event in planned if event not in coming[:taken]]
        if episode:
            setting = episode.after
            episodes.append(episode)


def _noticed_after(threat: Threat, frame: int) -> Threat:
    warning = min(threat.hazard.warning, (threat.first - frame - 3) / FPS) if frame >= 0 else threat.hazard.warning
    return replace(threat, hazard=replace(threat.hazard, warning=warning))


def carried(motion: Pose, shifts: Floats) -> Pose:
    return Pose(motion.pelvis + shifts[np.minimum(np.arange(len(motion)), len(shifts) - 1)], motion.rotations)
