"""Which anatomical plane a slice lies in, and which way up it is shown."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radvqa.images.turns import Turn

# The planes across the patient's left-right, front-back and head-foot directions, in DICOM and NIfTI alike.
PLANES = ("sagittal", "coronal", "axial")

# Routine axial slices of the head are tilted by up to about this much.
_MOST_TILT_DEGREES = 25
# For each plane, where the picture's right and its bottom lie, on axes to the patient's left, back and head.
_STANDARD = np.array([[(0, 1, 0), (0, 0, -1)], [(1, 0, 0), (0, 0, -1)], [(1, 0, 0), (0, 1, 0)]])


def plane_across(normal: NDArray[Any]) -> str | None:
    """None for an oblique slice, and for a normal of no length."""
    nearest = int(np.abs(normal).argmax())
    aligned = abs(normal[nearest]) > math.cos(math.radians(_MOST_TILT_DEGREES)) * np.linalg.norm(normal)
    return PLANES[nearest] if aligned else None


def turn_to_standard(directions: NDArray[np.float64]) -> Turn:
    """What puts the patient's right or front at the left, and the front or head at the top.

    `directions` are those of the picture's right and its bottom. An oblique slice that is standard for
    any plane within 60 degrees of it stays as it is, so that a series near 45 degrees is not split.
    """
    nearness = np.abs(np.cross(*directions))
    turns = [
        _turn(_STANDARD[plane] @ directions.T) for plane in np.argsort(-nearness) if nearness[plane] > 0.5
    ]
    return turns[0] if turns and all(turns) else Turn()


def _turn(agreement: NDArray[np.float64]) -> Turn:
    straight, crossed = agreement.diagonal(), agreement[:, ::-1].diagonal()
    transposed = bool(np.abs(crossed).sum() > np.abs(straight).sum())
    right, down = crossed if transposed else straight
    return Turn(transposed, bool(right < 0), bool(down < 0))
