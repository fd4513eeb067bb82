"""Frozen encoders' outputs, kept on disk under a hash of everything that went into them."""

import hashlib
from collections.abc import Callable

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from radvqa.caching import cache_folder
from radvqa.files import written_whole


def weights_hash(module: nn.Module) -> str:
    digest = hashlib.sha256()
    for value in module.state_dict().values():
        digest.update(value.cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


def cached(encoder_hash: str, content: bytes, compute: Callable[[], Tensor]) -> Tensor:
    path = cache_folder("papers") / encoder_hash / f"{hashlib.sha256(content).hexdigest()}.safetensors"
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
