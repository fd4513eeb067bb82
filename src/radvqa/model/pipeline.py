"""The steps from an image and a question to an answer, which generating, adapting and training share."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from radvqa.images import Header, Scan
from radvqa.model import policy
from radvqa.model.answerers import ANSWERERS
from radvqa.model.answerers.findings import ANY
from radvqa.model.beliefs import Beliefs, terms
from radvqa.model.context import NO_HEADER, Context
from radvqa.model.draft import Draft, cannot_tell
from radvqa.model.encoder import Features, ImageEncoder
from radvqa.model.folder import ModelFolder
from radvqa.model.free_form import FreeForm
from radvqa.model.questions import Question, TextEncoder
from radvqa.model.styles import Style, Wording, style_inputs
from radvqa.ontology.concepts import kind_of
from radvqa.ontology.intent import FACT_TOPICS, Intent
from radvqa.results import Answer, Cause

_DISPUTED = Cause.UNSURE, "unsure: the dataset's own answers to such questions suggest otherwise"


class Pipeline:
    def __init__(self, folder: ModelFolder, threads: int | None = None) -> None:
        self.folder, self.schema = folder, folder.schema
        self.encoder = ImageEncoder(folder.graph("images", threads), folder.image_size)
        self.text = TextEncoder(folder)

    def look(self, scan: Scan) -> Context:
        return self.context(self.encoder.features(scan), scan.header)

    def context(self, features: Features, header: Header = NO_HEADER) -> Context:
        beliefs, conflicts = policy.weigh_header(Beliefs.from_logits(self.schema, features.outputs), header)
        return Context(features, beliefs, self.folder.scope, header, conflicts)

    @cached_property
    def blind(self) -> Context:
        """That of a withheld image."""
        arrays = self.folder.arrays
        outputs = {name.removeprefix("blind/"): arrays[name] for name in arrays if name.startswith("blind/")}
        return self.context(Features(np.zeros(0, np.uint8), outputs))

    def answer(self, question: Question, context: Context, style: str | None = None) -> Answer:
        return self.decide(self.draft(question, context, style), question, context)

    def decide(self, draft: Draft, question: Question, context: Context) -> Answer:
        objection = policy.objection_to(draft, context, question.intent)
        conflict = policy.conflict_over(draft, context, question.intent)
        return draft.answer(
            objection, "pixels" if conflict else self._source(context.header, question.intent)
        )

    def draft(self, question: Question, context: Context, style: str | None = None) -> Draft:
        intent = question.intent
        if untrained := self._untrained(intent):
            return Draft(
                "unknown", 0.0, (), objection=cannot_tell(f'this model was not trained on "{untrained}"')
            )
        context = context.believing(policy.assuming(intent, context.beliefs))
        draft = ANSWERERS[intent.topic](question, context) if intent.topic in ANSWERERS else None
        if draft is None:
            return self.free_form.draft(question, context, as_published=style is not None)
        return draft if style is None or question.at else self._styled(draft, question, context, style)

    def support(self, draft: Draft, question: Question, context: Context) -> float:
        """The probability that one image gives to a draft that was made from another."""
        if draft.statement and not question.at and not question.intent.either:
            holds = context.beliefs.of_all(draft.statement)
            return holds if draft.affirms else 1 - holds
        again = self.draft(question, context)
        return again.confidence if again.guess == draft.guess else again.others.get(draft.guess, 1e-4)

    @cached_property
    def free_form(self) -> FreeForm:
        return FreeForm(self.folder, self.text)

    @cached_property
    def styles(self) -> dict[str, Style]:
        return {
            name: Style(
                [Wording.from_dict(w, self.schema) for w in stored], self.folder.arrays[f"style/{name}"]
            )
            for name, stored in self.folder.vocabulary["styles"].items()
        }

    def _untrained(self, intent: Intent) -> str | None:
        """A structure or finding that the ontology gained after this model's heads were made."""
        for term in intent.asked:
            kinds = {kind_of(concept) for concept in term.concepts} & {"structure", "finding"}
            if any(map(self.schema.head_for, kinds)) and not any(map(self.schema.find, term.concepts)):
                return policy.text_of(term)
        return None

    def _styled(self, draft: Draft, question: Question, context: Context, style: str) -> Draft:
        intent = question.intent
        if intent.topic in FACT_TOPICS and not intent.unclear:
            if intent.form == "yes/no":
                return draft
            inputs = style_inputs(
                self.text.vector(question.text), context.beliefs, context.features.embedding
            )
            return self.styles[style].reword(draft, intent, context.beliefs, inputs)
        # A dataset's words for places and findings are known only to the free-form head.
        published = self.free_form.draft(question, context, as_published=True)
        if intent.form != "yes/no" or intent.unclear:
            return published
        if draft.objection and all(ANY in term.concepts for term in intent.asked):
            return published  # Teaching images are so seldom normal that the findings head never guesses it.
        # It also knows the dataset's habits, so the mean of both is the better guess.
        word, theirs = (
            draft.guess.partition(",")[0],
            {published.guess: published.confidence, **published.others},
        )
        agreed = (draft.confidence + theirs.get(word, 0)) / 2
        other = "no" if word == "yes" else "yes"
        if agreed >= 0.5:
            doubt = None if published.guess == word else _DISPUTED
            return replace(
                draft,
                guess=word,
                confidence=agreed,
                others={other: 1 - agreed},
                objection=draft.objection or doubt,
            )
        return Draft(other, 1 - agreed, (), {word: agreed}, objection=draft.objection or _DISPUTED)

    def _source(self, header: Header, intent: Intent) -> Literal["pixels", "header"]:
        """The header is the source where it alone would settle the question."""
        name = {"modality": header.modality, "plane": header.plane}.get(intent.topic)
        stated = self.schema.meaning(terms(f"{intent.topic}:{name}") if name else ())
        asked = [self.schema.meaning([term]) for term in intent.asked]
        settled = all(
            meaning.keys() == {head} and len({*meaning[head][mask]}) == 1
            for head, mask in stated.items()
            for meaning in asked
        )
        return "header" if stated and settled else "pixels"
