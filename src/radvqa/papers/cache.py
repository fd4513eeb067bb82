"""Frozen encoders' outputs, kept on disk under a hash of everything that went into them."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from radvqa.files import written_whole


def weights_hash(module: nn.Module) -> str:
    digest = hashlib.sha256()
    for value in module.state_dict().values():
        digest.update(value.cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


def cached(encoder_hash: str, content: bytes, compute: Callable[[], Tensor]) -> Tensor:
    home = Path(os.environ.get("RADVQA_CACHE") or platformdirs.user_cache_path("radvqa", appauthor=False))
    path = home / "papers" / encoder_hash / f"{hashlib.sha256(content).hexdigest()}.safetensors"
    try:
        # Cloned, or each loaded tensor would keep its file mapped.
        return load_file(path)["value"].clone()
    except (FileNotFoundError, SafetensorError):
        pass
    with torch.no_grad():
        value = compute().cpu().contiguous()
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as partial:
        save_file({"value": value}, partial)
    return value
