"""An animation in terms that suit any format: how far each object and bone is from its rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.rigs.humanoid import rigid
from ...body.rotations import to_quaternion, unflipped
from ...core.numeric import Floats, Ints, length

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # from Blender's axes
_STILL = 1e-6

Part = tuple[str, str]  # an object's name, and a bone's or nothing


@dataclass(frozen=True, eq=False)
class Node:
    """An object or a bone as a file holds it."""

    part: Part
    parent: "Node | None"
    rest: Floats  # (4, 4) on its parent

    @property
    def world(self) -> Floats:
        return self.parent.world @ self.rest if self.parent else self.rest


@dataclass(frozen=True, eq=False)
class Placings:
    """A node on its parent, on each frame."""

    shifts: Floats  # (T, 3)
    turns: Floats  # (T, 4) as w, x, y, z, each on the same side as the one before
    scales: Floats  # (T, 3)


@dataclass(frozen=True, eq=False)
class Recording:
    frames: Ints  # (T,) the scene's
    fps: float
    moves: Mapping[Part, Floats]  # (T, 4, 4) in the world, in metres; what is not listed stays at rest on its parent
    shapes: Mapping[Part, Floats]  # (T,) by an object's name and its shape key's

    def placings(self, nodes: Sequence[Node], axes: Floats) -> Iterator[tuple[Node, Placings]]:
        """For the nodes that move. `axes` (4, 4) lead from Blender's world to the file's.

        Starting from the file's own rests, it need not know how an exporter turns bones.
        """
        for node in nodes:
            if node.part in self.moves:
                own, above = self._world(node, axes), self._world(node.parent, axes) if node.parent else np.eye(4)
                yield node, _split(np.linalg.inv(above) @ own)

    def _world(self, node: Node, axes: Floats) -> Floats:
        return axes @ self.moves[node.part] @ (axes.T @ node.world) if node.part in self.moves else node.world


def needed(values: Floats) -> Ints:
    """The rows that need a key. Within a stretch of equal ones, the first and the last do."""
    moving = np.abs(np.diff(values.reshape(len(values), -1), axis=0)).max(1, initial=0) > _STILL
    return np.flatnonzero(np.append(True, moving) | np.append(moving, True))


def _split(matrices: Floats) -> Placings:
    scales = length(matrices[:, :3, :3].swapaxes(1, 2))
    turns = rigid(matrices / np.maximum(scales, 1e-30).max(1)[:, None, None])[:, :3, :3]
    scales[:, 0] = (turns[:, :, 0] * matrices[:, :3, 0]).sum(1)  # negative where it is mirrored
    return Placings(matrices[:, :3, 3], unflipped(to_quaternion(turns)), scales)
