"""A recipe's steps, each kept in a folder that is named by a hash of its inputs."""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

_DONE = "done"


@dataclass(frozen=True)
class Stages:
    folder: Path

    def run(
        self, name: str, make: Callable[[Path], object], inputs: object, code: Iterable[ModuleType] = ()
    ) -> Path:
        """The stage's folder, which `make` fills unless it already has for these inputs and this code.

        An earlier stage is an input by its folder. A stopped `make` runs again, and finds its checkpoints.
        """
        described = json.dumps([inputs, [*map(_logic_of, code)]], sort_keys=True, default=_plain)
        folder = self.folder / f"{name}-{hashlib.sha256(described.encode()).hexdigest()[:12]}"
        if not (folder / _DONE).exists():
            folder.mkdir(parents=True, exist_ok=True)
            make(folder)
            (folder / _DONE).touch()
        return folder


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return value.name
    if isinstance(value, np.ndarray):
        return hashlib.sha256(value.tobytes()).hexdigest()
    return sorted(value) if isinstance(value, frozenset) else vars(value)


def _logic_of(module: ModuleType) -> str:
    """That of a module, or of a whole package with its data."""
    source = Path(inspect.getfile(module))
    files = sorted(source.parent.rglob("*.*")) if source.stem == "__init__" else [source]
    texts = (
        (file.suffix, file.read_text(encoding="utf-8")) for file in files if file.suffix in (".py", ".toml")
    )
    return "".join(_bare(text) if suffix == ".py" else text for suffix, text in texts)


def _bare(source: str) -> str:
    """Without comments, docstrings, imports and layout, since those change no result."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            body = node.body[ast.get_docstring(node) is not None :]
            node.body = [line for line in body if not isinstance(line, ast.Import | ast.ImportFrom)]
    return ast.unparse(tree)
