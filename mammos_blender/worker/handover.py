"""A reply as a pickle, written straight to its file, with the motions packed."""

import pickle
from dataclasses import replace
from typing import IO, Any

from ..body.packing import packed
from ..core.threads import side_by_side
from ..job.performance import Performance


class _Packing(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if not isinstance(obj, Performance):
            return NotImplemented
        roles = side_by_side(lambda role: replace(role, motion=packed(role.motion)), obj.roles)
        return replace(obj, roles=tuple(roles)).__reduce_ex__(pickle.HIGHEST_PROTOCOL)


def dump(reply: Any, file: IO[bytes]) -> None:
    _Packing(file, pickle.HIGHEST_PROTOCOL).dump(reply)
