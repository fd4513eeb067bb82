"""The head that guesses at any question: size, count, appearance, diagnosis, and a dataset's own answers."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np

from radvqa.model.beliefs import Beliefs, terms
from radvqa.model.context import Context
from radvqa.model.draft import Draft, Objection, cannot_tell
from radvqa.model.folder import ModelFolder
from radvqa.model.questions import Question, TextEncoder
from radvqa.model.runtime import Arrays, Floats, Graph, softmax
from radvqa.ontology.concepts import kind_of
from radvqa.ontology.intent import Intent
from radvqa.ontology.words import words_of

NAMED_DIAGNOSIS = "<a named diagnosis>"
DISEASE = "disease: "
_CANDIDATES, _SURE_SCENE = 12, 0.5
_TOPICS = {"in-view": "anatomy", "list": "anatomy", "at": "anatomy", "where": "position", "side": "position"}
_DISEASE_WORD = re.compile(
    r"\b(normal|(un)?healthy|mass(es)?|(ab)?normal\w*|lesions?|tumou?rs?|cancers?|nodul\w+|diseases?|patholog\w+"
    r"|o?edema|effusions?|pneumo\w+|atelectasis|infiltrat\w+|infarct\w*|opacit\w+|findings?|symptoms?|cysts?"
    r"|fractures?|enlarge\w*|dilat\w+|widen\w*|shift\w*|fluid|air|enhanc\w+|calcif\w+|\w+(itis|oma|osis|megaly))\b"
)


def scene_of(beliefs: Beliefs) -> list[str]:
    """The sort of image: its modality, plane and region."""
    return [beliefs.likeliest(kind).id for kind in ("modality", "plane", "region")]


def subject_of(intent: Intent, beliefs: Beliefs) -> str:
    """A sort of question about a sort of image. What is taught of one does not carry over to another."""
    names = (concept.partition(":")[2] for concept in scene_of(beliefs))
    return " ".join([*names, _TOPICS.get(intent.topic, intent.topic), intent.form])


def _kind(question: Question, guess: str) -> str:
    """Where the liver is and where a tumour is are different kinds of question, with different records."""
    intent = question.intent
    disease = (
        intent.topic in ("diagnosis", "finding")
        or any(kind_of(concept) == "finding" for term in intent.asked for concept in term.concepts)
        or guess == NAMED_DIAGNOSIS
        or _DISEASE_WORD.search(f"{question.text} {guess}")
    )
    topic = _TOPICS.get(intent.topic, intent.topic)
    return f"{DISEASE if disease else ''}{topic}, {'yes/no' if intent.form == 'yes/no' else 'open'}"


class FreeForm:
    """Each answer is known as a dataset words it and as we do; several can mean the same."""

    def __init__(self, folder: ModelFolder, text: TextEncoder) -> None:
        self._folder, self._text = folder, text
        self.wordings, self._texts = zip(*folder.vocabulary["answers"], strict=True)
        self._closed = np.isin(self._texts, ("yes", "no"))

    def logits(self, question: Question, outputs: Arrays) -> dict[str, Floats]:
        """Those of the "diagnoses", and of the "answers": finite only where they suit the question."""
        logits = self._graph({**outputs, "words": self._text.words(question.text)})
        return {**logits, "answers": np.where(self._possible(question), logits["answers"], -np.inf)}

    def draft(self, question: Question, context: Context, *, as_published: bool) -> Draft:
        logits, vocabulary = self.logits(question, context.features.outputs), self._folder.vocabulary
        chances = softmax(logits["answers"] / vocabulary["temperatures"]["answers"])
        by_text: dict[str, float] = defaultdict(float)
        wording_of: dict[str, str] = {}
        for index in np.argsort(-chances)[:_CANDIDATES]:
            by_text[self._texts[index]] += float(chances[index])
            wording_of.setdefault(self._texts[index], self.wordings[index])
        best = max(by_text, key=by_text.__getitem__)
        named = by_text.pop(NAMED_DIAGNOSIS, 0.0)
        if best == NAMED_DIAGNOSIS:
            shares = named * softmax(logits["diagnoses"] / vocabulary["temperatures"]["diagnoses"])
            by_text = {
                vocabulary["diagnoses"][i]: float(shares[i]) for i in np.argsort(-shares)[:_CANDIDATES]
            }
        elif as_published:
            by_text = {wording_of[text]: chance for text, chance in reversed(by_text.items())}
        kind = _kind(question, best)
        return replace(Draft.best_of(by_text, kind), objection=_objection(question, context, kind))

    @cached_property
    def _graph(self) -> Graph:
        return self._folder.graph("answers")

    def _possible(self, question: Question) -> np.ndarray:
        if question.intent.form == "yes/no":
            return self._closed
        if question.intent.form == "choice":
            words = {"both", *words_of(question.text)}
            named: np.ndarray = np.array([words >= own for own in self._words]) & ~self._closed
            if named.sum() > 2:
                return named
        return ~self._closed

    @cached_property
    def _words(self) -> list[set[str]]:
        return [set(words_of(text)) for text in self._texts]


def _objection(question: Question, context: Context, kind: str) -> Objection | None:
    """What no confidence overcomes: the head is sure of things that it was never taught."""
    instead = "; ask what is abnormal, or about one finding" if "finding" in context.maps else ""
    if kind.startswith(DISEASE):
        # One dataset's mix of cases gives a disease away, and the head would call images normal.
        return cannot_tell(f"the model could only guess at this{instead}")
    taught = context.scope.taught_words.get(subject_of(question.intent, context.beliefs))
    if taught is None or context.beliefs.of_all(terms(*scene_of(context.beliefs))) < _SURE_SCENE:
        instead = "; ask what is in view, or where" if "structure" in context.maps else ""
        return cannot_tell(f"the model was not taught such questions on this sort of image{instead}")
    for word in words_of(question.text):
        if word not in taught and word not in context.scope.plain_words:
            return cannot_tell(f'the model was not taught "{word}" on this sort of image')
    return None
