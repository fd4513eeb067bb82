"""Where radvqa keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    """A folder in $RADVQA_CACHE, or else in the user's cache folder, that other accounts cannot read."""
    home = Path(os.environ.get("RADVQA_CACHE") or platformdirs.user_cache_path("radvqa", appauthor=False))
    (home / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return home / name
