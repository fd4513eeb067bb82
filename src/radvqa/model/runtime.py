"""The one place that imports ONNX Runtime."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import EllipsisType
from typing import Any

# Its wheels send telemetry unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from radvqa.cores import usable_cores

Floats = NDArray[np.floating[Any]]
Arrays = Mapping[str, NDArray[Any]]
# For a graph whose outputs have no names: where each lies, as an output's number and a part of it.
Layout = Mapping[str, tuple[int, slice | EllipsisType]]


class Graph:
    """An ONNX graph on the CPU. Safe to call from several threads.

    Graphs take one image or question a call: int8 ranges are set from a whole input, so in a batch an answer
    would depend on its neighbours.
    """

    def __init__(self, path: Path, threads: int | None = 1, layout: Layout | None = None) -> None:
        """One thread suits the small graphs; None means every core."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        options.log_severity_level = 3
        # Idle workers would otherwise spin on the cores that the next graph needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = self._session.get_outputs()
        self._layout = layout or {node.name: (number, ...) for number, node in enumerate(outputs)}
        self.widths: dict[str, object] = {node.name: node.shape[1] for node in outputs if len(node.shape) > 1}

    def __call__(self, inputs: Arrays) -> dict[str, Floats]:
        """Inputs that the graph does not take are passed over."""
        outputs = self._session.run(None, {name: inputs[name][None] for name in self._inputs})
        return {name: outputs[number][0, part] for name, (number, part) in self._layout.items()}


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits.astype(np.float64) - logits.max(-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(-1, keepdims=True)
    return probabilities


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits.astype(np.float64)))
    return probabilities
