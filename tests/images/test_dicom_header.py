import math
from pathlib import Path

import pydicom
import pytest
from pydicom import uid

from radvqa.errors import ImageError
from radvqa.images import Exam, Header, read_image
from radvqa.images.dicom import anatomy, facts
from radvqa.images.dicom.exam import stated_exam
from radvqa.images.dicom.file import Attributes
from radvqa.images.dicom.series import contrast_key
from radvqa.ontology.concepts import CONCEPTS
from tests.images.builders import AXIAL, CORONAL, SAGITTAL, item, write_dicom

PYDICOM_FILES = Path(pydicom.__file__).parent / "data" / "test_files"


def tilted(degrees):
    return [1, 0, 0, 0, round(math.cos(math.radians(degrees)), 6), round(math.sin(math.radians(degrees)), 6)]


def slice_of(modality, cosines, *image_type):
    return {"Modality": modality, "ImageOrientationPatient": cosines, "ImageType": list(image_type) or None}


def detected(kind):
    detector = item(ImageOrientationPatient=CORONAL)
    return {**slice_of("NM", None, "ORIGINAL", "PRIMARY", kind), "DetectorInformationSequence": [detector]}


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
        (slice_of("CT", SAGITTAL, "DERIVED", "SECONDARY", "REF_SURVIEW"), ("ct", None, None)),
        ({**slice_of("CT", AXIAL), "SeriesDescription": "Low dose PE protocol"}, ("ct", "axial", None)),
        (detected("RECON TOMO"), ("nuclear", "coronal", None)),
        (detected("WHOLE BODY"), ("nuclear", None, None)),
        ({"Modality": "MR", "ImageOrientation": SAGITTAL}, ("mri", "sagittal", None)),
        ({"Modality": "MR", "PatientOrientation": ["P", "F"]}, ("mri", "sagittal", None)),
        ({"Modality": "MR", "PatientOrientation": ["PL", "F"]}, ("mri", None, None)),
        ({"Modality": "MR", "AnatomicRegionSequence": [item(CodeMeaning="Knee")]}, ("mri", None, "leg")),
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
        assert {f"{fact}:{name}" for name in terms.values()} <= CONCEPTS.keys()


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"Modality": "CT"}, False),
        ({"Modality": "CT", "BurnedInAnnotation": "YES"}, True),
        ({"Modality": "CT", "ImageType": ["DERIVED", "SECONDARY", "SCREEN SAVE"]}, True),
        ({"Modality": "MR", "BurnedInAnnotation": "NO", "RecognizableVisualFeatures": "YES"}, True),
        ({"Modality": "MR", "RecognizableVisualFeatures": "NO"}, False),
        ({"Modality": "US"}, True),
        ({"Modality": "US", "BurnedInAnnotation": ""}, True),
        ({"Modality": "US", "BurnedInAnnotation": "NO"}, False),
        ({"SOPClassUID": uid.SecondaryCaptureImageStorage}, True),
        ({"SOPClassUID": uid.MultiFrameTrueColorSecondaryCaptureImageStorage}, True),
    ],
)
def test_may_identify(tmp_path, tags, expected):
    assert read_image(write_dicom(tmp_path / "a.dcm", **tags)).may_identify is expected


@pytest.mark.parametrize(
    "tags",
    [
        *(
            {"ImageType": ["DERIVED", "SECONDARY", kind]}
            for kind in ("CT_SOM5 PROT", "SCREEN SAVE", "DOSE_INFO", "PATIENT_INFO", "RESULTS")
        ),
        *(
            {"SeriesDescription": text}
            for text in ("Dose Report", "Patient Protocol", "Exam Summary", "Dose_Info")
        ),
        {"Manufacturer": "Toshiba", "SeriesNumber": 9000, "ImageType": ["DERIVED", "SECONDARY"]},
    ],
)
def test_a_dose_or_summary_page_states_nothing_and_is_flagged(tmp_path, tags):
    study = {"Modality": "CT", "ImageOrientationPatient": AXIAL, "BodyPartExamined": "HEAD"}
    scan = read_image(write_dicom(tmp_path / "a.dcm", BurnedInAnnotation="NO", **study, **tags))
    assert (scan.header, scan.exam, scan.may_identify) == (Header("dicom"), Exam(), True)


def exam(**tags):
    return stated_exam(Attributes(item(**tags)))


@pytest.mark.filterwarnings("ignore")  # scanners write what the standard forbids
@pytest.mark.parametrize(
    ("text", "regions", "parts"),
    [
        ("ABDOMENPELVIS", "abdomen pelvis", "abdomen pelvis hip sacrum"),
        ("Chest_to_Pelvis", "chest abdomen pelvis", "chest heart pelvis hip sacrum abdomen"),
        ("HIP", "pelvis leg", "hip pelvis"),
        ("L KNEE", "leg", "knee"),
        ("L SPINE", "spine", "l-spine"),
        ("HANDS", "arm", "hand"),
        ("HEADACHE", "", ""),
        ("LEFT", "", ""),
    ],
)
def test_the_body_parts_examined(text, regions, parts):
    assert exam(BodyPartExamined=text) == Exam(tuple(regions.split()), tuple(parts.split()))


@pytest.mark.parametrize(
    ("description", "agent", "contrast"),
    [
        ("", "11 ml Omniscan", "contrast"),
        ("", "NONE", None),
        ("AX T1 +C", "", "contrast"),
        ("t1_tse_tra_post", "", "contrast"),
        ("Abdomen portal venous", "", "contrast"),
        ("HEAD W/O CONTRAST", "", "noncontrast"),
        ("Non-contrast 5mm", "", "noncontrast"),
        ("Thorax nativ", "", "noncontrast"),
        ("PRE CONTRAST", "Omnipaque", None),
        ("BRAIN W AND WO CONTRAST", "", None),
        ("POST FOSSA", "", None),
        ("C-SPINE post-op", "", None),
    ],
)
def test_stated_contrast(description, agent, contrast):
    assert exam(Modality="CT", SeriesDescription=description, ContrastBolusAgent=agent).contrast == contrast


@pytest.mark.parametrize(
    ("weighting", "descriptions"),
    {
        "t1": ["t1_mprage_sag_p2", "Ax T1 FLAIR", "sT1W_3D_TFE", "SAG T1+C", "T1-weighted"],
        "t2": ["t2_tse_tra", "T2W_TSE", "COR SSFSE"],
        "flair": ["Ax T2 FLAIR", "t2_tirm_tra_dark-fluid", "3D_Brain_FLAIR"],
        "stir": ["t2_stir_cor"],
        "pd": ["pd_tse_fs_sag"],
        "t2star": ["Ax T2* GRE", "t2_fl2d_tra_hemo", "SWI_Images", "T2W_FFE"],
        "dwi": ["ep2d_diff_3scan_trace_TRACEW", "Ax DWI b1000"],
        "adc": ["ep2d_diff_3scan_trace_ADC", "ADC map"],
        "mra": ["TOF_3D_multi-slab"],
        None: ["pd+t2_tse_tra", "localizer", "T1 map", "DTI_FA", "t2_tirm_cor", "Sag T1-T12", "AX T12"],
    }.items(),
)
def test_the_sequence_that_a_description_names(weighting, descriptions):
    assert {exam(Modality="MR", SeriesDescription=text).weighting for text in descriptions} == {weighting}
    assert exam(Modality="CT", SeriesDescription=descriptions[0]).weighting is None


def test_echoes_and_their_maps_have_keys_of_their_own():
    def key(dataset):
        dataset.Modality = "MR"
        return contrast_key(Attributes(dataset))

    diffusion = item()
    diffusion.private_block(0x0043, "GEMS_PARM_01", create=True).add_new(0x39, "IS", [1000001000, 8, 0, 0])
    kinds = [item(), item(EchoNumbers=2), item(EchoTime=1.2), item(EchoTime=2.4), item(InversionTime=900)]
    kinds += [item(ImageType=["ORIGINAL", "PRIMARY", word]) for word in ("M", "P", "WATER")] + [diffusion]
    assert len(set(map(key, kinds))) == len(kinds)
    assert key(diffusion) == key(item(DiffusionBValue=995))
    assert key(item(EchoTime=101.8)) == key(item(EchoTime=102.1))


def test_a_dicomdir_is_no_image():
    with pytest.raises(ImageError, match="a DICOMDIR is an index"):
        read_image(PYDICOM_FILES / "dicomdirtests" / "DICOMDIR")
