"""What a run does to each image. A job is pickled and sent to every worker process."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, ClassVar, Protocol, TypeAlias

from radvqa.images import Scan, Window
from radvqa.manifest import Manifest
from radvqa.protocols import Ability, VqaModel

# One row of an output, by column.
Cells: TypeAlias = dict[str, Any]


@dataclass
class Unit:
    """One file, or a series in spatial order. A file that fails moves from `paths` to `errors`."""

    key: bytes
    paths: list[str]
    # What the headers of all its files say, as in `survey.Place`.
    series_key: str | None = None
    may_identify: bool = False
    repeats: int = 1

    value: Any = None
    errors: dict[str, str] = field(default_factory=dict)
    deaths: int = 0

    @property
    def middle(self) -> str:
        """The file that stands for a series in every output."""
        return self.paths[len(self.paths) // 2]

    def fail(self, path: str | None, error: str) -> None:
        """With no file to blame, the whole unit fails."""
        if path is None:
            self.errors[self.middle] = f"the model failed: {error}"
            self.paths = []
        else:
            self.errors[path] = error
            self.paths.remove(path)


class WorkerContext(Protocol):
    """What a step has at hand in a worker process."""

    job: "Job"
    model: VqaModel

    def reading(self, path: str) -> AbstractContextManager[None]:
        """A context in which a crash, a hang or an ImageError is put down to `path`."""

    def read(self, path: str, slice: int | None = None) -> Scan: ...


# Returns something that pickles, which becomes the unit's `value`.
Step: TypeAlias = Callable[[WorkerContext, Unit], Any]


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """Every field can change the results, so a journal takes only a job equal to its first.

    `model` is an absolute path, or None for the bundled model. `fingerprint` stands for it in that
    comparison, and is checked by every worker.
    """

    needs: ClassVar[Ability]

    model: str | None
    fingerprint: str
    per_file: bool = False
    slice: int | None = None
    axis: str | None = None
    window: Window | None = None

    @abstractmethod
    def judge(self, worker: WorkerContext, unit: Unit) -> Cells:
        """The result for one unit. It must survive JSON."""


def fingerprint(manifest: Manifest) -> str:
    """Another release may read the same file a shade differently, so it counts as another model."""
    return f"{manifest.fingerprint} in radvqa {version('radvqa')}"


def judge(worker: WorkerContext, unit: Unit) -> Cells:
    return worker.job.judge(worker, unit)
