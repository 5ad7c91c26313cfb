"""Motion completion: from footsteps, seats and the anchors' key poses to a pose in every frame."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.interpolate import interp1d
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...body.kinematics import Pose, concatenated, forward
from ...body.skeleton import Body, pair
from ...core.numeric import Floats, Ints, ease, frames
from ...nets import weights
from ...nets.completion_net import DILATIONS, CompletionNet
from ...nets.device import device, run
from ...plan.types import SIT_DOWN, STAND_UP, Itinerary, Visit
from ...scene.types import Field
from ..curves import soft_positive
from .contacts import Sitting, Strides, sitting_depth
from .features import CONDITION_SIZE, FIELD_NEAR, FIELD_POINTS, POSE_SIZE, RootFrame, conditions, contact_features
from .footsteps import running_share

HALFWAY_DOWN = frames(0.55)  # after arriving at a seat
HALFWAY_UP = frames(0.6)  # before standing on the spot again
CUSHIONING = 0.025  # metres over which the hips slow before they meet the seat
HEARD = sum(DILATIONS) + 4  # frames each way that bear on a pose, through the network and the blur after it
RUNNING_MANNER = (0.0, 0.15, 0.85)  # ACCAD's one man runs hunched and with hanging arms, so men lean to the others
FIELD_STRIDE = 4  # frames between readings of the local field
# Frames from an arrival or a leaving at which an anchor's pose has no say, and at which it has all the say.
STANDING_ENTRY, STANDING_EXIT = (-frames(0.3), frames(0.7)), (frames(0.2), -frames(0.7))
SEATED_ENTRY, SEATED_EXIT = (SIT_DOWN - frames(0.95), SIT_DOWN), (frames(0.6) - STAND_UP, -STAND_UP)


@cache
def _net(name: str = "completion") -> CompletionNet:
    return weights.load(CompletionNet(CONDITION_SIZE, POSE_SIZE), name).to(device())


def _grounded(visits: list[Visit]) -> Pose:
    return concatenated([visit.anchor.grounded.repeated(1) for visit in visits])


def _nearest(visits: list[Visit], now: Ints) -> Ints:
    """In each frame, which visit is nearest in time."""
    return np.searchsorted([(left.leave + coming.arrive) / 2 for left, coming in pairwise(visits)], now)


def _upright_until(visit: Visit) -> tuple[int, int]:
    """When one begins to sit down, and is up again. With too little time for those, they overlap a step."""
    if not visit.anchor.sits_down:
        return visit.arrive, visit.leave
    return min(visit.arrive, visit.start - SIT_DOWN), max(visit.leave, visit.end + STAND_UP)


def sitting_of(itinerary: Itinerary, body: Body) -> Sitting:
    now, visits = np.arange(len(itinerary.heading)), itinerary.halts
    seated, low = [visit for visit in visits if visit.anchor.sits_down], np.zeros(len(now), bool)
    for visit in seated:
        sinks, risen = _upright_until(visit)
        down = None if visit is visits[0] else sinks + HALFWAY_DOWN
        low[down : None if visit is visits[-1] else risen - HALFWAY_UP] = True
    hips = forward(body.rest[:3], _grounded(seated or visits)).positions[:, pair("hip")].mean(1)
    return Sitting(sitting_depth(low), hips[_nearest(seated or visits, now)])


def _held(visits: list[Visit], now: Ints) -> Floats:
    """(T,) how far the network has handed over to an anchor's pose."""
    total = np.zeros(len(now))
    for visit in visits:
        entry, exit = (SEATED_ENTRY, SEATED_EXIT) if visit.anchor.sits_down else (STANDING_ENTRY, STANDING_EXIT)
        sinks, risen = _upright_until(visit)
        entered = 1.0 if visit is visits[0] else ease(now - sinks, *entry)
        total += entered * (1.0 if visit is visits[-1] else ease(now - risen, *exit))
    return np.minimum(total, 1)


def _local_field(root: RootFrame, field: Field | None) -> Floats:
    now = np.arange(len(root.heading))
    if field is None:
        return np.full((len(now), len(FIELD_POINTS)), FIELD_NEAR)
    read = np.append(now[:-1:FIELD_STRIDE], now[-1])
    distances = interp1d(read, field.distance(root.field_points()[read], FIELD_NEAR + 0.1), axis=0)(now)
    return gaussian_filter1d(distances, FIELD_STRIDE / 2, axis=0)


def _above_seat(hips: Floats, seat: Floats, depth: Floats) -> Floats:
    """Stop the hips, in the root's frame, from dipping into the seat or overshooting into its back."""
    inwards = np.array([0, 1, -1])
    beyond = soft_positive((hips - seat) * inwards, CUSHIONING) * inwards
    return hips - ease(depth, -0.8, -0.3)[:, None] * beyond


def complete(
    itinerary: Itinerary, body: Body, strides: Strides, sitting: Sitting, manner: Floats, field: Field | None
) -> Pose:
    """One person's motion, exactly in the anchor's pose while a step is held. Lying people stay perched on the bed."""
    net, root = _net(), RootFrame(body.rest, *strides.root())
    now, visits = np.arange(len(itinerary.heading)), itinerary.halts
    motion, share = _grounded(visits)[_nearest(visits, now)], _held(visits, now)
    # The middle of a long hold is cut out, since the network has no say there.
    if not len(asked := np.flatnonzero(maximum_filter1d(share < 1, 2 * HEARD + 1))):
        return motion
    contacts, depth = contact_features(root, strides, sitting)[asked], sitting.depth[asked]
    root = replace(root, origin=root.origin[asked], heading=root.heading[asked])
    held, share = motion[asked], share[asked]
    keys = root.encode(held) - net.mean.cpu().numpy()
    keyed, distances = (share > 0.99).astype(float), _local_field(root, field)
    encoded = run(net, conditions(contacts, manner, keys, keyed, distances, depth)[None])[0]
    if (running := running_share(itinerary)[asked, None]).any():
        inputs = conditions(contacts, np.append(RUNNING_MANNER, max(manner[-1], 0.6)), keys, keyed, distances, depth)
        encoded += running * (run(_net("running"), inputs[None])[0] - encoded)
    encoded[:, :3] = _above_seat(encoded[:, :3], root.hips(sitting.hips[asked]), depth)
    motion.paste(asked, root.decode(gaussian_filter1d(encoded, 0.8, axis=0, mode="nearest")).towards(held, share))
    return motion
