"""Learn which of the true wordings a dataset would use, from its training split."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from radvqa.facts.intent import CONTRAST_ROUTE, FACT_TOPICS
from radvqa.facts.vocabulary import AXES, primary_values
from radvqa.model.beliefs import Beliefs
from radvqa.model.default import Model
from radvqa.model.styles import Style, Wording, context_of, fitting, style_features
from radvqa.training.default.rows import Row, answer_meaning

_STEPS, _DECAY = 150, 3e-4


def fit_style(model: Model, rows: Sequence[Row], beliefs: Mapping[str, Beliefs]) -> Style:
    rows = [row for row in rows if _states_its_fact(row)]
    wordings = _wordings(rows)
    index_of = {wording.text.lower(): index for index, wording in enumerate(wordings)}
    features, masks, targets = [], [], []
    for row in rows:
        target = index_of[row.answer]
        # Taking the row's answer as true leaves only the choice of words to learn. Which facts a question
        # tends to be asked about, the quirk that gives answers away, cannot get in.
        believed = beliefs[row.example.image_id].given(wordings[target].meaning)
        mask = fitting(wordings, context_of(row.intent), believed.likeliest_leaves())
        mask[target] = True
        features.append(style_features(model.questions.read(row.example.question), believed))
        masks.append(mask)
        targets.append(target)
    if not rows:
        return Style([], np.zeros((0, 0), np.float32))
    inputs, hidden = torch.tensor(np.array(features), dtype=torch.float32), ~torch.tensor(np.array(masks))
    weights = torch.zeros(len(wordings), inputs.shape[1], requires_grad=True)
    optimizer = torch.optim.Adam([weights], lr=0.05, weight_decay=_DECAY)
    for _ in range(_STEPS):
        optimizer.zero_grad()
        scores = (inputs @ weights.T).masked_fill(hidden, -1e4)
        torch.autograd.backward(torch.nn.functional.cross_entropy(scores, torch.tensor(targets)))
        optimizer.step()
    return Style(wordings, weights.detach().numpy())


def _states_its_fact(row: Row) -> bool:
    topic = row.intent.topic
    if topic not in FACT_TOPICS or row.intent.form == "yes/no":
        return False
    axis = primary_values("contrast" if topic == CONTRAST_ROUTE else topic)[0].axis
    axes = {"region", "organ"} if axis in ("region", "organ") else {axis}
    return any(
        axis in axes and leaves != set(AXES[axis]) for axis, leaves in answer_meaning(row.answer).items()
    )


def _wordings(rows: Sequence[Row]) -> list[Wording]:
    contexts: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        contexts[row.answer].add(context_of(row.intent))
        spellings[row.answer][row.example.answers[0]] += 1
    return [
        Wording(spellings[answer].most_common(1)[0][0], answer_meaning(answer), frozenset(contexts[answer]))
        for answer in sorted(contexts)
    ]
