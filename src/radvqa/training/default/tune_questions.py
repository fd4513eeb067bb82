"""Teach the question encoder intents, from our own wordings and the datasets' questions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from radvqa.facts.intent import FORMS, OUT_OF_SCOPE, TOPICS, Intent
from radvqa.facts.vocabulary import VALUES
from radvqa.model.questions import clean_question
from radvqa.training.default.free_rows import free_rows
from radvqa.training.default.layers import half_precision
from radvqa.training.default.rows import Row
from radvqa.training.default.settings import Settings
from radvqa.training.default.text import QuestionEncoder
from radvqa.training.loop import History, Training, warmup_cosine
from radvqa.training.wordings import sample_questions

_BATCH_SIZE, _RATE, _HEAD_RATE = 96, 2.5e-4, 2e-3
_VOCABULARY_SAMPLE = 30_000

Labelled = tuple[str, Intent]


def new_encoder(rows: Sequence[Row], settings: Settings) -> QuestionEncoder:
    torch.manual_seed(settings.seed)
    ours = [text for text, _ in sample_questions(min(_VOCABULARY_SAMPLE, settings.questions_an_epoch), 0)]
    theirs = [row.example.question for row in rows] + [
        text for row in free_rows(rows, 0) for text in row.questions
    ]
    return QuestionEncoder(settings.text_model, [*ours, *theirs])


def tune_questions(
    encoder: QuestionEncoder, rows: Sequence[Row], settings: Settings, checkpoint: Path
) -> History:
    published = list(dict.fromkeys((row.example.question, row.intent) for row in rows))
    steps = -(-(settings.questions_an_epoch + 2 * len(published)) // _BATCH_SIZE)

    def batches() -> Iterator[Sequence[Labelled]]:
        questions = [
            *sample_questions(settings.questions_an_epoch, int(torch.randint(2**31, ()))),
            *2 * published,
        ]
        # Questions of like length share a batch, which halves the padding.
        lengths = torch.tensor([len(text) for text, _ in questions]) * (1 + 0.5 * torch.rand(len(questions)))
        groups = torch.split(lengths.argsort(), _BATCH_SIZE)
        for group in torch.randperm(len(groups)).tolist():
            yield [questions[index] for index in groups[group].tolist()]

    heads = [*encoder.sentence.parameters(), *encoder.roles.parameters()]
    optimizer = torch.optim.AdamW(
        [{"params": [*encoder.tuned.parameters()], "lr": _RATE}, {"params": heads, "lr": _HEAD_RATE}], _RATE
    )
    return Training(
        "question encoder", encoder, optimizer, batches, lambda batch: _loss(encoder, batch),
        settings.question_epochs, settings.seed, max_gradient_norm=1.0, checkpoint=checkpoint,
        scheduler=warmup_cosine(optimizer, steps * settings.question_epochs),
    ).run()  # fmt: skip


def _loss(encoder: QuestionEncoder, batch: Sequence[Labelled]) -> Tensor:
    device = encoder.table.device
    ids = encoder.tokenize([clean_question(text) for text, _ in batch]).to(device)
    with half_precision(device):
        sentence, roles, _ = encoder(ids, ids != 0)
    sentence, roles = sentence.float(), roles.float()
    intents = [intent for _, intent in batch]
    topic, form, negated, in_scope = torch.tensor(
        [(TOPICS.index(i.topic), FORMS.index(i.form), i.negated, i.topic != OUT_OF_SCOPE) for i in intents],
        device=device,
    ).T
    role = torch.tensor(
        [[0 if name in i.asked else 1 if name in i.premises else 2 for name in VALUES] for i in intents],
        device=device,
    )
    role_logits = functional.pad(roles.view(len(batch), 2, -1), (0, 0, 0, 1))
    details: Tensor = (
        functional.cross_entropy(sentence[:, len(TOPICS) : -1], form, reduction="none")
        + functional.binary_cross_entropy_with_logits(sentence[:, -1], negated.float(), reduction="none")
        + functional.cross_entropy(role_logits, role, reduction="none").sum(1)
    )
    topic_loss = functional.cross_entropy(sentence[:, : len(TOPICS)], topic, label_smoothing=0.02)
    return topic_loss + torch.mean(details * in_scope)
