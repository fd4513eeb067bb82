"""Tasks on a Dask cluster. Each of its threads drives a worker process, just as a local thread does.

So a decoder's crash never reaches Dask, and a Dask worker's death is never blamed on a file.
"""

import os
import pickle
import sys
import time
import uuid
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Self, cast

from distributed import Client, KilledWorker, get_worker
from distributed.comm import CommClosedError

from radvqa.batch.job import Job, Step, Unit
from radvqa.batch.pool import Pool
from radvqa.errors import DataError, RadvqaError

# On a Dask worker: the pool of each run.
_POOLS: dict[str, Pool] = {}


class DaskExecutor:
    chunk = 16

    def __init__(self, job: Job, timeout: float, address: str, shared_path: str) -> None:
        """Workers must see `shared_path`, which is one of the user's paths."""
        # With no address, Dask would start a cluster of its own, with a dashboard.
        if not address.strip() or address.startswith("inproc:"):
            raise DataError("--scheduler needs an address such as tcp://HOST:8786")
        try:
            self._client = Client(address, set_as_default=False, direct_to_workers=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise DataError(f"no Dask scheduler answers at {address} ({error})") from None
        self._executor = self._client.get_executor(pure=False)
        self._run = uuid.uuid4().hex
        self._setup = pickle.dumps((job, timeout, shared_path))
        self._size = -1
        self._counted = -float("inf")

    def size(self) -> int:
        if time.monotonic() - self._counted > 5:
            before, self._size = self._size, sum(self._client.nthreads().values())
            self._counted = time.monotonic()
            if before and not self._size:
                print("The cluster has no workers; waiting for one.", file=sys.stderr)
        return max(self._size, 1)

    def submit(self, step: Step, units: list[Unit]) -> Future[list[Unit]]:
        # Pickled here, so that Dask does not search thousands of paths for tasks.
        task = self._executor.submit(_work, self._run, self._setup, pickle.dumps((step, units)))
        return cast("Future[list[Unit]]", task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        lost = self._client.status != "running"
        if not lost:
            with suppress(Exception):
                self._executor.shutdown(wait=False)
                self._client.run(_finish, self._run, on_error="ignore")
        self._client.close()
        if isinstance(error, KilledWorker | CancelledError | CommClosedError) or (
            lost and isinstance(error, Exception)
        ):
            cause = type(error).__name__
            raise RadvqaError(f"the cluster failed ({cause}); the same command resumes") from None


def _work(run: str, setup: bytes, request: bytes) -> list[Unit]:
    job, timeout, shared_path = pickle.loads(setup)
    try:
        if not os.path.lexists(shared_path):
            raise DataError(f"it cannot see {shared_path}; all workers need the files at the same paths")
        return _POOLS.setdefault(run, Pool(job, timeout)).run(*pickle.loads(request))
    except RadvqaError as error:
        raise type(error)(f"the Dask worker {get_worker().address} is refused: {error}") from None


def _finish(run: str) -> None:
    if pool := _POOLS.pop(run, None):
        pool.close()
