"""Questions about an image, written from what the heads saw, with the answers that asking them gives."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

import numpy as np

from radvqa.errors import QuestionError
from radvqa.images import Scan
from radvqa.model.answerers.structures import sure_structures
from radvqa.model.context import Context
from radvqa.model.draft import Draft, cannot_tell
from radvqa.model.generating.anatomy import propose_anatomy
from radvqa.model.generating.choosing import choose
from radvqa.model.generating.facts import propose_facts
from radvqa.model.generating.findings import propose_findings
from radvqa.model.generating.proposal import Proposal
from radvqa.model.generating.spotters import propose_spotters
from radvqa.model.pipeline import Pipeline
from radvqa.model.questions import parse
from radvqa.ontology.concepts import CONCEPTS
from radvqa.protocols import check_generate_options
from radvqa.results import CATEGORIES, Pair

MAX_QUESTIONS = 50
_TECHNIQUE_SHARE = Fraction(1, 5)
# The free-form head is not asked: its thresholds were fitted on the datasets' questions, not on ours.
_FOR_A_PERSON = Draft("unknown", 0.0, ()).answer(cannot_tell("this question is left to a person"))


class Generator:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def generate(self, scan: Scan, n: int, category: str | None, seed: int, level: str | None) -> list[Pair]:
        check_generate_options(n, category, seed, level)
        if n > MAX_QUESTIONS:
            raise QuestionError(f"n must be {MAX_QUESTIONS} at most; got {n}")
        return self.pairs_for(self._pipeline.look(scan), n, category, seed, level)

    def pairs_for(
        self, context: Context, n: int, category: str | None, seed: int, level: str | None
    ) -> list[Pair]:
        """One question with seed 0 and no level is the most typical one. Any other request is sampled."""
        if not context.is_radiology:
            return []
        proposals = [
            each for each in _proposals(context, level) if category in (None, each.template.category)
        ]
        if (n, seed, level) == (1, 0, None):
            return self._most_typical(proposals, context)
        # The pixels join the seed, or one seed would put the same questions to a whole folder.
        rng = np.random.default_rng([int(seed) % 2**64, zlib.crc32(context.features.pixels.tobytes())])
        # A model without an anatomy head can answer little else.
        share = _TECHNIQUE_SHARE * (1 if context.maps else 2)
        most = n if category else int(n * share)
        pairs = choose(
            proposals, partial(self._drawn, context, rng), n, level=level, most_on_technique=most, rng=rng
        )
        return sorted(pairs, key=lambda pair: CATEGORIES.index(pair.category))

    def _most_typical(self, proposals: list[Proposal], context: Context) -> list[Pair]:
        proposals.sort(key=lambda each: (-each.template.typical, -each.template.worth_at(None) * each.fit))
        pairs = (self._pair(each, each.template.questions(each.concepts)[0], context) for each in proposals)
        return [*islice(filter(None, pairs), 1)]

    def _drawn(
        self, context: Context, rng: np.random.Generator, proposal: Proposal, earlier: Sequence[Pair]
    ) -> Pair | None:
        """In any wording, with its options in any order."""
        concepts = tuple(proposal.concepts[at] for at in rng.permutation(len(proposal.concepts)))
        wordings, asked = proposal.template.questions(concepts), {pair.question for pair in earlier}
        fresh = [wording for wording in wordings if wording not in asked]
        # Only spotters, which differ by their marks, may ask the same again.
        if len(fresh) < len(wordings) and proposal.mark is None:
            return None
        return self._pair(replace(proposal, concepts=concepts), str(rng.choice(fresh or wordings)), context)

    def _pair(self, proposal: Proposal, text: str, context: Context) -> Pair | None:
        template, names = proposal.template, tuple(CONCEPTS[concept].text for concept in proposal.concepts)
        if proposal.for_person:
            return Pair(text, template.category, _FOR_A_PERSON, template.form)
        answer = self._pipeline.answer(parse(text, proposal.mark), context)
        options = names if template.form == "choice" else ()
        if answer.text is None or (options and answer.text not in options):
            return None
        distractors = tuple(wrong for wrong in proposal.distractors if wrong != answer.text)
        return Pair(text, template.category, answer, template.form, options, distractors, proposal.mark)


def _proposals(context: Context, level: str | None) -> Iterator[Proposal]:
    seen = sure_structures(context)
    yield from propose_facts(context, level)
    yield from propose_spotters(context, seen, level)
    yield from propose_anatomy(context, seen, level)
    yield from propose_findings(context)
    yield from (Proposal(name, name, for_person=True) for name in ("largest", "quality"))
