"""Result files that replace only themselves.

A run's format has no room for a mark, so a hidden file beside it says what made it.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from radvqa.errors import DataError
from radvqa.files import file_hash, written_whole


@dataclass(frozen=True)
class Output:
    """`maker` differs between any two commands whose results a user would keep apart."""

    path: Path
    maker: str

    def check(self) -> None:
        """Call it before the long part, too."""
        if self.path.is_dir() or not os.access(self.path.parent, os.W_OK):
            raise DataError(f"{self.path}: cannot write a file there")
        if self.path.exists() and not (
            self._receipt.is_file() and self._receipt.read_bytes() == self._seal()
        ):
            raise DataError(
                f"{self.path}: exists and would be overwritten, but is not this command's own unchanged "
                "output; choose another name, or delete it"
            )

    def write(self, text: str) -> None:
        self.check()
        with written_whole(self.path) as partial:
            partial.write_text(text, encoding="utf-8", errors="replace", newline="")
        with written_whole(self._receipt) as partial:
            partial.write_bytes(self._seal())

    @property
    def _receipt(self) -> Path:
        return self.path.with_name(f".{self.path.name}.radvqa")

    def _seal(self) -> bytes:
        return hashlib.sha256(f"{self.maker!a} {file_hash(self.path)}".encode()).hexdigest().encode()
