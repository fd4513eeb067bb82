"""From a question's words to its intent, by grammar alone.

A question is understood only if each word is accounted for: as a concept with its own polarity, as a relation,
or as filler. The words are in grammar/words.toml and in the concepts' entries.
"""

from dataclasses import replace
from functools import lru_cache

from radvqa.ontology.grammar.clause import Clause
from radvqa.ontology.grammar.facts import fact_named, read_closed_fact, read_open_fact
from radvqa.ontology.grammar.findings import (
    ABNORMALITY,
    read_closed_finding,
    read_open_finding,
    with_states_as_findings,
)
from radvqa.ontology.grammar.lexicon import CONCEPT_ROLES, Token, tokens_of
from radvqa.ontology.grammar.locating import locating_topic, read_location
from radvqa.ontology.grammar.sentences import utterance_of
from radvqa.ontology.grammar.structures import asks_identity, read_identity, read_in_view, read_open_structure
from radvqa.ontology.intent import OUT_OF_SCOPE, Intent

_FREE_ORDER = ("knowledge", "count", "size", "diagnosis", "position", "appearance", "anatomy")


@lru_cache(maxsize=512)
def read_question(text: str, *, pointed: bool = False) -> Intent:
    """With `pointed`, a point comes with the question, so "this" is what lies there and not the whole image."""
    utterance = utterance_of(tokens_of(text))
    borrowed, context = _shared(utterance.question, utterance.context)
    clause = Clause(with_states_as_findings([*borrowed, *utterance.question]), pointed=pointed)
    if _is_out_of_scope(clause):
        return Intent(OUT_OF_SCOPE, clause.free("knowledge").form)
    intent = _read(clause)
    stated = _stated(context)
    unclear = utterance.trouble or intent.unclear or stated.unclear
    if utterance.denied and intent.form != "yes/no":
        unclear = unclear or "it is not clear what is being denied: ask it the plain way round"
    premises = tuple(dict.fromkeys((*stated.premises, *intent.premises)))
    negated = intent.form == "yes/no" and intent.negated != utterance.denied
    return replace(intent, premises=premises, negated=negated, unclear=unclear)


def _shared(question: list[Token], context: list[Token]) -> tuple[list[Token], list[Token]]:
    """In "I see a mass. Where is it?" the question borrows its subject. Returns that, and the other context."""
    things = Clause(context).named("anatomy", "finding")
    own = Clause(question).named("anatomy", "finding")
    if len(things) != 1 or any(ABNORMALITY not in mention.token.senses for mention in own):
        return [], context
    if any(token.role == "technique" for token in question) or fact_named(Clause(question)):
        return [], context
    places = things[0].covers
    subject = [Token("the"), *(token for at, token in enumerate(context) if at in places)]
    at = next((at for at, token in enumerate(question) if token.role in ("it", "this")), len(question))
    question[at : at + 1] = subject
    return [], [token for at, token in enumerate(context) if at not in places]


def _stated(context: list[Token]) -> Intent:
    clause = Clause(context)
    for mention in clause.mentions:
        if mention.role == "technique" or mention.token.of_kind("region", "part"):
            clause.assume(mention)
    return clause.intent("describe", "open")


def _is_out_of_scope(clause: Clause) -> bool:
    if clause.has("out-of-scope") or not clause.tokens:
        return True
    medical = clause.has(*CONCEPT_ROLES, "image", "class", "marked", "side")
    if medical or {"anatomy", "diagnosis"}.intersection(clause.values("free")):
        return False
    # One strange word may well be a medical one, as in "Is there an empyema?".
    strange = len(clause.values("unknown"))
    return clause.has("aside") or strange > clause.has("is", "this", "shown", "free", "have", "a")


def _read(clause: Clause) -> Intent:
    place = locating_topic(clause)
    if place:
        clause = _with_subtypes_as_findings(clause)
    cues = clause.left_over("free")
    if cues and not _qualifies_image(clause):
        return clause.free(_free_topic(clause, place))
    if _is_about_images_in_general(clause):
        return clause.free("knowledge")
    if place and clause.named("anatomy", "finding"):
        return read_location(clause, place)
    if place == "side" or (clause.left_over("side") and not clause.named("finding") and not clause.has("or")):
        return clause.free("anatomy" if clause.has("what", "class") and not place else "position")
    has_options = len(clause.mentions) > 1 and clause.fits(
        "(technique|anatomy|finding|image|fact) (or|comma|and) "
    )
    has_options &= (
        clause.fits("(or|options) ") or clause.fits("comma .*(comma|and) ") or not clause.has("and")
    )
    if clause.has("what", "where", "how", "describe", "list") and not has_options:
        return _read_open(clause)
    return _read_closed(clause)


def _read_open(clause: Clause) -> Intent:
    if clause.named("finding"):
        return read_open_finding(clause)
    at_point = clause.has("marked") or (
        clause.pointed and "organ" in clause.values("class") and not clause.has("main")
    )
    if not at_point and (intent := read_open_fact(clause)):
        return intent
    if clause.has("where", "how"):
        return clause.free("position" if clause.has("where") else "appearance")
    if clause.named("anatomy") or (clause.left_over("fact") and not at_point):
        if clause.pointed and clause.fits("what fact "):
            return Intent("at", "open")
        return clause.free("appearance" if clause.has("describe") else "anatomy")
    if clause.has("unknown") and not clause.has("describe"):
        return clause.free("anatomy" if clause.has("class") else "appearance")
    return read_open_structure(clause)


def _read_closed(clause: Clause) -> Intent:
    if clause.named("finding"):
        return read_closed_finding(clause)
    if not clause.mentions or (clause.has("fact", "kind") and _only_says_which_image(clause)):
        return _read_without_concept(clause)
    things = clause.named("anatomy")
    main_subject = (fact_named(clause) and not clause.fits("in this fact ")) or clause.has("main")
    structures = [mention for mention in things if not mention.token.of_kind("region", "part")]
    if not things or (main_subject and not clause.has("marked")):
        return read_closed_fact(clause)
    techniques = clause.named("technique")
    if (
        techniques
        and any(mention.token.of_kind("contrast") for mention in techniques)
        and not clause.has("image")
    ):
        return clause.free("appearance")  # "Is there contrast in the bowel?"
    if all(mention.token.of_kind("organ") for mention in structures) and (
        any(mention.describes_image or not mention.token.of_kind("structure") for mention in structures)
    ):
        return read_closed_fact(clause)
    if asks_identity(clause) and not any(mention.describes_image for mention in structures):
        spot = clause.has("marked", "class") or (
            clause.pointed and all(m.token.of_kind("structure") for m in things)
        )
        if spot or (structures and not clause.has("scanned")):
            return read_identity(clause)
        return read_in_view(clause) if structures else read_closed_fact(clause)
    if not structures and clause.has("or") and clause.fits("(what|shown) .*anatomy (or|comma) "):
        return read_closed_fact(clause)  # "Does this show the chest or the abdomen?"
    return read_in_view(clause)


def _only_says_which_image(clause: Clause) -> bool:
    """As "MR" does in "Name the MR sequence", and "contrast" in "Type of contrast?"."""
    fact = fact_named(clause)
    if clause.has("or") or any(mention.token.of_kind(fact or "") for mention in clause.mentions):
        return False
    terse = not clause.has("is", "whether") and clause.fits("(kind technique|technique (fact|kind)|fact of) ")
    return all(
        mention.taken_for_granted or (terse and mention.token.senses <= {"modality:mri", "contrast:any"})
        for mention in clause.mentions
    ) and (terse or fact is not None)


def _read_without_concept(clause: Clause) -> Intent:
    if clause.has("unknown") and not clause.has("fact", "kind"):
        return clause.free("appearance" if clause.has("image") else "diagnosis")
    if clause.fits("(a|no) (class|fact) ") or clause.has("or") or clause.fits("^is .*class "):
        return clause.free("anatomy")
    if clause.has("fact", "kind", "class", "marked", "find", "shown", "scanned") or "plane" in clause.values(
        "image"
    ):
        return _read_open(clause)
    return Intent(OUT_OF_SCOPE, "open")


def _with_subtypes_as_findings(clause: Clause) -> Clause:
    """To ask where the pneumonia is, is to take it for granted, so the opacity can be pointed to."""
    if not any(token.broader for token in clause.tokens):
        return clause
    tokens = [
        replace(token, role="finding", senses=token.broader) if token.broader else token
        for token in clause.tokens
    ]
    return Clause(tokens, pointed=clause.pointed)


def _qualifies_image(clause: Clause) -> bool:
    """As "upper" does in "Is this the upper abdomen?", which the free-form head cannot answer either."""
    if clause.has("finding", "what", "where", "how", "class") or not clause.fits(
        "free (technique|anatomy|image) "
    ):
        return False
    whole = all(
        mention.role == "technique" or mention.token.of_kind("region", "part") for mention in clause.mentions
    )
    return (
        bool(clause.mentions)
        and whole
        and (clause.fits("(this|it) (is )?(the |a )?(free|technique) ") or not clause.has("is"))
    )


def _free_topic(clause: Clause, place: str | None) -> str:
    cues = set(clause.values("free"))
    if place and "knowledge" not in cues:
        return "position"
    if clause.fits("what (class|is the (free )*class) ") and cues <= {"position", "appearance", "anatomy"}:
        return "anatomy"
    if cues == {"anatomy"} and clause.has("finding"):
        return "diagnosis"
    if cues == {"anatomy", "position"} and not clause.has("finding") and clause.fits("free free "):
        return "anatomy"
    return min(cues, key=_FREE_ORDER.index)


def _is_about_images_in_general(clause: Clause) -> bool:
    """Such as "Does an MRI use contrast?" and "What is FLAIR?", which are not about this image."""
    if clause.has("this", "it", "or", "fact") or clause.fits("the image "):
        return False
    if clause.fits("^what is (a )?technique (image )?$") or clause.fits("^what is a anatomy $"):
        return True
    first = clause.mentions[0] if clause.mentions else None
    generic = (
        first and first.token.of_kind("modality", "weighting") and clause.fits("^(how )?is (a )?technique ")
    )
    return bool(generic) and (len(clause.mentions) > 1 or clause.has("how"))
