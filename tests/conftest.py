import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("RADVQA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder that holds vqa-med-2019, vqa-rad and slake."""
    if not (DATA / "vqa-med-2019").is_dir():
        pytest.skip("needs the public datasets: set RADVQA_TEST_DATA to the folder that holds them")
    return DATA


@pytest.fixture(scope="session")
def model():
    import radvqa

    return radvqa.load()


@pytest.fixture(scope="session")
def made_up():
    """Builds what is known of an image from made-up outputs: by default a sure axial CT of the abdomen.

    `chances` are by class, and `points` by structure or finding. Every kind of answer needs 90%.
    """
    import numpy as np

    from radvqa.model.beliefs import Beliefs
    from radvqa.model.context import Context
    from radvqa.model.encoder import Features
    from radvqa.model.schema import Schema
    from radvqa.model.scope import Rule, Scope
    from radvqa.ontology.concepts import lineage
    from radvqa.ontology.intent import FACT_TOPICS
    from radvqa.training.default.heads import default_heads

    usual = {"modality:ct/contrast:iv", "plane:axial", "part:abdomen", "display:standard", "window:soft"}
    kinds = (
        *FACT_TOPICS,
        "structure",
        "no structure",
        "structure place",
        "point",
        "finding",
        "finding place",
    )
    cells = (np.stack(np.meshgrid(*2 * [np.arange(16)]), axis=2).reshape(-1, 2) + 0.5) / 16

    def build(chances=(), points=(), rules=()):
        schema, chances, points = Schema(tuple(default_heads())), dict(chances), dict(points)
        outputs = {"radiology": np.array(9.0)}
        for head in schema.heads:
            if head.kind == "one-of":
                own = chances if chances.keys() & head.classes else dict.fromkeys(usual, 1)
                outputs[head.name] = np.log([own.get(name, 1e-6) for name in head.classes])
                continue
            odds = np.array([chances.get(name, 0.999 if name in points else 1e-3) for name in head.classes])
            outputs[head.name] = np.log(odds / (1 - odds))
            maps = outputs[head.map_name] = np.zeros((len(head.classes), len(cells)))
            for concept in points.keys() & head.places:
                bumps = np.max(
                    [14 - 500 * ((cells - point) ** 2).sum(1) for point in points[concept]], axis=0
                )
                for place in map(head.places.get, lineage(concept)):
                    maps[place] = np.maximum(maps[place], bumps)
        scope = Scope([*(Rule(kind, 0.9) for kind in kinds), *rules])
        return Context(Features(np.zeros(0, np.uint8), outputs), Beliefs.from_logits(schema, outputs), scope)

    return build
