"""From training rows and their sights to the generator's two files."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor

from radvqa.model.default import Model
from radvqa.model.generating.generator import SENTENCES, WEIGHTS
from radvqa.model.seeing import Sight
from radvqa.training.default.rows import Row
from radvqa.training.default.settings import Settings
from radvqa.training.generator.grammar import read_grammar
from radvqa.training.generator.lessons import Lessons
from radvqa.training.generator.network import QuestionNetwork
from radvqa.training.loop import Training, warmup_cosine

_BATCH, _RATE = 128, 8e-3


def train_generator(
    model: Model,
    rows: Sequence[Row],
    sights: Mapping[str, Sight],
    settings: Settings,
    device: torch.device,
    checkpoint: Path | None,
) -> None:
    """Write the decoder into `model.folder`, with those of our sentences that the model understands."""
    seen = {row.example.image_id: sights[row.example.image_id] for row in rows}
    beliefs = {image: model.beliefs(sight) for image, sight in seen.items()}
    entries = read_grammar()
    understood = [e for e in entries if e.sentence.is_understood(model.questions.read(e.sentence.text))]
    # A barely trained reader may understand none; the folder must be whole even so.
    lessons = Lessons(understood or entries, rows, beliefs)
    embeddings = torch.tensor(np.array([sight.embedding for sight in seen.values()]), device=device).float()
    vectors = torch.tensor(
        np.array([believed.vector for believed in beliefs.values()]), device=device
    ).float()

    torch.manual_seed(settings.seed)
    network = QuestionNetwork(len(lessons.words), embeddings.shape[1], vectors.shape[1]).to(device)

    def batches() -> tuple[Tensor, ...]:
        return torch.split(lessons.draw(), _BATCH)

    def loss(batch: Tensor) -> Tensor:
        words = lessons.texts[batch[:, 2]]
        images, requests, _ = batch.to(device).T
        return network.loss(embeddings[images], vectors[images], requests, words[:, words.any(0)].to(device))

    optimizer = torch.optim.AdamW(network.parameters(), _RATE)
    steps = settings.generator_epochs * len(batches())
    Training(
        "question generator", network, optimizer, batches, loss,
        settings.generator_epochs, settings.seed, scheduler=warmup_cosine(optimizer, max(steps, 1)),
        max_gradient_norm=5, checkpoint=checkpoint,
    ).run()  # fmt: skip

    weights = {
        name: array for name, array in network.state_dict().items() if not name.startswith("posterior")
    }
    (model.folder / WEIGHTS).write_bytes(
        save({name: array.half().cpu().numpy() for name, array in weights.items()})
    )
    stored = {"words": lessons.words, "sentences": [entry.sentence.to_dict() for entry in understood]}
    (model.folder / SENTENCES).write_text(json.dumps(stored, separators=(",", ":")), encoding="utf-8")
