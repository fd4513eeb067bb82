"""Train the free-form head and the diagnosis votes on the frozen encoder, and export them with the words."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from radvqa.model.encoder import Features
from radvqa.model.folder import TOKENS, VOCABULARY
from radvqa.model.free_form import NAMED_DIAGNOSIS
from radvqa.sources import Record
from radvqa.training.default.diagnoses import DiagnosisHead, lesion_features
from radvqa.training.default.export import export_graph
from radvqa.training.default.free_head import INPUTS, FreeHead, cells_of
from radvqa.training.default.free_rows import FreeRow
from radvqa.training.default.layers import half_precision
from radvqa.training.default.settings import AnswerSettings
from radvqa.training.default.text import TextNetwork
from radvqa.training.loop import Training, warmup_cosine

_INPUTS = (*INPUTS, "embedding")
_IMAGES_A_BATCH, _QUESTIONS_AN_IMAGE, _RATE = 16, 6, 1e-3
_WITHHELD_SHARE, _DIAGNOSIS_SHARE = 0.04, 0.03


class _Answers(nn.Module):
    def __init__(self, head: FreeHead, diagnoses: DiagnosisHead, abnormality: int) -> None:
        super().__init__()
        self.head, self.diagnoses, self.abnormality = head, diagnoses, abnormality

    def forward(self, words: Tensor, *inputs: Tensor) -> dict[str, Tensor]:
        outputs = dict(zip(_INPUTS, inputs, strict=True))
        return {
            "answers": self.head(words, cells_of(outputs)),
            "diagnoses": self.diagnoses(lesion_features(outputs, self.abnormality)),
        }


def train_answers(
    rows: Sequence[FreeRow],
    diagnosed: Mapping[Record, str],
    features: Mapping[Record, Features],
    abnormality: int,
    settings: AnswerSettings,
    folder: Path,
) -> None:
    """`abnormality` is the place, in the findings head, of any abnormality."""

    def tensors(record: Record) -> dict[str, Tensor]:
        return {name: torch.tensor(features[record].outputs[name])[None] for name in _INPUTS}

    torch.manual_seed(settings.seed)
    text = TextNetwork(settings.text_model, {question for row in rows for question in row.questions})
    answers = sorted({("yes", "yes"), ("no", "no"), ("unknown", "unknown")} | {row.answer for row in rows})
    sample = tensors(next(iter(features)))
    count, width = cells_of(sample).shape[1:]
    head = FreeHead(text.width, (count, width), sample["patches"].shape[2], len(answers))
    if rows:
        cells = {record: cells_of(tensors(record))[0] for record in dict.fromkeys(row.record for row in rows)}
        _tune(head, text, rows, cells, answers, settings, folder / "checkpoint.pt")

    voters = diagnosed or {next(iter(features)): "unknown"}
    names = {name: place for place, name in enumerate(sorted(set(voters.values())))}
    lesions = torch.cat([lesion_features(tensors(record), abnormality) for record in voters])
    votes = DiagnosisHead(lesions, torch.tensor([names[name] for name in voters.values()]), len(names))

    ids = text.tokenize(["which plane?"])
    export_graph(text, {"ids": ids}, folder / "questions.onnx", varying="ids")
    inputs = {"words": text(ids)["words"], **sample}
    export_graph(_Answers(head, votes, abnormality), inputs, folder / "answers.onnx", varying="words")
    (folder / TOKENS).write_text("\n".join(text.vocabulary) + "\n", encoding="utf-8", newline="\n")
    (folder / VOCABULARY).write_text(
        json.dumps({"answers": answers, "diagnoses": [*names]}), encoding="utf-8"
    )


def _tune(
    head: FreeHead,
    text: TextNetwork,
    rows: Sequence[FreeRow],
    cells: Mapping[Record, Tensor],
    answers: Sequence[tuple[str, str]],
    settings: AnswerSettings,
    checkpoint: Path,
) -> None:
    words: dict[str, Tensor] = {}
    texts = sorted(
        {question for row in rows for question in row.questions}, key=lambda each: (len(each), each)
    )
    for start in range(0, len(texts), 128):
        ids = text.tokenize(some := texts[start : start + 128])
        words |= {t: w[i != 0] for t, w, i in zip(some, text(ids, ids != 0)["words"], ids, strict=True)}
    by_image: dict[Record, list[FreeRow]] = {}
    for row in rows:
        by_image.setdefault(row.record, []).append(row)
    number = {answer: place for place, answer in enumerate(answers)}
    draws = torch.tensor([*map(_draws, by_image.values())])
    records, steps = [*by_image], max(1, int(draws.sum()) // _IMAGES_A_BATCH)

    def batches() -> Iterator[Tensor]:
        yield from torch.multinomial(draws, steps * _IMAGES_A_BATCH, replacement=True).view(steps, -1)

    def loss(batch: Tensor) -> Tensor:
        rng, chosen = random.Random(int(torch.randint(2**31, ()))), [records[i] for i in batch.tolist()]
        drawn = [
            (place, words[rng.choice(row.questions)], number[row.answer])
            for place, own in enumerate(by_image[record] for record in chosen)
            for row in rng.sample(own, min(len(own), _QUESTIONS_AN_IMAGE))
        ]
        images, questions, wanted = zip(*drawn, strict=True)
        padded = nn.utils.rnn.pad_sequence([*questions], batch_first=True)
        shown = torch.stack([cells[record] * (rng.random() > _WITHHELD_SHARE) for record in chosen])
        with half_precision(shown.device):
            logits = head(padded, shown, torch.tensor(images), padded[..., 0] != 0)
        return functional.cross_entropy(logits, torch.tensor(wanted), label_smoothing=0.03)

    optimizer = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=0.1, fused=True)
    Training(
        "free-form head", head, optimizer, batches, loss, settings.answer_epochs, settings.seed,
        scheduler=warmup_cosine(optimizer, max(1, steps * settings.answer_epochs)), max_gradient_norm=2.0,
        checkpoint=checkpoint, checkpoint_every=5,
    ).run()  # fmt: skip


def _draws(rows: Sequence[FreeRow]) -> float:
    """As often as it takes to ask all of an image's questions. Asking for a diagnosis is soon learned."""
    if all(row.wording == NAMED_DIAGNOSIS for row in rows):
        return _DIAGNOSIS_SHARE
    return max(len(rows) / _QUESTIONS_AN_IMAGE, 0.5)
