"""Weak labels for the questions of the public datasets. For training only: users' questions go to the model.

A question is about facts only if every word in it names a value or is known to add nothing. Image labels
are derived from these intents, so in doubt a question gets a free topic and no premise.
"""

import re
from collections import Counter

from radvqa.datasets.example import Example
from radvqa.facts.intent import CONTRAST_ROUTE, OUT_OF_SCOPE, Intent
from radvqa.facts.vocabulary import VALUES
from radvqa.results import Form
from radvqa.training.wordings.meaning import compatible, form_of, topic_of
from radvqa.training.wordings.phrases import Mention, find_mentions, words_of

_PICTURE = "image|picture|scan|film|study|section|slice|view|cut|plane"
_PLAIN_WORD = re.compile(
    f"{_PICTURE}|a|an|the|this|that|it|s|is|are|was|were|be|being|do|does|did|can|has|have|you|we|what|which"
    "|how|where|in|of|on|to|by|with|via|from|for|about|or|and|here|above|there|one|name|types?|kind|form"
    "|imaging|medical|imaged|scanned|scanning|scanner|taken?|taking|used?|acquired?|captured|generated|shown?"
    "|shows|showing|seen|displayed|depicted|demonstrated|pictured|visualized|present|represent|evaluated"
    "|belong|patient|given|received?|administered|applied|prior|protocol|format|position|agent|material"
    "|modality|method|weighting|weighted|sequence|oriented|orientation|laterality|organs?|systems?|part|body|human"
    "|whole|aspect|located?|exist|main|primarily|principally"
)

# In both tables the first pattern that matches decides.
_OPEN_FACTS = (
    (CONTRAST_ROUTE, r"^what ((types?|kind|form) of )?contrast\b"),
    ("region", r"\bpart\b.*\bbody\b|^where\b.*\b(image|picture|slice)\b.*\b(show|body)$"),
    ("organ", r"\borgan systems?\b|\b(main|principally|primarily)\b|\borgan (is (this|captured)|captured)\b"),
    ("plane", r"\b(plane|oriented|orientation|laterality)\b|^what (cut|section)\b"),
    ("weighting", r"\b(weighting|sequence)\b"),
    ("modality", r"\b(modality|method|type of|kind of|taken)\b"),
)
_ANY_FORM, _OPEN, _YES_NO = ("open", "yes/no", "choice"), ("open",), ("yes/no",)
_FREE = (
    ("knowledge", _ANY_FORM, r"^(why|how (can|do|common))\b|\b(functions?|symptoms?|deficits?)\b"),
    ("knowledge", _OPEN, r"\bcaus(e|es|ed|ing)\b|\betiology\b"),
    ("count", _ANY_FORM, r"\bhow many\b|\bnumber of\b"),
    ("position", ("open", "choice"), r"\bwhere\b|\b(which|what) (side|lobe|hemisphere)\b|\bleft or right\b"),
    ("size", _ANY_FORM, r"\b(bigger|biggest|largest|smallest|smaller|larger|how (big|large|wide))\b"),
    ("normality", _ANY_FORM, r"\bnormal or abnormal\b"),
    ("normality", _YES_NO, r"\b(normal|abnormal|healthy|unhealthy)( appearing| in (this|the) \w+)?$"),
    ("normality", _YES_NO, r"\ban? (ab)?normal\b|\b(something|anything) wrong\b|(?<!the )\babnormalit"),
    ("anatomy", _OPEN, r"^(what|which) (organs?|structures?|vessels?)\b(?!.*\b(abnormal|mass|lesion)\b)"),
    ("diagnosis", _OPEN, r"\b(diagnos[ie]s|differential|wrong|alarming)\b|^what is (abnormal|the pathology)"),
    ("diagnosis", _OPEN, r"^(what|which|name)( is| the| one| primary| likely)* (abnormali|disease|pathol)"),
)  # fmt: skip
_PUBLISHED = {
    "abn": "finding", "pre": "finding", "pos": "position", "siz": "size", "cou": "count", "qua": "count",
    "col": "appearance", "att": "appearance", "atr": "appearance", "sha": "appearance", "mod": "appearance",
    "pla": "anatomy", "org": "anatomy", "kg": "knowledge",
}  # fmt: skip
_NOT_OURS = re.compile(r"\b(treat|prevent|therapy|gender|sex|male or female|recommend|complain|be done)\b")
_DISEASE = re.compile(r"\b(lesions?|mass|patholog\w+|abnormal\w*|fractures?|air|fluid|\w+(itis|oma|osis))\b")
_IN_VIEW = re.compile(r"^(is|are|can) the\b.*\b(in view|visible|visualized|seen|shown)\b")


def label_question(example: Example) -> Intent:
    words = words_of(re.sub(r"(?i)\bor not\W*$", "", example.question))
    mentions = find_mentions(words)
    answered_yes_or_no = any(answer.lower() in ("yes", "no") for answer in example.answers)
    form = "yes/no" if answered_yes_or_no else form_of(" ".join(words))
    published = example.published_category.lower()[:3]
    named = {index for mention in mentions for index in range(mention.start, mention.stop)}
    if all(index in named or _PLAIN_WORD.fullmatch(word) for index, word in enumerate(words)):
        intent = _fact_intent(words, mentions, form, published)
        if intent:
            return intent
    topic = _free_topic(" ".join(words), form, published)
    return Intent(topic, form, premises=_premises(words, mentions))


def _fact_intent(words: list[str], mentions: list[Mention], form: Form, published: str) -> Intent | None:
    text = " ".join(words)
    values = _named_values(mentions, alone=form == "yes/no")
    if form == "open":
        return _open_intent(text, values, published)
    if form == "choice":
        return _choice_intent(text, values)
    premises = _premises(words, mentions)
    if not values - premises:
        premises = frozenset()
    asked = values - premises
    if not asked or "or" in words or not compatible(values):
        return None
    # An organ can be in view without being the main one, and a region without being the subject.
    anatomical = any(VALUES[name].fact in ("region", "organ") for name in asked)
    if anatomical and not re.match(r"(is|was) this\b|do the organs\b", text):
        return None
    return Intent(topic_of(asked), form, asked, premises)


def _named_values(mentions: list[Mention], *, alone: bool = False) -> frozenset[str]:
    """The brain stands for the head, unless it is all that is asked."""
    values = frozenset(name for mention in mentions for name in mention.values)
    if values & {"iv-contrast", "oral-contrast"}:
        values -= {"contrast"}
    if alone and values == {"brain"}:
        return values
    return frozenset("head" if name == "brain" else name for name in values)


def _open_intent(text: str, values: frozenset[str], published: str) -> Intent | None:
    topic = next((topic for topic, pattern in _OPEN_FACTS if re.search(pattern, text)), None)
    if topic == CONTRAST_ROUTE:
        values -= {"contrast"}
    if topic is None or any(VALUES[name].fact in ("organ", "contrast") for name in values):
        return None
    if topic == "modality" and published == "pla":
        topic = "plane"
    elif topic == "modality" and "mri" in values:
        topic = "weighting"
    return Intent(topic, "open", premises=values)


def _choice_intent(text: str, values: frozenset[str]) -> Intent | None:
    if "with or without contrast" in text:
        values |= {"contrast"}
    facts = [fact for fact, count in Counter(VALUES[name].fact for name in values).items() if count > 1]
    if len(facts) != 1:
        return None
    options = frozenset(name for name in values if VALUES[name].fact == facts[0])
    topic = CONTRAST_ROUTE if options == {"iv-contrast", "oral-contrast"} else facts[0]
    return Intent(topic, "choice", options, values - options)


def _premises(words: list[str], mentions: list[Mention]) -> frozenset[str]:
    """Values in a phrase that points at the image itself: "this head CT", but not "the lateral ventricle"."""
    runs: list[list[Mention]] = []
    for mention in mentions:
        if runs and runs[-1][-1].stop == mention.start:
            runs[-1].append(mention)
        else:
            runs.append([mention])
    for run in runs:
        before, after = " ".join(words[: run[0].start]), " ".join(words[run[-1].stop :])
        # Whatever follows the noun is said of the image: "this MRI with contrast".
        nouns = [at for at, mention in enumerate(run) if _is_modality(mention)]
        phrase = run[: nouns[-1] + 1] if nouns else run
        values = _named_values(phrase)
        points = re.search(r"\b(this|the|the above|this an? (ab)?normal)$", before)
        names_image = nouns or (before.endswith("this") and re.match(rf"({_PICTURE})\b", after))
        if points and names_image and compatible(values):
            return frozenset(name for name in values if VALUES[name].fact != "organ")
    return frozenset()


def _is_modality(mention: Mention) -> bool:
    return any(VALUES[name].fact == "modality" for name in mention.values)


def _free_topic(text: str, form: Form, published: str) -> str:
    if _NOT_OURS.search(text):
        return OUT_OF_SCOPE
    if published == "kg":
        return "knowledge"
    for topic, forms, pattern in _FREE:
        if form in forms and re.search(pattern, text):
            return topic
    topic = _PUBLISHED.get(published, "knowledge" if form == "open" else "finding")
    if form == "yes/no" and topic == "anatomy" and _DISEASE.search(text):
        return "finding"
    if published == "pre" and _IN_VIEW.match(text) and not _DISEASE.search(text):
        return "anatomy"
    return topic
