"""How much memory the processes of a batch may use."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

MEMBERSHIPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # by controller, in cgroups 2 and 1


def memory_limit() -> int:
    """Bytes: the machine's, or fewer in a container or a cluster's job."""
    import psutil  # not in an extension zip, which runs no batches

    return min([psutil.virtual_memory().total, *_group_limits()])


def _group_limits() -> Iterator[int]:
    """Those of the groups above count too. A container sees its own group as the top one."""
    for line in MEMBERSHIPS.read_text(encoding="utf-8").splitlines() if MEMBERSHIPS.exists() else ():
        _, controller, name = line.split(":", 2)
        group = PurePosixPath(name.lstrip("/"))
        for each in (group, *group.parents):
            with suppress(KeyError, OSError, ValueError):  # another controller, a group out of sight, or "max"
                yield int((GROUPS / controller / each / _LIMIT_FILES[controller]).read_bytes())
