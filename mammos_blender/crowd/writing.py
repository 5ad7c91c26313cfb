"""From a scene and a wish to a cast. Every step is pinned, which keeps walks short and the story's length known."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ..actions.use.story import Story, prepare
from ..body.figure.dressing import cast_figures
from ..body.skeleton import Body
from ..cast.action_table import Posture
from ..cast.rules import MAX_ALL_STEPS, MAX_STEPS
from ..cast.schema import Point
from ..cast.types import Cast, Person, Shot, Step
from ..core.errors import PopulateError
from ..core.numeric import Floats, length
from ..job.settings import Settings
from ..plan.floor.lens_room import lens_room
from ..plan.floor.obstacles import find_obstacles
from ..plan.floor.traffic import Discs, discs, join, standing_stop
from ..scene.site import surveyed
from ..scene.types import Geometry, Site
from .families import families_among, with_looks
from .lives import SEATED_TALK, SITTING, USING, WALKING, Life
from .moves import Moves
from .place.errands import Errand, errand_at
from .place.floorplan import Floorplan
from .place.venue import Venue, venue_of
from .rough_play import RoughPlay
from .shortfalls import shortfalls
from .talks import Talks
from .terms import Terms
from .timing import Timing
from .wish import Crowd, extra_name

SEAT = 0.45  # metres from the floor up to a sitter's pin, roughly
LEAF = 0.15  # metres round the floor that a door's leaf passes over


@dataclass(frozen=True)
class Written:
    cast: Cast
    warnings: tuple[str, ...]
    shares: dict[str, float]  # of the newcomers' time, by the rough clock


@dataclass(frozen=True, eq=False)
class _Opening:
    rough_play: RoughPlay
    lives: list[Life]  # of the newcomers, in order
    placed: int  # how many of them have a first step
    things: int  # that can be used


def write_cast(geometry: Geometry, crowd: Crowd, settings: Settings, terms: Terms | None = None) -> Written:
    """Raises PopulateError for a head count that does not fit. Without terms, the crowd is the whole cast."""
    terms = terms or plain_terms(crowd, settings)
    newcomers = [person for person in terms.cast.people if person.name in terms.newcomers]
    if not newcomers:
        return Written(terms.cast, (), {})
    story = prepare(geometry, terms.cast)
    open_with = partial(_open, story, surveyed(story.geometry), crowd, settings, terms)
    if (opening := open_with(newcomers)).placed < len(newcomers):
        while 0 < opening.placed < len(opening.lives):  # fewer are arranged otherwise, so the number is tried
            opening = open_with(newcomers[: opening.placed])
        fit = opening.placed + crowd.people - len(newcomers)
        cure = f"Ask for at most {fit}, or clear more floor" if fit else "Clear more floor, or remove characters"
        raise PopulateError(f"{crowd.people} people do not fit in this place with room to get about. {cure}.")
    opening.rough_play.play(lives := opening.lives)
    stories = {person.name: life.finished() for person, life in zip(newcomers, lives, strict=True)}
    people = tuple(replace(person, steps=stories.get(person.name, person.steps)) for person in terms.cast.people)
    spent = dict(lives[0].spent)
    in_company, whole = spent.pop(SEATED_TALK, 0.0), sum(spent.values())
    shares = {name: float(seconds / whole) for name, seconds in spent.items()}
    seated = shares.get(SITTING, 0.0) + in_company / whole
    warnings = shortfalls(crowd.mix.shares, shares | {SITTING: seated}, len(lives), opening.things)
    return Written(replace(terms.cast, people=people), warnings, shares)


def _open(
    story: Story, site: Site, crowd: Crowd, settings: Settings, terms: Terms, newcomers: Sequence[Person]
) -> _Opening:
    others = [person for person in terms.cast.people if person.name not in terms.newcomers]
    their_steps = [step for person in others for step in person.steps]
    constraints = settings.constraints
    barred = join(
        [find_obstacles(site.floor, constraints).discs, *lens_room(site.floor, constraints), _barred(story, terms)]
    )
    venue = venue_of(site, constraints, barred, crowd.mix.shares[WALKING] * len(newcomers), terms.area)
    venue = _sparing_seats(venue, others)
    floorplan = Floorplan(venue.ways)
    for pin in dict.fromkeys(step.at for step in their_steps if step.at):
        floorplan.take(floorplan.plot(standing_stop(_under(venue, pin), 0.0)))

    shares = _with_walking(crowd.mix.shares, venue.walkers / len(newcomers))
    steps, rng = (MAX_ALL_STEPS - len(their_steps)) // len(newcomers), settings.seeds.random("fill", len(terms.failed))
    timing = Timing(
        terms.cast.shot.lead_in / constraints.fps,
        crowd.seconds,
        shares[WALKING],
        venue.bustle,
        min(steps, MAX_STEPS),
        rng,
    )
    spent = defaultdict[str, float](float)
    lives = [Life(cache(partial(_body_of, person, settings)), spent, twin=person.rig) for person in newcomers]
    for family in (tuple(lives[who] for who in each) for each in families_among(newcomers)):
        for life in family:
            life.family = family
    taken = {step.object for step in (*terms.failed, *their_steps)} | terms.reserved
    errands = _errands(venue, story, taken, lives[0]) if shares[USING] else []
    moves = Moves(venue, floorplan, lives, errands, timing, terms.grid.snapped, rng)
    rough_play = RoughPlay(moves, Talks(moves, terms.first_interaction), shares)
    room = max(venue.most - len(others) - len(settings.constraints.kept), 0)
    return _Opening(rough_play, lives, rough_play.open(lives[:room]), len(errands))


def plain_terms(crowd: Crowd, settings: Settings) -> Terms:
    people = tuple(Person(extra_name(number + 1), (Step("stand"),)) for number in range(crowd.people))
    shot = crowd.shot(Shot(), settings.constraints.fps)
    names = frozenset(person.name for person in people)
    return Terms(with_looks(Cast(people, shot), names, crowd, settings.seeds), names)


def _with_walking(shares: dict[str, float], most: float) -> dict[str, float]:
    """With no more walking than that share. The rest is divided as before."""
    if shares[WALKING] <= most:
        return shares
    scale = (1 - most) / (1 - shares[WALKING]) if shares[WALKING] < 1 else 0.0
    return {name: most if name == WALKING else share * scale for name, share in shares.items()}


def _body_of(person: Person, settings: Settings) -> Body:
    """The others decide only somebody's colours."""
    return cast_figures([person], replace(settings.casting, everyone=()), settings.seeds)[0].body


def _barred(story: Story, terms: Terms) -> Discs:
    """The floor that doors swing over, and the places that have failed."""
    failed = [np.subtract(step.at, (0, 0, SEAT * (step.posture is Posture.SEATED))) for step in terms.failed if step.at]
    return join([discs(np.reshape(failed, (-1, 3)), 0.2), *(discs(door.sweep, LEAF) for door in story.doors)])


def _under(venue: Venue, pin: Point) -> Floats:
    """A pin may float, or lie on a seat."""
    below = np.array(pin) - [0, 0, SEAT]
    return np.append(pin[:2], venue.ways.points[venue.ways.tree.query(below)[1], 2])


def _sparing_seats(venue: Venue, others: Sequence[Person]) -> Venue:
    """Without a piece of furniture for each of the others who has yet to be given a seat, all near the best one."""
    wanted = sum(
        any(step.posture is not Posture.STANDING and not step.at for step in person.steps) for person in others
    )
    if not (wanted and len(seats := venue.seats)):
        return venue
    pieces = np.array([seat.piece for seat in seats.seat])
    nearest = pieces[np.argsort(length(seats.spot - seats.spot[seats.cost.argmin()]) + seats.cost)]
    return replace(venue, seats=seats[~np.isin(pieces, list(dict.fromkeys(nearest.tolist()))[:wanted])])


def _errands(venue: Venue, story: Story, taken: Collection[str | None], life: Life) -> list[Errand]:
    errands = (errand_at(venue, prop, life.body()) for name, prop in story.props.items() if name not in taken)
    return [errand for errand in errands if errand]
