"""From the sentences that the decoder wrote to a set of pairs that go well together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from radvqa.facts.vocabulary import AXES, VALUES, Value, primary_values
from radvqa.images import Header
from radvqa.model.beliefs import Beliefs
from radvqa.model.declining import scene_of
from radvqa.model.fact_answers import draft_fact
from radvqa.model.generating.sentences import Sentence, split_words
from radvqa.model.seeing import Sight
from radvqa.results import Cause, Pair

if TYPE_CHECKING:
    from radvqa.model.default import Model

_SURE = 0.85
_SAME_WORDS = 0.7
_DISTRACTORS, _SURELY_WRONG = 3, 0.05
_MODALITY_WORDS = frozenset(("ct", "mri", "mr", "radiograph", "mammogram", "ultrasound", "doppler"))
_FOR_A_PERSON = "cannot tell: the model's answers to this question have not been shown to be reliable"


class Demand(NamedTuple):
    """What a sentence must add to the set, beyond being no near copy."""

    unanswered_share: float = 1.0  # of the pairs, at most; below 1, a question on a fact must be a sure one
    new_subject: bool = False  # nor may it give another answer away
    even: bool = False  # as many "yes" as "no"


# From the most to the least demanding. The first leaves room for a second question on the technique.
DEMANDS = (Demand(0.2, True, True), Demand(0.4, True, True), Demand(0.4, True), Demand(0.4), Demand())


def are_near_copies(one: Sentence, other: Sentence) -> bool:
    if one.intent == other.intent or (one.subject == other.subject and not one.about_fact):
        return True
    ours, theirs = (set(split_words(sentence.text)[:-1]) for sentence in (one, other))
    return len(ours & theirs) >= _SAME_WORDS * len(ours | theirs)


class Chooser:
    """Gathers up to `n` pairs about one image."""

    def __init__(
        self, model: "Model", sight: Sight, header: Header, beliefs: Beliefs, n: int, rng: np.random.Generator
    ) -> None:
        self._model, self._sight, self._header, self._beliefs = model, sight, header, beliefs
        self._n = n
        # A fact in doubt can yield a sure "no" but no sure "yes", so the others have to make up for it.
        in_doubt = beliefs.of(*scene_of(beliefs)) < _SURE
        self._yes_first = in_doubt or rng.random() < 0.5
        self._chosen: dict[Sentence, Pair] = {}

    @property
    def pairs(self) -> list[Pair]:
        return list(self._chosen.values())

    @property
    def is_full(self) -> bool:
        return len(self._chosen) == self._n

    def take_turns(self, queues: Sequence[Sequence[Sentence]], demand: Demand) -> None:
        """One sentence from each queue in turn, until there are enough or no more fit."""
        served = {sentence.category for sentence in self._chosen}
        waiting = [iter(q) for q in sorted(filter(None, queues), key=lambda q: q[0].category in served)]
        while waiting:
            waiting = [
                queue for queue in waiting if not self.is_full and any(self._take(s, demand) for s in queue)
            ]

    def _take(self, sentence: Sentence, demand: Demand) -> bool:
        if any(are_near_copies(sentence, other) for other in self._chosen):
            return False
        if demand.new_subject and any(_spoils(sentence, s) or _spoils(s, sentence) for s in self._chosen):
            return False
        if demand.unanswered_share < 1 and not self._keeps_balance(sentence, demand):
            return False
        question = self._model.questions.read(sentence.text)
        if not sentence.is_understood(question):
            return False
        answer = self._model.answer(self._sight, self._header, question)
        if answer.text is not None and not sentence.about_fact:
            # Their thresholds were fitted on the datasets' own questions, and do not carry over to ours.
            answer = replace(answer, text=None, cause=Cause.CANNOT_TELL, reason=_FOR_A_PERSON)
        self._chosen[sentence] = Pair(
            sentence.text, sentence.category, answer, sentence.form, sentence.options, self._wrong(sentence)
        )
        return True

    def _keeps_balance(self, sentence: Sentence, demand: Demand) -> bool:
        """Judged without reading the sentence, which is the slow step."""
        if not sentence.about_fact:
            return sum(pair.needs_person for pair in self.pairs) < round(demand.unanswered_share * self._n)
        draft = draft_fact(sentence.intent, self._beliefs)
        if draft.confidence < _SURE or self._model.limits.confidence_objection(draft):
            return False
        if draft.affirms and any(
            s.subject == sentence.subject and _affirms(p) for s, p in self._chosen.items()
        ):
            return False  # The answer would be one that the set already has.
        said = [pair.answer.text for pair in self.pairs if pair.answer]
        wants_yes = said.count("no") + self._yes_first > said.count("yes")
        return not demand.even or sentence.form != "yes/no" or draft.affirms == wants_yes

    def _wrong(self, sentence: Sentence) -> tuple[str, ...]:
        if sentence.form != "open" or not sentence.about_fact:
            return ()
        # An axis lists its leaves with like beside like.
        right = _place(self._beliefs.likeliest(sentence.subject))
        nearest = sorted(primary_values(sentence.subject), key=lambda value: abs(_place(value) - right))
        values = [VALUES[name] for name in sentence.values] or nearest
        wrong = [value.text for value in values if self._beliefs.of(value.name, loosely=True) < _SURELY_WRONG]
        return tuple(wrong[:_DISTRACTORS])


def _place(value: Value) -> int:
    return min(map(AXES[value.axis].index, value.leaves))


def _affirms(pair: Pair) -> bool:
    return pair.answer is not None and pair.answer.guess != "no"


def _spoils(one: Sentence, other: Sentence) -> bool:
    """Whether `one` goes over the same ground as `other`, or names the modality that `other` asks for."""
    if one.subject == other.subject:
        return True
    if (one.subject, other.subject, other.form) == ("contrast", "modality", "open"):
        return True  # The answer can be "CT, with contrast".
    return other.subject == "modality" and (
        one.subject == "weighting" or not _MODALITY_WORDS.isdisjoint(split_words(one.text))
    )
