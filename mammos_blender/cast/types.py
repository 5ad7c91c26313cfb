"""Who does what. Each field is a key of the cast file, and a property of the empties."""

from dataclasses import dataclass
from typing import Annotated

from .action_table import ACTIONS, Posture
from .activity_table import ACTIVITIES
from .appearance import Appearance
from .events import Events
from .schema import Point, Spec, Target
from .style_names import MAX_STRENGTH, STYLES

MAX_INTERACTION = 2**31 - 1  # the largest whole number that Blender stores
MAX_SECONDS = 1800  # of one person's held poses
MAX_FRAME = 1_048_574  # Blender's own
# With their numbers in a .blend, which must never change.
GREETINGS = {"wave": 1, "handshake": 2}
GAITS = {"walk": 0, "run": 1}


@dataclass(frozen=True)
class Step:
    action: Annotated[str, Spec("The pose to walk to and hold", choices=ACTIONS)]
    interaction: Annotated[
        int | None,
        Spec("Two to six whose steps share this id meet and talk. 0 is none", (0, MAX_INTERACTION), zero_is_none=True),
    ] = None
    seconds: Annotated[
        float | None,
        Spec(
            "The least time that the pose is held. 0 means 2 seconds, 5 in talk or 10 in an activity", (0, MAX_SECONDS)
        ),
    ] = None
    at: Annotated[Point | None, Spec("Marks the place on the floor, seat or mattress. Without it, one is chosen")] = (
        None
    )
    object: Annotated[str | None, Spec("What is used or climbed", names="OBJECT")] = None
    behavior: Annotated[str | None, Spec("What is done with it. Left blank, the first that is valid")] = None
    face: Annotated[Target | None, Spec("An object to turn to, or to choose a seat that faces it", names="OBJECT")] = (
        None
    )
    look_at: Annotated[
        Target | None, Spec("An object or another character to follow with the head and eyes", names="PERSON")
    ] = None
    via: Annotated[tuple[Point, ...], Spec("Points to pass on the way here, in order", most=20)] = ()
    arrive_by: Annotated[int | None, Spec("The frame by which the pose is held. 0 is whenever", (0, MAX_FRAME))] = None
    offstage: Annotated[bool, Spec("Hidden at this step's pin: they enter from a first step, or leave by a last")] = (
        False
    )
    clip: Annotated[str | None, Spec("Your own motion, played here: an animated armature", names="ARMATURE")] = None
    activity: Annotated[str | None, Spec("What they do meanwhile. It brings its own props", choices=ACTIVITIES)] = None
    greeting: Annotated[str | None, Spec("How all in this interaction meet", choices=GREETINGS)] = None
    together: Annotated[
        int | None,
        Spec("Two to four with this id walk here side by side. 0 is none", (0, MAX_INTERACTION), zero_is_none=True),
    ] = None
    gait: Annotated[str, Spec("How they get here", choices=GAITS)] = "walk"
    leave_at: Annotated[int | None, Spec("The frame at which they move on. 0 is whenever", (0, MAX_FRAME))] = None
    look_from: Annotated[int | None, Spec("The frame at which the look begins. 0 is on arrival", (0, MAX_FRAME))] = None
    look_until: Annotated[int | None, Spec("The frame at which the look ends. 0 is on leaving", (0, MAX_FRAME))] = None

    @property
    def posture(self) -> Posture:
        return ACTIONS[self.action].posture

    @property
    def look_is_timed(self) -> bool:
        return self.look_from is not None or self.look_until is not None

    @property
    def least_seconds(self) -> float:
        if self.seconds is not None:
            return self.seconds
        return 0.0 if self.offstage else 10.0 if self.activity else 5.0 if self.interaction else 2.0


@dataclass(frozen=True)
class Person:
    name: str
    steps: tuple[Step, ...]
    style: Annotated[str | None, Spec("A manner of moving. Left blank, their own", choices=STYLES)] = None
    style_strength: Annotated[float, Spec("How much of the style shows", (0, MAX_STRENGTH))] = 1.0
    rig: Annotated[str | None, Spec("Your own humanoid armature, to play this person", names="ARMATURE")] = None
    appearance: Annotated[Appearance, Spec("How they look")] = Appearance()  # noqa: RUF009  # it is frozen
    pace: Annotated[float, Spec("Their walking speed, times what is natural for their body", (0.6, 1.4))] = 1.0
    strength: Annotated[float, Spec("Their strength in reactions and climbs, times what is natural", (0.3, 1.5))] = 1.0
    take: Annotated[int, Spec("Another gives other places, routes and gestures, in the same body", (0, 1_000_000))] = 0
    locked: Annotated[bool, Spec("Keep this person's keys when populating again. Others avoid them")] = False


@dataclass(frozen=True)
class Shot:
    """Without a start it is the scene's first frame, and without a length as long as the story takes."""

    start: Annotated[int | None, Spec("The shot's first frame", (0, MAX_FRAME))] = None
    frames: Annotated[int | None, Spec("How many frames the shot has", (2, MAX_FRAME))] = None
    camera: Annotated[
        str | None, Spec("Hold unpinned steps where this camera sees them, and away from its lens", names="CAMERA")
    ] = None
    lead_in: Annotated[int, Spec("Frames for which the story has been going on when the shot starts", (0, 10_000))] = 0
    open_end: Annotated[bool, Spec("The story goes on after the shot's length, and nobody hurries to finish")] = False

    @property
    def story_frames(self) -> int | None:
        """From the story's beginning to the shot's end."""
        return self.frames and self.lead_in + self.frames


@dataclass(frozen=True)
class Cast:
    people: tuple[Person, ...]
    shot: Shot = Shot()
    events: Events = Events()  # noqa: RUF009  # it is frozen

    def interactions(self) -> dict[int, list[tuple[int, int]]]:
        """For each interaction id, in rising order, its members as (person index, step index)."""
        return self._sharing("interaction")

    def parties(self) -> dict[int, list[tuple[int, int]]]:
        """The same for each id of walking together."""
        return self._sharing("together")

    def greetings(self) -> dict[int, str]:
        """By interaction."""
        steps = (step for person in self.people for step in person.steps)
        return {step.interaction: step.greeting for step in steps if step.interaction and step.greeting}

    def _sharing(self, key: str) -> dict[int, list[tuple[int, int]]]:
        members: dict[int, list[tuple[int, int]]] = {}
        for who, person in enumerate(self.people):
            for number, step in enumerate(person.steps):
                if shared := getattr(step, key):
                    members.setdefault(shared, []).append((who, number))
        return dict(sorted(members.items()))
