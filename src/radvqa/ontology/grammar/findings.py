"""Questions about findings, which a place narrows: "a mass in the liver" is no mass in the brain."""

from dataclasses import replace

from radvqa.ontology.concepts import CONCEPTS, descendants, lineage, of_kind
from radvqa.ontology.grammar.clause import Clause, opposite
from radvqa.ontology.grammar.lexicon import Token
from radvqa.ontology.grammar.logic import Group, groups_of, yes_or_no
from radvqa.ontology.grammar.mentions import Mention
from radvqa.ontology.grammar.structures import has_sides
from radvqa.ontology.intent import Intent, Term

ABNORMALITY = "finding:abnormality"
_JOINTS = ("and", "or", "but", "nor", "rather", "comma")


def with_states_as_findings(tokens: list[Token]) -> list[Token]:
    """Reads "normal" as "not abnormal", and "enlarged" with "the heart" as cardiomegaly."""
    named = {sense for token in tokens for sense in token.senses}
    enlargements = frozenset(finding.id for finding in of_kind("finding") if finding.enlarges in named)
    alone = not any(token.role in ("finding", "class", "normal", "or", "how", "marked") for token in tokens)
    read = []
    for token in tokens:
        if token.role == "normal":
            read += [
                Token("non", text=token.text),
                Token("finding", "normal", token.text, frozenset({ABNORMALITY})),
            ]
        elif token.role == "enlarged" and enlargements and alone:
            read += [Token("non", text=token.text)] * (token.value == "normal")
            read.append(Token("finding", text=token.text, senses=enlargements))
        else:
            read.append(replace(token, role="free", value="size") if token.role == "enlarged" else token)
    return read


def finding_terms(clause: Clause) -> list[tuple[Mention, Term]]:
    """Each finding, narrowed by the places said of it. One that has none shares those of the others."""
    findings, places = clause.named("finding"), clause.named("anatomy")
    joints = [*clause.left_over(*_JOINTS)]

    def together(first: Mention, second: Mention) -> bool:
        return not any(min(first.at, second.at) < joint < max(first.at, second.at) for joint in joints)

    tissues = clause.left_over("class")
    asked = []
    for finding in findings:
        term = clause.term(finding, finding.token.senses)
        own = [place for place in places if together(place, finding)]
        for place in own or [
            place for place in places if place.link or len(findings) == 1 or place.at < finding.at
        ]:
            term = _narrowed(clause, term, finding, place)
        for at, tissue in tissues.items():
            if found := _fitting(finding, _lying_in(term.concepts, {f"tissue:{tissue.value}"})):
                term = replace(term, concepts=found)
            clause.take_places([at] if found or tissue.value == "several" else [])
        asked.append((finding, term))
    return asked


def _lying_in(findings: frozenset[str], sites: set[str] | frozenset[str]) -> frozenset[str]:
    """The broadest kinds of the findings that always lie in one of the sites."""
    kinds = {kind for finding in findings for kind in (finding, *descendants(finding))}
    found = {kind for kind in kinds if sites.intersection(CONCEPTS[kind].sites)}
    return frozenset(kind for kind in found if not found.intersection(lineage(kind)[1:]))


def _fitting(finding: Mention, kinds: frozenset[str]) -> frozenset[str]:
    """A "lesion" in a place is a focal one, and so no scoliosis, fracture or big heart."""
    if not finding.token.text.startswith("lesion"):
        return kinds
    return frozenset(kind for kind in kinds if kind.endswith(("lesion", "mass")))


def _narrowed(clause: Clause, term: Term, finding: Mention, place: Mention) -> Term:
    senses = place.token.senses
    beside = frozenset(kind for kind in term.concepts if senses.intersection(CONCEPTS[kind].beside))
    if finding.token.text == "fluid" and place.link != "around":
        beside = frozenset()  # fluid in the lung is edema
    found = _fitting(finding, beside if place.link == "around" else _lying_in(term.concepts, senses) | beside)
    negates_place = place.negation or clause.fits("(not|except) (in |of )(the |a )?(side )?anatomy ")
    if (
        negates_place
        or place.link == "by"
        or clause.fits("finding ((is|shown|in|the|this|image) )*(?<!in )(the|a) (side )?anatomy ")
    ):
        return term
    clause.take_places(place.covers)
    clause.take(*(["around"] if place.link == "around" else []))
    whole = place.token.of_kind("region", "part")
    if found and (not place.side or has_sides(place) or whole):
        # An abdominal mass may lie in the abdomen or in the pelvis.
        if any(sum(site.startswith("region:") for site in CONCEPTS[kind].sites) > 1 for kind in found):
            clause.premises += [Term(whole)] * bool(whole)
        return replace(term, concepts=found, side=place.side or term.side)
    # On a picture of the wrist, a fracture is one of the wrist. The same cannot be said of the radius.
    is_organ = any(CONCEPTS[sense].tissue == "organ" for sense in senses)
    if whole and not is_organ and not place.side and place.link != "around":
        within = set(lineage(min(whole)))
        possible = {kind for kind in term.concepts if not CONCEPTS[kind].sites or _anywhere_in(kind, within)}
        if place.is_structure:  # a picture of the skull shows the brain too
            possible = {*_fitting(finding, _lying_in(term.concepts, {"tissue:bone"}))}
        if possible:
            clause.premises.append(Term(whole))
            return replace(term, concepts=frozenset(possible))
    name = " ".join(filter(None, (place.side, place.token.text)))
    clause.doubt(
        f'"{finding.token.text}" cannot be narrowed to "{name}": ask without the place, or ask where it is'
    )
    return term


def _anywhere_in(finding: str, places: set[str]) -> bool:
    sites = CONCEPTS[finding].sites
    if any(site in CONCEPTS and CONCEPTS[site].tissue == "organ" for site in sites):
        return False  # a mass in the orbit is not one in the brain
    return bool(places.intersection(sites)) or all(site.startswith("tissue:") for site in sites)


def read_closed_finding(clause: Clause) -> Intent:
    asked = finding_terms(clause)
    if _take_side(clause, asked) is None:
        return clause.free("position")
    clause.take("find", "main")
    if clause.fits("(this|the) fact (is |shown )?(non )?finding $") and clause.values("fact") == ["part"]:
        clause.take("fact")  # "Is this body part normal?"
    groups = groups_of(clause, asked)
    terms = [term for _, term in asked]
    if any(len({term.concepts for term in group.terms}) > 1 for group in groups):
        return clause.free("diagnosis")  # "Is the mass a cyst?"
    if len(groups) == 2 and groups[1].joint == "or" and terms[0] == opposite(terms[1]):
        return clause.intent("finding", "choice", terms)
    if clause.has("or") and (clause.has("what") or clause.fits("(this|it) (a )?finding or ")):
        return clause.free("diagnosis")
    if clause.left_over("both") and len(terms) == 1:
        clause.take("both")
        sides = [replace(terms[0], side=side) for side in ("left", "right")]
        if terms[0].negated or groups[0].negated or terms[0].side:
            return clause.free("position")
        groups = [Group(sides)]
    return yes_or_no(clause, "finding", groups)


def _take_side(clause: Clause, asked: list[tuple[Mention, Term]]) -> bool | None:
    """Gives "on the left" to the one finding. None where it is not clear whose it is."""
    sides = clause.left_over("side")
    if not sides:
        return False
    if len(sides) > 1 or len(asked) > 1 or asked[0][1].side or clause.fits("not in "):
        return None
    clause.take("side")
    clause.take_places(at for at, token in clause.left_over("fact").items() if token.value == "side")
    asked[0] = asked[0][0], replace(asked[0][1], side=sides.popitem()[1].value)
    return True


def read_open_finding(clause: Clause) -> Intent:
    """Of "What is abnormal?". To ask what a mass is, is to ask for a diagnosis."""
    findings = clause.named("finding")
    if any(mention.determiner == "a" and ABNORMALITY not in mention.token.senses for mention in findings):
        return clause.free("knowledge")
    if clause.fits("what (main )?(class|fact|anatomy) (?!finding)") or clause.fits(
        "what (class|fact) finding $"
    ):
        return clause.free("anatomy")
    if any(ABNORMALITY not in mention.token.senses or mention.negation for mention in findings):
        return clause.free("appearance" if clause.has("describe", "how") else "diagnosis")
    asked = finding_terms(clause)
    _take_side(clause, asked)
    clause.take("what", "main", "kind", "find", "describe", "list")
    terms = [term for _, term in asked if term != Term(frozenset({ABNORMALITY}))]
    return clause.intent("finding", "open", terms)
