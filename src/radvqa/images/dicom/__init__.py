"""DICOM files. Importing this package imports pydicom, which is slow, so it is imported on first use."""

import sys

# pydicom imports GDCM, which takes any module or folder named "dl" for Python 2's, and then fails.
_users_dl = sys.modules.get("dl")
sys.modules["dl"] = None  # type: ignore[assignment]
try:
    from pydicom import datadict, dcmread, uid

    from radvqa.images.dicom.display import read_dicom
finally:
    del sys.modules["dl"]
    if _users_dl:
        sys.modules["dl"] = _users_dl

__all__ = ["datadict", "dcmread", "read_dicom", "uid"]
