"""Which anatomical plane a slice lies in."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The planes across the patient's left-right, front-back and head-foot directions, in DICOM and NIfTI alike.
PLANES = ("sagittal", "coronal", "axial")

# Routine axial slices of the head are tilted by up to about this much.
_MOST_TILT_DEGREES = 25


def plane_across(normal: NDArray[Any]) -> str | None:
    """None for an oblique slice, and for a normal of no length."""
    nearest = int(np.abs(normal).argmax())
    aligned = abs(normal[nearest]) > math.cos(math.radians(_MOST_TILT_DEGREES)) * np.linalg.norm(normal)
    return PLANES[nearest] if aligned else None
