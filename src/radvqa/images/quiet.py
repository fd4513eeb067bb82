"""Silences libraries while this thread reads an image, since their warnings quote header values.

`warnings.catch_warnings` would do it for all threads at once, and is not safe to use from several.
The filters here are installed once and match nothing outside `quietly`.
"""

import ctypes
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from PIL import _imaging

_reading = ContextVar("reading", default=False)


class _MatchesWhileReading(type):
    def __subclasscheck__(cls, subclass: type) -> bool:
        return _reading.get()


class _ReadingWarning(Warning, metaclass=_MatchesWhileReading):
    pass


warnings.filterwarnings("ignore", category=_ReadingWarning)
for _name in ("pydicom", "pydicom.pixels.decoders.base", "PIL.TiffImagePlugin"):
    logging.getLogger(_name).addFilter(lambda record: not _reading.get())

# libtiff prints its errors from C, and Pillow raises them as well. It has no switch for one thread, and
# on Windows none within reach.
with suppress(AttributeError, OSError):
    ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)


@contextmanager
def quietly() -> Iterator[None]:
    token = _reading.set(True)
    try:
        yield
    finally:
        _reading.reset(token)
