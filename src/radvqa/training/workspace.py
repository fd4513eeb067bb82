"""The folder that a recipe writes: checkpoints while it runs, a model when it ends."""

import json
import shutil
from pathlib import Path
from typing import Any

from radvqa.errors import DataError
from radvqa.manifest import MANIFEST

_UNFINISHED = "unfinished"


def open_workspace(out: Path, settings: dict[str, Any]) -> Path:
    """The folder for checkpoints, inside `out`. Only a stopped run with the same settings may be there."""
    work = out / _UNFINISHED
    record = work / "settings.json"
    wanted = json.dumps(settings, sort_keys=True, default=str)
    if record.exists() and not (out / MANIFEST).exists():
        if record.read_text(encoding="utf-8") != wanted:
            raise DataError(f"{out}: holds a stopped run with other settings; choose another folder")
    elif out.exists() and any(out.iterdir()):
        raise DataError(f"{out}: is not empty; choose a new folder")
    work.mkdir(parents=True, exist_ok=True)
    record.write_text(wanted, encoding="utf-8")
    return work


def close_workspace(out: Path) -> None:
    """Drop the checkpoints, once the manifest is written."""
    shutil.rmtree(out / _UNFINISHED)
