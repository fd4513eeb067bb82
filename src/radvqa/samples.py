"""Real radiology images that come with pydicom, so that radvqa can be tried with no data and no network."""

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

# No ultrasound: each one that pydicom ships has a patient's or a hospital's name burned into its pixels.
_FILES = {
    "abdomen-mri": ("Abdominal MRI", "examples_overlay.dcm"),
    "head-ct": ("Head CT", "J2K_pixelrep_mismatch.dcm"),
    "spine-ct": ("CT of a vertebra", "CT_small.dcm"),
    "bone-scan": ("Bone scan", "JPEG2000.dcm"),
}


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    path: Path


def samples() -> list[Sample]:
    """The samples, clearest first."""
    # Not pydicom's get_testdata_file, which downloads what it cannot find.
    folder = Path(str(distribution("pydicom").locate_file("pydicom/data/test_files")))
    return [Sample(name, title, folder / file) for name, (title, file) in _FILES.items()]
