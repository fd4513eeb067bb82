"""Files in, Scan out: raster, DICOM and NIfTI images, and the one preprocessing that every model sees."""

from radvqa.images.reading import ImageSource, as_scan, read_image
from radvqa.images.scan import AXES, Exam, Header, Scan, View, model_input
from radvqa.images.turns import Turn
from radvqa.images.windows import WINDOWS, Window, parse_window

__all__ = [
    "AXES",
    "WINDOWS",
    "Exam",
    "Header",
    "ImageSource",
    "Scan",
    "Turn",
    "View",
    "Window",
    "as_scan",
    "model_input",
    "parse_window",
    "read_image",
]
