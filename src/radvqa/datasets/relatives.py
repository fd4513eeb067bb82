"""Which images show the same patient, going by the images themselves."""

import re
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from radvqa.datasets.duplicates import duplicate_groups, fingerprint
from radvqa.errors import ImageError
from radvqa.images import read_image

# What anonymisers write for every patient alike.
_PLACEHOLDER = re.compile(
    r"[\W_0X]*|ANON(YMOUS|YMI[SZ]ED)?|UNKNOWN|NONE|NULL|N/?A|REMOVED|REDACTED"
    r"|DE-?IDENTIFIED|PATIENT ?(ID)?|ID"
)


def shared_marks(images: Sequence[Path]) -> dict[Path, list[str]]:
    """For each image that can be read, marks that it shares with its relatives.

    They may hold a DICOM Patient ID, so they are only for comparing: never store or show one.
    """
    marks, fingerprints = {}, []
    for image in tqdm(images, desc="comparing images", unit="image", leave=False, disable=None, delay=2):
        try:
            scan = read_image(image)
            picture = scan.reduced()
        except ImageError:
            continue  # Whatever needs its pixels will say so.
        marks[image] = _dicom_marks(image) if scan.header.format == "dicom" else []
        fingerprints.append(fingerprint(picture))
    for found, group in zip(marks.values(), duplicate_groups(fingerprints), strict=True):
        found.append(f"picture {group}")
    return marks


def _dicom_marks(image: Path) -> list[str]:
    from radvqa.images.dicom.file import DicomFile
    from radvqa.images.formats import naming_errors, open_file

    with naming_errors(str(image)), open_file(image) as file:
        header = DicomFile(file).attributes
        values = {tag: header.word(tag) for tag in ("PatientID", "StudyInstanceUID", "SeriesInstanceUID")}
    return [f"{tag} {value}" for tag, value in values.items() if not _PLACEHOLDER.fullmatch(value)]
