"""What the two recipes share: their rows, and the model folder that they write."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn

from radvqa.datasets import Dataset, Example
from radvqa.errors import DataError
from radvqa.manifest import Manifest, write_manifest
from radvqa.papers.encoders import ImageEncoder, save_weights
from radvqa.training.loop import History, plot_losses
from radvqa.training.workspace import close_workspace, open_workspace

_NETWORK = "network.safetensors"
_WORDS = "words.json"


def rows_of(datasets: Sequence[Dataset], split: str) -> list[Example]:
    rows = [example for dataset in datasets for example in dataset.splits.get(split, ())]
    if not rows:
        raise DataError(f"{', '.join(dataset.name for dataset in datasets)}: no {split} rows")
    return rows


@dataclass(frozen=True)
class Run:
    """One run of a recipe. `options` is all that decides its result, beside the datasets."""

    kind: str
    out: Path
    datasets: Sequence[Dataset]
    options: dict[str, Any]

    def begin(self) -> Path:
        """Claim the folder, and give the checkpoint's path. Only a stopped run on the same rows goes on."""
        rows = hashlib.sha256(repr(self.datasets).encode()).hexdigest()
        return open_workspace(self.out, {"kind": self.kind, "rows": rows, **self.options}) / "checkpoint.pt"

    def finish(
        self,
        encoder: ImageEncoder,
        network: nn.Module,
        words: dict[str, Any],
        history: History,
        provenance: dict[str, Any],
    ) -> None:
        """`words` holds what builds the network again: its sizes and vocabularies."""
        save_weights(network, self.out / _NETWORK)
        (self.out / _WORDS).write_text(json.dumps(words), encoding="utf-8")
        (self.out / "losses.json").write_text(json.dumps(vars(history)), encoding="utf-8")
        plot_losses(history, self.out / "losses.png")
        settings = {"encoder": encoder.save(self.out), "training": self.options}
        trained_on = {"datasets": {dataset.name: ["train"] for dataset in self.datasets}, **provenance}
        write_manifest(self.out, self.kind, settings, trained_on)
        close_workspace(self.out)


def open_folder(folder: Path, manifest: Manifest, threads: int | None) -> tuple[ImageEncoder, dict[str, Any]]:
    """The encoder, and the `words` that `Run.finish` was given. `threads` holds for the whole process."""
    if threads:
        torch.set_num_threads(threads)
    encoder = ImageEncoder.from_folder(folder, manifest.settings["encoder"])
    return encoder, json.loads((folder / _WORDS).read_bytes())


def load_weights(network: nn.Module, folder: Path) -> None:
    network.load_state_dict(load_file(folder / _NETWORK))
    network.eval().requires_grad_(False)
