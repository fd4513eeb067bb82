"""Every value that a fact can take.

An image has one *leaf* on each of four axes, such as "mri/t1/iv" on the acquisition axis. A value is a
set of leaves: "MRI" holds all weightings, and "contrast" cuts across CT and MRI. The probability of a value
is the sum over its leaves, so answers about one image cannot contradict each other.
"""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache

AXES: dict[str, tuple[str, ...]] = {
    "acquisition": (
        *(f"ct/plain/{contrast}" for contrast in ("none", "iv", "oral", "iv+oral")),
        *("ct/cta/iv", "ct/myelogram/thecal"),
        *(
            f"mri/{kind}/{contrast}"
            for kind in ("t1", "flair", "mra", "other")
            for contrast in ("none", "iv")
        ),
        # These sequences do not show enhancement.
        *(f"mri/{kind}/none" for kind in ("t2", "dwi", "adc", "pd", "stir", "t2star")),
        *("xray", "mammogram", "angiogram/artery", "angiogram/vein"),
        *(f"fluoroscopy/{study}" for study in ("swallow", "upper-gi", "small-bowel", "enema")),
        *("ultrasound/plain", "ultrasound/doppler", "nuclear/plain", "nuclear/pet"),
    ),
    "plane": (
        "axial",
        "sagittal",
        "coronal",
        "ap",
        "pa",
        "lateral",
        "oblique",
        "longitudinal",
        "3d",
        "cc",
        "mlo",
    ),
    "region": ("head", "neck", "chest", "abdomen", "pelvis", "spine", "arm", "leg", "breast"),
    "organ": (
        *("brain", "face-neck", "spine", "lungs", "heart", "breast"),
        *("gastrointestinal", "genitourinary", "musculoskeletal", "vascular"),
    ),
}


@dataclass(frozen=True)
class Value:
    """`primary` values of one fact exclude each other, and are the answers to an open question about it."""

    name: str
    fact: str
    axis: str
    text: str
    leaves: frozenset[str]
    primary: bool


def matching_leaves(axis: str, patterns: str) -> frozenset[str]:
    return frozenset(
        leaf for leaf in AXES[axis] for pattern in patterns.split() if fnmatchcase(leaf, pattern)
    )


def _values(fact: str, axis: str, primary: bool, *rows: tuple[str, str, str]) -> dict[str, Value]:
    return {
        name: Value(name, fact, axis, text, matching_leaves(axis, patterns), primary)
        for name, text, patterns in rows
    }


VALUES: dict[str, Value] = {
    **_values(
        "modality", "acquisition", True,
        ("ct", "CT", "ct/*"),
        ("mri", "MRI", "mri/*"),
        ("xray", "X-ray", "xray"),
        ("mammogram", "mammography", "mammogram"),
        ("angiogram", "angiography", "angiogram/*"),
        ("fluoroscopy", "fluoroscopy", "fluoroscopy/*"),
        ("ultrasound", "ultrasound", "ultrasound/*"),
        ("nuclear", "nuclear medicine", "nuclear/*"),
    ),
    **_values(
        "modality", "acquisition", False,
        ("cta", "CT angiography", "ct/cta/*"),
        ("myelogram", "CT myelography", "ct/myelogram/*"),
        ("venogram", "venography", "angiogram/vein"),
        ("swallow", "barium swallow", "fluoroscopy/swallow"),
        ("upper-gi", "upper GI series", "fluoroscopy/upper-gi"),
        ("small-bowel", "small bowel follow-through", "fluoroscopy/small-bowel"),
        ("enema", "barium enema", "fluoroscopy/enema"),
        ("doppler", "Doppler ultrasound", "ultrasound/doppler"),
        ("pet", "PET", "nuclear/pet"),
    ),
    **_values(
        "weighting", "acquisition", True,
        ("t1", "T1-weighted", "mri/t1/*"),
        ("t2", "T2-weighted", "mri/t2/*"),
        ("flair", "FLAIR", "mri/flair/*"),
        ("dwi", "diffusion-weighted", "mri/dwi/*"),
        ("adc", "ADC map", "mri/adc/*"),
        ("pd", "proton density", "mri/pd/*"),
        ("stir", "STIR", "mri/stir/*"),
        ("t2star", "T2*-weighted", "mri/t2star/*"),
        ("mra", "MR angiography", "mri/mra/*"),
        ("other-sequence", "another sequence", "mri/other/*"),
    ),
    **_values(
        "contrast", "acquisition", True,
        ("contrast", "with contrast", "*/iv */oral */iv+oral */thecal angiogram/* fluoroscopy/*"),
        ("noncontrast", "without contrast", "*/none xray mammogram ultrasound/* nuclear/*"),
    ),
    **_values(
        "contrast", "acquisition", False,
        ("iv-contrast", "IV contrast", "*/iv */iv+oral angiogram/*"),
        ("oral-contrast", "oral contrast", "*/oral */iv+oral fluoroscopy/*"),
        ("gadolinium", "gadolinium", "mri/*/iv"),
    ),
    **_values(
        "plane", "plane", True,
        ("axial", "axial", "axial"),
        ("sagittal", "sagittal", "sagittal"),
        ("coronal", "coronal", "coronal"),
        ("frontal", "frontal", "ap pa"),
        ("lateral", "lateral", "lateral"),
        ("oblique", "oblique", "oblique"),
        ("longitudinal", "longitudinal", "longitudinal"),
        ("3d", "3D reconstruction", "3d"),
        ("cc", "craniocaudal", "cc"),
        ("mlo", "mediolateral oblique", "mlo"),
    ),
    **_values("plane", "plane", False, ("ap", "AP", "ap"), ("pa", "PA", "pa")),
    **_values(
        "region", "region", True,
        *((name, name, name) for name in ("head", "neck", "chest", "abdomen", "pelvis", "spine", "breast")),
        ("arm", "upper limb", "arm"),
        ("leg", "lower limb", "leg"),
    ),
    **_values("region", "region", False, ("limb", "limb", "arm leg")),
    **_values(
        "organ", "organ", True,
        ("brain", "brain and skull", "brain"),
        ("face-neck", "face, sinuses and neck", "face-neck"),
        ("spinal", "spine and spinal cord", "spine"),
        ("lungs", "lungs and mediastinum", "lungs"),
        ("heart", "heart and great vessels", "heart"),
        ("mammary", "breast", "breast"),
        ("gastrointestinal", "gastrointestinal", "gastrointestinal"),
        ("genitourinary", "genitourinary", "genitourinary"),
        ("musculoskeletal", "musculoskeletal", "musculoskeletal"),
        ("vascular", "vascular and lymphatic", "vascular"),
    ),
}  # fmt: skip

FACTS = tuple(dict.fromkeys(value.fact for value in VALUES.values()))


@cache
def primary_values(fact: str) -> tuple[Value, ...]:
    return tuple(value for value in VALUES.values() if value.fact == fact and value.primary)


# Values that people use loosely for one another. An image of a neighbour is no ground for a confident "no",
# nor for calling a premise or a header false: a CT angiogram is an angiogram to many.
_NEIGHBOURS = {
    "xray": "mammogram fluoroscopy angiogram",
    "angiogram": "cta mra fluoroscopy",
    "fluoroscopy": "xray angiogram",
    "doppler": "ultrasound",
    "coronal": "frontal",
    "frontal": "coronal",
    "sagittal": "lateral longitudinal",
    "lateral": "sagittal mlo",
    "longitudinal": "sagittal coronal",
    "oblique": "mlo",
    "head": "neck",
    "neck": "head spine",
    "abdomen": "pelvis",
    "pelvis": "abdomen",
    "brain": "face-neck",
    "face-neck": "brain",
    "lungs": "heart",
    "heart": "lungs vascular",
    "gastrointestinal": "genitourinary",
    "genitourinary": "gastrointestinal",
    "musculoskeletal": "spinal",
    "vascular": "heart",
}


def loose_leaves(name: str) -> frozenset[str]:
    """The leaves of a value and of its neighbours."""
    return VALUES[name].leaves.union(*(VALUES[other].leaves for other in _NEIGHBOURS.get(name, "").split()))
