"""RapidOCR's detector and recogniser, on the models in its wheel. It would download any it could not find."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

# RapidOCR imports ONNX Runtime, whose wheels send telemetry unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidocr import RapidOCR

from radvqa.errors import ModelError

Corners = NDArray[np.float32]  # four of x and y, in pixels, clockwise from the top left

# Below RapidOCR's 0.5: what is doubtful is then put to the recogniser.
_LEAST_DETECTION = 0.3


def detect(picture: Image.Image) -> list[tuple[Corners, float]]:
    """What looks like a line of text in an RGB picture, at the picture's own scale, with a score."""
    found = _engine("Det")(picture)
    return [] if found.boxes is None else list(zip(found.boxes, found.scores, strict=True))


def recognise(line: Image.Image) -> tuple[str, float]:
    """The text of one upright line, with a score."""
    read = _engine("Rec")(line)
    return (read.txts[0], read.scores[0]) if read.txts and read.txts[0].strip() else ("", 0.0)


@cache
def _engine(step: str) -> Any:
    """One engine a step, since choosing the step in a call would change it for other threads too."""
    steps = ("Det", "Cls", "Rec")
    return RapidOCR(
        params={
            **{f"{name}.model_path": _model(name) for name in steps},
            **{f"Global.use_{name.lower()}": name == step for name in steps},
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.log_level": "error",
            "Det.limit_type": "min",
            "Det.limit_side_len": 32,
            "Det.box_thresh": _LEAST_DETECTION,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def _model(step: str) -> str:
    paths = sorted(Path(str(files("rapidocr")), "models").glob(f"*_{step.lower()}_*.onnx"))
    if not paths:
        raise ModelError("RapidOCR's models are missing, so text cannot be found; reinstall rapidocr")
    return str(paths[0])
