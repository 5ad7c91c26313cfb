"""One job, inside a process with Blender: populate the scene, and write the drafts."""

from pathlib import Path

from .. import fill, populate
from ..blender import addon, blend_files
from ..blender.read.clips import clip_files
from ..blender.tools.amass_files import export_people
from ..cast.json_files import cast_text
from ..core.errors import PopulateError
from .names import free_names
from .results import CAST_SUFFIX, file_digest, linked_digest
from .types import Made, SeededOrder


def make(job: SeededOrder, folder: Path) -> Made:
    try:
        folder.mkdir()
        return _make(job, folder)
    except OSError as error:
        raise PopulateError(f"Cannot read or write a file: {error}. Check the folder's free space.") from error


def _make(job: SeededOrder, folder: Path) -> Made:
    drafts: dict[str, Path] = {}

    def draft(name: str) -> Path:
        """Without the suffix, so that no search for results finds one that is unfinished."""
        return drafts.setdefault(name, folder / f"{len(drafts)}.part")

    order = job.order
    notes = blend_files.open_scene(job.scene)
    if file_digest(job.scene) != job.digest:
        raise PopulateError("The scene's file is no longer the one that the batch began with. Run the batch again.")
    with addon.registered():
        linked = {str(path): linked_digest(path) for path in (*blend_files.linked_files(), *clip_files(order.cast))}
        if order.crowd:
            cast, report = fill(order.crowd, seed=job.seed, idle_amount=order.idle_amount)
            draft(job.stem + CAST_SUFFIX).write_text(cast_text(cast), encoding="utf-8")
        else:
            report = populate(order.cast, seed=job.seed, idle_amount=order.idle_amount)
        motions = [f"{job.stem}/{name}.npz" for name in free_names(person.name for person in report.people)]
        if "blend" in order.formats:
            blend_files.save_copy(draft(f"{job.stem}.blend"))
        if "npz" in order.formats:
            export_people(report, [draft(name) for name in motions])
    return Made(report, folder, drafts, motions, linked, notes)
