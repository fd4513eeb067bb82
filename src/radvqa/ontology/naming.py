"""The concepts that a bare answer names."""

from radvqa.ontology.grammar.lexicon import tokens_of
from radvqa.ontology.intent import Term

_LINKS, _NEGATIONS = ("comma", "and", "with", "the", "a", "of", "image", "fact"), ("no", "non", "not")


def terms_named(text: str) -> tuple[Term, ...]:
    """Each with all its senses. None where a word is not accounted for."""
    terms, negated = [], False
    for token in tokens_of(text):
        if token.senses:
            terms.append(Term(token.senses, negated))
            negated = False
        elif token.role in _NEGATIONS:
            negated = True
        elif token.role not in _LINKS:
            return ()
    return tuple(terms)
