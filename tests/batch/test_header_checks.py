import io
from dataclasses import replace

import numpy as np
import pytest
from pydicom import Dataset, uid

from radvqa.batch.labelling import describe
from radvqa.images import Header, Scan, read_image
from radvqa.results import Answer, Cause, Labels

AXIAL, CORONAL = [1, 0, 0, 0, 1, 0], [1, 0, 0, 0, 0, -1]


def scan_with(**tags):
    dataset = Dataset()
    dataset.update({"SOPClassUID": uid.CTImageStorage, "Modality": "CT", **tags})
    dataset.set_pixel_data(np.zeros((4, 4), np.uint8), "MONOCHROME2", 8)
    dataset.save_as(file := io.BytesIO(), enforce_file_format=True)
    return read_image(file.getvalue())


def seen(**facts):
    facts = {"modality": "CT", "plane": "axial", "region": None, "organ": None, **facts}
    return Labels(**{fact: Answer(text, text or "", 0.99) for fact, text in facts.items()})


def disputed(tags, *slices):
    return " ".join(describe([scan_with(**tags)] * len(slices), slices[0], slices)["disputed"])


@pytest.mark.parametrize(
    ("stated", "parts", "expected"),
    [
        ("ABDOMENPELVIS", ["brain", "brain"], "region"),
        ("ABDOMENPELVIS", ["chest", "chest"], "region"),
        ("ABDOMENPELVIS", ["chest", "pelvis"], ""),
        ("CHESTABDPELVIS", ["abdomen", "abdomen"], ""),
        ("HIP", ["pelvis", "pelvis"], ""),
        ("HIP", ["chest", "chest"], "region"),
        ("KNEE", ["ankle", "ankle"], "part"),
        ("KNEE", ["elbow", "elbow"], "region"),
        ("LSPINE", ["cervical spine", "cervical spine"], "part"),
        ("HEAD", ["orbit", "orbit"], ""),
        ("EXTREMITY", ["knee", "knee"], ""),
        ("EXTREMITY", ["brain", "brain"], "region"),
        ("WHOLEBODY", ["brain", "brain"], ""),
        ("HEAD", ["chest", None, None], ""),
        # One slice.
        ("CHEST", ["abdomen"], ""),
        ("CHEST", ["pelvis"], ""),
        ("CHEST", ["neck"], ""),
        ("CHEST", ["brain"], "region"),
    ],
)
def test_body_parts(stated, parts, expected):
    assert disputed({"BodyPartExamined": stated}, *(seen(part=part) for part in parts)) == expected


@pytest.mark.parametrize(
    ("stated", "region", "expected"),
    [("KNEE", "lower limb", ""), ("KNEE", "upper limb", "region"), ("HEAD", "pelvis", "region")],
)
def test_a_model_without_parts_checks_regions(stated, region, expected):
    assert disputed({"BodyPartExamined": stated}, seen(region=region)) == expected


def test_slices_of_air_hide_no_wrong_body_part():
    air = replace(seen(), modality=Answer(None, "CT", 0.5, cause=Cause.NOT_RADIOLOGY))
    assert disputed({"BodyPartExamined": "KNEE"}, seen(part="brain"), air, air) == "region"


MR, DX, AGENT = {"Modality": "MR"}, {"Modality": "DX"}, {"ContrastBolusAgent": "Omnipaque"}


@pytest.mark.parametrize(
    ("tags", "facts", "expected"),
    [
        ({**DX, "BodyPartExamined": "CHEST"}, {"modality": "X-ray", "part": "abdomen"}, "region"),
        ({"ImageOrientationPatient": CORONAL}, {"plane": "frontal"}, ""),
        ({"ImageOrientationPatient": CORONAL}, {"plane": "sagittal"}, "plane"),
        ({**DX, "ViewPosition": "AP"}, {"modality": "X-ray", "plane": "coronal"}, ""),
        (
            {**DX, "ViewPosition": "AP"},
            {"modality": "X-ray", "plane": "frontal", "projection": "PA"},
            "plane",
        ),
        ({"Modality": "PT"}, {"modality": "nuclear medicine"}, ""),
        (AGENT, {"contrast": "without contrast"}, "contrast"),
        (AGENT, {"contrast": "with contrast"}, ""),
        ({"SeriesDescription": "CHEST W/O CONTRAST"}, {"contrast": "with contrast"}, "contrast"),
        (
            {"SeriesDescription": "ABDOMEN W/O CONTRAST"},
            {"contrast": "with contrast", "contrast_route": "oral contrast"},
            "",
        ),
        ({**MR, **AGENT}, {"modality": "MRI", "weighting": "FLAIR", "contrast": "without contrast"}, ""),
        (
            {**MR, **AGENT},
            {"modality": "MRI", "weighting": "T1-weighted", "contrast": "without contrast"},
            "contrast",
        ),
        (
            {**MR, "SeriesDescription": "AX T1 SE"},
            {"modality": "MRI", "weighting": "T2-weighted"},
            "weighting",
        ),
        ({**MR, "SeriesDescription": "AX T2 FLAIR"}, {"modality": "MRI", "weighting": "FLAIR"}, ""),
        ({**MR, "SeriesDescription": "DWI"}, {"modality": "MRI", "weighting": "ADC map"}, ""),
    ],
)
def test_other_facts(tags, facts, expected):
    assert disputed(tags, seen(**facts)) == expected


def test_frames_in_different_planes_get_no_plane():
    scans = [Scan(None, Header("dicom", "ct", plane)) for plane in ("axial", "coronal")]
    row = describe(scans, seen(), [seen(), seen()])
    assert (row["modality"], row["plane"], row["header_plane"], row["disputed"]) == ("CT", None, None, {})
    assert "different planes" in row["note"]


def test_phases_that_differ_get_no_one_contrast():
    phases = [seen(contrast="with contrast"), seen(contrast="without contrast")]
    row = describe([scan_with()] * 2, phases[0], phases, repeats=2)
    assert (row["modality"], row["contrast"]) == ("CT", None)
