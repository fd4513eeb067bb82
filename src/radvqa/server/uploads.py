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
    """When full, it forgets the file that has gone unused the longest."""

    def __init__(self, capacity: int = CAPACITY_BYTES, clock: Callable[[], float] = time.monotonic) -> None:
        self._capacity = capacity
        self._clock = clock
        self._files: OrderedDict[str, tuple[bytes, float]] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, content: bytes) -> str:
        key = secrets.token_urlsafe(16)
        with self._lock:
            self._files[key] = (content, self._clock())
            held = sum(len(file) for file, _ in self._files.values())
            while held > self._capacity:
                _, (oldest, _) = self._files.popitem(last=False)
                held -= len(oldest)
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
