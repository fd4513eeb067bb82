"""Where the publishers keep the datasets, and what a whole copy holds."""

from dataclasses import dataclass

from radvqa.datasets import slake, vqa_med, vqa_rad


@dataclass(frozen=True)
class Download:
    """A file to keep under `name` or, with `unpack_to`, a zip whose contents belong in that folder."""

    name: str
    url: str
    unpack_to: str | None = None
    sha256: str | None = None


@dataclass(frozen=True)
class Source:
    """`questions` counts each split, as radvqa reads it."""

    credit: str
    downloads: tuple[Download, ...]
    questions: dict[str, int]


_ZENODO = "https://zenodo.org/records/10499039/files"
_OSF_IMAGES = "https://files.osf.io/v1/resources/89kps/providers/osfstorage/5b21453986d8510011c277bc/?zip="
_SLAKE = "https://huggingface.co/datasets/BoKelvin/SLAKE/resolve/a9083ce6c34ac3ffb17671a605962924d8a8f9e9"

SOURCES = {
    vqa_med.NAME: Source(
        "Ben Abacha, Hasan, Datla, Liu, Demner-Fushman and Müller, CLEF 2019. CC BY 4.0.",
        tuple(
            Download(f"{part}.zip", f"{_ZENODO}/{part}.zip", unpack_to=part)
            for part in (vqa_med.TRAINING, vqa_med.VALIDATION, vqa_med.TEST)
        ),
        {"train": 12_792, "validation": 2_000, "test": 500},
    ),
    vqa_rad.NAME: Source(
        "Lau, Gayen, Ben Abacha and Demner-Fushman, Scientific Data 2018. CC0, as its mirrors state.",
        (
            Download(
                vqa_rad.QUESTIONS,
                "https://osf.io/download/6qdas/",
                sha256="948b7156059b864cf72344fb10669233526b175c243e5a046d20d4201d297a95",
            ),
            Download(f"{vqa_rad.IMAGES}.zip", _OSF_IMAGES, unpack_to=vqa_rad.IMAGES),
        ),
        {"train": 1_605, "validation": 192, "test": 451},
    ),
    slake.NAME: Source(
        "Liu, Zhan, Xu, Ma, Yang and Wu, ISBI 2021. CC BY 4.0, as its mirrors state.",
        (
            *(Download(name, f"{_SLAKE}/{name}") for name in ("train.json", "validation.json", "test.json")),
            Download("imgs.zip", f"{_SLAKE}/imgs.zip", unpack_to=slake.IMAGES),
        ),
        {"train": 4_919, "validation": 1_053, "test": 1_061},
    ),
}
