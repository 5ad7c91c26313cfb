"""What to do when people in a rehearsal wait for each other in a ring, or for somebody who will never move."""

from dataclasses import dataclass, field

from ...core.numeric import frames
from ..floor.traffic import join
from ..routes.bystanders import SLACKS
from ..routes.refuges import AROUND, waiting_place
from .rehearsal import Jam, Rehearsal, Rule
from .stop_lists import Call

BYSTANDING = 0.15  # metres more air between somebody who stands aside and the way that they leave free
PATIENT = frames(5.0)  # of rough time after being ready, before one edges past whoever is in the way
ASIDES = 3  # on the way to one step, at the most


@dataclass(eq=False)
class Lessons:
    """What one rehearsal hands on to the next."""

    rules: list[Rule] = field(default_factory=list)
    tried: set[Rule] = field(default_factory=set)

    def extended(self, rules: list[Rule]) -> "Lessons":
        return Lessons(self.rules + rules, self.tried | set(rules))


class Unjammer:
    """Standing aside and edging past take effect at once. A new rule is for the next rehearsal, and spoils this one.

    A spoilt one is played to its end all the same, so that a crowd's jams are all learnt from together.
    """

    def __init__(self, rehearsal: Rehearsal, lessons: Lessons) -> None:
        self.rehearsal, self.progress, self.lessons = rehearsal, rehearsal.progress, lessons
        self.spoilt: Jam | None = None  # by the first walk that was let through somebody
        self._edged: set[Jam] = set()

    def clear(self) -> Jam | None:
        """Get each ring moving, or give a jam that nothing cures."""
        jams = self.rehearsal.jams
        for who, jam in list(jams.items()):
            if jam not in self._edged and self.rehearsal.now > self.progress.free_at(who) + PATIENT:
                self._edged.add(jam)
                self._edge_past([jam], 1)
        for ring in self._rings():
            if not all(map(self.rehearsal.is_held_up, ring)):
                continue  # another ring's cure has set them going
            stuck = [jams[who] for who in ring if who in jams]
            if not (
                self._edge_past(stuck, 1)
                or self._stand_aside([jam.call.who for jam in stuck], stuck)
                or self._edge_past(stuck, 1, far=True)
                or self._stand_aside([who for who in ring if self._is_ruled(who)], stuck)
                or self._go_first(stuck)
                or self._edge_past(stuck, len(SLACKS) - 1, far=True)
                or self._drop_rule(ring)
                or self._overrule(stuck)
            ):
                if not stuck:  # the story itself has them wait for each other
                    who = ring[0]
                    return Jam(self.progress.current(who), self.progress.upcoming(who), (self.rehearsal.waiting[who],))
                if not self.spoilt:
                    return stuck[0]
                self._force(stuck[0])  # the new rules may cure this too
        return None

    def _rings(self) -> list[list[int]]:
        """The sets of people who wait only for each other, and for those who have finished."""
        edges = {who: [call.who] for who, call in self.rehearsal.waiting.items()}
        edges |= {who: [call.who for call in jam.blockers] for who, jam in self.rehearsal.jams.items()}
        awaited: dict[int, frozenset[int]] = {}  # by each who waits for nobody who is due to move
        hopeful: set[int] = set()
        for who in edges:
            found, todo = {who}, [who]
            while todo and who not in hopeful:
                for other in edges[todo.pop()]:
                    if other in hopeful or not (other in edges or self.progress.finished(other)):
                        hopeful.add(who)
                    elif other in edges and other not in found:
                        found.add(other)
                        todo.append(other)
            if who not in hopeful:
                awaited[who] = frozenset(found)
        rings = {ring for ring in awaited.values() if all(awaited[other] == ring for other in ring)}
        return sorted(map(sorted, rings))

    def _edge_past(self, stuck: list[Jam], squeeze: int, far: bool = False) -> bool:
        squeezes = self.rehearsal.log.squeezes
        for jam in stuck:
            if (far or squeezes[jam.call] < squeeze) and self.rehearsal.is_free(jam.call.who, squeeze, far):
                squeezes[jam.call] = squeeze
                self.rehearsal.far.update([jam.call] * far)
                self.rehearsal.wake(jam.call.who)
                return True
        return False

    def _go_first(self, stuck: list[Jam]) -> bool:
        """Rule that a walk be made before one of its blockers comes: the one who came last."""
        rules = [rule for jam in stuck for rule in going_first(jam, self.rehearsal) if rule not in self.lessons.tried]
        if not rules:
            return False
        sooner, later = rule = max(rules, key=lambda rule: self.progress.starts[rule[1]])
        self.lessons.rules.append(rule)
        self.lessons.tried.add(rule)
        self.rehearsal.rules[later].append(sooner)
        self._force(self.rehearsal.jams[sooner.who])
        return True

    def _is_ruled(self, who: int) -> bool:
        return who in self.rehearsal.waiting and not self.progress.awaited(who)

    def _drop_rule(self, ring: list[int]) -> bool:
        for who in filter(self._is_ruled, ring):
            sooner, later = self.rehearsal.waiting[who], self.progress.upcoming(who)
            self.lessons.rules.remove((sooner, later))
            self.rehearsal.rules[later].remove(sooner)
            self.rehearsal.wake(who)
            return True
        return False

    def _overrule(self, stuck: list[Jam]) -> bool:
        """Drop the latest rule by which somebody came too soon."""
        for sooner, later in reversed(self.lessons.rules):
            for jam in stuck:
                if later.who == jam.call.who and sooner in jam.blockers:
                    self.lessons.rules.remove((sooner, later))
                    self.rehearsal.rules[later].remove(sooner)
                    self._force(jam)
                    return True
        return False

    def _force(self, jam: Jam) -> None:
        self.spoilt = self.spoilt or jam
        self.rehearsal.move_now(jam.call.who)

    def _stand_aside(self, people: list[int], stuck: list[Jam]) -> bool:
        """Those who can get out of somebody's way do so, unless somebody is already getting out of theirs."""
        freed: set[int] = set()
        for who in people:
            origin = self.progress.current(who)
            blocked = [jam for jam in stuck if origin in jam.blockers and jam.call.who not in freed]
            if self.rehearsal.is_held_up(who) and blocked and (aside := self._aside(who, blocked)):
                self.progress.put_in(aside)
                self.rehearsal.log.squeezes[aside] = 1
                self.rehearsal.far.add(aside)
                if self.rehearsal.is_free(who, 1, True):
                    freed |= {jam.call.who for jam in blocked}
                    self.rehearsal.move_now(who)
                    stuck = [jam for jam in stuck if jam.call.who != who]
                else:
                    self.progress.take_out(aside)
        return bool(freed)

    def _aside(self, who: int, blocked: list[Jam]) -> Call | None:
        """On one's own way: before the first narrow place, or else near the goal.

        Somebody whom a rule keeps from their goal goes near it, since whoever comes first may bar the way there.
        """
        open_ways, crowd, calls = self.rehearsal.open_ways, self.rehearsal.crowd, self.progress.rounds[who]
        origin, call = self.progress.current(who), self.progress.upcoming(who)
        place = calls.index(call)
        way = open_ways.shortest(origin.stop, call.stop)
        if way is None or (place > ASIDES and all(each.step is None for each in calls[place - ASIDES : place])):
            return None
        aim = way.nodes[way.lanes[0] if len(way.lanes) and not self._is_ruled(who) else -1]
        near = crowd.about(open_ways.ways.points[[way.nodes[0], aim]], AROUND)
        needed = open_ways.needed((jam.origin.stop, jam.call.stop) for jam in blocked)
        barred = join([*(crowd.stops[other].swept for other in near), needed.grown(BYSTANDING)])
        wished = open_ways.needed(self.progress.next_walks([other for other in near if other != who]))
        crowd.lift(who)
        toll = crowd.toll(1, origin.stop)
        crowd.put(who, origin.stop)
        found = waiting_place(open_ways.ways, self.rehearsal.fit, toll, way.nodes[0], aim, barred, wished)
        return Call(who, None, found) if found else None


def going_first(jam: Jam, rehearsal: Rehearsal) -> list[Rule]:
    """For each blocker who could come later, the rule that the walk be made before they do."""
    rounds = rehearsal.progress.rounds
    rules = [(jam.call, blocker) for blocker in jam.blockers if blocker is not rounds[blocker.who][0]]
    return [rule for rule in rules if can_rule(rule, rehearsal)]


def can_rule(rule: Rule, rehearsal: Rehearsal) -> bool:
    """Whether the story and the rules so far leave it open. Standing aside is decided anew in each rehearsal."""
    (sooner, later), progress = rule, rehearsal.progress
    if sooner.step is None or later.step is None:
        return False
    found, todo, since = {sooner}, [sooner], progress.turns[later]
    while todo:
        call = todo.pop()
        for before in {*progress.before(call), *rehearsal.rules[call]} - found:
            if progress.turns.get(before, since) >= since:  # what was reached earlier did not wait for it
                found.add(before)
                todo.append(before)
    return later not in found
