"""From the sentences that the decoder wrote to a set of pairs that go well together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from radvqa.facts.vocabulary import VALUES, primary_values
from radvqa.images import Header
from radvqa.model.beliefs import Beliefs
from radvqa.model.fact_answers import draft_fact
from radvqa.model.generator_sentences import Sentence, split_words
from radvqa.model.seeing import Sight
from radvqa.results import Pair

if TYPE_CHECKING:
    from radvqa.model.default import Model

_UNANSWERED_SHARE = 0.4
_SURE = 0.9
_SAME_WORDS = 0.7
_DISTRACTORS, _SURELY_WRONG = 3, 0.05


def are_near_copies(one: Sentence, other: Sentence) -> bool:
    if one.intent == other.intent or (one.subject == other.subject and not one.about_fact):
        return True
    ours, theirs = (set(split_words(sentence.text)[:-1]) for sentence in (one, other))
    return len(ours & theirs) >= _SAME_WORDS * len(ours | theirs)


class Chooser:
    """Gathers up to `n` pairs about one image. `yes_first` breaks ties between a "yes" and a "no"."""

    def __init__(
        self, model: "Model", sight: Sight, header: Header, beliefs: Beliefs, n: int, *, yes_first: bool
    ) -> None:
        self._model, self._sight, self._header, self._beliefs = model, sight, header, beliefs
        self._n, self._yes_first = n, yes_first
        self._chosen: dict[Sentence, Pair] = {}

    @property
    def pairs(self) -> list[Pair]:
        return list(self._chosen.values())

    @property
    def is_full(self) -> bool:
        return len(self._chosen) == self._n

    def take_turns(self, queues: Sequence[Sequence[Sentence]], *, fussy: bool) -> None:
        """One sentence from each queue in turn, until there are enough or no more fit."""
        waiting = [iter(queue) for queue in queues]
        while waiting:
            waiting = [
                queue for queue in waiting if not self.is_full and any(self._take(s, fussy) for s in queue)
            ]

    def _take(self, sentence: Sentence, fussy: bool) -> bool:
        if any(are_near_copies(sentence, other) for other in self._chosen):
            return False
        if fussy and not self._improves_mix(sentence):
            return False
        question = self._model.questions.read(sentence.text)
        if not sentence.is_understood(question):
            return False
        answer = self._model.answer(self._sight, self._header, question)
        self._chosen[sentence] = Pair(
            sentence.text, sentence.category, answer, sentence.form, sentence.options, self._wrong(sentence)
        )
        return True

    def _improves_mix(self, sentence: Sentence) -> bool:
        """Judged without reading the sentence, which is the slow step."""
        if any(_spoils(sentence, other) or _spoils(other, sentence) for other in self._chosen):
            return False
        if not sentence.about_fact:
            unanswered = sum(pair.needs_person for pair in self.pairs)
            return unanswered + 1 <= _UNANSWERED_SHARE * self._n
        draft = draft_fact(sentence.intent, self._beliefs)
        if draft.confidence < _SURE or self._model.limits.confidence_objection(draft):
            return False
        said = [pair.answer.text for pair in self.pairs if pair.answer]
        wants_yes = said.count("no") + self._yes_first > said.count("yes")
        return sentence.form != "yes/no" or draft.affirms == wants_yes

    def _wrong(self, sentence: Sentence) -> tuple[str, ...]:
        if sentence.form != "open" or not sentence.about_fact:
            return ()
        names = sentence.values or [value.name for value in primary_values(sentence.subject)]
        wrong = [VALUES[name].text for name in names if self._beliefs.of(name, loosely=True) < _SURELY_WRONG]
        return tuple(wrong[:_DISTRACTORS])


def _spoils(one: Sentence, other: Sentence) -> bool:
    """Whether `one` goes over the same ground as `other`, or names the modality that `other` asks for."""
    if one.subject == other.subject:
        return True
    names_modality = {"ct", "mri", "mr", "radiograph", "mammogram", "angiogram", "ultrasound"}
    return other.subject == "modality" and (
        one.subject == "weighting" or not names_modality.isdisjoint(split_words(one.text))
    )
