"""From all that could be asked to a set that is worth taking."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from radvqa.model.generating.proposal import Proposal
from radvqa.results import Pair

TECHNIQUE = ("modality", "plane")
_SPREAD = 0.25  # of the noise on a log scale, which lets the seed vary the set
# What a question's worth is multiplied by.
_EACH_SPOTTER, _EACH_OF_ITS_KIND, _UNANSWERED, _GIVEN_AWAY, _OUT_OF_TURN = 0.6, 0.3, 0.02, 0.005, 0.2


def choose(
    proposals: Iterable[Proposal],
    pair_for: Callable[[Proposal, Sequence[Pair]], Pair | None],
    n: int,
    *,
    level: str | None,
    most_on_technique: int,
    rng: np.random.Generator,
) -> list[Pair]:
    """Takes the worthiest in turn. `pair_for` gives None for one that the model then declines."""
    worth = {each: each.template.worth_at(level) * each.fit for each in proposals}
    worth = {
        each: value * rng.lognormal(0, _SPREAD) * (_UNANSWERED if each.for_person else 1)
        for each, value in worth.items()
        if value > 0
    }
    chosen: dict[Proposal, Pair] = {}
    due = "no" if rng.random() < 0.5 else "yes"
    while worth and len(chosen) < n:
        best = max(worth, key=lambda each: worth[each] * (1 if each.says in (None, due) else _OUT_OF_TURN))
        del worth[best]
        on_technique = sum(each.template.category in TECHNIQUE for each in (*chosen, best))
        if on_technique > most_on_technique or not (pair := pair_for(best, [*chosen.values()])):
            continue
        chosen[best] = pair
        due = {"yes": "no", "no": "yes", None: due}[best.says]
        for each in worth:
            if each.name == best.name:
                worth[each] *= _EACH_SPOTTER if each.mark else _EACH_OF_ITS_KIND
            worth[each] *= _GIVEN_AWAY if _give_each_other_away(each, best) else 1
    return [*chosen.values()]


def _give_each_other_away(one: Proposal, other: Proposal) -> bool:
    # To ask for the window or the sequence names the modality.
    subjects = {one.subject, other.subject}
    return len(subjects) == 1 or (
        "modality" in subjects and bool(subjects & {"window", "weighting", "contrast"})
    )
