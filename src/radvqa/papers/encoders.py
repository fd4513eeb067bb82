"""The frozen image encoders: DenseNet-121 for answering, ResNet-50 for asking."""

from collections.abc import Iterable
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from safetensors.torch import load_file, save
from torch import Tensor, nn
from tqdm import tqdm

from radvqa.errors import ModelError
from radvqa.images import ImageSource, as_scan, model_input
from radvqa.papers.cache import cached, weights_hash
from radvqa.papers.xrv_weights import read_xrv_weights
from radvqa.training.default.layers import half_precision

# torchvision's ImageNet weights, as the hub serves them.
DENSENET = "densenet121.tv_in1k"
RESNET = "resnet50.tv_in1k"
SIZE = 224
_FILE = "encoder.safetensors"

Preprocessing = Literal["imagenet", "torchxrayvision"]


def save_weights(network: nn.Module, path: Path) -> None:
    # Not `save_file`, whose files only their owner can read.
    path.write_bytes(save({name: value.cpu() for name, value in network.state_dict().items()}))


class ImageEncoder:
    """A convolutional network without its classifier: one pooled vector an image."""

    def __init__(self, name: str, preprocessing: Preprocessing = "imagenet", *, pretrained: bool = False):
        import timm

        self.name, self.preprocessing = name, preprocessing
        channels = 3 if preprocessing == "imagenet" else 1
        network = timm.create_model(name, pretrained=pretrained, num_classes=0, in_chans=channels)
        self.network: nn.Module = network.eval().requires_grad_(False)

    @classmethod
    def from_hub(cls, name: str) -> Self:
        try:
            return cls(name, pretrained=True)
        except OSError as error:
            raise ModelError(f"timm/{name} cannot be downloaded: {str(error).splitlines()[0]}") from None

    @classmethod
    def from_torchxrayvision(cls, path: Path) -> Self:
        encoder = cls("densenet121", "torchxrayvision")
        try:
            encoder.network.load_state_dict(read_xrv_weights(path))
        except RuntimeError:
            raise ModelError(f"{path}: does not hold a torchxrayvision DenseNet-121") from None
        return encoder

    @classmethod
    def from_folder(cls, folder: Path, settings: dict[str, Any]) -> Self:
        encoder = cls(**settings)
        encoder.network.load_state_dict(load_file(folder / _FILE))
        return encoder

    def save(self, folder: Path) -> dict[str, str]:
        """Write the weights, and return the settings that `from_folder` needs."""
        save_weights(self.network, folder / _FILE)
        return {"name": self.name, "preprocessing": self.preprocessing}

    @cached_property
    def fingerprint(self) -> str:
        return weights_hash(self.network)

    @property
    def _device(self) -> torch.device:
        return next(self.network.parameters()).device

    def pixels(self, image: ImageSource) -> NDArray[np.uint8]:
        scan = as_scan(image)
        if self.preprocessing == "imagenet":
            return model_input(scan, SIZE)
        centre = ImageOps.fit(scan.picture.convert("L"), (SIZE, SIZE), Image.Resampling.BILINEAR)
        return np.array(centre)[..., None]

    def normalise(self, pixels: NDArray[np.uint8]) -> Tensor:
        unit = torch.from_numpy(pixels) / 255
        if self.preprocessing == "imagenet":
            return (unit - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
        return (2 * unit - 1) * 1024

    def encode(self, pixels: NDArray[np.uint8]) -> Tensor:
        batch = self.normalise(pixels)[None].permute(0, 3, 1, 2)
        features: Tensor = self.network(batch.to(self._device))[0]
        return features

    def cached_features(self, image: ImageSource, *, half: bool = False) -> Tensor:
        """For training. The key is the encoder's very input, so a changed file or reader is never missed.

        `half` allows bfloat16, whose features are kept apart.
        """
        pixels = self.pixels(image)
        with half_precision(self._device) if half else nullcontext():
            folder = self.fingerprint + ("-bfloat16" if torch.is_autocast_enabled(self._device.type) else "")
            return cached(folder, pixels.tobytes(), lambda: self.encode(pixels).float())

    def features_of(self, images: Iterable[Path]) -> dict[Path, Tensor]:
        paths = tqdm(dict.fromkeys(images), desc="image features", unit="image", mininterval=2)
        return {path: self.cached_features(path) for path in paths}
