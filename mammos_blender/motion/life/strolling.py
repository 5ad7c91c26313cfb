"""People who walk together take turns to speak, and glance at each other."""

from collections.abc import Sequence

import numpy as np

from ...core.numeric import FPS, Floats, ease, frames, length
from ...core.seeds import Seeds
from ...plan.types import Plan, Visit
from .attention import ONLOOKER_LOSES_SIGHT, Attention, View, look_along
from .speaking_turns import Conversation, taking_turns

GLANCE_SECONDS, AHEAD_SECONDS = (0.7, 1.3), (1.5, 3.5)
GLANCE = 0.7  # of the way round to a companion; the corner of the eye does the rest
EARSHOT = (2.5, 1.5)  # metres


def talks_on_the_way(plan: Plan, seeds: Seeds) -> list[Conversation]:
    """Runners save their breath."""
    talks = []
    for number, stroll in enumerate(plan.strolls):
        ways = {who: plan.itineraries[who] for who in stroll.members}
        times = stroll.start, stroll.start, stroll.end, stroll.end
        visits = {
            who: Visit(way.visits[0].anchor, *times) for who, way in ways.items() if not way.running[stroll.start]
        }
        talks += [taking_turns(visits, seeds.random("strolls", number))] if len(visits) > 1 else []
    return talks


def glance_at_companions(
    attention: Attention, who: int, talk: Conversation, view: View, heads: Sequence[Floats], rng: np.random.Generator
) -> Attention:
    """Now and then, at whoever speaks or is spoken to."""
    time = np.arange(len(view.lying))
    for turn in talk.turns:
        other = int(rng.choice(turn.listeners)) if turn.speaker == who else turn.speaker
        line, now, share = heads[other] - heads[who], turn.start + frames(rng.uniform(0, 0.8)), np.zeros(len(time))
        while (last := now + frames(rng.uniform(*GLANCE_SECONDS))) < min(turn.end, talk.end(who) - FPS):
            share[now:last] = GLANCE
            now = last + frames(rng.uniform(*AHEAD_SECONDS))
        share *= ease(length(line), *EARSHOT)
        attention = look_along(attention, view, line, share, ONLOOKER_LOSES_SIGHT + np.radians(15))
    return attention
