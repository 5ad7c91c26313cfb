"""Playing a crowd through in rough time. Whoever is free next takes up what has had the least of its share so far."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence

from .lives import IDLE, SITTING, TALKING, WALKING, Life
from .moves import Moves
from .talks import Talks
from .timing import LAST_WALK

PATIENCE = (2.0, 4.0)  # seconds before somebody who has found nothing to do looks again
OVER_SHARE = (1.15, 12.0)  # times the walking that is due, and seconds more, at which nobody sets off
MOST_IDLE = (2, 0.05)  # people, and a share of all, who may stand about before the walking is left to them
STANDING_ABOUT = 2.0  # seconds
CLOSING = 5.5  # seconds before the shot's end, at which whoever sets off is well under way by then
LEAST_STAY = 6.0  # seconds at something, before somebody can be called away from it
SLOWING = 2.0  # seconds before arriving, in which somebody hardly walks any more
IN_COMPANY = 0.3  # the chance that a walker begins with others
SEATED_TALKS = 0.6  # the chance that somebody who begins beside another sitter is talking with them


class RoughPlay:
    def __init__(self, moves: Moves, talks: Talks, shares: Mapping[str, float]) -> None:
        self._moves, self._talks, self._timing = moves, talks, moves.timing
        # In any order, so that ties go by chance.
        self._shares = {name: shares[name] for name in moves.rng.permutation(list(shares)).tolist() if shares[name]}

    def open(self, lives: Sequence[Life]) -> int:
        """Give everybody a first step, which is already under way. Says for how many there was room."""
        placed, heads = 0, Counter[str]()
        while placed < len(lives):
            life, rest = lives[placed], lives[placed:]
            if life.family:
                if len(life.family) > len(rest) or not self._open_family(life.family):
                    break
                heads[SITTING if life.sitting else TALKING] += len(life.family)
                placed += len(life.family)
                continue
            for activity in self._openings(heads, len(lives)):
                if party := self._opening(rest, activity):
                    break
            else:
                break
            heads[activity] += len(party)
            chatty = activity == SITTING and TALKING in self._shares and self._moves.rng.random() < SEATED_TALKS
            if chatty and self._talks.seated(life, lives[:placed], 0.0):
                heads.update(talk=len(life.party), sit=-len(life.party))
            placed += len(party)
        return placed

    def play(self, lives: Sequence[Life]) -> None:
        """Write everybody's further steps."""
        self._play_until(self._timing.seconds - CLOSING, lives)
        self._send_off(self._timing.seconds - CLOSING, lives)
        self._play_until(self._timing.seconds, lives)

    def _play_until(self, end: float, lives: Sequence[Life]) -> None:
        numbers = {life: who for who, life in enumerate(lives)}
        queue = [(life.until, who) for life, who in numbers.items()]
        heapq.heapify(queue)
        while queue:
            now, who = heapq.heappop(queue)
            if (life := lives[who]).until != now or now >= end:  # somebody has taken them along
                continue
            self._moves.floorplan.forget(now)
            wishes = self._wishes(life, lives)
            roaming = WALKING in (wishes if life.family else wishes[:2])
            if roaming and _is_whole(life) and not life.sitting and self._talks.move_on(life):
                for each in life.party:
                    heapq.heappush(queue, (each.until, numbers[each]))
                continue
            self._moves.far = wishes[:1] == [WALKING]
            if life.family or not any(self._take_up(life, activity, lives) for activity in wishes):
                self._stay(life)
            for each in life.party or [life]:
                heapq.heappush(queue, (each.until, numbers[each]))

    def _send_off(self, now: float, lives: Sequence[Life]) -> None:
        """However much has been walked by then, the last frame has its share of walkers."""
        end, wanted = self._timing.seconds, int(self._shares.get(WALKING, 0) * len(lives))
        for life in sorted(lives, key=lambda life: (bool(life.sitting), life.since)):
            if sum(_arrival(each) > end + SLOWING for each in lives) >= wanted:
                break
            if _can_be_called_away(life, rising := now - life.leaving) and self._timing.steps_left(life):
                party, until = life.party or (life,), life.until
                for each in party:
                    each.hold(rising)
                if not (self._talks.move_on(life) if life.party else self._moves.stroll(life)):
                    for each in party:
                        each.hold(until)

    def _open_family(self, family: Sequence[Life]) -> bool:
        """Seated for the whole shot, or else on their feet and free to go about together."""
        moves, (parent, *children) = self._moves, family
        seated = moves.rng.random() < self._shares.get(SITTING, 0) + self._shares.get(TALKING, 0) / 2
        if not (seated and moves.sit(parent)):
            return self._talks.ring(family, setting_off=WALKING in self._shares)
        if not all(moves.beside(child, parent) for child in children):
            return False
        self._talks.seated(parent, family, 0.0)
        for life in family:
            life.hold(self._timing.seconds)
        return True

    def _opening(self, rest: Sequence[Life], activity: str) -> Sequence[Life]:
        if activity == TALKING:
            return self._talks.open(rest)
        in_company = activity == WALKING and TALKING in self._shares and self._moves.rng.random() < IN_COMPANY
        return (in_company and self._talks.open(rest, setting_off=True)) or [rest[0]] * self._alone(rest[0], activity)

    def _openings(self, heads: Mapping[str, int], people: int) -> list[str]:
        """Those who begin alone are the walkers, of whom there must not be more because seats have run out."""
        enough = heads[WALKING] >= people * self._shares.get(WALKING, 0)
        return [*(name for name in self._neediest(heads) if name != WALKING or not enough), IDLE]

    def _neediest(self, had: Mapping[str, float]) -> list[str]:
        return sorted(self._shares, key=lambda name: (had[name] + 0.5) / self._shares[name])

    def _wishes(self, life: Life, lives: Sequence[Life]) -> list[str]:
        """What somebody would get up for, if anything. Too many on the move would jam."""
        timing, now, wishes = self._timing, life.until, self._neediest(life.spent)
        due = self._shares.get(WALKING, 0) * len(lives) * (now + LAST_WALK)
        if now >= timing.last_call or not timing.steps_left(life):
            return []
        if life.spent[WALKING] > OVER_SHARE[0] * due + OVER_SHARE[1]:
            return []
        content = life.sitting or _is_whole(life)
        idlers = sum(each.doing == IDLE and each.since + STANDING_ABOUT < now for each in lives)
        if idlers > MOST_IDLE[0] + MOST_IDLE[1] * len(lives):
            return [] if content else sorted(wishes, key=lambda wish: wish == WALKING)
        return [] if content and life.doing in wishes[:-1] and life.spent[WALKING] >= due else wishes

    def _alone(self, life: Life, activity: str) -> bool:
        moves = self._moves
        return {SITTING: moves.sit, WALKING: moves.stroll}.get(activity, moves.busy)(life)

    def _take_up(self, life: Life, activity: str, lives: Sequence[Life]) -> bool:
        if activity == TALKING:
            return self._talks.seated(life, lives, life.until) or self._talks.gather(life, lives)
        if activity == SITTING and life.sitting:
            life.wait(self._timing.ending(life, life.until, self._timing.hold(SITTING) / 2))
            return True
        return self._alone(life, activity)

    def _stay(self, life: Life) -> None:
        """A talk goes on for as long as nobody has left it."""
        until = self._timing.ending(life, life.until, self._moves.rng.uniform(*PATIENCE))
        if _is_whole(life):
            for each in life.party:
                each.hold(until)
        else:
            life.wait(until)


def _arrival(life: Life) -> float:
    return life.since - (life.sitting.settling if life.sitting else 0.0)


def _can_be_called_away(life: Life, now: float) -> bool:
    if life.party:
        return _is_whole(life) and life.since + LEAST_STAY < now
    tied = life.family or life.steps[-1].object or (life.sitting and life.sitting.for_good)
    return not tied and life.since + (STANDING_ABOUT if life.doing == IDLE else LEAST_STAY) < now


def _is_whole(life: Life) -> bool:
    """Whether they are in a talk that nobody has left."""
    return bool(life.party) and all(each.party is life.party and each.until == life.until for each in life.party)
