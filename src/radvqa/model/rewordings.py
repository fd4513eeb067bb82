"""When two wordings are one question: they have the same form, and the same words that name something.

The grammar cannot decide this, since a table asks what it has no words for, and tells apart what it joins,
such as nodule and mass. A missed rewording falls to the base model, while a false match would answer another
question, so every word that is not listed here counts.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from snowballstemmer.english_stemmer import EnglishStemmer

from radvqa.model.questions import Question
from radvqa.model.table_questions import TableQuestion
from radvqa.ontology.words import words_of
from radvqa.results import Form

_PICTURE = r"(image|picture|scan|study|slice|film|exam|examination|photo|figure|case)"
_MODALITY = r"(ct|mri|xray|ultrasound|mammogram|angiogram)"
_SORT = r"(type|kind|sort)"

# Those that carry meaning, as in "ER-", "-5 HU", "< 5 mm" and "T2*".
_SIGN = re.compile(r"(?<!\w)-(?=\d)|-(?!\w)|[^\w\s?.,:;!'\"()-]")
# Applied in order. A name that starts with 0 is no English word, and so stands only for its phrases.
_REWRITES = [
    (re.compile(rf"\b(?:{phrases})(?!\w)"), name)
    for phrases, name in {
        r"(can|could|would|do) you (please )?(tell( me| us)?|say|know)": "",
        r"tell (me|us)|i (want|need) to know|to take": "",
        r"(can|could|would) you(?= (please )?(name|identify|give|state|count))|please": "",
        r"cannot|can't|won't": "can not",
        r"(is|are|does|do|was|were|has|have)n't": r"\1 not",
        r"(what|where|which|it|there)'s": r"\1 is",
        r"(this|the) patient's": "the",
        r"(\w+)'s": r"\1",
        r"x[- ]?rays?|radiographs?|plain films?": "xray",
        r"mr|magnetic resonance( imaging)?": "mri",
        r"cat(?= scan)|computed tomography": "ct",
        r"sonogram|sonography": "ultrasound",
        rf"(in|on|of|for|from) (this|the) {_MODALITY}( {_PICTURE})?(?=\W*$)": "",
        rf"(side|left|right|half) of (this|the) {_PICTURE}": r"\1 0picture",
        r"(in|of|for) (this|the) patient|(this|the) patient (have|has|show)": "",
        r"can (you|we|i|one) (see|find|spot)|can(?=.* be (seen|found|identified|visuali[sz]ed))": "is",
        r"(?<=^what )is an?|do(?=\W*$)|used for(?=\W*$)": "0definition",
        r"(type|grade|class|stage|group|zone|segment|category|view|pattern) ([ai])": r"\1 0\2",
        r"how many|(the )?number of|count": "what 0count",
        r"how (big|large)|size": "what 0size",
        r"where|location": "what 0place",
        rf"imaging (technique|method)|{_SORT} of (imaging|scan|image|study)|(scan|image) type": "modality",
        r"(part|region|area) of (the )?body|(body|anatomic|anatomical) (part|region|area)": "region",
        r"(scanning|scan|section) plane": "plane",
        r"extremity|extremities": "limb",
        r"laterality": "side",
        r"broken|break": "fracture",
        r"tumou?rs?": "tumor",
        r"oedema": "edema",
        r"ha?emorrhages?|bleed|bleeding": "bleed",
        r"artefacts?": "artifact",
        r"colou?r": "color",
        r"bigger": "larger",
        r"biggest": "largest",
        r"hepatic": "liver",
        r"renal": "kidney",
        r"pulmonary": "lung",
        r"cardiac": "heart",
        r"splenic": "spleen",
        r"thorax": "chest",
        r"abdominal": "abdomen",
        r"(evidence|signs?) of|in view|looking at|belongs? to": "visible",
        rf"{_SORT} of|{_PICTURE}s?": "",
    }.items()
]
_COMMANDS = {"name", "identify", "give", "state"}
_OPENERS = {"what", "which", "how", "why", "when", "who", *_COMMANDS}
_YES_NO_OPENERS = {
    "is",
    "are",
    "was",
    "were",
    "do",
    "does",
    "did",
    "has",
    "have",
    "any",
    "if",
    "whether",
    "can",
}
_PRESENCE = {"visible", "present", "seen", "shown"}
_FRAME = """
a acquired an any appear appears applies apply are at be been being contain contains demonstrate demonstrated
depict depicted depicts display displayed do does exist exists for found given has have here i identified if
imaged imaging in include included includes is it located look looks me obtained of on one pictured present
represent represented scanned see seen show showing shown shows situated take taken that the there these this
use used visible visualised visualized was we were what whether which with you
""".split()  # noqa: SIM905
# With one of these, or in a long question, the order of the words carries meaning.
_RELATIONS = """
above after before behind below between beyond by cause compress displace from front greaterthansign inside
into invade lessthansign no not outside over than to under within without
""".split()  # noqa: SIM905
_MOST_UNORDERED = 4


class Gist(NamedTuple):
    """`form` is None where the wording leaves it open, as in "Fracture?"."""

    form: Form | None
    terms: tuple[str, ...]


def gist_of(question: str) -> Gist:
    """`question` is as `clean_question` gives it."""
    text = question.replace("\u2019", "'")
    for phrases, name in _REWRITES:
        text = " ".join(phrases.sub(name, text).split())
    text = re.sub(r"(?<=\d)[.,](?=\d)", "point", text)
    words = words_of(
        _SIGN.sub(lambda sign: f" {''.join(words_of(unicodedata.name(sign[0], 'sign')))} ", text)
    )
    form = _form(words)
    if words and words[0] in _COMMANDS:
        del words[0]
    named = [word for word in words if word not in _FRAME]
    # A stemmer holds its word, so threads cannot share one.
    terms = EnglishStemmer().stemWords(named)
    distinct = sorted(set(terms))
    sides = [place for place, word in enumerate(words) if word in ("left", "right")]
    ordered = (
        len(distinct) > _MOST_UNORDERED
        or any(word in _RELATIONS for word in named)
        or any(words[place + 1 : place + 2] == ["of"] for place in sides)
        or (bool(sides) and len(distinct) == _MOST_UNORDERED)
    )
    return Gist(form, tuple(terms if ordered else distinct))


def _form(words: list[str]) -> Form | None:
    if "or" in words:
        return "choice"
    if words and words[0] in _YES_NO_OPENERS:
        return "yes/no"
    if not _OPENERS.isdisjoint(words):
        return "open"
    return None if _PRESENCE.isdisjoint(words) else "yes/no"


class QuestionIndex:
    """Finds the table's question that a wording means."""

    def __init__(self, questions: Sequence[TableQuestion]) -> None:
        self._questions = questions
        self._exact = {text: number for number, each in enumerate(questions) for text in each.wordings}
        self._by_gist: dict[Gist, set[int]] = defaultdict(set)
        for text, number in self._exact.items():
            form, terms = gist_of(text)
            closed = {answer.lower().rstrip(".") for answer in questions[number].answers[:2]} <= {"yes", "no"}
            if terms:
                self._by_gist[Gist(form or ("yes/no" if closed else "open"), terms)].add(number)

    def find(self, question: Question) -> int | None:
        if question.text in self._exact:
            return self._exact[question.text]
        form, terms = gist_of(question.text)
        found = self._only(*([Gist(form, terms)] if form else [Gist("open", terms), Gist("yes/no", terms)]))
        return self._plain_fact(question) if found is None else found

    def _only(self, *gists: Gist) -> int | None:
        found = {number for gist in gists for number in self._by_gist.get(gist, ())}
        return found.pop() if len(found) == 1 else None

    def _plain_fact(self, question: Question) -> int | None:
        """The grammar knows many more ways to ask for these. A head that only declines gets none of them."""
        intent = question.intent
        fact = "region" if intent.topic == "part" else intent.topic
        if fact not in ("modality", "plane", "region") or intent.form != "open" or intent.unclear:
            return None
        found = self._only(gist_of(f"what {fact}?"))
        return found if found is not None and self._questions[found].thresholds else None
