"""A run, from the user's paths to finished rows. Each stage works from the journal, and can be resumed."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from radvqa import zips
from radvqa.batch.executors import Executor, LocalExecutor, map_chunks
from radvqa.batch.job import Job, Step, Unit, judge
from radvqa.batch.journal import Journal, open_journal
from radvqa.batch.listing import Listing, absolute, check_exist
from radvqa.batch.outputs import check_ours, journal_path
from radvqa.batch.resuming import adopt, check_reachable
from radvqa.batch.survey import survey
from radvqa.errors import DataError

# Reading a header takes a small fraction of the time of judging an image.
_HEADERS_PER_IMAGE = 16


@dataclass(frozen=True)
class Resources:
    """Where and how hard to work. None of it changes a result, so it may differ when a run resumes."""

    workers: int | None = None
    scheduler: str | None = None
    # Seconds for reading one file.
    timeout: float = 60


@dataclass
class Run:
    """Call `survey`, then `judge`; the rows are then in `journal`."""

    journal: Journal
    executor: Executor
    # Whether an earlier run left work that the user still wants.
    resumed: bool
    # radvqa's own folders that were not entered.
    exports: list[str]
    # Rows that an earlier run left finished, and image files of its that are gone.
    kept: int = 0
    gone: int = 0

    def survey(self, drop_missing: bool = False) -> None:
        journal = self.journal
        for units in self.read_headers("Sorting", survey, journal.unsurveyed(), journal.count_unsurveyed()):
            journal.save_survey(units)
        if self.resumed and not drop_missing:
            check_reachable(journal)
        self.gone = journal.drop_missing()
        if journal.count_strays() == journal.count_files():
            raise DataError(f"found no image; other files: {journal.count_strays():,}")

    def judge(self) -> None:
        journal, executor = self.journal, self.executor
        self.kept, count = journal.count_results()[0], journal.count_unfinished()
        journal.set_note("finished", False)
        with _bar("Judging", " images", total=self.kept + count, initial=self.kept) as bar:
            for units in map_chunks(executor, judge, journal.unfinished(), count, executor.chunk):
                journal.save_results(units)
                bar.update(len(units))
        journal.set_note("finished", True)

    def carry_over(self, option: str, given: Any) -> Any:
        """An option that adds to the output: as given, or else as the last run had it."""
        value = self.journal.note(option) if given is None and self.resumed else given
        self.journal.set_note(option, value)
        return value

    def read_headers(self, stage: str, step: Step, files: Iterator[Unit], count: int) -> Iterator[list[Unit]]:
        with _bar(stage, " files", total=count) as bar:
            chunk = self.executor.chunk * _HEADERS_PER_IMAGE
            for units in map_chunks(self.executor, step, files, count, chunk):
                yield units
                bar.update(len(units))


@contextmanager
def start_run(
    job: Job, paths: Sequence[Path], outputs: Sequence[Path], resources: Resources
) -> Iterator[Run]:
    """Lock the journal of the first output, check that the outputs are ours to write, and list the files."""
    check_exist(paths)
    if len({output.name for output in outputs}) < len(outputs):
        raise DataError("two outputs have the same name")
    location = journal_path(outputs[0]) if outputs else None
    if location is None or not location.exists():
        for output in outputs:
            check_ours(output, None)
    with open_journal(location) as journal:
        for output in outputs:
            check_ours(output, journal)
        resumed = bool(outputs) and adopt(journal, job, paths, outputs[0])
        with _executor(job, paths, resources) as executor:
            own = {
                str(absolute(path))
                for path in (*outputs, *([location, Path(f"{location}-wal")] if location else []))
            }
            listing = Listing(paths)
            files = (file for file in listing if file.path not in own)
            if not journal.list_files(_bar("Listing", " files", iterable=files)):
                but = f" but radvqa's own export {min(listing.exports)}" if listing.exports else ""
                raise DataError(f"found no files in {', '.join(map(str, paths))}{but}")
            yield Run(journal, executor, resumed, sorted(listing.exports))


def _executor(job: Job, paths: Sequence[Path], resources: Resources) -> AbstractContextManager[Executor]:
    if resources.scheduler is None:
        return LocalExecutor(job, resources.timeout, resources.workers)
    from radvqa.batch.cluster import DaskExecutor

    first = absolute(paths[0])
    return DaskExecutor(job, resources.timeout, resources.scheduler, str(zips.enclosing_zip(first) or first))


def _bar(stage: str, unit: str, **options: Any) -> "tqdm[Any]":
    # Shown only on a terminal, and only once a stage has taken a moment.
    return tqdm(desc=stage, unit=unit, disable=None, delay=0.5, leave=False, smoothing=0.05, **options)
