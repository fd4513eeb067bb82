"""What a rerun must not lose: the rows of other settings, of paths left out, and of an unmounted share."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

from radvqa import zips
from radvqa.batch.job import Job
from radvqa.batch.journal import Journal
from radvqa.batch.listing import absolute
from radvqa.batch.outputs import journal_path
from radvqa.errors import DataError


def adopt(journal: Journal, job: Job, paths: Sequence[Path], out: Path) -> bool:
    """Refuse a journal whose work this run would spoil. Returns whether there is earlier work to keep."""
    settings = json.loads(json.dumps({"command": job.needs, **asdict(job), "model": job.fingerprint}))
    del settings["fingerprint"]
    roots = {str(absolute(path)) for path in paths}
    before = journal.note("settings") or settings
    changed = [f"{name.replace('_', '-')} {was}" for name, was in before.items() if settings.get(name) != was]
    if journal.is_outdated():
        changed.insert(0, "an earlier radvqa")
    dropped = [
        root
        for root in journal.note("roots") or ()
        if roots.isdisjoint([root, *map(str, Path(root).parents)]) and os.path.lexists(root)
    ]
    # Someone who has deleted a finished output wants a new one.
    wanted = out.exists() or bool(not journal.note("finished") and journal.count_results()[0])
    if wanted and (changed or dropped):
        difference = f"with {changed[0]}" if changed else f"on {dropped[0]}"
        raise DataError(
            f"{out} belongs to a run {difference}; choose another --out, or delete it and {journal_path(out)}"
        )
    if changed:
        journal.forget_files()
    journal.set_note("settings", settings)
    journal.set_note("roots", sorted(roots))
    return wanted


def check_reachable(journal: Journal) -> None:
    """Refuse if images that are gone may only be out of reach. Call it once the listing is surveyed.

    A share that is not mounted leaves a folder with no image, a broken link, or a folder that cannot be
    listed. Deleting a file or a whole folder leaves other images in the nearest folder that remains.
    """
    broken = {Path(os.path.realpath(path)) for path in journal.unlistable()}

    @cache
    def obstacle(folder: Path) -> Path | None:
        if folder in broken:
            return folder
        if folder != folder.parent and not zips.exists(folder):
            return obstacle(folder.parent)
        return None if journal.has_image_under(folder) else folder

    for path in map(Path, journal.missing()):
        # A file that is still there was left out on purpose, as when a link to its folder is removed.
        if (folder := obstacle(path.parent)) and not zips.exists(path):
            raise DataError(
                f"{folder} held images at the last run, and shows none now, so nothing was changed;"
                " if it is a share, mount it, and if they are gone for good, add --drop-missing"
            )
