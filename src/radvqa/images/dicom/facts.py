"""What a DICOM header really states about modality, plane and body region."""

import re

import numpy as np
from numpy.typing import NDArray
from pydicom import uid

from radvqa.images.dicom.file import Attributes
from radvqa.images.geometry import plane_across
from radvqa.images.scan import Header


def _by_term(**terms: str) -> dict[str, str]:
    return {term: name for name, text in terms.items() for term in text.split()}


_MODALITIES = _by_term(
    ct="CT",
    mri="MR",
    xray="CR DX RG PX IO",
    mammogram="MG",
    angiogram="XA",
    fluoroscopy="RF",
    ultrasound="US IVUS",
    nuclear="NM",
    pet="PT",
)
# View Position's terms, then View Code Sequence's SNOMED codes in their old and new forms.
_VIEWS = _by_term(
    ap="AP R-10206 399348003",
    pa="PA R-10214 R-40888 272479007",
    lateral="LL RL LAT LATERAL ML LM R-10224 399260004 R-10228 399352003 R-10236 399173006 R-10232 399198007",
    oblique="RLO LLO",
    cc="CC R-10242 399162004",
    mlo="MLO R-10226 399368009",
)
# Terms that span two regions, such as ABDOMENPELVIS or HIP, are left out: they do not say where a slice is.
_REGIONS = _by_term(
    head="HEAD BRAIN SKULL FACE ORBIT EYE SINUS JAW MAXILLA IAC SELLA TMJ CEREBELLUM CIRCLEOFWILLIS",
    neck="NECK THYROID LARYNX CAROTID",
    chest="CHEST THORAX LUNG HEART MEDIASTINUM RIB STERNUM CORONARYARTERY",
    abdomen="ABDOMEN LIVER KIDNEY PANCREAS SPLEEN GALLBLADDER ADRENAL STOMACH DUODENUM",
    pelvis="PELVIS PROSTATE BLADDER UTERUS OVARY CERVIX RECTUM",
    spine="SPINE CSPINE TSPINE LSPINE SSPINE CTSPINE TLSPINE LSSPINE COCCYX",
    arm="ARM UPPERARM FOREARM SHOULDER HUMERUS ELBOW WRIST HAND FINGER THUMB",
    leg="LEG THIGH FEMUR KNEE PATELLA CALF ANKLE FOOT TOE CALCANEUS",
    breast="BREAST",
    limb="EXTREMITY",
)
_PROJECTED = ("xray", "mammogram", "angiogram", "fluoroscopy")
# In Image Type. Screenshots inherit their tags from the study, whatever they show.
_SCREENSHOT = re.compile(r"SCREEN|DOSE|PROTOCOL")
_NOT_A_SLICE = re.compile(
    r"\b(\w*MIP|MINIP|MNIP|MAX IP|MIN IP|PROJECTION|PJN|VRT?|SSD|CPR|CURVED|\w*RENDER\w*)\b"
)


def stated_header(frame: Attributes) -> Header:
    if _SCREENSHOT.search(_image_type(frame)):
        return Header("dicom")
    modality = _MODALITIES.get(frame.word("Modality"))
    region = _REGIONS.get(re.sub(r"[^A-Z]", "", frame.word("BodyPartExamined")))
    plane = _view(frame) if modality in _PROJECTED else _slice_plane(frame, modality)
    if modality == "xray" and (region == "breast" or plane in ("cc", "mlo")):
        modality = "mammogram"  # taken on a storage plate, and so filed as CR
    return Header("dicom", modality, plane, "breast" if modality == "mammogram" else region)


def may_identify(frame: Attributes, sop_class: str) -> bool:
    if (stated := frame.word("BurnedInAnnotation")) in ("YES", "NO"):
        return stated == "YES"
    return (
        _MODALITIES.get(frame.word("Modality")) == "ultrasound"
        or sop_class in (uid.UltrasoundImageStorage, uid.UltrasoundMultiFrameImageStorage)
        or f"{sop_class}.".startswith(f"{uid.SecondaryCaptureImageStorage}.")
        or bool(frame.word("ConversionType") or _SCREENSHOT.search(_image_type(frame)))
    )


def is_hounsfield(frame: Attributes) -> bool:
    return (
        frame.word("Modality") == "CT"
        and frame.word("RescaleType") in ("", "HU", "US")
        and not is_localizer(frame)
        and (frame.number("BitsAllocated") != 8 or bool(frame.number("RescaleIntercept")))
    )


def is_localizer(frame: Attributes) -> bool:
    return "LOCALIZER" in _image_type(frame)


def slice_normal(frame: Attributes) -> NDArray[np.float64] | None:
    cosines = frame.numbers("ImageOrientationPatient")
    if len(cosines) != 6:
        return None
    normal = np.cross(cosines[:3], cosines[3:]).astype(np.float64)
    return normal if abs(np.linalg.norm(normal) - 1) < 0.05 else None


def _image_type(frame: Attributes) -> str:
    words = (word for name in ("ImageType", "FrameType") for word in frame.words(name))
    return " ".join(words).replace("_", " ")


def _view(frame: Attributes) -> str | None:
    terms = frame.word("ViewPosition"), Attributes(*frame.items("ViewCodeSequence")).word("CodeValue")
    views = {_VIEWS[term] for term in terms if term in _VIEWS}
    return views.pop() if len(views) == 1 else None


def _slice_plane(frame: Attributes, modality: str | None) -> str | None:
    # An MR localizer is a real slice. A CT localizer is a radiograph with an orientation.
    if _NOT_A_SLICE.search(_image_type(frame)) or (is_localizer(frame) and modality != "mri"):
        return None
    normal = slice_normal(frame)
    return None if normal is None or modality == "ultrasound" else plane_across(normal)
