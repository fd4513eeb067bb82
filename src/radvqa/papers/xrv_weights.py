"""Read torchxrayvision's weights. They are pickles of whole models, which must not get to run code."""

import pickle
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import torch
from torch import Tensor, nn

from radvqa.errors import ModelError

_REAL = {
    ("__builtin__", "set"),
    ("builtins", "set"),
    ("collections", "OrderedDict"),
    ("torch._utils", "_rebuild_tensor_v2"),
    ("torch._utils", "_rebuild_parameter"),
}


class _Inert(nn.Module):
    """Stands in for every other class or function that the file names. It only holds tensors."""

    def __init__(self, *_: object) -> None:
        super().__init__()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(module, name) if (module, name) in _REAL else _Inert


def _load(file: BinaryIO, **options: Any) -> Any:
    return _Unpickler(file, **options).load()


def read_xrv_weights(path: Path) -> dict[str, Tensor]:
    """The convolutional layers' weights, from a pickled model or its state dict."""
    guarded = SimpleNamespace(__name__=__name__, Unpickler=_Unpickler, load=_load)
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            saved = torch.load(file, map_location="cpu", pickle_module=guarded, weights_only=False)
            state = saved.state_dict() if isinstance(saved, _Inert) else saved
            return {name: value for name, value in state.items() if name.startswith("features.")}
        except Exception:  # A damaged pickle can raise anything.
            raise ModelError(f"{path}: not a torchxrayvision weights file") from None
