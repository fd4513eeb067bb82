"""From PyTorch to int8 ONNX graphs."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn.utils import parametrize

from radvqa.model import free_form, questions, seeing
from radvqa.training.default.free_head import FreeHead
from radvqa.training.default.text import QuestionEncoder
from radvqa.training.default.vision import IMAGE_SIZE, ImageModel


def export_graph(
    module: nn.Module, inputs: Mapping[str, Tensor], path: Path, *, varying: str | None = None
) -> None:
    """Write `module` with int8 weights. The input named `varying` may have any length."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        full = Path(folder) / "float.onnx"
        torch.onnx.export(
            module.eval(), tuple(inputs.values()), full, input_names=list(inputs), opset_version=20,
            dynamo=False, dynamic_axes={varying: {1: "length"}} if varying else None,
        )  # fmt: skip
        logging.disable(logging.WARNING)
        try:
            # Seven-bit weights: with eight, sums saturate on x86 processors without VNNI.
            quantize_dynamic(
                full,
                path,
                ["MatMul", "Gather"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
        finally:
            logging.disable(logging.NOTSET)


def export_images(model: ImageModel, folder: Path) -> None:
    for layer in model.modules():
        for name in ("weight", "bias"):
            if parametrize.is_parametrized(layer, name):
                parametrize.remove_parametrizations(layer, name)
    pixels = torch.zeros(1, IMAGE_SIZE, IMAGE_SIZE, 3, dtype=torch.uint8)
    export_graph(model, {"pixels": pixels}, folder / seeing.GRAPH)


def export_questions(encoder: QuestionEncoder, folder: Path) -> None:
    export_graph(
        encoder, {"ids": encoder.tokenize(["which plane?"])}, folder / questions.GRAPH, varying="ids"
    )
    (folder / questions.TOKENS).write_text(
        "\n".join(encoder.vocabulary) + "\n", encoding="utf-8", newline="\n"
    )


class _Answers(nn.Module):
    def __init__(self, head: FreeHead, diagnoses: nn.Module) -> None:
        super().__init__()
        self.head, self.diagnoses = head, diagnoses

    def forward(self, words: Tensor, patches: Tensor, embedding: Tensor) -> tuple[Tensor, Tensor]:
        return self.head(words, patches), self.diagnoses(embedding)


def export_answers(head: FreeHead, diagnoses: nn.Module, patches: tuple[int, ...], folder: Path) -> None:
    sample = {
        "words": torch.zeros(1, 5, head.word_width),
        "patches": torch.zeros(1, *patches),
        "embedding": torch.zeros(1, 2 * patches[1]),
    }
    export_graph(_Answers(head, diagnoses), sample, folder / free_form.GRAPH, varying="words")
