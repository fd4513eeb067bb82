"""What "and", "or", "not" and "rather than" make of the terms of a question."""

from dataclasses import dataclass, replace

from radvqa.ontology.concepts import implied
from radvqa.ontology.grammar.clause import Clause, kind_of_term, opposite
from radvqa.ontology.grammar.mentions import Mention
from radvqa.ontology.intent import Intent, Term

_JOINTS = ("nor", "rather", "or", "but", "and", "comma")  # the strongest first
_NEGATIONS = ("not", "nor", "rather", "absent")
_TANGLED = 'it is not clear what "and", "or" or "not" applies to: ask one thing at a time'


@dataclass
class Group:
    """Terms that are said of one thing, as in "an axial CT", and the word that joins them to those before."""

    terms: list[Term]
    joint: str = ""
    negated: bool = False


def groups_of(clause: Clause, asked: list[tuple[Mention, Term]]) -> list[Group]:
    words = clause.left_over(*_JOINTS, *_NEGATIONS, "either", "options", "except")
    groups: list[Group] = []
    last: Mention | None = None
    for mention, term in asked:
        gap = {at: token.role for at, token in words.items() if (last.at if last else -1) < at < mention.at}
        joint = next((role for role in _JOINTS if role in gap.values()), "") if last else ""
        split = min((at for at, role in gap.items() if role in _JOINTS), default=0) if joint else 0
        if last and sum(role in _NEGATIONS for at, role in gap.items() if at < split or role == "absent") % 2:
            _negate_last(clause, groups)
        leading = [role for at, role in gap.items() if at >= split and (role != "absent" or not last)]
        # "Anything other than a CT" is a negation, but "a mass other than the cyst" is not.
        negated = sum(role in _NEGATIONS or (role == "except" and not last) for role in leading) % 2 == 1
        follows_premise = not last and clause.mentions[0] is not mention
        unread = {"except"} if last else {"or", "and", "rather"} if follows_premise else set()
        clause.take_places(at for at, role in gap.items() if role not in unread)
        if last and joint == "or" and not negated:
            spreads = last.negation == "no" and not (mention.link or mention.negation)
            if groups[-1].negated or (spreads and mention.token.senses != last.token.senses):
                joint, negated = "nor", True
        if not last or joint or negated:
            groups.append(Group([], joint, negated))
        groups[-1].terms.append(term)
        last = mention
    ending = {
        at: token for at, token in words.items() if last and at > last.at and token.role in ("not", "absent")
    }
    clause.take_places(ending)
    if len(ending) % 2:
        _negate_last(clause, groups)
    return groups


def _negate_last(clause: Clause, groups: list[Group]) -> None:
    """For a negation that follows its term: "Is the liver not visible?", "Was contrast withheld?"."""
    if len(groups[-1].terms) > 1 or (len(groups) > 1 and not clause.fits("(shown|taken) .*(and|but|comma) ")):
        clause.doubt(_TANGLED)
    groups[-1].negated = not groups[-1].negated


def is_choice(clause: Clause, groups: list[Group]) -> bool:
    joints = {group.joint for group in groups[1:]}
    alike = len({kind_of_term(term) for group in groups for term in group.terms}) == 1
    bare_list = joints == {"comma"} and alike and not clause.has("is", "shown", "not")
    listed = "or" in joints or bare_list or (bool(joints) and clause.has("what", "options"))
    return listed and joints <= {"or", "comma", "and"} and not clause.has("either")


def yes_or_no(clause: Clause, topic: str, groups: list[Group]) -> Intent:
    if len(groups) == 1 and groups[0].negated and len(groups[0].terms) > 1:
        return replace(clause.intent(topic, "yes/no", _conjunction(clause, groups[0].terms)), negated=True)
    joints = {group.joint for group in groups[1:]}
    either = "or" in joints or (bool(joints) and clause.has("either"))
    if either and (joints - {"or", "comma"} or any(len(group.terms) > 1 for group in groups)):
        clause.doubt(_TANGLED)
    if groups[0].negated and any(group.joint in ("and", "or") and not group.negated for group in groups):
        clause.doubt(_TANGLED)
    groups = _with_shared_noun(groups)
    affirmed = [term for group in groups if not group.negated for term in group.terms]
    denied = [
        opposite(term) for group in groups if group.negated for term in _denied(clause, group, affirmed)
    ]
    terms = [*affirmed, *denied]
    return replace(
        clause.intent(topic, "yes/no", terms if either else _conjunction(clause, terms)), either=either
    )


def _with_shared_noun(groups: list[Group]) -> list[Group]:
    """Both of "an axial rather than a coronal CT" are CT."""
    if len(groups) != 2 or groups[0].negated or len(groups[0].terms) != 1:
        return groups
    (first,), (second, *shared) = groups[0].terms, groups[1].terms
    if not groups[1].negated or kind_of_term(first) != kind_of_term(second):
        return groups
    return [Group([first, *shared]), replace(groups[1], terms=[second])]


def _denied(clause: Clause, group: Group, affirmed: list[Term]) -> list[Term]:
    """In "a chest CT rather than an abdominal CT", only what differs is denied."""
    if len(group.terms) == 1:
        return group.terms
    known = implied(concept for term in affirmed for concept in term.concepts)
    differing = [term for term in group.terms if not term.concepts <= known]
    if len(differing) != 1 and not {*map(kind_of_term, differing)} <= {*map(kind_of_term, affirmed)}:
        clause.doubt(_TANGLED)
    return differing


def _conjunction(clause: Clause, terms: list[Term]) -> list[Term]:
    """Without "contrast" beside "IV contrast". What cannot all hold was not meant as it was read."""
    finer = implied(c for term in terms if not term.negated for c in term.concepts if c != "contrast:any")
    terms = [
        term for term in terms if term != Term(frozenset({"contrast:any"})) or "contrast:any" not in finer
    ]
    held = implied(min(term.concepts) for term in terms if not term.negated and len(term.concepts) == 1)
    denies_it = any(term.negated and not term.side and term.concepts <= held for term in terms)
    if denies_it or held >= {"contrast:any", "contrast:none"}:
        clause.doubt(_TANGLED)
    return terms


def choice(clause: Clause, topic: str, groups: list[Group], tissue: str | None = None) -> Intent:
    """What the options share, as "CT" in "a contrast or a plain CT", is a premise."""
    if any(group.negated for group in groups) or {"and", "or"} <= {group.joint for group in groups}:
        clause.doubt(_TANGLED)
    clause.take("what", "options", "kind", "main")
    options = _options(groups)
    if len(set(options)) < len(options):
        clause.doubt(_TANGLED)
    for at, group in enumerate(groups):
        place = group.terms.index(options[at])
        for index, term in enumerate(group.terms):
            outer = (at == 0 and index < place) or (at == len(groups) - 1 and index > place)
            if index != place and not outer and not all(term in other.terms for other in groups):
                clause.doubt(_TANGLED)
            if index != place:
                clause.premises.append(term)
    return clause.intent(topic or kind_of_term(options[0]), "choice", options, tissue=tissue)


def _options(groups: list[Group]) -> list[Term]:
    for term in reversed(groups[0].terms):
        alike = [
            [other for other in group.terms if kind_of_term(other) == kind_of_term(term)] for group in groups
        ]
        if all(alike) and len({terms[-1] for terms in alike}) > 1:
            return [terms[-1] for terms in alike]
    return [groups[0].terms[-1], *(group.terms[0] for group in groups[1:])]
