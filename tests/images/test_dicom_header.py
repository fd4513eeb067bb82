import math
from pathlib import Path

import pydicom
import pytest
from pydicom import uid

from radvqa.errors import ImageError
from radvqa.facts.vocabulary import VALUES
from radvqa.images import Header, read_image
from radvqa.images.dicom import anatomy, facts
from tests.images.builders import AXIAL, CORONAL, SAGITTAL, item, write_dicom

PYDICOM_FILES = Path(pydicom.__file__).parent / "data" / "test_files"


def tilted(degrees):
    return [1, 0, 0, 0, round(math.cos(math.radians(degrees)), 6), round(math.sin(math.radians(degrees)), 6)]


def slice_of(modality, cosines, *image_type):
    return {"Modality": modality, "ImageOrientationPatient": cosines, "ImageType": list(image_type) or None}


@pytest.mark.parametrize(
    ("tags", "stated"),
    [
        ({"Modality": "OT"}, (None, None, None)),
        ({"Modality": "PT", "BodyPartExamined": "WHOLEBODY"}, ("pet", None, None)),
        ({"Modality": "CT", "BodyPartExamined": "ABDOMENPELVIS"}, ("ct", None, None)),
        ({"Modality": "MR", "BodyPartExamined": "L_SPINE"}, ("mri", None, "spine")),
        (slice_of("CT", AXIAL), ("ct", "axial", None)),
        (slice_of("CT", CORONAL, "DERIVED", "SECONDARY", "AXIAL"), ("ct", "coronal", None)),
        (slice_of("MR", SAGITTAL, "ORIGINAL", "PRIMARY", "LOCALIZER"), ("mri", "sagittal", None)),
        (slice_of("MR", tilted(20)), ("mri", "axial", None)),
        (slice_of("MR", tilted(30)), ("mri", None, None)),
        (slice_of("MR", tilted(80)), ("mri", "coronal", None)),
        (slice_of("MR", [0] * 6), ("mri", None, None)),
        (slice_of("MR", [1, 0, 0]), ("mri", None, None)),
        (slice_of("CT", CORONAL, "ORIGINAL", "PRIMARY", "LOCALIZER"), ("ct", None, None)),
        (slice_of("MR", AXIAL, "DERIVED", "PRIMARY", "MIP_COR"), ("mri", None, None)),
        (slice_of("CT", AXIAL, "DERIVED", "SECONDARY", "SCREEN SAVE"), (None, None, None)),
        (slice_of("DX", CORONAL), ("xray", None, None)),
        ({"Modality": "DX", "ViewPosition": "PA", "BodyPartExamined": "CHEST"}, ("xray", "pa", "chest")),
        ({"Modality": "CR", "ViewPosition": "LL"}, ("xray", "lateral", None)),
        ({"Modality": "CR", "ViewPosition": "LLD"}, ("xray", None, None)),
        ({"Modality": "CR", "ViewPosition": "CC"}, ("mammogram", "cc", "breast")),
        ({"Modality": "MG", "ViewCodeSequence": [item(CodeValue="R-10226")]}, ("mammogram", "mlo", "breast")),
        (
            {"Modality": "DX", "ViewPosition": "AP", "ViewCodeSequence": [item(CodeValue="272479007")]},
            ("xray", None, None),
        ),
    ],
)
def test_only_what_is_really_stated(tmp_path, tags, stated):
    assert read_image(write_dicom(tmp_path / "a.dcm", **tags)).header == Header("dicom", *stated)


def test_every_name_is_in_the_vocabulary():
    for fact, terms in {
        "modality": facts._MODALITIES,
        "plane": facts._VIEWS,
        "region": {region: region for regions, _ in anatomy._TERMS.values() for region in regions},
    }.items():
        assert {VALUES[name].fact for name in terms.values()} == {fact}


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"Modality": "CT"}, False),
        ({"Modality": "CT", "BurnedInAnnotation": "YES"}, True),
        ({"Modality": "CT", "ImageType": ["DERIVED", "SECONDARY", "SCREEN SAVE"]}, True),
        ({"Modality": "US"}, True),
        ({"Modality": "US", "BurnedInAnnotation": ""}, True),
        ({"Modality": "US", "BurnedInAnnotation": "NO"}, False),
        ({"SOPClassUID": uid.SecondaryCaptureImageStorage}, True),
        ({"SOPClassUID": uid.MultiFrameTrueColorSecondaryCaptureImageStorage}, True),
    ],
)
def test_may_identify(tmp_path, tags, expected):
    assert read_image(write_dicom(tmp_path / "a.dcm", **tags)).may_identify is expected


def test_a_dicomdir_is_no_image():
    with pytest.raises(ImageError, match="a DICOMDIR is an index"):
        read_image(PYDICOM_FILES / "dicomdirtests" / "DICOMDIR")
