"""Objects by name. Blender's names are unique only within a library, and a background scene is part of the set."""

from collections.abc import Iterator

import bpy


def scenes_of(scene: bpy.types.Scene | None) -> Iterator[bpy.types.Scene]:
    """The scene, and the background scenes that render with it."""
    while scene:
        yield scene
        scene = scene.background_set


def objects_by_name(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """A local object has its plain name. A linked one that shares it has its library's too: `Chair [props.blend]`."""
    named: dict[str, bpy.types.Object] = {}
    objects = dict.fromkeys(obj for each in scenes_of(scene) for obj in each.objects)
    for obj in sorted(objects, key=lambda obj: obj.library is not None):
        named[obj.name_full if obj.name in named else obj.name] = obj
    return named


def object_named(scene: bpy.types.Scene, name: str) -> bpy.types.Object | None:
    found = scene.objects.get(name)
    return found if found and not found.library else objects_by_name(scene).get(name)


def name_of(obj: bpy.types.Object) -> str:
    """In the current scene."""
    shared = obj.library and object_named(bpy.context.scene, obj.name) not in (obj, None)
    return obj.name_full if shared else obj.name
