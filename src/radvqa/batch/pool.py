"""Worker processes, seen from outside: start them, time them, and find out which file killed one."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from radvqa.batch.job import Job, Step, Unit
from radvqa.batch.worker import pump
from radvqa.errors import RadvqaError

_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "RAYON_NUM_THREADS",
    ),
    "1",
)
# For loading and running the model, which the user's limit on reading a file does not cover.
_MODEL_SECONDS = 600
_TRIES = 3


class _LostError(Exception):
    """The process crashed or hung. The message says which."""


class _Worker:
    """One process, started when needed and again after it is lost."""

    def __init__(self, job: Job, timeout: float) -> None:
        self._job = job
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._reading: str | None = None
        self._closed = False
        self._starting = threading.Lock()

    def run(self, step: Step, units: Sequence[Unit]) -> None:
        waiting = deque(units)
        while waiting:
            try:
                self._send(step, list(waiting))
                for _ in range(len(waiting)):
                    kind, value = self._receive()
                    unit = waiting.popleft()
                    if kind == "done":
                        unit.value = value
                        continue
                    unit.fail(self._reading, value)
                    if unit.paths:
                        waiting.append(unit)
            except _LostError as loss:
                self._investigate(step, waiting[0], str(loss))
                if not waiting[0].paths:
                    waiting.popleft()

    def close(self) -> None:
        with self._starting:
            self._closed = True
            self._kill()

    def _investigate(self, step: Step, unit: Unit, loss: str) -> None:
        """An earlier file, or a lack of memory, can kill a process. The guilty kill a fresh one too."""
        if suspect := self._reading:
            try:
                self._send(step, [Unit(unit.key, [suspect])])
                self._receive()
            except _LostError as again:
                if self._reading:
                    unit.fail(suspect, f"the decoder {again}")
                    return
        unit.deaths += 1
        if unit.deaths == _TRIES:
            unit.fail(None, f"its process {loss}")

    def _send(self, step: Step, units: list[Unit]) -> None:
        if self._process is None or self._process.poll() is not None:
            self._start()
        self._write((step, units))

    def _start(self) -> None:
        for tries_left in reversed(range(_TRIES)):
            self._spawn()
            self._write(self._job)
            try:
                self._receive()
            except _LostError as loss:
                if not tries_left:
                    raise RadvqaError(f"a worker process {loss} while it loaded the model") from None
            else:
                return

    def _spawn(self) -> None:
        with self._starting:
            if self._closed:
                raise RadvqaError("the run was stopped")
            self._kill()
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "radvqa.batch.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Decoders' complaints can quote a header.
                stderr=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD,
                # Out of Ctrl-C's reach, which would look like a crash; and killed with its own children.
                process_group=0,
            )
        # A new queue, so that nothing is heard from the last process.
        self._inbox = queue.SimpleQueue()
        inbox = self._inbox
        assert process.stdout
        pump(process.stdout, inbox, lambda: inbox.put(("ended", process.wait())))

    def _write(self, message: object) -> None:
        assert self._process and self._process.stdin
        # If the process is gone, `_receive` says so.
        with suppress(OSError, ValueError):
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def _receive(self) -> tuple[str, Any]:
        self._reading = None
        while True:
            limit = self._timeout if self._reading else _MODEL_SECONDS
            try:
                kind, value = self._inbox.get(timeout=limit)
            except queue.Empty:
                self._kill()
                raise _LostError(f"did not finish in {limit:g} s") from None
            match kind:
                case "reading":
                    self._reading = value
                case "ended":
                    self._kill()
                    cause = signal.strsignal(-value) if value < 0 else f"exit status {value}"
                    raise _LostError(f"crashed ({cause})")
                case "fatal":
                    self._kill()
                    raise value
                case _:
                    return kind, value

    def _kill(self) -> None:
        if (process := self._process) is None or process.stdin is None or process.stdin.closed:
            return
        if sys.platform != "win32" and process.poll() is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
        with suppress(OSError):
            process.stdin.close()


class Pool:
    """Has as many workers as there have been threads in `run` at once, so a small job starts only one."""

    def __init__(self, job: Job, timeout: float) -> None:
        self._job = job
        self._timeout = timeout
        self._all: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._closed = False
        self._lock = threading.Lock()

    def run(self, step: Step, units: list[Unit]) -> list[Unit]:
        with self._lock:
            if self._closed:
                raise RadvqaError("the run was stopped")
            if not self._idle:
                self._all.append(_Worker(self._job, self._timeout))
                self._idle.append(self._all[-1])
            worker = self._idle.pop()
        try:
            worker.run(step, units)
        finally:
            self._idle.append(worker)
        return units

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.close()
