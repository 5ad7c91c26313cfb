"""How many processes a batch starts when it is not told."""

from types import SimpleNamespace

import psutil
import pytest

from mammos_blender.batch import memory
from mammos_blender.batch.processes import usual_count

GB = 10**9


@pytest.mark.parametrize(
    ("memberships", "limits", "count"),
    [
        (None, {}, 10),
        ("0::/", {"memory.max": "max"}, 10),
        ("0::/", {"memory.max": 7 * GB}, 2),
        ("0::/", {"memory.max": GB}, 1),
        ("0::/jobs/7/step", {"jobs/7/step/memory.max": "max", "jobs/7/memory.max": 13 * GB}, 4),
        ("5:cpu,cpuacct:/docker/ab\n4:memory:/docker/ab", {"memory/memory.limit_in_bytes": 9 * GB}, 3),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, 10),
    ],
    ids=["Windows", "no limit", "container", "tiny", "cluster job", "old container", "old without a limit"],
)
def test_memory_limits_the_processes_of_a_machine_with_many_cores(tmp_path, monkeypatch, memberships, limits, count):
    monkeypatch.setenv("MAMMOS_THREADS", "64")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=32 * GB))
    monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    for name, text in (limits | ({"cgroup": memberships} if memberships else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usual_count() == count
