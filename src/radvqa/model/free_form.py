"""Questions that are not about the facts: anatomy, side, size, count, findings."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from radvqa.model.draft import Draft
from radvqa.model.questions import Question
from radvqa.model.runtime import Floats, Graph, softmax
from radvqa.model.seeing import Sight

GRAPH = "answers.onnx"
NAMED_DIAGNOSIS = "<a named diagnosis>"
_CANDIDATES = 12
_DISEASE = "disease: "
_DISEASE_TOPICS = ("diagnosis", "normality", "finding")
_DISEASE_WORD = re.compile(
    r"\b(normal|(un)?healthy|mass(es)?|(ab)?normal\w*|lesions?|tumou?rs?|cancers?|nodul\w+|diseases?|patholog\w+"
    r"|o?edema|effusions?|pneumo\w+|atelectasis|infiltrat\w+|infarct\w*|opacit\w+|findings?|symptoms?|cysts?"
    r"|fractures?|enlarge\w*|dilat\w+|widen\w*|shift\w*|fluid|air|enhanc\w+|calcif\w+|\w+(itis|oma|osis|megaly))\b"
)


def asks_if_normal(question: str) -> bool:
    """Whether "yes" would mean that all is well."""
    return bool(re.search(r"\b(normal|healthy)\b", question))


def is_disease_kind(kind: str) -> bool:
    return kind.startswith(_DISEASE)


def _kind(question: Question, guess: str) -> str:
    """Where the liver is and where a tumour is are different kinds of question, with different records."""
    topic = question.intent.topic
    disease = (
        topic in _DISEASE_TOPICS
        or guess == NAMED_DIAGNOSIS
        or _DISEASE_WORD.search(f"{question.text} {guess}")
    )
    return f"{_DISEASE if disease else ''}{topic}, {'yes/no' if question.intent.form == 'yes/no' else 'open'}"


class FreeAnswerer:
    """`answers` has each output of the head as a dataset words it and as we do; several can mean the same."""

    def __init__(self, folder: Path, answers: Sequence[Sequence[str]], diagnoses: Sequence[str]) -> None:
        self._graph = Graph(folder / GRAPH)
        self._wordings, self._texts = zip(*answers, strict=True)
        self._diagnoses = diagnoses
        self._closed = np.isin(self._texts, ("yes", "no"))

    def logits(self, question: Question, sight: Sight) -> list[Floats]:
        """Those of the answers (finite only where they suit the question's form), and of the diagnoses."""
        answers, diagnoses = self._graph(question.words, sight.patches, sight.embedding)
        return [np.where(self._possible(question), answers, -np.inf), diagnoses]

    def draft(
        self, question: Question, sight: Sight, temperatures: Mapping[str, float], *, as_published: bool
    ) -> Draft:
        answer_logits, diagnosis_logits = self.logits(question, sight)
        chances = softmax(answer_logits / temperatures["free"])
        by_text: dict[str, float] = defaultdict(float)
        wording_of: dict[str, str] = {}
        for index in np.argsort(-chances)[:_CANDIDATES]:
            by_text[self._texts[index]] += float(chances[index])
            wording_of.setdefault(self._texts[index], self._wordings[index])
        best = max(by_text, key=by_text.__getitem__)
        named = by_text.pop(NAMED_DIAGNOSIS, 0.0)
        if best == NAMED_DIAGNOSIS:
            diagnoses = softmax(diagnosis_logits / temperatures["diagnosis"])
            by_text = {
                self._diagnoses[i]: named * float(diagnoses[i]) for i in np.argsort(-diagnoses)[:_CANDIDATES]
            }
        elif as_published:
            by_text = {wording_of[text]: chance for text, chance in reversed(by_text.items())}
        return Draft.best_of(by_text, _kind(question, best))

    def _possible(self, question: Question) -> np.ndarray:
        if question.intent.form == "yes/no":
            return self._closed
        if question.intent.form == "choice":
            words = {"both", *re.findall(r"\w+", question.text)}
            named: np.ndarray = (
                np.array([words.issuperset(re.findall(r"\w+", text)) for text in self._texts]) & ~self._closed
            )
            if named.sum() > 2:
                return named
        return ~self._closed
