"""Open a model folder with the class that its manifest names."""

from __future__ import annotations

import importlib
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from radvqa.errors import ModelError
from radvqa.manifest import BUNDLED, read_manifest

if TYPE_CHECKING:
    from radvqa.model.default import Model

# By name, so that PyTorch is imported only for a model that needs it.
_CLASSES = {
    "default": ("radvqa.model.default", "Model"),
    "paper-vqa": ("radvqa.papers.vqa.model", "PaperAnswerer"),
    "paper-vqg": ("radvqa.papers.vqg.model", "PaperAsker"),
}
_ADAPTED = ("radvqa.model.adapted", "AdaptedModel")


@overload
def load(folder: None = None, *, threads: int | None = None) -> Model: ...
@overload
def load(folder: str | PathLike[str], *, threads: int | None = None) -> Any: ...
def load(folder: str | PathLike[str] | None = None, *, threads: int | None = None) -> Any:
    """The bundled model, or the one in `folder`. `threads` limits the cores that one call uses."""
    path = BUNDLED if folder is None else Path(folder)
    manifest = read_manifest(path)
    if manifest.kind not in _CLASSES:
        raise ModelError(f"{path}: unknown kind of model {manifest.kind!r}")
    module, name = _ADAPTED if "adapted" in manifest.settings else _CLASSES[manifest.kind]
    try:
        model_class = getattr(importlib.import_module(module), name)
    except ModuleNotFoundError as error:
        raise ModelError(f"a {manifest.kind} model needs {error.name}: install the 'train' extra") from None
    return model_class(path, manifest, threads=threads)
