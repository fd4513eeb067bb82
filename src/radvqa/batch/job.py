"""What a run does to each image. A job is pickled and sent to every worker process."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, ClassVar, Protocol, TypeAlias

from radvqa.images import Scan, Window
from radvqa.manifest import Manifest
from radvqa.protocols import Ability

Row: TypeAlias = dict[str, Any]


class Bench(Protocol):
    """What a step has at hand in a worker process."""

    job: "Job"
    model: Any

    def reading(self, path: str) -> AbstractContextManager[None]:
        """A context in which a crash, a hang or an ImageError is put down to `path`."""

    def read(self, path: str, slice: int | None = None) -> Scan: ...


# Takes the files of one unit (a file, or a series in spatial order), and returns something that pickles.
Step: TypeAlias = Callable[[Bench, Sequence[str]], Any]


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
    def judge(self, bench: Bench, paths: Sequence[str]) -> Row:
        """The result for one unit. It must survive JSON."""


def fingerprint(manifest: Manifest) -> str:
    """Another release may read the same file a shade differently, so it counts as another model."""
    return f"{manifest.fingerprint} in radvqa {version('radvqa')}"


def middle(paths: Sequence[str]) -> str:
    """The file that stands for a series in every output."""
    return paths[len(paths) // 2]


def judge(bench: Bench, paths: Sequence[str]) -> Row:
    return bench.job.judge(bench, paths)
