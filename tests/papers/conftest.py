import numpy as np
import pytest
from PIL import Image

from radvqa.datasets import Dataset, Example

VECTORS = {
    "kidneys": (1, 0, 0, 0),
    "lungs": (9, 1, 0, 0),
    "livers": (1, 0.5, 0, 0),
    "are": (0, 0, 1, 0),
    "were": (0, 0, 1, 0.1),
    "plane": (0, 1, 0, -1),
    "organ": (0, -1, 0, 1),
    "axial": (-1, 1, 0, 0),
    "coronal": (-1, -1, 0, 0),
    "lung": (-1, 0, -1, 0),
}
# A dark image is an axial one of the kidneys, and a bright one a coronal one of the lungs.
ROWS = (
    (("Which plane?", "axial", "plane"), ("Which organ?", "kidneys (both)", "organ")),
    (("Which plane?", "coronal", "plane"), ("Which organ?", "lung, mediastinum, pleura", "organ")),
)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RADVQA_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def vectors():
    import torch

    from radvqa.papers.word_vectors import WordVectors

    return WordVectors(list(VECTORS), torch.tensor(list(VECTORS.values())))


@pytest.fixture
def vector_file(tmp_path):
    lines = [f"{len(VECTORS)} 4", *(" ".join(map(str, (word, *row))) for word, row in VECTORS.items())]
    (tmp_path / "vectors.txt").write_text("\n".join(lines) + "\n")
    return tmp_path / "vectors.txt"


@pytest.fixture
def dataset(tmp_path):
    rng, splits = np.random.default_rng(0), {}
    for split in ("train", "validation", "test"):
        splits[split] = []
        for bright, rows in enumerate(ROWS):
            image = tmp_path / f"{split}{bright}.png"
            Image.fromarray((rng.integers(0, 30, (40, 48)) + 220 * bright).astype(np.uint8)).save(image)
            splits[split] += [Example(image.stem, image, q, (a,), category) for q, a, category in rows]
    return Dataset("table.csv", splits)


@pytest.fixture
def table(dataset, tmp_path):
    lines = ["image,question,answer,category,split"]
    for split, rows in dataset.splits.items():
        lines += [
            f'{row.image.name},{row.question},"{row.answers[0]}",{row.category},{split}' for row in rows
        ]
    (tmp_path / dataset.name).write_text("\n".join(lines) + "\n")
    return tmp_path / dataset.name


@pytest.fixture
def encoder(monkeypatch):
    """A tiny untrained network, which also stands in for the hub's."""
    import torch

    from radvqa.papers.encoders import ImageEncoder

    torch.manual_seed(0)
    tiny = ImageEncoder("test_resnet")
    monkeypatch.setattr(ImageEncoder, "from_hub", lambda name: tiny)
    return tiny
