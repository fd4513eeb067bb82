"""Questions about facts, answered by sums over the beliefs."""

from collections.abc import Iterable
from dataclasses import replace

from radvqa.facts.intent import CONTRAST_ROUTE, Intent
from radvqa.facts.meaning import Meaning, both, meaning_of
from radvqa.facts.vocabulary import VALUES, matching_leaves, primary_values
from radvqa.model.beliefs import Beliefs
from radvqa.model.draft import Draft

IMPLAUSIBLE = 0.1
UNPROVEN = 0.95  # the confidence needed where validation data show nothing
_DETAIL = 0.88  # a detail is added only while the whole answer stays this likely

# Where validation data share the training data's gaps, they cannot show what goes wrong. There is hardly any
# enhanced or fat-suppressed MRI of the body, and it passes for T2. Nearly all ultrasound is of the abdomen or
# pelvis, so a heart or a lymph node is confidently put there.
THIN_GROUND = "weighting or contrast of body MRI; plane of ultrasound"
NO_GROUND = "region or organ of ultrasound"

# What an open question takes for granted without saying so.
_IMPLIED = {"weighting": "mri", CONTRAST_ROUTE: "contrast"}
_ROUTES: dict[str, Meaning] = {
    text: {"acquisition": matching_leaves("acquisition", patterns)}
    for text, patterns in {
        "IV contrast": "*/iv",
        "oral contrast": "*/oral",
        "IV and oral contrast": "*/iv+oral",
        "intrathecal contrast": "*/thecal",
        "contrast through a catheter": "angiogram/*",
        "enteric contrast": "fluoroscopy/*",
    }.items()
}
# Finer values of an answer, in the order in which they are added to it.
_DETAILS = {
    "ct": (("cta", "myelogram", "contrast", "noncontrast"),),
    "mri": (tuple(value.name for value in primary_values("weighting")[:-1]), ("contrast",)),
    "fluoroscopy": (("swallow", "upper-gi", "small-bowel", "enema"),),
    "ultrasound": (("doppler",),),
    "nuclear": (("pet",),),
    "frontal": (("ap", "pa"),),
}


def premises_of(intent: Intent) -> frozenset[str]:
    implied = _IMPLIED.get(intent.topic) if intent.form != "yes/no" else None
    return intent.premises | {implied} if implied else intent.premises


def assuming(intent: Intent, beliefs: Beliefs) -> Beliefs:
    """The beliefs if the question's premises hold. An implausible premise is not let sway a yes or no."""
    for name in sorted(premises_of(intent)):
        if intent.form != "yes/no" or beliefs.of(name, loosely=True) >= IMPLAUSIBLE:
            beliefs = beliefs.given(meaning_of([name], loosely=beliefs.of(name) < IMPLAUSIBLE))
    return beliefs


def draft_fact(intent: Intent, beliefs: Beliefs) -> Draft:
    if intent.form == "yes/no":
        return _yes_or_no(intent, beliefs)
    if intent.form == "choice" and intent.asked:
        return _choose(intent, beliefs)
    if intent.topic == CONTRAST_ROUTE:
        return _best(_ROUTES, beliefs, CONTRAST_ROUTE)
    return _with_details(draft_label(intent.topic, beliefs), beliefs.likeliest(intent.topic).name, beliefs)


def draft_label(fact: str, beliefs: Beliefs) -> Draft:
    return _best({value.text: meaning_of([value.name]) for value in primary_values(fact)}, beliefs, fact)


def _best(meanings: dict[str, Meaning], beliefs: Beliefs, topic: str) -> Draft:
    chances = {text: beliefs.probability(meaning) for text, meaning in meanings.items()}
    return Draft.best_of(chances, _kind(topic, beliefs), meanings)


def _kind(topic: str, beliefs: Beliefs, asked: Iterable[str] = ()) -> str:
    facts = {topic, *(VALUES[name].fact for name in asked)}
    if beliefs.of("ultrasound") > 0.5:
        return NO_GROUND if facts & {"region", "organ"} else THIN_GROUND if "plane" in facts else topic
    thin = facts & {"weighting", "contrast"} and beliefs.of("mri") > 0.5 > beliefs.of("head")
    return THIN_GROUND if thin else topic


def _yes_or_no(intent: Intent, beliefs: Beliefs) -> Draft:
    holds = beliefs.of(*intent.asked)
    affirms = holds > 0.5
    guess, other = ("yes", "no") if affirms != intent.negated else ("no", "yes")
    confidence = holds if affirms else 1 - beliefs.of(*intent.asked, loosely=True)
    return Draft(
        guess,
        confidence,
        _kind(intent.topic, beliefs, intent.asked),
        {other: 1 - confidence},
        meaning_of(intent.asked),
        affirms,
    )


def _choose(intent: Intent, beliefs: Beliefs) -> Draft:
    options = sorted(intent.asked)
    meanings = {VALUES[name].text: meaning_of([name]) for name in options}
    chances = {text: beliefs.probability(meaning) for text, meaning in meanings.items()}
    # Where no option is exactly right, a near one is the best guess: "coronal" for a frontal film.
    guess = VALUES[max(options, key=lambda name: beliefs.of(name) + beliefs.of(name, loosely=True) / 2)].text
    return Draft(
        guess, chances.pop(guess), _kind(intent.topic, beliefs, intent.asked), chances, meanings[guess]
    )


def _with_details(draft: Draft, name: str, beliefs: Beliefs) -> Draft:
    for names in _DETAILS.get(name, ()):
        for detail in map(VALUES.__getitem__, names):
            meaning = both(draft.meaning or {}, meaning_of([detail.name]))
            confidence = beliefs.probability(meaning)
            if confidence >= (UNPROVEN if _kind(detail.fact, beliefs) == THIN_GROUND else _DETAIL):
                text = detail.text if detail.fact == "modality" else f"{draft.guess}, {detail.text}"
                draft = replace(draft, guess=text, confidence=confidence, meaning=meaning)
                break
    return draft
