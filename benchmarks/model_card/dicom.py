"""Real DICOM images"""

from importlib.resources import files
from pathlib import Path

import radvqa
from benchmarks.model_card.scores import Table
from radvqa import Cause

# One file for each distinct picture, with a model-written description. Left out: other encodings and crops
# of these, fragments of 16 px, and test patterns.
FILES = {
    "693_J2KR.dcm": "head CT, axial",
    "J2K_pixelrep_mismatch.dcm": "CT of the skull base, axial",
    "eCT_Supplemental.dcm": "CT perfusion map of the brain, axial",
    "CT_small.dcm": "CT of a thoracic vertebra, axial, 128 px",
    "bad_sequence.dcm": "CT of a thoracic vertebra, axial",
    "explicit_VR-UN.dcm": "abdominal CT, axial",
    "examples_overlay.dcm": "abdominal MRI, axial",
    "MR2_UNCR.dcm": "shoulder MRI, oblique coronal",
    "MR_small.dcm": "MRI, a crop of 64 px",
    "emri_small.dcm": "MRI, a crop of 64 px",
    "RG1_UNCR.dcm": "chest X-ray, frontal",
    "RG3_UNCR.dcm": "X-ray of the lower leg, frontal",
    "JPEG2000.dcm": "whole-body bone scan",
    "examples_jpeg2k.dcm": "Doppler ultrasound of a lymph node",
    "color-pl.dcm": "Doppler ultrasound of vessels",
    "color3d_jpeg_baseline.dcm": "ultrasound of the heart",
    "JPGLosslessP14SV1_1s_1f_8b.dcm": "ultrasound of the heart",
    "gdcm-US-ALOKA-16.dcm": "ultrasound, two panels",
    "OBXXXX1A.dcm": "ultrasound screen, nearly empty",
}
SHOWN = ("modality", "weighting", "plane", "region", "part")


def report(card):
    # Not pydicom's get_testdata_file, which downloads what it cannot find.
    folders = [Path(str(files("pydicom") / "data" / "test_files")), Path(str(files("data_store") / "data"))]
    paths = {path.name: path for folder in folders for path in folder.glob("*.dcm")}
    rows = []
    for name, description in FILES.items():
        scan = radvqa.read_image(paths[name])
        stated = (scan.header.modality, scan.header.plane, scan.header.region)
        labels = card.model.label(scan)
        cells = [_cell(getattr(labels, fact)) for fact in SHOWN]
        cells.append(", ".join(finding.text for finding in labels.findings))
        if labels.modality.cause == Cause.NOT_RADIOLOGY:
            cells = ["*not radiology*", *["-"] * len(SHOWN)]
        rows.append((f"`{name}`", description, ", ".join(filter(None, stated)), *cells))
    yield Table(
        "The distinct real images of pydicom and pydicom-data",
        ("File", "Shows (model-labelled)", "Header", *map(str.capitalize, SHOWN), "Findings"),
        rows,
        "Labelled from pixels alone. Declined guesses are in brackets. Some rules for declining came "
        "from mistakes on these images, so they are no independent check.",
    )


def _cell(answer):
    return "-" if answer is None else answer.text or f"*({answer.guess})*"
