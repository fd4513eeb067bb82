"""Learn which of the true wordings a dataset would use, from its training split."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from radvqa.model.context import Context
from radvqa.model.pipeline import Pipeline
from radvqa.model.schema import Meaning, Schema
from radvqa.model.styles import Style, Wording, fitting, style_inputs, use_of
from radvqa.sources import Record
from radvqa.sources.answers import answer_terms
from radvqa.training.default.rows import QuestionRow

_STEPS, _DECAY = 150, 3e-4


def fit_style(pipeline: Pipeline, rows: Sequence[QuestionRow], contexts: Mapping[Record, Context]) -> Style:
    rows = [row for row in rows if row.is_fact and row.question.intent.form != "yes/no"]
    rows = [row for row in rows if _meaning(row, pipeline.schema)]
    if not rows:
        return Style([], np.zeros((0, 0), np.float32))
    wordings = _wordings(rows, pipeline.schema)
    index_of = {wording.text.lower(): index for index, wording in enumerate(wordings)}
    features, masks, targets = [], [], []
    for row in rows:
        target, context = index_of[row.answer], contexts[row.record]
        # Taking the row's answer as true leaves only the choice of words to learn. Which facts a question
        # tends to be asked about, the quirk that gives answers away, cannot get in.
        believed = context.beliefs.given(wordings[target].meaning)
        mask = fitting(wordings, use_of(row.question.intent), believed.likeliest_classes())
        mask[target] = True
        features.append(
            style_inputs(pipeline.text.vector(row.question.text), believed, context.features.embedding)
        )
        masks.append(mask)
        targets.append(target)
    inputs, hidden = torch.tensor(np.array(features), dtype=torch.float32), ~torch.tensor(np.array(masks))
    # Only rows with a choice of words teach anything.
    open_to_choice = (~hidden).sum(1) > 1
    inputs, hidden, wanted = (
        inputs[open_to_choice],
        hidden[open_to_choice],
        torch.tensor(targets)[open_to_choice],
    )
    weights = torch.zeros(len(wordings), inputs.shape[1], requires_grad=True)
    optimizer = torch.optim.Adam([weights], lr=0.05, weight_decay=_DECAY)
    for _ in range(_STEPS):
        optimizer.zero_grad()
        scores = (inputs @ weights.T).masked_fill(hidden, -1e4)
        torch.autograd.backward(
            torch.nn.functional.cross_entropy(scores, wanted, reduction="sum") / len(rows)
        )
        optimizer.step()
    return Style(wordings, weights.detach().numpy())


def _meaning(row: QuestionRow, schema: Schema) -> Meaning:
    meaning = schema.meaning(answer_terms(row.answer, row.question.intent.topic, row.declaration))
    return meaning if all(mask.any() for mask in meaning.values()) else {}


def _wordings(rows: Sequence[QuestionRow], schema: Schema) -> list[Wording]:
    """One for each answer, in its commonest spelling and sense."""
    by_answer: dict[str, list[QuestionRow]] = defaultdict(list)
    for row in rows:
        by_answer[row.answer].append(row)
    wordings = []
    for _, own in sorted(by_answer.items()):
        [(text, _)] = Counter(row.example.answers[0] for row in own).most_common(1)
        [(topic, _)] = Counter(row.question.intent.topic for row in own).most_common(1)
        typical = next(row for row in own if row.question.intent.topic == topic)
        wordings.append(
            Wording(text, _meaning(typical, schema), frozenset(use_of(r.question.intent) for r in own))
        )
    return wordings
