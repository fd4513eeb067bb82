"""DICOM files. Importing this package imports pydicom, which is slow, so it is imported on first use."""

from radvqa.images.dicom.display import read_dicom

__all__ = ["read_dicom"]
