"""Where a frame's rows and columns run in the patient, from wherever its kind of object keeps that.

Directions are two unit vectors, towards the picture's right and its bottom. Their axes point to the
patient's left, back and head.
"""

import numpy as np
from numpy.typing import NDArray

from radvqa.images.dicom.file import Attributes

_LETTERS = {"L": (1, 0, 0), "R": (-1, 0, 0), "P": (0, 1, 0), "A": (0, -1, 0), "H": (0, 0, 1), "F": (0, 0, -1)}


def cosines(frame: Attributes) -> NDArray[np.float64] | None:
    """Nuclear medicine keeps them with its detector, and ACR-NEMA in a tag that is now retired."""
    detector = Attributes(*frame.items("DetectorInformationSequence")[:1])
    for holder, keyword in (
        (frame, "ImageOrientationPatient"),
        (detector, "ImageOrientationPatient"),
        (frame, "ImageOrientation"),
    ):
        if (directions := _if_square(holder.numbers(keyword))) is not None:
            return directions
    return None


def lettered_directions(frame: Attributes) -> NDArray[np.float64] | None:
    """The main directions from Patient Orientation, which is all that radiographs and captures have."""
    letters = frame.words("PatientOrientation")
    return _if_square([part for word in letters for part in _LETTERS.get(word[:1], ())])


def _if_square(numbers: list[float]) -> NDArray[np.float64] | None:
    if len(numbers) != 6:
        return None
    directions = np.array(numbers, np.float64).reshape(2, 3)
    return directions if abs(np.linalg.norm(np.cross(*directions)) - 1) < 0.05 else None
