"""A run, from the user's paths to finished rows. Each stage works from the journal, and can be resumed."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from radvqa.batch.crews import Cores, Crew, share_out
from radvqa.batch.job import Job, judge
from radvqa.batch.journal import Journal, open_journal
from radvqa.batch.listing import absolute, check_exist, find_files
from radvqa.batch.outputs import check_ours, journal_path
from radvqa.batch.survey import survey
from radvqa.errors import DataError

# Reading a header takes a small fraction of the time of judging an image.
_HEADERS_PER_IMAGE = 16


@dataclass(frozen=True)
class Effort:
    """Where and how hard to work. None of it changes a result, so it may differ when a run resumes."""

    workers: int | None = None
    scheduler: str | None = None
    # Seconds for reading one file.
    timeout: float = 60


class Run:
    """Call `survey`, then `judge`; the rows are then in `journal`."""

    def __init__(self, journal: Journal, crew: Crew) -> None:
        self.journal = journal
        self.crew = crew
        # Rows that an earlier run left finished.
        self.kept = 0

    def survey(self) -> None:
        journal, crew = self.journal, self.crew
        count = journal.count_unsurveyed()
        with _bar("Sorting", " files", total=count) as bar:
            for units in share_out(
                crew, survey, journal.unsurveyed(), count, crew.chunk * _HEADERS_PER_IMAGE
            ):
                journal.save_survey(units)
                bar.update(len(units))
        if journal.count_strays() == journal.count_files():
            raise DataError(f"found no image; other files: {journal.count_strays():,}")

    def judge(self) -> None:
        journal, crew = self.journal, self.crew
        self.kept, count = journal.count_results()[0], journal.count_unfinished()
        with _bar("Judging", " images", total=self.kept + count, initial=self.kept) as bar:
            for units in share_out(crew, judge, journal.unfinished(), count, crew.chunk):
                journal.save_results(units)
                bar.update(len(units))
        journal.set_note("finished", True)


@contextmanager
def start_run(job: Job, paths: Sequence[Path], outputs: Sequence[Path], effort: Effort) -> Iterator[Run]:
    """Lock the journal of the first output, check that the outputs are ours to write, and list the files."""
    check_exist(paths)
    location = journal_path(outputs[0]) if outputs else None
    if location is None or not location.exists():
        for output in outputs:
            check_ours(output, None)
    with open_journal(location) as journal:
        for output in outputs:
            check_ours(output, journal)
        if outputs:
            _adopt(journal, job, paths, outputs[0])
        with _crew(job, paths, effort) as crew:
            own = {
                str(absolute(path))
                for path in (*outputs, *([location, Path(f"{location}-wal")] if location else []))
            }
            files = (file for file in find_files(paths) if file.path not in own)
            if not journal.list_files(_bar("Listing", " files", iterable=files)):
                raise DataError(f"found no files in {', '.join(map(str, paths))}")
            yield Run(journal, crew)


def _adopt(journal: Journal, job: Job, paths: Sequence[Path], out: Path) -> None:
    """Refuse a journal whose work this run would spoil or throw away."""
    settings = json.loads(json.dumps({"command": job.needs, **asdict(job), "model": job.fingerprint}))
    del settings["fingerprint"]
    roots = {str(absolute(path)) for path in paths}
    before = journal.note("settings") or settings
    changed = [f"{name.replace('_', '-')} {was}" for name, was in before.items() if settings.get(name) != was]
    dropped = [
        root
        for root in journal.note("roots") or ()
        if roots.isdisjoint([root, *map(str, Path(root).parents)]) and os.path.lexists(root)
    ]
    # Someone who has deleted a finished output wants a new one.
    wanted = out.exists() or (not journal.note("finished") and journal.count_results()[0])
    if wanted and (changed or dropped):
        difference = f"with {changed[0]}" if changed else f"on {dropped[0]}"
        raise DataError(
            f"{out} belongs to a run {difference}; choose another --out, or delete it and {journal_path(out)}"
        )
    if changed:
        journal.forget_files()
    for name, value in (("settings", settings), ("roots", sorted(roots)), ("finished", False)):
        journal.set_note(name, value)


def _crew(job: Job, paths: Sequence[Path], effort: Effort) -> AbstractContextManager[Crew]:
    if effort.scheduler is None:
        return Cores(job, effort.timeout, effort.workers)
    from radvqa.batch.cluster import Cluster

    return Cluster(job, effort.timeout, effort.scheduler, str(absolute(paths[0])))


def _bar(stage: str, unit: str, **options: Any) -> "tqdm[Any]":
    # Shown only on a terminal, and only once a stage has taken a moment.
    return tqdm(desc=stage, unit=unit, disable=None, delay=0.5, leave=False, smoothing=0.05, **options)
