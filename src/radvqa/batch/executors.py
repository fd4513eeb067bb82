"""Where tasks run: on this machine's cores, or with `cluster.DaskExecutor`."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Protocol, Self

from radvqa.batch.job import Job, Step, Unit
from radvqa.batch.pool import Pool
from radvqa.cores import usable_cores

# Starting a worker takes about as long as this many chunks, so a small job is better left to one.
_CHUNKS_PER_START = 4


class Executor(Protocol):
    # How many images go into one task.
    chunk: int

    def size(self) -> int:
        """How many tasks can run at once, at this moment."""

    def submit(self, step: Step, units: list[Unit]) -> Future[list[Unit]]: ...


class LocalExecutor:
    chunk = 8

    def __init__(self, job: Job, timeout: float, workers: int | None = None) -> None:
        self._size = workers or usable_cores()
        self._pool = Pool(job, timeout)
        # Each thread only waits on a process.
        self._threads = ThreadPoolExecutor(self._size)

    def size(self) -> int:
        return self._size

    def submit(self, step: Step, units: list[Unit]) -> Future[list[Unit]]:
        return self._threads.submit(self._pool.run, step, units)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)


def map_chunks(
    executor: Executor, step: Step, units: Iterable[Unit], count: int, chunk: int
) -> Iterator[list[Unit]]:
    """Yield chunks as they finish. At most two a worker are in flight, whatever the `count` of units."""
    source = iter(units)
    worth_it = 1 + count // (chunk * _CHUNKS_PER_START)
    flying: set[Future[list[Unit]]] = set()
    while True:
        while len(flying) < min(2 * executor.size(), worth_it) and (some := list(islice(source, chunk))):
            flying.add(executor.submit(step, some))
        if not flying:
            return
        # The time limit lets a cluster that has grown be filled.
        finished, flying = wait(flying, timeout=1, return_when=FIRST_COMPLETED)
        for future in finished:
            yield future.result()
