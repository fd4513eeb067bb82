"""Draws the values that a question speaks of, mostly in combinations that occur in practice."""

from collections.abc import Collection, Sequence
from random import Random

from radvqa.facts.vocabulary import VALUES
from radvqa.training.wordings.meaning import compatible
from radvqa.training.wordings.phrases import synonyms

# Values that people ask about most come up this many times as often as the rest.
_COMMON = {
    "ct": 7, "mri": 7, "xray": 6, "ultrasound": 3, "mammogram": 2, "angiogram": 2, "pet": 2, "cta": 2,
    "t1": 4, "t2": 4, "flair": 3, "dwi": 2, "contrast": 4, "noncontrast": 4, "iv-contrast": 2,
    "axial": 4, "sagittal": 4, "coronal": 4, "ap": 3, "pa": 3, "lateral": 3, "frontal": 2,
    "head": 3, "chest": 3, "abdomen": 3, "pelvis": 2, "spine": 2, "brain": 3, "lungs": 2,
}  # fmt: skip
_POOLS: dict[str, list[str]] = {}
for _name, _value in VALUES.items():
    if _name in synonyms():
        _POOLS.setdefault(_value.fact, []).extend([_name] * _COMMON.get(_name, 1))

_RIVALS = {
    "plane": (("axial", "sagittal", "coronal"), ("ap", "pa", "lateral"), ("cc", "mlo")),
    "modality": (("ct", "mri", "xray", "ultrasound"),),
    "weighting": (("t1", "t2", "flair", "dwi"),),
}
_SECTIONS = {"axial", "sagittal", "coronal", "oblique", "3d"}
_PROJECTIONS = {"ap", "pa", "frontal", "lateral", "oblique"}
_PLANES = {
    "ct": _SECTIONS, "mri": _SECTIONS, "xray": _PROJECTIONS, "mammogram": {"cc", "mlo", "lateral"},
    "ultrasound": {"axial", "sagittal", "longitudinal"},
}  # fmt: skip
_HOW_OFTEN_NAMED = {"modality": 0.75, "region": 0.35, "plane": 0.25, "weighting": 0.2, "contrast": 0.15}


def draw_one(pool: str, random: Random) -> str:
    """`pool` is a fact, or the names of values separated by spaces."""
    return random.choice(_POOLS[pool] if pool in _POOLS else pool.split())


def draw_options(pool: str, random: Random) -> list[str]:
    count = random.choice((2, 2, 2, 2, 3, 3, 4))
    if pool in _RIVALS and random.random() < 0.5:
        rivals = random.choice(_RIVALS[pool])
        return random.sample(rivals, min(count, len(rivals)))
    options: list[str] = []
    for _ in range(20):
        name = draw_one(pool, random)
        if name not in options:
            options.append(name)
    return options[:count]


def draw_conjunction(random: Random) -> list[str]:
    """Two to four values of different facts that one image could have."""
    values: list[str] = []
    while len(values) < 2:
        values = draw_beside([], (), random, eagerness=1.5)
    random.shuffle(values)
    return values[:4]


def draw_beside(
    asked: Sequence[str], barred: Collection[str], random: Random, eagerness: float = 1
) -> list[str]:
    """Values of facts that are neither asked nor barred. A few do not suit what is asked, as in real use."""
    taken = {*barred, *(VALUES[name].fact for name in asked)}
    context = [*asked[:1]] if random.random() < 0.9 else []
    values: list[str] = []
    for fact, share in _HOW_OFTEN_NAMED.items():
        if fact not in taken and random.random() < share * eagerness:
            drawn = (draw_one(fact, random) for _ in range(3))
            values += next(([name] for name in drawn if _plausible([*context, *values, name])), [])
    return values


def _plausible(values: list[str]) -> bool:
    planes = {name for name in values if VALUES[name].fact == "plane"}
    allowed = (_PLANES.get("mri" if VALUES[name].fact == "weighting" else name, planes) for name in values)
    return compatible(values) and all(planes <= usual for usual in allowed)
