"""Who speaks when. Times are frames, and ends are exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...cast.action_table import Posture
from ...core.numeric import frames
from ...core.seeds import Seeds
from ...job.shot_constraints import Said, ShotConstraints
from ...plan.types import Meeting, Plan, Visit
from ..curves import spells

TURN_SECONDS = (2.8, 7.0)
SHORTEST_TURN = frames(1.6)
PAUSE_SECONDS = (0.15, 0.8)  # between turns
PHRASE_SECONDS = (1.0, 2.3)
BREATH_SECONDS = (0.2, 0.45)  # between phrases
SHORTEST_PHRASE = frames(0.6)
LATE_START = frames(0.5)  # by which somebody may still be settling when their turn begins
STRESS_SECONDS = (0.45, 0.95)  # from one stressed word to the next


@dataclass(frozen=True)
class Turn:
    speaker: int
    listeners: tuple[int, ...]
    phrases: tuple[tuple[int, int], ...]
    stresses: tuple[int, ...]  # the stressed words, on which the hands and the head beat

    @property
    def start(self) -> int:
        return self.phrases[0][0]

    @property
    def end(self) -> int:
        return self.phrases[-1][1]


@dataclass(frozen=True, eq=False)
class Conversation:
    visits: dict[int, Visit]  # for each member, the step in which they take part
    turns: tuple[Turn, ...]

    def end(self, who: int) -> int:
        """When that member leaves, or is left alone."""
        return min(self.visits[who].end, sorted(visit.end for visit in self.visits.values())[-2])


def conversations(plan: Plan, seeds: Seeds, constraints: ShotConstraints) -> list[Conversation]:
    """One for each meeting. Locked people are numbered on from the last of the cast."""
    return [
        _resumed(plan, meeting, constraints) or converse(plan, meeting, seeds.random("turns", number))
        for number, meeting in enumerate(plan.meetings)
    ]


def script_of(talk: Conversation, names: Sequence[str]) -> list[Said]:
    return [
        (
            names[turn.speaker],
            [names[who] for who in turn.listeners],
            [(int(start), int(end)) for start, end in turn.phrases],
            [int(frame) for frame in turn.stresses],
        )
        for turn in talk.turns
    ]


def _resumed(plan: Plan, meeting: Meeting, constraints: ShotConstraints) -> Conversation | None:
    """The turns that locked members have in their keys already, as far as everybody is there to take them."""
    guests = {
        who: trace
        for who, trace in enumerate(constraints.kept, len(plan.itineraries))
        if meeting.interaction in trace.talks
    }
    if not guests:
        return None
    visits = {
        who: visit
        for who in meeting.members
        for visit in plan.itineraries[who].visits
        if visit.step and visit.step.interaction == meeting.interaction
    }
    for who, trace in guests.items():  # of a partner's visit, only the frames are ever read
        if stay := trace.stay_in(meeting.interaction):
            visits[who] = replace(visits[meeting.members[0]], arrive=stay.arrive, start=stay.start, end=stay.end)
    names = [way.name for way in plan.itineraries] + [trace.name for trace in constraints.kept]
    turns = []
    for speaker, listeners, phrases, stresses in next(iter(guests.values())).talks[meeting.interaction]:
        present = {names[who]: who for who, visit in visits.items() if visit.start - LATE_START <= phrases[0][0]}
        if speaker in present and (hearing := tuple(present[name] for name in listeners if name in present)):
            turns.append(Turn(present[speaker], hearing, tuple((a, b) for a, b in phrases), tuple(stresses)))
    return Conversation(visits, tuple(turns))


def converse(plan: Plan, meeting: Meeting, rng: np.random.Generator) -> Conversation:
    middle = (meeting.start + meeting.end) / 2
    visits = {
        who: next(visit for visit in plan.itineraries[who].visits if visit.start <= middle <= visit.end)
        for who in meeting.members
    }
    return taking_turns(visits, rng)


def taking_turns(visits: dict[int, Visit], rng: np.random.Generator) -> Conversation:
    """Talk goes on for as long as any two are there."""
    now = sorted(visit.start for visit in visits.values())[1]
    turns: list[Turn] = []
    while True:
        least = SHORTEST_TURN if turns else SHORTEST_PHRASE
        present = [who for who, visit in visits.items() if visit.start <= now <= visit.end - least]
        if len(present) < 2:
            return Conversation(visits, tuple(turns))
        parting = min(visits[who].end for who in present)
        upright = [who for who in present if visits[who].anchor.posture is not Posture.LYING]
        speaker = _next_speaker(present if turns else upright or present, turns, rng)
        # In a short meeting nobody takes all of the time.
        longest = np.clip(0.6 * (parting - now), frames(TURN_SECONDS[0]), frames(TURN_SECONDS[1]))
        end = now + round(rng.uniform(frames(TURN_SECONDS[0]), longest))
        pause = frames(rng.uniform(*PAUSE_SECONDS))
        if parting - end - pause < SHORTEST_TURN:
            end = parting
        phrases = _phrases(now, end, rng)
        words = (word for phrase in phrases for word in spells(*phrase, STRESS_SECONDS, rng))
        stressed = (word for word in words if word.stop - word.start >= frames(STRESS_SECONDS[0]))
        stresses = tuple((word.start + word.stop) // 2 for word in stressed)
        turns.append(Turn(speaker, tuple(who for who in present if who != speaker), phrases, stresses))
        now = end + pause


def _next_speaker(present: list[int], turns: list[Turn], rng: np.random.Generator) -> int:
    """Anyone but the last speaker, and most likely someone who has had few turns."""
    others = [who for who in present if not turns or who != turns[-1].speaker]
    had = np.array([sum(turn.speaker == who for turn in turns) for who in others])
    odds = 0.15 ** (had - had.min())
    return int(rng.choice(others, p=odds / odds.sum()))


def _phrases(start: int, end: int, rng: np.random.Generator) -> tuple[tuple[int, int], ...]:
    phrases = []
    while start < end:
        stop = start + frames(rng.uniform(*PHRASE_SECONDS))
        breath = frames(rng.uniform(*BREATH_SECONDS))
        if end - stop - breath < SHORTEST_PHRASE:
            stop = end
        phrases.append((start, stop))
        start = stop + breath
    return tuple(phrases)
