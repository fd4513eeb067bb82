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


def export_graph(
    module: nn.Module, inputs: Mapping[str, Tensor], path: Path, *, varying: str | None = None
) -> None:
    """Write `module`, which returns named outputs, with int8 weights. The input `varying` has any length."""
    for layer in list(module.modules()):
        for name in ("weight", "bias"):
            if parametrize.is_parametrized(layer, name):
                parametrize.remove_parametrizations(layer, name)
    with TemporaryDirectory() as folder, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        full = Path(folder) / "float.onnx"
        torch.onnx.export(
            module.eval(), tuple(inputs.values()), full, input_names=list(inputs), opset_version=20,
            output_names=list(module(*inputs.values())), dynamo=False,
            dynamic_axes={varying: {1: "length"}} if varying else None,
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
