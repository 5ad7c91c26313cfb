"""Sitting for an activity that takes a table."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ..cast.activity_table import ACTIVITIES
from ..core.numeric import UP, Floats, direction
from ..plan.places.candidates import Places
from ..plan.places.fitting import Fitter
from ..plan.types import Anchor, Misfit
from .sit.sitting import Sit
from .use.activities.items import item_named
from .use.activities.tables import spots_for
from .use.acts.grips import RIGHT
from .use.acts.types import Doer
from .use.approach import SEAT_REACH
from .use.behaviors.relations import serves

FELT_AHEAD = np.arange(0.1, 0.6, 0.1)  # metres from a seat's edge
TOPS = (0.14, 0.5)  # metres above the seat
BRINGING_COST = 10.0  # of a seat that has none of the scene's own things for it, where others have


def can_lay(doer: Doer, activity: str) -> bool:
    """Whether the table has a bare place for what that brings."""
    item = item_named(ACTIVITIES[activity].items[0], RIGHT, np.random.default_rng(0))
    return any(spots_for(doer, item.bounds, item.place, item.held, ()))


class SitAtTable(Sit):
    thing, things = "seat at a table", "seats at a table"
    scarcity = 2
    recognised = "a chair at a table or a desk"

    def places(self) -> Places:
        places = super().places()
        edges = np.array([seat.edge for seat in places.seat])
        felt = (
            edges[:, None] + FELT_AHEAD[:, None] * direction(np.array([seat.heading for seat in places.seat]))[:, None]
        )
        at_table = np.isfinite(self.site.field.cast(felt + TOPS[1] * UP, felt + TOPS[0] * UP)).sum(1) > 1
        if not at_table.any():
            problem = "no seat has" if self.pin is None else "the seat at its pin has not"
            cure = (
                f"Put a top {TOPS[0]} to {TOPS[1]} m higher than a seat within 0.4 m of it, or choose another activity"
            )
            raise self.error(f'{problem} a table before it, to "{self.step.activity}" at', cure)
        equipped = self._equipped(edges)
        return replace(places, cost=places.cost + BRINGING_COST * (equipped.any() & ~equipped))[at_table]

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        fit = super().fit(fitter, place, facing)
        if not isinstance(fit, Anchor) or self._equipped(place.seat[0].edge[None])[0]:
            return fit
        if can_lay(Doer(self.body, fit, None, self.site.field), self.step.activity or ""):
            return fit
        problem = f'no table {self.where} has a bare place to "{self.step.activity}" at, within a sitter\'s reach'
        return Misfit(problem, "Clear 0.4 m of the table before a seat, or move the seat nearer")

    def _equipped(self, edges: Floats) -> np.ndarray:
        props = [prop.base for prop in self.production.story.props.values() if serves(prop.repertoire, self.step)]
        return cdist(edges, np.reshape(props, (-1, 3))).min(1, initial=np.inf) < SEAT_REACH
