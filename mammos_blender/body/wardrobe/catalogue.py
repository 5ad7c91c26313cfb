"""Every part that a man or a woman can be put together from."""

from functools import cache

from .store import Part, cached, finished
from .template import make_template


@cache
def catalogue(female: bool) -> dict[str, Part]:
    return cached("women" if female else "men", lambda: _tailor(female))


def _tailor(female: bool) -> dict[str, Part]:
    template = make_template(female)
    pieces = {"landmarks": template.landmarks, "skin": template.group("body")}
    return {name: finished(piece) for name, piece in pieces.items()}
