"""From a question's words to its intent, by grammar alone.

A question is understood only if each word is accounted for: as a concept with its own polarity, as a
relation, or as filler. The words are in grammar/words.toml and in the concepts' entries.
"""

from dataclasses import replace
from functools import lru_cache

from radvqa.ontology.grammar import facts, findings, free, locating, structures
from radvqa.ontology.grammar.clause import Clause
from radvqa.ontology.grammar.lexicon import Token, tokens_of
from radvqa.ontology.grammar.sentences import MODALS, TWO_QUESTIONS, utterance_of
from radvqa.ontology.intent import FREE_TOPICS, OUT_OF_SCOPE, Intent


@lru_cache(maxsize=512)
def read_question(text: str, *, pointed: bool = False) -> Intent:
    """`pointed` says that a point comes with it, so that "this" is what lies there, not the whole image."""
    utterance = utterance_of(tokens_of(text))
    question, context = _with_subject(utterance.question, utterance.context)
    if pointed:
        question = structures.without_looks(question)
    clause = Clause(findings.with_states_as_findings(question), pointed=pointed)
    if free.is_out_of_scope(clause):
        return Intent(OUT_OF_SCOPE, clause.free("knowledge").form)
    intent, stated = _read(clause), _stated(context)
    unclear = utterance.trouble or intent.unclear or stated.unclear
    if clause.fits("(what|where) .*(and|this|it) (what|where) ") and intent.topic not in FREE_TOPICS:
        unclear = TWO_QUESTIONS
    if utterance.denied and intent.form != "yes/no":
        unclear = unclear or "it is not clear what is being denied: ask it the plain way round"
    if (
        intent.form == "open"
        and intent.topic not in (*FREE_TOPICS, OUT_OF_SCOPE)
        and _wants_yes_or_no(clause)
    ):
        unclear = unclear or "it asks for a yes or no, but it is not clear to what"
    if structures.means_the_point(clause) and clause.has("finding") and intent.topic not in FREE_TOPICS:
        unclear = "at a point, the model only names the structure: ask about findings without the point"
    premises = tuple(dict.fromkeys((*stated.premises, *intent.premises)))
    negated = intent.form == "yes/no" and intent.negated != utterance.denied
    return replace(intent, premises=premises, negated=negated, unclear=unclear)


def _wants_yes_or_no(clause: Clause) -> bool:
    """Whether it opens with a verb, and not for politeness as "Could you name the plane?" does."""
    if not clause.fits("^(is|have) (?!what|where|how|describe|list|find)"):
        return False
    values = [mention for mention in clause.mentions if mention.is_fact and not mention.taken_for_granted]
    return clause.tokens[0].text not in MODALS or bool(values and not clause.has("what", "where", "kind"))


def _with_subject(question: list[Token], context: list[Token]) -> tuple[list[Token], list[Token]]:
    """In "I see a mass. Where is it?" the question takes its subject out of the context."""
    if not context:
        return question, context
    stated, asked = Clause(context), Clause(question)
    things = stated.named("anatomy", "finding")
    has_own = any(findings.ABNORMALITY not in mention.token.senses for mention in asked.mentions)
    if len(things) != 1 or has_own or facts.fact_named(asked):
        return question, context
    subject = [Token("the"), *(stated.tokens[at] for at in sorted(things[0].covers))]
    rest = [token for at, token in enumerate(stated.tokens) if at not in things[0].covers]
    pronoun = next((at for at, token in enumerate(question) if token.role in ("it", "this")), len(question))
    return [*question[:pronoun], *subject, *question[pronoun + 1 :]], rest


def _stated(context: list[Token]) -> Intent:
    clause = Clause(context)
    for mention in clause.mentions:
        if mention.is_fact:
            clause.assume(mention)
    return clause.intent("describe", "open")


def _read(clause: Clause) -> Intent:
    broadened = locating.with_subtypes_as_findings(clause)
    if place := locating.locating_topic(broadened):
        clause = broadened
    if topic := free.free_topic(clause, locates=place is not None):
        return clause.free(topic)
    if place and clause.named("anatomy", "finding"):
        return locating.read_location(clause, place)
    if place == "side" or (clause.left_over("side") and not clause.named("finding") and not clause.has("or")):
        return clause.free("anatomy" if clause.has("what", "class") and not place else "position")
    if clause.has("what", "where", "how", "describe", "list") and not _has_options(clause):
        return _read_open(clause)
    if clause.named("finding"):
        return findings.read_closed_finding(clause)
    if not clause.mentions or facts.only_names_image(clause):
        return _read_without_concept(clause)
    return _read_closed(clause)


def _has_options(clause: Clause) -> bool:
    listed = clause.fits("(or|options) ") or clause.fits("comma .*(comma|and) ") or not clause.has("and")
    joined = clause.fits("(technique|anatomy|finding|image|fact) (or|comma|and) ")
    return len(clause.mentions) > 1 and joined and listed


def _read_open(clause: Clause) -> Intent:
    if clause.named("finding"):
        return findings.read_open_finding(clause)
    if structures.asks_what_is_at(clause):
        return structures.read_open_structure(clause)
    if intent := facts.read_open_fact(clause):
        return intent
    if clause.has("where", "how"):
        return clause.free("position" if clause.has("where") else "appearance")
    if intent := structures.read_parts_in_view(clause):
        return intent
    if clause.named("anatomy") or clause.left_over("fact"):
        return clause.free("appearance" if clause.has("describe") else "anatomy")
    if clause.has("unknown") and not clause.has("describe"):
        return clause.free("anatomy" if clause.has("class") else "appearance")
    return structures.read_open_structure(clause)


def _read_closed(clause: Clause) -> Intent:
    """A yes/no or a choice, with no finding in it."""
    things = clause.named("anatomy")
    inner = [mention for mention in things if not mention.is_fact]
    of_subject = clause.has("main") or (facts.fact_named(clause) and not clause.fits("in this fact "))
    if not things or (of_subject and not clause.has("marked")):
        return facts.read_closed_fact(clause)
    if clause.fits("technique (shown )?in (the |patient )*(side )?anatomy (?!image|technique)"):
        return clause.free("appearance")  # "Is there contrast in the bowel?"
    if clause.fits("unknown (shown )?(in|of) (the )?(side )?anatomy |anatomy (is )?unknown $"):
        return clause.free("diagnosis")  # "Is there pus in the brain?", "Is the liver cirrhotic?"
    systems = [m for m in inner if m.token.of_kind("organ") and (m.describes_image or not m.is_structure)]
    if systems and systems == inner:
        return facts.read_closed_fact(clause)
    if structures.asks_identity(clause) and not any(mention.describes_image for mention in inner):
        at_point = clause.has("marked", "class") or (clause.pointed and all(m.is_structure for m in things))
        imaged = clause.has("scanned") and all(mention.is_structure for mention in things)
        if at_point or (inner and not imaged):
            return structures.read_identity(clause)
        if not inner and not imaged:
            return facts.read_closed_fact(clause)
    if not inner and clause.has("or") and clause.fits("(what|shown) .*anatomy (or|comma) "):
        return facts.read_closed_fact(clause)  # "Does this show the chest or the abdomen?"
    if clause.has("or") and clause.fits("(this|it) a image of (the |a )?anatomy (or|comma) "):
        return structures.read_identity(clause)
    return structures.read_in_view(clause)


def _read_without_concept(clause: Clause) -> Intent:
    if clause.has("unknown") and not clause.has("fact", "kind"):
        return clause.free("appearance" if clause.has("image") else "diagnosis")
    if clause.fits("is .*(class|(a|no) fact) ") or clause.has("or"):
        return clause.free("anatomy")
    if clause.has("fact", "kind", "class", "marked", "find", "scanned") or "plane" in clause.values("image"):
        return _read_open(clause)
    return Intent(OUT_OF_SCOPE, "open")
