"""Finds the one question in what was typed, among preambles, claims, tags and lists of options."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from radvqa.ontology.grammar.lexicon import CONCEPT_ROLES, Token

TWO_QUESTIONS = "there is more than one question here: ask one at a time"
MODALS = ("can", "could", "would", "do", "might", "may")
_REQUEST = re.compile(
    "the (main )?(kind|(class|image|finding)( in| of| it|$))( this| the| anatomy| technique| image)*"
)
_NEGATIVE_TAG = "a yes to a negative statement could mean either thing: ask it the plain way round"
_QUESTION_WORDS = {"what", "where", "how", "whether", "if", "describe", "find", "list"}
_OPENERS = {*_QUESTION_WORDS, "is", "said", "deny"}
_NEGATIONS = {"not", "no", "nor", "except", "absent", "deny"}
# A sentence of nothing else, such as "Is that right?", is about its neighbour.
_TAG_ROLES = {
    "is",
    "have",
    "it",
    "this",
    "the",
    "a",
    "comma",
    "and",
    "agree",
    "deny",
    "said",
    "or-not",
    "options",
}


@dataclass
class Sentence:
    tokens: list[Token]
    asks: bool = False
    denials: int = 0
    roles: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.roles = [token.role for token in self.tokens]
        self.denials += self.roles.count("deny")

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    @property
    def is_tag(self) -> bool:
        return _TAG_ROLES.issuperset(self.roles)

    @property
    def is_question(self) -> bool:
        listed = self.lists_options and self.roles.count("technique") + self.roles.count("anatomy") > 1
        return (
            self.asks or self.is_open or listed or self.roles[0] == "is" or self.has(*_QUESTION_WORDS, "or")
        )

    @property
    def is_open(self) -> bool:
        return self.has("what") or (self.has("fact", "image") and not self.has(*CONCEPT_ROLES))

    @property
    def is_aside(self) -> bool:
        history = any(token.value == "history" for token in self.tokens) and not self.is_question
        says_nothing = not self.asks and _TAG_ROLES.union(["image"]).issuperset(self.roles)
        return history or says_nothing or (self.roles[0] == "aside" and not self.has("side"))

    @property
    def lists_options(self) -> bool:
        listed = self.has("or", "options") or (self.has("comma") and not self.has("is"))
        return listed and not self.has("where", "how", "describe")


@dataclass(frozen=True)
class Utterance:
    """`context` is what is stated beside the question. `denied` turns yes and no around."""

    question: list[Token]
    context: list[Token]
    denied: bool
    trouble: str | None


def utterance_of(tokens: list[Token]) -> Utterance:
    sentences, trouble = _with_tags_applied([_tidied(*piece) for piece in _pieces(tokens)])
    sentences = [sentence for sentence in sentences if not sentence.is_aside] or sentences
    if not sentences:
        return Utterance([], [], False, None)
    questions = [sentence for sentence in sentences if sentence.is_question] or sentences[-1:]
    statements = [sentence for sentence in sentences if not any(sentence is other for other in questions)]
    question = questions[0]
    for later in questions[1:]:
        joined = _as_one(question, later)
        question, trouble = (joined, trouble) if joined else (question, TWO_QUESTIONS)
    if question.has("said") and any(statement.has("said") for statement in statements):
        trouble = TWO_QUESTIONS
    return Utterance(
        [token for token in question.tokens if token.role not in ("deny", "said")],
        [
            token
            for statement in statements
            if not statement.has("said", "deny")
            for token in (*statement.tokens, Token("comma"))
        ],
        question.denials % 2 == 1,
        trouble,
    )


def _pieces(tokens: list[Token]) -> list[tuple[list[Token], bool]]:
    """Each sentence or joined clause, and whether a question mark ends it."""
    pieces: list[tuple[list[Token], bool]] = []
    current: list[Token] = []
    for token, following in pairwise([*tokens, Token("stop"), Token("stop")]):
        in_aside = any(earlier.role == "aside" or earlier.value == "history" for earlier in current)
        opens = following.role in _OPENERS or following.text.startswith(("how ", "why"))
        opens = opens and not (current and current[0].role == "rather")
        if token.role == "stop" or (token.role in ("comma", "and", "but") and opens):
            pieces.append((current, token.text == "?"))
            current = []
        elif token.role == "aside" or (in_aside and token.role in _QUESTION_WORDS):
            pieces.append((current, False))
            current = [token]
        elif in_aside and token.role == "comma":
            pieces.append((current, False))
            current = []
        else:
            current.append(token)
    return pieces


def _tidied(tokens: list[Token], asks: bool) -> Sentence:
    """Without the tag at its end, and with "n't" a negation only where it is one."""
    while tokens and tokens[0].role == "comma":
        tokens = tokens[1:]
    while tokens and (length := _tag_length(tokens)):
        asks = asks or tokens[-1].role != "comma"
        tokens = tokens[:-length]
        if asks and _TAG_ROLES.issuperset(token.role for token in tokens):
            return Sentence([*tokens, Token("agree")], asks)
    tokens = _without_describing(_without_asking(tokens))
    leads = len(tokens) > 2 and tokens[0].role in ("is", "have") and tokens[1].role == "nt"
    if leads and (tokens[2].role not in ("shown", "find", "have") or tokens[2].text == "there"):
        tokens = [tokens[0], *tokens[2:]]  # "Isn't this a CT?" expects a yes
    return Sentence([replace(token, role="not") if token.role == "nt" else token for token in tokens], asks)


def _without_asking(tokens: list[Token]) -> list[Token]:
    """Without the polite start of "Could you see if..." and "Could you identify the plane?"."""
    lead = len([*takewhile(lambda token: token.role in ("is", "it", "shown", "find", "comma"), tokens)])
    if lead < len(tokens) and tokens[lead].role in ("if", "whether"):
        return [replace(tokens[lead], role="whether"), *tokens[lead + 1 :]]
    wanted = next((token.role for token in tokens[lead:] if token.role not in ("the", "a")), "")
    if wanted in ("fact", "kind") and tokens[0].text in MODALS:
        return _without_asking(tokens[1:])
    bids = not lead or (tokens[lead - 1].role == "find" and not tokens[lead - 1].text.startswith("find"))
    return [Token("what", text="what"), *tokens[lead:]] if bids and _is_a_request(tokens[lead:]) else tokens


def _is_a_request(tokens: list[Token]) -> bool:
    """As what follows "name" or "identify" in "Name the abnormality" and "Identify the view of this film"."""
    shape = " ".join(token.role for token in tokens)
    if not _REQUEST.fullmatch(shape):
        return False
    noun = tokens[2 if tokens[1].role == "main" else 1]
    if noun.role == "finding":
        return "finding:abnormality" in noun.senses and not noun.text.startswith("lesion")
    return noun.role != "image" or noun.text == "view"


def _without_describing(tokens: list[Token]) -> list[Token]:
    """No description is wanted by "Can it be described as a CT?" or "Does axial describe it?"."""
    values = (*CONCEPT_ROLES, "normal", "enlarged", "free")
    named = [at for at, token in enumerate(tokens) if token.role in values]
    if not named:
        return tokens
    after_as = any(token.text == "as" for token in tokens[: named[-1]])
    closed = tokens[0].role in ("is", "whether")
    return [
        token
        for at, token in enumerate(tokens)
        if token.role != "describe" or not (after_as or (closed and at > named[0]))
    ]


def _tag_length(tokens: list[Token]) -> int:
    roles = ["comma", *(token.role for token in tokens)]
    last = tokens[-1]
    if roles[-3:-1] == ["is", "nt"] or roles[-3:] == ["is", "it", "not"]:
        return 3 * (last.role in ("it", "this", "not") or last.text == "there")
    if last.role in ("comma", "or-not"):
        return 1
    if last.text not in ("right", "no") and last.role != "agree":
        return 0
    if roles[-2] == "comma":
        return int("or" not in roles or last.text != "right" or "side" not in roles[:-1])
    if _TAG_ROLES.issuperset(roles[:-1]):
        return int(last.text != "no")
    # "So it's a CT right" ends in a tag, but "Is the contrast right?" and "It is on the right" do not.
    states = roles[1] != "is" and "is" in roles and "what" not in roles
    after_name = roles[-2] in ("technique", "image") and "the" not in roles
    return int(
        last.text != "no" and (after_name or (states and roles[-2] in (*CONCEPT_ROLES, "image", "shown")))
    )


def _with_tags_applied(sentences: list[Sentence]) -> tuple[list[Sentence], str | None]:
    kept: list[Sentence] = []
    trouble, waiting = None, 0
    for sentence in sentences:
        if not sentence.is_tag:
            sentence.denials += waiting
            kept, waiting = [*kept, sentence], 0
        elif not kept:
            waiting += sentence.denials
        else:
            claim = kept[-1]
            echoes = sentence.has("is") and not sentence.has("agree", "deny")
            if (echoes and claim.has(*_NEGATIONS)) or (sentence.denials and claim.roles[0] == "is"):
                trouble = _NEGATIVE_TAG
            claim.denials += sentence.denials
            claim.asks = claim.asks or sentence.asks or sentence.denials > 0
    return kept, trouble


def _as_one(first: Sentence, second: Sentence) -> Sentence | None:
    """Two sentences that ask one thing, such as "Which plane? Axial or coronal?"."""
    for head, tail in ((first, second), (second, first)):
        bare = head.has("what") and _TAG_ROLES.union(("what", "image")).issuperset(head.roles)
        if bare and ((head is first and not tail.has(*_QUESTION_WORDS)) or tail.lists_options):
            return tail
        if head.has("where") and tail.has("where") and _TAG_ROLES.union(["where"]).issuperset(tail.roles):
            return head
        if head.is_open and not head.has(*_NEGATIONS - {"not"}) and tail.lists_options:
            options = [token for token in tail.tokens if token.role not in ("is", "it")]
            return Sentence([*head.tokens, Token("options"), *options], True)
    if second.roles[0] in ("or", "options"):
        return Sentence([*first.tokens, *second.tokens], True)
    return None
