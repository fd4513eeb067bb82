"""Each naming of a concept, with what the words around it say of it."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from radvqa.ontology.concepts import CONCEPTS, kind_of
from radvqa.ontology.grammar.lexicon import CONCEPT_ROLES, Token

_LINKS = ("in", "of", "with", "by", "around")
_POLARITIES = ("with", "no", "before", "after")


@dataclass(eq=False)
class Mention:
    """`at` is the token's place, and `covers` the places of all words that it accounts for.

    It `describes_image` in "an axial CT of the head", and is `taken_for_granted` too in "this axial CT".
    `trails` is true of "head" there. `link` is the preposition before it.
    """

    token: Token
    at: int
    covers: set[int] = field(default_factory=set)
    link: str = ""
    determiner: str = ""
    negation: str = ""
    side: str | None = None
    describes_image: bool = False
    trails: bool = False
    definite: bool = False

    @property
    def role(self) -> str:
        return self.token.role

    @property
    def is_fact(self) -> bool:
        """Whether it can be said of a whole image."""
        return self.role == "technique" or bool(self.token.of_kind("region", "part"))

    @property
    def is_structure(self) -> bool:
        return bool(self.token.of_kind("structure"))

    @property
    def taken_for_granted(self) -> bool:
        return self.describes_image and self.definite


def with_ellipses_filled(tokens: list[Token]) -> list[Token]:
    """Reads "a chest film" as an X-ray, and says the agent again in "with contrast or without"."""
    tokens = [
        replace(token, role="technique", senses=token.loose)
        if token.role == "image" and token.loose and before.role == "anatomy"
        else token
        for before, token in pairwise([Token(""), *tokens])
    ]
    agent = next((token for token in tokens if token.of_kind("contrast", "fat")), None)
    if agent is None:
        return tokens
    roles = ["", *(token.role for token in tokens), "or"]
    filled = []
    for at, token in enumerate(tokens):
        filled.append(token)
        before, after = roles[at], roles[at + 2]
        if token.role in _POLARITIES and after in ("or", "and") and (before == "or" or at + 1 < len(tokens)):
            filled.append(agent)
    return filled


def mentions_in(tokens: list[Token]) -> list[Mention]:
    mentions: list[Mention] = []
    phrase: list[Mention] = []  # the concepts of the noun phrase so far
    blank = coming = Mention(Token(""), -1)
    image_is_definite: bool | None = None  # of the image just named, while more can be said of it
    for at, token in enumerate(tokens):
        before = tokens[at - 1].role if at else ""
        if token.role in CONCEPT_ROLES or (token.loose and _names_its_fact(token, tokens)):
            if phrase and _adds_nothing(token, phrase[-1]):
                phrase[-1].covers.add(at)
                continue
            mention = replace(coming, token=token, at=at, covers={at, *coming.covers})
            coming = replace(blank, link=coming.link, determiner=coming.determiner)
            if token.role == "finding" and phrase and phrase[0].negation:
                mention.negation, phrase[0].negation = phrase[0].negation, ""  # "no lung mass"
            if image_is_definite is not None and _can_trail(mention, tokens[at - 1]):
                mention.describes_image = mention.trails = True
                mention.definite = image_is_definite
            else:
                image_is_definite = None
            mentions.append(mention)
            phrase.append(mention)
        elif phrase and phrase[-1].at == at - 1 and _is_its_tissue(token, phrase[-1]):
            phrase[-1].covers.add(at)
        elif token.role in _LINKS:
            phrase, coming = [], replace(coming, link=token.role, determiner="", side=None)
            coming.covers = {place for place in coming.covers if tokens[place].role != "side"}
        elif token.role in ("this", "the", "a"):
            # "Is this the CT?" asserts no more than "Is this a CT?".
            determiner = "a" if token.role == "the" and before in ("this", "it") else token.role
            phrase, coming = [], replace(coming, determiner=determiner)
        elif token.role in ("no", "non", "before", "after") and not coming.negation:
            if _is_in_reach(tokens, at):
                negation = "" if token.role == "after" else token.role
                phrase = phrase if token.role != "no" else []
                coming = replace(coming, negation=negation, covers={at, *coming.covers})
        elif token.role == "side" and not coming.side:
            coming = replace(coming, side=token.value, covers={at, *coming.covers})
        elif token.role == "fact" and token.value == "side" and coming.side:
            coming = replace(coming, covers={at, *coming.covers})
        elif (
            token.text == "part" and before != "what" and at + 1 < len(tokens) and tokens[at + 1].role == "of"
        ):
            coming = replace(coming, covers={at, *coming.covers})  # "Is this part of the liver?"
        elif token.role not in ("image", "fact"):
            phrase, coming, image_is_definite = [], blank, None
        if _names_image(token, phrase):
            definite = coming.determiner in ("this", "the")
            for mention in phrase:
                if mention.role != "finding" and not mention.trails:
                    mention.describes_image, mention.definite = True, definite and token.role != "fact"
            image_is_definite = bool(image_is_definite) or definite
            phrase, coming = [], blank
    return mentions


def _names_its_fact(token: Token, tokens: list[Token]) -> bool:
    return token.role != "image" and any(
        other.role == "fact" and other.value in map(kind_of, token.loose) for other in tokens
    )


def _is_in_reach(tokens: list[Token], at: int) -> bool:
    """Whether a word is about the concept that follows. "Before" and "after" need a contrast agent."""
    target = next(
        (token for token in tokens[at + 1 :] if token.role not in ("a", "the", "side", "shown")), None
    )
    if target is None or target.role not in CONCEPT_ROLES:
        return False
    return tokens[at].role in ("no", "non") or bool(target.of_kind("contrast"))


def _adds_nothing(token: Token, last: Mention) -> bool:
    """As the last word of "gadolinium contrast" and of "mass lesion"."""
    if "contrast:any" in token.senses:
        return bool(last.token.of_kind("contrast"))
    return "finding:abnormality" in token.senses and (last.role == "finding" or token.text == "finding")


def _is_its_tissue(token: Token, last: Mention) -> bool:
    """As the last word of "femur bone"."""
    return token.role == "class" and any(CONCEPTS[sense].tissue == token.value for sense in last.token.senses)


def _can_trail(mention: Mention, before: Token) -> bool:
    if mention.role == "technique":
        return True
    follows_modality = before.role == "technique" and bool(mention.token.of_kind("region", "part"))
    return mention.role == "anatomy" and (mention.link == "of" or follows_modality)


def _names_image(token: Token, phrase: list[Mention]) -> bool:
    if token.role == "fact":
        return any(kind_of(sense) == token.value for mention in phrase for sense in mention.token.senses)
    return token.role == "image" or bool(token.of_kind("modality", "weighting", "window"))
