"""Uploaded files, held in memory for a short while so that a volume is sent once and not for each slice."""

import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from radvqa.server.errors import NotFoundError

LIFETIME_SECONDS = 600
CAPACITY_BYTES = 512_000_000


class Uploads:
    """Files and bodies still arriving share one capacity. When full, it forgets the longest unused file."""

    def __init__(self, capacity: int = CAPACITY_BYTES, clock: Callable[[], float] = time.monotonic) -> None:
        self._capacity = capacity
        self._clock = clock
        self._files: OrderedDict[str, tuple[bytes, float]] = OrderedDict()
        self._arriving = 0
        self._lock = threading.Lock()

    def reserve(self, size: int) -> bool:
        """Make room for more of a body. False if the other bodies leave none."""
        with self._lock:
            if self._arriving + size > self._capacity:
                return False
            self._arriving += size
            self._shrink_to(self._capacity - self._arriving)
        return True

    def release(self, size: int) -> None:
        with self._lock:
            self._arriving -= size

    def add(self, content: bytes) -> str:
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._files[key] = (content, self._clock())
            self._shrink_to(self._capacity)
        return key

    def get(self, key: str) -> bytes:
        with self._lock:
            if key not in self._files:
                raise NotFoundError("image_id: no such upload, or it has expired; upload the image again")
            content, _ = self._files.pop(key)
            self._files[key] = (content, self._clock())
        return content

    def forget(self, key: str) -> None:
        with self._lock:
            self._files.pop(key, None)

    def expire(self) -> None:
        cutoff = self._clock() - LIFETIME_SECONDS
        with self._lock:
            for key in [key for key, (_, used) in self._files.items() if used < cutoff]:
                del self._files[key]

    def _shrink_to(self, size: int) -> None:
        held = sum(len(file) for file, _ in self._files.values())
        while held > size:
            _, (oldest, _) = self._files.popitem(last=False)
            held -= len(oldest)
