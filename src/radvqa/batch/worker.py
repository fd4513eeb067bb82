"""The worker process: `python -m radvqa.batch.worker`. All decoding happens here, where a crash costs little.

It reads pickles from its parent: a job, then (step, units) requests. It says which file it is about to
read, so that the parent knows whom to suspect if no more is heard.
"""

import ctypes
import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from radvqa.batch.job import Job, fingerprint
from radvqa.errors import ImageError, ModelError, RadvqaError
from radvqa.images import Scan, read_image
from radvqa.loading import load
from radvqa.manifest import BUNDLED

# A cluster's workers outlive a client that was killed. Their children should not.
_IDLE_SECONDS = 60
_PR_SET_PDEATHSIG = 1


def pump(stream: IO[bytes], inbox: "queue.SimpleQueue[Any]", at_end: Callable[[], object]) -> None:
    """Move pickles from a pipe to a queue, in the background: a queue can be waited on with a time limit."""

    def move() -> None:
        with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(stream))
        at_end()

    threading.Thread(target=move, daemon=True).start()


class _Context:
    def __init__(self, job: Job, say: Callable[[str, Any], None]) -> None:
        self.job = job
        self.model = load(job.model, threads=1)
        self._say = say
        if (found := fingerprint(self.model.manifest)) != job.fingerprint:
            raise ModelError(f"the worker's model ({found}) is not the run's ({job.fingerprint})")
        if job.needs not in self.model.abilities:
            raise ModelError(f"{job.model or BUNDLED}: this kind of model cannot {job.needs}")

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        self._say("reading", path)
        yield
        self._say("reading", None)

    def read(self, path: str, slice: int | None = None) -> Scan:
        job = self.job
        with self.reading(path):
            index = job.slice if slice is None else slice
            return read_image(path, slice=index, axis=job.axis, window=job.window, name="")


def main() -> None:
    if sys.platform == "linux":
        # Works even while a stuck decoder holds the interpreter's lock, unlike watching the pipe.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if sys.platform != "win32":
        import resource

        # A core dump would hold the file's header and pixels.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    # Decoders print. Keep the pipe for ourselves.
    outbox = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    pump(os.fdopen(os.dup(0), "rb"), inbox, lambda: os._exit(0))

    def say(kind: str, value: Any) -> None:
        outbox.write(pickle.dumps((kind, value)))
        outbox.flush()

    try:
        context = _Context(inbox.get(), say)
    except Exception as error:
        say(
            "fatal",
            error if isinstance(error, RadvqaError) else ModelError(f"cannot load the model: {error!r}"),
        )
        return
    say("ready", None)
    while True:
        try:
            step, units = inbox.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            os._exit(0)
        for unit in units:
            try:
                say("done", step(context, unit))
            except ImageError as error:
                say("failed", str(error).removeprefix(": "))
            except RadvqaError as error:
                say("fatal", error)
            except Exception as error:
                # Its message could quote a header.
                say("failed", f"an unexpected {type(error).__name__}")


if __name__ == "__main__":
    main()
