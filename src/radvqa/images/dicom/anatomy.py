"""The regions and body parts that a DICOM header says were examined."""

import re
from functools import lru_cache

from radvqa.images.dicom.file import Attributes

# The terms, the regions that they span, and the parts that a picture of them may be called.
_TABLE = (
    ("HEAD", "head", "brain skull orbit sinuses temporal-bone jaw"),
    ("BRAIN CEREBELLUM CIRCLEOFWILLIS SELLA PITUITARY", "head", "brain"),
    ("SKULL", "head", "skull brain"),
    ("FACE FACIALBONES MAXILLA NOSE ZYGOMA", "head", "sinuses orbit jaw skull"),
    ("ORBIT EYE", "head", "orbit"),
    ("SINUS SINUSES PARANASALSINUS PARANASALSINUSES", "head", "sinuses"),
    ("JAW MANDIBLE TMJ", "head", "jaw"),
    ("IAC EAR MASTOID TEMPORALBONE", "head", "temporal-bone brain"),
    ("NECK", "neck", "neck c-spine"),
    ("THYROID LARYNX CAROTID", "neck", "neck"),
    ("CHEST THORAX LUNG MEDIASTINUM RIB STERNUM", "chest", "chest heart"),
    ("HEART CARDIAC CORONARYARTERY", "chest", "heart chest"),
    ("ABDOMEN ABDO ABD LIVER KIDNEY PANCREAS SPLEEN", "abdomen", "abdomen"),
    ("GALLBLADDER ADRENAL STOMACH DUODENUM", "abdomen", "abdomen"),
    ("COLON KUB URETER", "abdomen pelvis", "abdomen pelvis"),
    ("AORTA", "chest abdomen", "chest heart abdomen"),
    ("CAP TRUNK", "chest abdomen pelvis", "chest abdomen pelvis"),
    ("PELVIS PELV PEL", "pelvis", "pelvis hip sacrum"),
    ("PROSTATE BLADDER UTERUS OVARY CERVIX RECTUM", "pelvis", "pelvis"),
    ("SCROTUM TESTIS", "pelvis", "scrotum"),
    ("SPINE WHOLESPINE", "spine", "c-spine t-spine l-spine sacrum"),
    ("CSPINE CERVICALSPINE", "spine", "c-spine"),
    ("TSPINE THORACICSPINE", "spine", "t-spine"),
    ("LSPINE LUMBARSPINE LUMBAR", "spine", "l-spine"),
    ("SSPINE COCCYX", "spine", "sacrum"),
    ("CTSPINE CERVICOTHORACICSPINE", "spine", "c-spine t-spine"),
    ("TLSPINE THORACOLUMBARSPINE", "spine", "t-spine l-spine"),
    ("LSSPINE LUMBOSACRALSPINE", "spine", "l-spine sacrum"),
    ("SACRUM SI SACROILIAC", "spine pelvis", "sacrum pelvis"),
    ("ARM UPPERLIMB UPPEREXTREMITY UPEXM", "arm", "shoulder upper-arm elbow forearm wrist hand"),
    ("SHOULDER", "arm", "shoulder"),
    ("CLAVICLE SCAPULA AC AXILLA", "arm chest", "shoulder chest"),
    ("UPPERARM HUMERUS", "arm", "upper-arm"),
    ("ELBOW", "arm", "elbow"),
    ("FOREARM RADIUS ULNA", "arm", "forearm"),
    ("WRIST", "arm", "wrist"),
    ("HAND FINGER THUMB", "arm", "hand"),
    ("HIP", "pelvis leg", "hip pelvis"),
    ("LEG LOWERLIMB LOWEREXTREMITY LOWEXM", "leg", "hip thigh knee lower-leg ankle foot"),
    ("THIGH FEMUR", "leg", "thigh"),
    ("KNEE PATELLA", "leg", "knee"),
    ("CALF LOWERLEG TIBIA FIBULA TIBFIB", "leg", "lower-leg"),
    ("ANKLE", "leg", "ankle"),
    ("CALCANEUS", "leg", "foot ankle"),
    ("FOOT FEET TOE", "leg", "foot"),
    ("BREAST", "breast", "breast"),
    ("EXTREMITY", "limb", ""),
    ("WHOLEBODY ENTIREBODY", "head neck chest abdomen pelvis spine arm leg", ""),
    # Words that name no part. S makes a plural.
    ("LEFT RIGHT LT RT L R BOTH BILATERAL AND TO JOINT S", "", ""),
)
_TERMS = {
    term: (regions.split(), parts.split()) for terms, regions, parts in _TABLE for term in terms.split()
}
_LONGEST_FIRST = sorted(_TERMS, key=len, reverse=True)
_HEAD_TO_FOOT = ("head", "neck", "chest", "abdomen", "pelvis")
_LONGEST_NAME = 64


def stated_anatomy(frame: Attributes) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Regions and parts, from Body Part Examined or else Anatomic Region Sequence."""
    coded = Attributes(*frame.items("AnatomicRegionSequence")).word("CodeMeaning")
    names = (re.sub("[^A-Z]", "", name) for name in (frame.text("BodyPartExamined").upper(), coded))
    terms = next(filter(None, (_terms_of(name) for name in names if len(name) <= _LONGEST_NAME)), ())
    named = [region for term in terms for region in _TERMS[term][0]]
    # "Chest to pelvis" passes through the abdomen.
    levels = [_HEAD_TO_FOOT.index(region) for region in named if region in _HEAD_TO_FOOT]
    spanned = _HEAD_TO_FOOT[min(levels) : max(levels) + 1] if levels else ()
    parts = [part for term in terms for part in _TERMS[term][1]]
    if parts:
        parts += [region for region in spanned if region not in named]
    return tuple(dict.fromkeys((*spanned, *named))), tuple(dict.fromkeys(parts))


@lru_cache(maxsize=1024)
def _terms_of(name: str) -> tuple[str, ...] | None:
    """CHESTABDPELVIS is three terms. None unless every letter is accounted for."""
    if not name:
        return ()
    for term in _LONGEST_FIRST:
        if name.startswith(term) and (rest := _terms_of(name[len(term) :])) is not None:
            return term, *rest
    return None
