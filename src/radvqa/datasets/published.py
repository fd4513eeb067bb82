"""What the readers of the public datasets share."""

import hashlib
import json
from pathlib import Path
from typing import Any


def collapse(value: object) -> str:
    """Text with single spaces. In VQA-Med a stray tab gives answers away; VQA-RAD has integer answers."""
    return " ".join(str(value).split())


def name_hash(name: str) -> int:
    """SHA-256 as an integer, for splits that anyone can rebuild from file names alone."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest())


def unnested(folder: Path) -> Path:
    """Unpacking a zip by hand often puts its folder inside another of the same name."""
    return folder / folder.name if (folder / folder.name).is_dir() else folder


def json_rows(path: Path) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(path.read_bytes())
    return rows
