"""Drivers that need Python do not run in a file whose scripts are off, and Blender says so only in its window."""

import bpy

NAMED = 3  # in the warning
_SHAPING = {"OBJECT", "MESH", "CURVE", "KEY", "ARMATURE", "LATTICE"}


def stopped_drivers(graph: bpy.types.Depsgraph) -> tuple[str, ...]:
    """A warning, if any that may shape the scene were stopped. Call it once the graph is evaluated."""
    if not (bpy.app.autoexec_fail or bpy.app.autoexec_fail_quiet):
        return ()
    blocks = (each.original for each in graph.ids)
    shaping = (each for each in blocks if each.id_type in _SHAPING or isinstance(each, bpy.types.GeometryNodeTree))
    if not (names := sorted({each.name for each in shaping if _has_stopped(each)})):
        return ()
    listed = ", ".join(f'"{name}"' for name in names[:NAMED]) + f" and {len(names) - NAMED} more" * (len(names) > NAMED)
    return (
        f"Scripts are off for this file, so the Python drivers of {listed} did not run, and people may pass through "
        "what those move. Bake them to keys, or open the file in Blender, allow its scripts and populate there.",
    )


def _has_stopped(block: bpy.types.ID) -> bool:
    drivers = [curve.driver for curve in block.animation_data.drivers if not curve.mute] if block.animation_data else []
    return any(each.type == "SCRIPTED" and not (each.is_simple_expression or each.is_valid) for each in drivers)
