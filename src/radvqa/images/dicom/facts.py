"""What a DICOM header really states about one frame: its modality, plane and body region."""

import re

import numpy as np
from numpy.typing import NDArray

from radvqa.images.dicom.anatomy import stated_anatomy
from radvqa.images.dicom.file import Attributes
from radvqa.images.dicom.orientation import cosines, lettered_directions
from radvqa.images.geometry import plane_across, turn_to_standard
from radvqa.images.scan import Header
from radvqa.images.turns import Turn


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
_PROJECTED = ("xray", "mammogram", "angiogram", "fluoroscopy")
_TOMOGRAPHIC = ("ct", "mri", "pet")

# These are looked for in Image Type. "CT SOM5 PROT" is Siemens' dose page, and the last two are Philips'.
_PAGE = re.compile(r"SCREEN|DOSE|PROTOCOL|SUMMARY|\b(PROT|REPORT|PATIENT INFO|RESULTS)\b")
_LOCALIZER = re.compile(r"LOCALIZER|SURVIEW|SCOUT|TOPOGRAM|SCANOGRAM")
_NOT_A_SLICE = re.compile(
    r"\b(\w*MIP|MINIP|MNIP|MAX IP|MIN IP|PROJECTION|PJN|VRT?|SSD|CPR|CURVED|\w*RENDER\w*)\b"
)
_PLANAR_NUCLEAR = re.compile(r"\b(STATIC|DYNAMIC|GATED|WHOLE BODY|TOMO)\b")
# In Series Description, where "low dose" and "PE protocol" name real series.
_PAGE_TITLE = re.compile(
    r"\b(DOSE ?(REPORT|INFO|RECORD|SUMMARY|SHEET|PAGE|SCREEN)|DOSIS(BERICHT|INFO)|RAPPORT DE DOSE"
    r"|PATIENT(EN)? ?(PROTO[CK]OL|INFO)|PROTOCOLE PATIENT|(EXAM|EXAMINATION|STUDY) (SUMMARY|REPORT|PROTOCOL$)"
    r"|SCREEN ?(SAVE|SHOT|CAPTURE))|^SUMMARY\b"
)


def stated_header(frame: Attributes) -> Header:
    if is_page(frame):
        return Header("dicom")
    modality = _MODALITIES.get(frame.word("Modality"))
    regions, _ = stated_anatomy(frame)
    # An examination that spans regions does not say where one slice is.
    region = regions[0] if len(regions) == 1 else None
    plane = _view(frame) if modality in _PROJECTED else _slice_plane(frame, modality)
    if modality == "xray" and (region == "breast" or plane in ("cc", "mlo")):
        modality = "mammogram"  # taken on a storage plate, and so filed as CR
    return Header("dicom", modality, plane, "breast" if modality == "mammogram" else region)


def standard_turn(frame: Attributes, header: Header) -> Turn:
    """What shows a frame the standard way up. Nothing, for images that have no one such way."""
    directions = cosines(frame)
    if directions is None and header.modality in (*_TOMOGRAPHIC, *_PROJECTED):
        directions = lettered_directions(frame)
    if directions is None or is_page(frame) or frame.word("AnatomicalOrientationType") == "QUADRUPED":
        return Turn()
    if _is_slice(frame, header.modality):
        return turn_to_standard(directions)
    # Limbs, breasts and side views are each hung in several ways. A frontal view of the trunk has one.
    frontal = plane_across(np.cross(*directions)) == "coronal" and header.plane in (None, "ap", "pa")
    radiograph = header.modality in _PROJECTED or is_localizer(frame)
    trunk = header.region not in ("arm", "leg", "limb", "breast")
    return turn_to_standard(directions) if frontal and radiograph and trunk else Turn()


def is_page(frame: Attributes) -> bool:
    """A screenshot, or a dose or summary page. It inherits its tags from the study, whatever it shows."""
    # Toshiba and Canon mark theirs by the series number alone.
    numbered = frame.number("SeriesNumber") == 9000 and frame.word("Manufacturer").startswith(
        ("TOSHIBA", "CANON")
    )
    return bool(
        _PAGE.search(image_type(frame))
        or _PAGE_TITLE.search(frame.word("SeriesDescription").replace("_", " "))
        or (numbered and "SECONDARY" in image_type(frame))
    )


def is_hounsfield(frame: Attributes) -> bool:
    return (
        frame.word("Modality") == "CT"
        and frame.word("RescaleType") in ("", "HU", "US")
        and not is_localizer(frame)
        and (frame.number("BitsAllocated") != 8 or bool(frame.number("RescaleIntercept")))
    )


def is_localizer(frame: Attributes) -> bool:
    return bool(_LOCALIZER.search(image_type(frame)))


def is_ultrasound(frame: Attributes) -> bool:
    return _MODALITIES.get(frame.word("Modality")) == "ultrasound"


def slice_normal(frame: Attributes) -> NDArray[np.float64] | None:
    directions = cosines(frame)
    return None if directions is None else np.cross(*directions).astype(np.float64)


def image_type(frame: Attributes) -> str:
    words = (word for name in ("ImageType", "FrameType") for word in frame.words(name))
    return " ".join(words).replace("_", " ")


def _view(frame: Attributes) -> str | None:
    terms = frame.word("ViewPosition"), Attributes(*frame.items("ViewCodeSequence")).word("CodeValue")
    views = {_VIEWS[term] for term in terms if term in _VIEWS}
    return views.pop() if len(views) == 1 else None


def _is_slice(frame: Attributes, modality: str | None) -> bool:
    kind = image_type(frame)
    return not (
        modality in (*_PROJECTED, "ultrasound")
        or _NOT_A_SLICE.search(kind)
        # An MR localizer is a real slice. A CT localizer is a radiograph with an orientation.
        or (is_localizer(frame) and modality != "mri")
        or (modality == "nuclear" and _PLANAR_NUCLEAR.search(kind) and "RECON" not in kind)
    )


def _slice_plane(frame: Attributes, modality: str | None) -> str | None:
    directions = cosines(frame)
    # A second letter, as in "PF", tells of a tilt and not of its size.
    if directions is None and modality in _TOMOGRAPHIC and len(frame.text("PatientOrientation")) == 3:
        directions = lettered_directions(frame)
    if directions is None or not _is_slice(frame, modality):
        return None
    return plane_across(np.cross(*directions))
