"""The one place that imports ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

# Its wheels send telemetry unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


class Graph:
    """An ONNX graph on the CPU. Safe to call from several threads.

    Graphs take one image or question a call: int8 ranges are set from a whole input, so in a batch an answer
    would depend on its neighbours.
    """

    def __init__(self, path: Path, threads: int | None = 1) -> None:
        """One thread suits the small graphs; None means every core."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 3
        # Idle workers would otherwise spin on the cores that the next graph needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        batch = {name: array[None] for name, array in zip(self._inputs, inputs, strict=True)}
        return [output[0] for output in self._session.run(None, batch)]


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits.astype(np.float64) - logits.max(-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(-1, keepdims=True)
    return probabilities
