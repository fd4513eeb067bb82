"""The words that the free-form head was taught, for each sort of question and image."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from radvqa.model.context import Context
from radvqa.model.free_form import subject_of
from radvqa.ontology.intent import OUT_OF_SCOPE
from radvqa.ontology.words import words_of
from radvqa.sources import Record
from radvqa.training.default.free_rows import rewrites
from radvqa.training.default.rows import QuestionRow

_TAUGHT_IMAGES = 3

# Words that frame a question and name nothing.
PLAIN_WORDS = words_of("""
a about an and any appear appears are be being biggest can contain contains could count displayed do does
exist film for from have here how i image in include included includes is it locate located location many
me name number of on one or patient picture please present s scan section see seen show showing shown
shows slice study tell that the there this to view visible visualized was we what where which x you
""")


def taught_words(rows: Sequence[QuestionRow], contexts: Mapping[Record, Context]) -> dict[str, list[str]]:
    uses: dict[str, dict[str, list[QuestionRow]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if not (row.is_fact or row.names_diagnosis or row.question.intent.topic == OUT_OF_SCOPE):
            subject = uses[subject_of(row.question.intent, contexts[row.record].beliefs)]
            for word in words_of(" ".join([row.question.text, *rewrites(row)])):
                subject[word].append(row)
    taught = {name: sorted(w for w in words if _is_taught(words[w])) for name, words in sorted(uses.items())}
    return {name: words for name, words in taught.items() if words}


def _is_taught(rows: Sequence[QuestionRow]) -> bool:
    # A few rows that all say "yes" teach the answer, not what to look for.
    always_yes = all(row.answer == "yes" for row in rows)
    return len({row.record for row in rows}) >= _TAUGHT_IMAGES * (4 if always_yes else 1)
