"""What the operators share."""

from collections.abc import Callable
from typing import Any, ClassVar

import bpy

from ...core.errors import PopulateError


class Button(bpy.types.Operator):
    """Subclasses have `act`, which may raise PopulateError before it changes anything."""

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context)
        except PopulateError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class Edit(Button):
    bl_options: ClassVar = {"REGISTER", "UNDO"}


def needs(advice: str, is_ready: Callable[[bpy.types.Context], object]) -> Any:
    """An operator's `poll`. The advice is shown while its button is greyed out."""

    def poll(cls: type[bpy.types.Operator], context: bpy.types.Context) -> bool:
        cls.poll_message_set(advice)
        return bool(is_ready(context))

    return classmethod(poll)


IN_OBJECT_MODE = needs("Switch to Object Mode", lambda context: context.mode == "OBJECT")
