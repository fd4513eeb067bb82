"""Replace an output whole or not at all, and only if it is still what this journal last wrote there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from radvqa.batch.journal import Journal
from radvqa.errors import DataError
from radvqa.files import file_hash


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.journal")


def check_ours(path: Path, journal: Journal | None) -> None:
    if not path.parent.is_dir():
        raise DataError(f"{path}: the folder {path.parent} does not exist")
    if not os.path.lexists(path):
        return
    ours = journal and journal.note(_note(path))
    if not ours:
        raise DataError(
            f"{path} exists, and no journal says that radvqa wrote it; move it, or choose another name"
        )
    if not path.is_file() or file_hash(path) not in ours:
        raise DataError(f"{path} was changed after radvqa wrote it; move it, or choose another name")


@contextmanager
def replacing(path: Path, journal: Journal) -> Iterator[Path]:
    """Yield a path to write to, and then put that file in place."""
    # A fixed name, so that a run that was killed here leaves nothing behind for good.
    partial = path.with_name(f".{path.name}.radvqa-partial")
    try:
        partial.unlink(missing_ok=True)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        check_ours(path, journal)
        # Noted first: whichever of the two a crash leaves at the path is known to be ours.
        journal.set_note(_note(path), [file_hash(file) for file in (path, partial) if file.exists()])
        partial.replace(path)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DataError(f"{path}: {cause}; the work is kept, and the same command resumes") from None
    finally:
        partial.unlink(missing_ok=True)


def _note(path: Path) -> str:
    # By name alone, so that an output and its journal can move together.
    return f"wrote {path.name!a}"
