"""Find the question in a prompt that an evaluation harness wrote for a chat model."""

import re
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from radvqa.errors import QuestionError

MAX_PROMPT_CHARACTERS = 4000

_IMAGE_MARK = re.compile(r"<image[ _]?\d*>")
_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Z])[.):][ \t]+")
_SENTENCE_END = re.compile(r"\n|(?<=[.?!])\s+")
# "Question:", "Options:", "Answer yes or no:"
_LEAD_IN = re.compile(r"^(?:q|[^:?]*\b(?:question|answer|options|choices)\b[^:?]*):", re.IGNORECASE)
# Sentences about how to reply, which say nothing about the image.
_INSTRUCTION = re.compile(
    r"^(?:hint:|you are\b|be (?:brief|concise))"
    r"|\b(?:answers?|respond|response|reply|options?|letter|(?:single|one) word|step by step)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Prompt:
    """`options` maps the letters of a multiple-choice question to their texts."""

    question: str
    options: dict[str, str]


def parse_prompt(text: str) -> Prompt:
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise QuestionError(f"the message is longer than {MAX_PROMPT_CHARACTERS} characters")
    rest, options = _take_options(_IMAGE_MARK.sub(" ", text))
    sentences = [_LEAD_IN.sub("", sentence.strip()).strip() for sentence in _SENTENCE_END.split(rest)]
    kept = [sentence for sentence in sentences if sentence.endswith("?") or not _INSTRUCTION.search(sentence)]
    question = " ".join(" ".join(kept).split()) or " ".join(rest.split())
    return Prompt(question, options)


def _take_options(text: str) -> tuple[str, dict[str, str]]:
    """Options are lettered from A in order, each on its own line or all on one."""
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(text):
        if mark[1] == "A" and len(marks) < 2:
            marks = [mark]  # an earlier "A." was part of the question, as in "hepatitis A."
        elif ascii_uppercase.index(mark[1]) == len(marks):
            marks.append(mark)
    if len(marks) < 2:
        return text, {}
    last, _, after = text[marks[-1].end() :].partition("\n")
    texts = [text[mark.end() : following.start()] for mark, following in pairwise(marks)] + [last]
    options = {mark[1]: option.strip(" \t\r\n,;") for mark, option in zip(marks, texts, strict=True)}
    return f"{text[: marks[0].start()]}\n{after}", options
