"""A question while it is read, which keeps account of its words."""

import re
from collections.abc import Iterable
from dataclasses import replace

from radvqa.ontology.concepts import kind_of
from radvqa.ontology.grammar.lexicon import Token
from radvqa.ontology.grammar.mentions import Mention, mentions_in, with_ellipses_filled
from radvqa.ontology.intent import FACTS, FREE_TOPICS, Intent, Term
from radvqa.results import Form

# These hold a sentence together, and change the meaning of none.
_GLUE = {
    *("is", "have", "whether", "taken", "shown", "this", "it", "the", "a", "image", "patient"),
    *("in", "of", "with", "by", "comma", "or-not"),
}
_OPPOSITES = {"contrast:any": "contrast:none", "fat:suppressed": "fat:unsuppressed"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def opposite(term: Term) -> Term:
    """A concept in its own right where there is one: not "with contrast" is "without contrast"."""
    if not term.negated and term.concepts <= _OPPOSITES.keys():
        return Term(frozenset(_OPPOSITES[concept] for concept in term.concepts))
    return replace(term, negated=not term.negated)


def kind_of_term(term: Term) -> str:
    return kind_of(min(term.concepts))


class Clause:
    """A reader takes the words that it has understood. Any that is left makes the question unclear."""

    def __init__(self, tokens: list[Token], *, pointed: bool = False) -> None:
        self.tokens = with_ellipses_filled(tokens)
        self.mentions = mentions_in(self.tokens)
        self.pointed = pointed
        self.premises: list[Term] = []
        self.trouble: str | None = None
        self._shape = "".join(f"{token.role} " for token in self.tokens)
        self._taken: set[int] = set()

    def fits(self, pattern: str) -> bool:
        """Searches the roles in their order. In a pattern, as in the shape, a space follows each."""
        return re.search(rf"(?<!\S){pattern}", self._shape) is not None

    def has(self, *roles: str) -> bool:
        return any(token.role in roles for token in self.tokens)

    def values(self, role: str) -> list[str]:
        return [token.value for token in self.tokens if token.role == role]

    def left_over(self, *roles: str) -> dict[int, Token]:
        """By place, the tokens with these roles that are no part of a mention and have not been taken."""
        covered = self._taken.union(*(mention.covers for mention in self.mentions))
        return {
            at: token for at, token in enumerate(self.tokens) if token.role in roles and at not in covered
        }

    def named(self, *roles: str) -> list[Mention]:
        """The mentions that are not yet taken, apart from those that only say which image is meant."""
        return [
            mention
            for mention in self.mentions
            if mention.role in roles and mention.at not in self._taken and not _is_premise(mention)
        ]

    def take(self, *roles: str) -> None:
        self._taken.update(self.left_over(*roles))

    def take_places(self, places: Iterable[int]) -> None:
        self._taken.update(places)

    def term(self, mention: Mention, concepts: frozenset[str]) -> Term:
        self._taken |= mention.covers
        term = Term(concepts, side=mention.side)
        if mention.negation and "contrast:gadolinium" in concepts:
            self.premises.append(Term(frozenset({"modality:mri"})))
            return Term(frozenset({"contrast:none"}))
        return opposite(term) if mention.negation else term

    def assume(self, mention: Mention) -> None:
        """A structure or a side only picks the image out, as in "this left knee MRI", and is not checked."""
        self._taken |= mention.covers
        if mention.is_fact:
            self.premises.append(replace(self.term(mention, mention.token.of_kind(*FACTS)), side=None))

    def doubt(self, reason: str) -> None:
        self.trouble = self.trouble or reason

    def doubt_word(self, token: Token) -> None:
        self.doubt(f'the word "{token.text}" is not understood here')

    def intent(
        self, topic: str, form: Form, asked: Iterable[Term] = (), *, tissue: str | None = None
    ) -> Intent:
        for mention in self.mentions:
            if mention.at not in self._taken and _is_premise(mention):
                self.assume(mention)
        left = [
            token for at, token in enumerate(self.tokens) if at not in self._taken and token.role not in _GLUE
        ]
        if left and topic not in FREE_TOPICS:
            self.trouble = self.trouble if all(token.role != "unknown" for token in left) else None
            self.doubt_word(min(left, key=lambda token: token.role not in ("unknown", "free")))
        premises = tuple(dict.fromkeys(self.premises))
        return Intent(topic, form, tuple(dict.fromkeys(asked)), premises, tissue=tissue, unclear=self.trouble)

    def free(self, topic: str) -> Intent:
        """For the free-form head, which is shown all the words."""
        asks_openly = self.has("what", "where", "how", "describe", "list") or not self.fits("(is|have|a) ")
        asks_openly |= any(token.text.startswith(("how ", "why")) for token in self.tokens)
        self.trouble = None
        return self.intent(topic, "choice" if self.has("or") else "open" if asks_openly else "yes/no")


def _is_premise(mention: Mention) -> bool:
    return mention.taken_for_granted or (mention.describes_image and mention.is_fact)
