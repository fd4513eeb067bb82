"""What the answers of VQA-Med 2019 and SLAKE mean."""

import re

from radvqa.facts.meaning import Meaning
from radvqa.facts.vocabulary import AXES, VALUES, matching_leaves

_ACQUISITION = {
    "xr - plain film": "xray",
    "mammograph": "mammogram",
    "an - angiogram": "angiogram/artery",
    "venogram": "angiogram/vein",
    "bas - barium swallow": "fluoroscopy/swallow",
    "ugi - upper gi": "fluoroscopy/upper-gi",
    "sbft - small bowel": "fluoroscopy/small-bowel",
    "be - barium enema": "fluoroscopy/enema",
    "us - ultrasound": "ultrasound/plain",
    "us-d - doppler ultrasound": "ultrasound/doppler",
    "nm - nuclear medicine": "nuclear/plain",
    "pet - positron emission": "nuclear/pet",
    "ct noncontrast": "ct/plain/none",
    "ct with iv contrast": "ct/plain/iv",
    "ct w/contrast (iv)": "ct/plain/iv",
    "ct with gi contrast": "ct/plain/oral",
    "ct with gi and iv contrast": "ct/plain/iv+oral",
    "ct - gi & iv contrast": "ct/plain/iv+oral",
    "cta - ct angiography": "ct/cta/*",
    "ct - myelogram": "ct/myelogram/*",
    "mr - t1w - noncontrast": "mri/t1/none",
    "mr - t1w w/gadolinium": "mri/t1/iv",
    "mr - t1w w/gd (fat suppressed)": "mri/t1/iv",
    "mr - t2 weighted": "mri/t2/*",
    "mr - flair": "mri/flair/none",
    "mr - flair w/gd": "mri/flair/iv",
    "mr - dwi diffusion weighted": "mri/dwi/*",
    "mr - adc map (app diff coeff)": "mri/adc/*",
    "mr - pdw proton density": "mri/pd/*",
    "mr - stir": "mri/stir/*",
    "mr t2* gradient,gre,mpgr,swan,swi": "mri/t2star/*",
    "mra - mr angiography/venography": "mri/mra/*",
    "mr - other pulse seq.": "mri/other/*",
    "mr - fiesta": "mri/other/*",
    "iv": "*/iv",
    "gi and iv": "*/iv+oral",
    "oral and iv": "*/iv+oral",
}
_PLANE = {
    "transverse": "axial",
    "transverse plane": "axial",
    "coronal plane": "coronal ap pa",  # SLAKE's words for a frontal chest film
    "3d reconstruction": "3d",
    "mammo - cc": "cc",
    "mammo - mag cc": "cc",
    "mammo - mlo": "mlo",
    "decubitus": "ap pa lateral",
}
_ORGAN = {
    "skull and contents": "brain",
    "face, sinuses, and neck": "face-neck",
    "spine and contents": "spine",
    "lung, mediastinum, pleura": "lungs",
    "lung": "lungs",
    "lung, heart": "lungs heart",
    "liver": "gastrointestinal",
    "heart and great vessels": "heart",
    "vascular and lymphatic": "vascular",
    "breast": "breast",
}
_REGION = {"pelvic cavity": "pelvis"}

MEANINGS: dict[str, Meaning] = {
    **{name: {value.axis: value.leaves} for name, value in VALUES.items()},
    **{
        wording: {axis: matching_leaves(axis, patterns)}
        for axis, table in zip(AXES, (_ACQUISITION, _PLANE, _REGION, _ORGAN), strict=True)
        for wording, patterns in table.items()
    },
}

_DIRECTIONS = {"left", "right", "upper", "lower", "top", "and"}


def patient_sides(question: str, answer: str) -> str:
    """A lower-case SLAKE answer with the patient's left and right.

    SLAKE answers "where" with a bare direction on the picture: its liver is "left". A side that comes with
    an organ ("left lung") or answers "which side" is already the patient's.
    """
    if not question.lower().startswith(("where", "which is the")):
        return answer
    *organ, place = (part.strip() for part in answer.split(","))
    if not re.search("left|right", place) or not set(place.split()) <= _DIRECTIONS:
        return answer
    place = re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", place)
    if organ and organ[0].endswith(" lung"):
        return f"{place} lung"
    return ", ".join([*organ, f"patient's {place}"])
