"""Answers that are kept with what they are about, and so last exactly as long as that does."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Question = TypeVar("Question", bound=Callable)


def memory_of(owner: object) -> dict[tuple, Any]:
    return vars(owner).setdefault("_memory", {})


def remembered(question: Question) -> Question:
    """Asked once for each owner, which is the first argument. The others have to be hashable."""

    @wraps(question)
    def ask(owner: object, *more: Any) -> Any:
        memory, key = memory_of(owner), (question.__module__, question.__name__, *more)
        if key not in memory:
            memory[key] = question(owner, *more)
        return memory[key]

    return cast(Question, ask)
