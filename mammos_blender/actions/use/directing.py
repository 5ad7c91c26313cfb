"""The two calls that the pipeline makes: a plan with room for every act, and then those acts on top of the motion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...body.kinematics import Pose
from ...body.skeleton import Body
from ...cast.types import Cast
from ...core.errors import StepError
from ...job.performance import Change, Movement
from ...plan.planner import make_plan
from ...plan.timeline.stop_lists import Cue
from ...plan.types import Anchor, Plan, PlanOptions
from ...scene.types import Site
from .acts.effects import changes_of, movements_of
from .acts.enacting import enact
from .doors.blockers import name_shut_doors
from .placing import place_cast
from .script import Script
from .story import Story
from .using import write_script
from .walking import Stage


@dataclass(frozen=True, eq=False)
class Acted:
    motions: list[Pose]
    holds: list[tuple[tuple[float, float], ...]]  # as in Role
    movements: tuple[Movement, ...]
    changes: tuple[Change, ...]


class _Refused(StepError):
    """Already counts the steps as the artist does."""


def direct(story: Story, site: Site, bodies: Sequence[Body], options: PlanOptions) -> tuple[Plan, Script]:
    """The plan has a visit for each of the script's stays, which may outnumber the cast's steps."""
    placing, scripts = place_cast(story, site, list(bodies)), list[Script]()

    def revise(anchors: Sequence[Sequence[Anchor]]) -> tuple[Cast, list[list[Anchor]], dict[tuple[int, int], Cue]]:
        try:
            scripts.append(write_script(Stage(story, site, bodies, options), placing, anchors))
        except StepError as error:
            raise _Refused(error.person, error.step, error.action, error.problem, error.cure) from error
        return scripts[-1].revision()

    try:
        plan = make_plan(site, placing.cast, bodies, options, revise)
    except _Refused as error:
        raise StepError(error.person, error.step, error.action, error.problem, error.cure) from error
    except StepError as error:
        if scripts:  # the error is that of the first attempt
            raise _renumbered(error, story.cast, [[s.number for s in stays] for stays in scripts[0].stays]) from error
        raise _renumbered(name_shut_doors(error, site, placing.cast), story.cast, placing.numbers) from error
    first = plan.itineraries[0].visits[0].anchor.spot  # an anchor may be a turned copy, but keeps this array
    return plan, next(script for script in scripts if script.stays[0][0].anchor.spot is first)


def _renumbered(error: StepError, cast: Cast, numbers: Sequence[Sequence[int]]) -> StepError:
    """With steps counted as in the artist's cast, where the planner was given fewer or more."""
    index = {person.name: who for who, person in enumerate(cast.people)}
    mention = re.compile(f"({'|'.join(map(re.escape, index))})('s step | \\(step )(\\d+)")
    problem = mention.sub(lambda m: f"{m[1]}{m[2]}{numbers[index[m[1]]][int(m[3]) - 1] + 1}", error.problem)
    who = index[error.person]
    number = numbers[who][error.step]
    return StepError(error.person, number, cast.people[who].steps[number].action, problem, error.cure)


def act_out(
    story: Story, script: Script, site: Site, plan: Plan, bodies: Sequence[Body], motions: Sequence[Pose]
) -> Acted:
    acts = [script.acts(plan, who) for who in range(len(bodies))]
    acted = [
        enact(body, motion, way, own, site.field) if own else motion
        for body, motion, way, own in zip(bodies, motions, plan.itineraries, acts, strict=True)
    ]
    changes, spins = changes_of(story, acts, len(motions[0]))
    holds = [script.holds(plan, who) for who in range(len(bodies))]
    return Acted(acted, holds, (*movements_of(story, acts, bodies, acted), *spins), changes)
