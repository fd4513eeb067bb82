"""Decoding in a child process, for GDCM, which aborts its whole process on some damaged files.

A child takes about as long to start as pydicom takes to import, so one is kept for the next file. It ends
when its input closes. This file is also the child's program.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, cast

from numpy.typing import NDArray
from pydicom.pixels.decoders.base import get_decoder

from radvqa.errors import ImageError

TIMEOUT_SECONDS = 30.0


def decode(syntax: str, data: bytes, options: dict[str, Any]) -> NDArray[Any]:
    return get_decoder(syntax).as_array(data, index=0, **options)[0]


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            # -P: import nothing from the working directory, which may be a folder of other people's files.
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def decode(self, *arguments: object) -> NDArray[Any]:
        timer = threading.Timer(TIMEOUT_SECONDS, self.process.kill)
        timer.start()
        try:
            _send(arguments, cast(IO[bytes], self.process.stdin))
            return cast(NDArray[Any], pickle.load(cast(IO[bytes], self.process.stdout)))
        except (OSError, EOFError, pickle.UnpicklingError):
            cause = f"took over {TIMEOUT_SECONDS:g} seconds" if timer.finished.is_set() else "failed"
            raise ImageError(f"the image is damaged or cut short: its decoder {cause}") from None
        finally:
            timer.cancel()

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


# By process id, since a fork must not talk to its parent's children.
_idle: dict[int, list[_Child]] = {}


def decode_in_child(syntax: str, data: bytes, options: dict[str, Any]) -> NDArray[Any]:
    idle = _idle.setdefault(os.getpid(), [])
    child = _take(idle) or _Child()
    try:
        values = child.decode(syntax, data, options)
    except BaseException:
        child.stop()
        raise
    idle.append(child)
    return values


def _take(idle: list[_Child]) -> _Child | None:
    with suppress(IndexError):
        while (child := idle.pop()).process.poll() is not None:
            child.stop()
        return child
    return None


@atexit.register
def stop_children() -> None:
    while child := _take(_idle.get(os.getpid(), [])):
        child.stop()


def _send(value: object, pipe: IO[bytes]) -> None:
    pickle.dump(value, pipe)
    pipe.flush()


def _serve() -> None:
    """Any failure ends the child, whose memory may no longer be sound."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the image
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # GDCM prints to standard output
    while True:
        _send(decode(*pickle.load(sys.stdin.buffer)), replies)


if __name__ == "__main__":
    _serve()
