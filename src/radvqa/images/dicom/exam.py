"""What a DICOM header says of the examination: its body parts, contrast and MR sequence."""

import re

from radvqa.images.dicom import facts
from radvqa.images.dicom.anatomy import stated_anatomy
from radvqa.images.dicom.file import Attributes
from radvqa.images.scan import Exam


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Z0-9])(?:{pattern})(?![A-Z0-9])")


_NO_AGENT = re.compile(r"[\W0_]*|N|N/?A|(NO|NON|NONE|WITHOUT|NATIVE?|PLAIN|OHNE|SANS|UNKNOWN)\b.*")
_AGENT = r"CONTRAST|CON|GAD|GADO|GD|KM|CE|CM|IV|C"
_WITHOUT = _words(
    rf"(NO|NON|PRE|WO|W/O|WITHOUT|OHNE|SANS)[ -]?(IV )?({_AGENT})|(UN|NON[ -]?)ENHANCED|NATIVE?|PLAIN|NCCT"
    r"|(PRE|WO|W/O|WITHOUT)(?![ -]?(OP|FS|FAT|MT|SAT|SCAN|TREAT))|C-(?= |$)"
)
_WITH = _words(
    rf"(POST|W|W/|WITH|MIT|AVEC)[ -]?(IV )?({_AGENT})|CONTRAST|GAD|GADO|GADOLINIUM|GD|KM|CE|CECT|C\+"
    r"|POST(?![ -]?(OP|FOSSA|PROC|TREAT|SURG|STIM|MORTEM|VOID))|\w*\+ ?C"
)
# On MR these also name sequences that need no agent.
_CT_PHASE = _words("ARTERIAL|PORTAL|VENOUS|NEPHROGRAPHIC|CTA|CTPA|ANGIO")
# As in "brain w and wo", which names the whole study.
_BOTH = _words(
    r"(W|W/|WITH)( ?(AND|&|\+|/|-)? ?)(WO|W/O|WITHOUT)|(WO|W/O|WITHOUT) ?(AND|&|\+|/|-)? ?(W|WITH)"
)

_SEQUENCES = {
    "t1": _words(r"[ES]?(3D)?T1(W|WI|FS|SE|TSE|FSE|FFE|TFE|C|CE)?|MP-?RAGE|BRAVO|F?SPGR|VIBE|LAVA|E?THRIVE"),
    "t2": _words(r"[ES]?(3D)?T2(W|WI|FS|SE|TSE|FSE)?(?! ?(\*|STAR))|HASTE|SSFSE"),
    "flair": _words(r"[ES]?(3D|T2)?FLAIR|DARK[ -]?FLUID|DA-FL"),
    "stir": _words("[ES]?STIR"),
    "pd": _words("[ES]?PD(W|FS)?|PROTON DENSITY"),
    "t2star": _words(r"T2 ?(\*W?|STAR)|SWIP?|SWAN|HEMO|MEDIC|MERGE|T2W? ?(GRE|FFE|FL2D|ME2D)"),
    "dwi": _words("[ES]?DWI|DIFF|DIFFUSION|DTI|TRACEW?"),
    "adc": _words("D?ADC|APPARENT DIFFUSION"),
    "mra": _words("(3D|2D)?TOF(3D|2D)?|MRA|MRV"),
}
# "T2 FLAIR" is FLAIR, "T1 FLAIR" is T1-weighted, and an ADC map inherits its source's description.
_OVERRULES = {"flair": "t2", "stir": "t2", "t2star": "t2", "adc": "dwi", "t1": "flair"}
# Maps and inversion recoveries that are not what their names suggest, and spinal levels.
_NO_WEIGHTING = _words(
    r"(T1|T2)? ?MAP(PING)?|(COL)?FA|EADC|TENSOR|PHA|PHASE|TIRM|T\d+ ?- ?[TL]\d\d|[CT]\d-[TL]\d"
)


def stated_exam(frame: Attributes) -> Exam:
    if facts.is_page(frame):
        return Exam()
    modality = frame.word("Modality")
    description = (frame.word("SeriesDescription") or frame.word("ProtocolName")).replace("_", " ")
    return Exam(
        *stated_anatomy(frame),
        contrast=_contrast(frame, description, modality) if modality in ("CT", "MR") else None,
        weighting=_weighting(description) if modality == "MR" else None,
    )


def _contrast(frame: Attributes, description: str, modality: str) -> str | None:
    """A series from before the injection often carries the study's agent, so sources must agree."""
    if _BOTH.search(description):
        return None
    said = set()
    rest, denials = _WITHOUT.subn(" ", description)
    if denials:
        said.add(False)
    if _WITH.search(rest) or (modality == "CT" and _CT_PHASE.search(rest)):
        said.add(True)
    if administered := frame.word("ContrastBolusAgentAdministered"):
        said.add(administered == "YES")
    elif agent := frame.word("ContrastBolusAgent"):
        if not _NO_AGENT.fullmatch(agent):
            said.add(True)
    elif Attributes(*frame.items("ContrastBolusAgentSequence")).word("CodeValue"):
        said.add(True)
    return None if len(said) != 1 else "contrast" if said.pop() else "noncontrast"


def _weighting(description: str) -> str | None:
    named = {name for name, pattern in _SEQUENCES.items() if pattern.search(description)}
    named -= {_OVERRULES.get(name) for name in named}
    if len(named) != 1 or (_NO_WEIGHTING.search(description) and named.isdisjoint(("adc", "flair", "stir"))):
        return None
    return named.pop()
