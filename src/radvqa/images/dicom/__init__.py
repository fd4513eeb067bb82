"""DICOM files. Importing this package imports pydicom, which is slow, so it is imported on first use."""

from radvqa.images.dicom.display import read_dicom
from radvqa.images.dicom.placement import Placement, read_placement

__all__ = ["Placement", "read_dicom", "read_placement"]
