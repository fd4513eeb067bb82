"""What a version-1 folder leaves unsaid: the order of its outputs, and the exceptions that were in the code.

Never change the order of these tables.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from radvqa.model.runtime import Floats, Layout

_CONTRASTS = {"none": "none", "iv": "gadolinium"}
# Each axis's leaves, and the class that each now is.
_AXES = {
    "acquisition": {
        **{f"ct/plain/{name}": f"modality:ct/contrast:{name}" for name in ("none", "iv", "oral")},
        "ct/plain/iv+oral": "modality:ct/contrast:iv/contrast:oral",
        "ct/cta/iv": "modality:cta/contrast:iv",
        "ct/myelogram/thecal": "modality:myelogram/contrast:thecal",
        **{
            f"mri/{name}/{then}": f"weighting:{name}/contrast:{now}"
            for name in ("t1", "flair", "mra", "other")
            for then, now in _CONTRASTS.items()
        },
        **{
            f"mri/{name}/none": f"weighting:{name}/contrast:none"
            for name in ("t2", "dwi", "adc", "pd", "stir", "t2star")
        },
        **{name: f"modality:{name}/contrast:none" for name in ("xray", "mammogram")},
        "angiogram/artery": "modality:angiogram/contrast:iv",
        "angiogram/vein": "modality:venogram/contrast:iv",
        **{
            f"fluoroscopy/{name}": f"modality:{name}/contrast:oral"
            for name in ("swallow", "upper-gi", "small-bowel", "enema")
        },
        "ultrasound/plain": "modality:ultrasound/contrast:none",
        "ultrasound/doppler": "modality:doppler/contrast:none",
        "nuclear/plain": "modality:nuclear/contrast:none",
        "nuclear/pet": "modality:pet/contrast:none",
    },
    **{
        kind: {name: f"{kind}:{name}" for name in names.split()}
        for kind, names in {
            "plane": "axial sagittal coronal ap pa lateral oblique longitudinal 3d cc mlo",
            "region": "head neck chest abdomen pelvis spine arm leg breast",
            "organ": "brain face-neck spine lungs heart breast gastrointestinal genitourinary musculoskeletal"
            " vascular",
        }.items()
    },
}
_ALIASES = {
    "part:brain": "organ:brain",
    "part:heart": "organ:heart",
    **{f"part:{name}": f"region:{name}" for name in ("neck", "chest", "abdomen", "pelvis", "breast")},
}
_THIN = "weighting or contrast of body MRI; plane of ultrasound"
_ULTRASOUND, _BODY_MRI = ["modality:ultrasound"], ["modality:mri", "!region:head"]
_SURE_YES_OR_NO = 0.75


def upgrade(
    settings: Mapping[str, Any], vocabulary: dict[str, Any], arrays: dict[str, Floats]
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Layout]]:
    """The schema and scope as version 2 stores them, and the graphs' layouts.

    `vocabulary` and `arrays` are upgraded in place.
    """
    temperatures = settings["temperatures"]
    heads = [
        {"name": axis, "kind": "one-of", "classes": [*leaves.values()], "temperature": temperatures[axis]}
        for axis, leaves in _AXES.items()
    ]
    ends = np.cumsum([len(leaves) for leaves in _AXES.values()])
    parts = {axis: slice(end - len(_AXES[axis]), end) for axis, end in zip(_AXES, ends, strict=True)}
    layouts: dict[str, Layout] = {
        "images": {
            **{axis: (0, part) for axis, part in parts.items()},
            **{name: (number, ...) for number, name in enumerate(("radiology", "embedding", "patches"), 1)},
        },
        "questions": {"words": (2, ...)},
        "answers": {"answers": (0, ...), "diagnoses": (1, ...)},
    }
    arrays |= {f"blind/{axis}": arrays["prior"][part] for axis, part in parts.items()}
    arrays["blind/embedding"], arrays["blind/radiology"] = arrays["mean_embedding"], np.zeros(())
    arrays["blind/patches"] = np.zeros(settings["patches"], np.float32)
    vocabulary["temperatures"] = {"answers": temperatures["free"], "diagnoses": temperatures["diagnosis"]}
    for name, wordings in vocabulary["styles"].items():
        # Its styles do not read the embedding.
        arrays[f"style/{name}"] = np.pad(
            arrays[f"style/{name}"], ((0, 0), (0, len(arrays["mean_embedding"])))
        )
        for wording in wordings:
            meaning = wording["meaning"]
            wording["meaning"] = {axis: [_AXES[axis][leaf] for leaf in meaning[axis]] for axis in meaning}
    scope = {
        "rules": _rules(settings["thresholds"]),
        "least_radiology": settings["least_radiology"],
        "taught_words": vocabulary["taught_words"],
        "plain_words": [*vocabulary["plain_words"], "a", "i", "s", "x"],
    }
    return {"heads": heads, "aliases": _ALIASES}, scope, layouts


def _rules(thresholds: Mapping[str, float]) -> list[dict[str, Any]]:
    rows: list[tuple[str, float | None, list[str]]] = [
        (kind, max(least, _SURE_YES_OR_NO) if kind.endswith("yes/no") else least, [])
        for kind, least in thresholds.items()
        if kind != _THIN
    ]
    thin = thresholds.get(_THIN)
    for kind, least, when in (
        ("weighting", thin, _BODY_MRI),
        ("contrast", thin, _BODY_MRI),
        ("plane", thin, _ULTRASOUND),
        ("region", None, _ULTRASOUND),
        ("organ", None, _ULTRASOUND),
    ):
        rows += [(kind, least, when), (f"{kind}, styled", least, when)]
    return [{"kind": kind, "threshold": least, "when": when, "about": None} for kind, least, when in rows]
