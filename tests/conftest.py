"""Fixtures for the tests that run inside Blender. bpy is imported only by those that ask for it."""

import os
from contextlib import nullcontext

import pytest

import mammos_blender
from mammos_blender.core.threads import repeatable

os.environ.setdefault("MAMMOS_IN_PROCESS", "1")  # spares each test a worker, and lets monkeypatches reach the solver
STAGES = {"actions", "body", "contact", "crowd", "motion", "physics", "plan", "review", "scene"}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A stage that is tested alone runs as the pipeline runs it. Other tests find the libraries as a script does."""
    with repeatable() if STAGES & set(item.nodeid.split("/")) else nullcontext():
        return (yield)


@pytest.fixture
def scene():
    """An empty Blender scene, with the add-on not registered."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def addon(scene):
    """The add-on, registered for one test. The bpy module hangs at exit on a class that is left behind."""
    mammos_blender.register()
    yield
    mammos_blender.unregister()
