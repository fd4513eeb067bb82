"""Questions that the grammar only sorts: those for the free-form head, and those out of scope."""

import re

from radvqa.ontology.grammar.clause import Clause

_STRONGEST_FIRST = ("knowledge", "count", "size", "diagnosis", "position", "appearance", "anatomy")
_CLINICAL = re.compile(
    r"^(lesion|abnormal|patholog|finding|enhanc|hyper|hypo|hem|intra|pneumo|signal|lobe|phase|atroph|bilateral)"
)
_MEDICAL_FRAMES = (
    "this (is )?(a )?unknown $|patient have (a )?unknown |fact |free .*free |^a unknown $"
    "|^where is the unknown $|^is the unknown (non finding|finding) "
)


def is_out_of_scope(clause: Clause) -> bool:
    if clause.has("out-of-scope") or not clause.tokens:
        return True
    # "Wrong" and "fine" can be said of anything.
    concepts = any("finding:abnormality" not in token.senses for token in clause.tokens if token.senses)
    if concepts or clause.has("image", "class", "marked", "side"):
        return False
    if {"anatomy", "diagnosis"}.intersection(clause.values("free")):
        return False
    strange = [token.text for token in clause.tokens if token.role == "unknown"]
    if not strange:
        return clause.has("aside") or (clause.values("free").count("count") > 1 and not clause.has("shown"))
    # A strange word may well be a medical one, as in "Is there an empyema?" and "Where is the vermis?".
    seen = clause.fits("shown (a |the )?(free )*unknown |is (a |the )?(unknown )+shown |where .*shown ")
    if seen or any(_CLINICAL.search(token.text) for token in clause.tokens):
        return len(strange) > 2
    return len(strange) > 1 or not clause.fits(_MEDICAL_FRAMES)


def free_topic(clause: Clause, *, locates: bool) -> str | None:
    cues = {token.value for token in clause.left_over("free").values()}
    asks_use = clause.has("what") and clause.tokens[-1].text in ("do", "for")  # "What does this organ do?"
    if asks_use or _is_about_images_in_general(clause):
        return "knowledge"
    if not cues or _qualifies_image(clause):
        return None
    if locates and "knowledge" not in cues:
        return "position"
    if clause.fits("what (class|is the (free )*class) ") and cues <= {"position", "appearance", "anatomy"}:
        return "anatomy"
    if cues == {"anatomy"} and clause.has("finding"):
        return "diagnosis"
    return min(cues, key=_STRONGEST_FIRST.index)


def _qualifies_image(clause: Clause) -> bool:
    """As "upper" does in "Is this the upper abdomen?", which the free-form head cannot answer either."""
    if clause.has("finding", "what", "where", "how", "class") or not clause.mentions:
        return False
    if not all(mention.is_fact for mention in clause.mentions):
        return False
    of_this = clause.fits("(this|it) (is )?(the |a )?(free|technique) ") or not clause.has("is")
    return of_this and clause.fits("free (technique|anatomy|image) ")


def _is_about_images_in_general(clause: Clause) -> bool:
    """Such as "Does an MRI use contrast?" and "What is FLAIR?", which are not about this image."""
    first = clause.mentions[0] if clause.mentions else None
    any_image = first and first.describes_image and clause.fits("^(how )?is (a )?technique (image )?")
    if any_image and clause.fits("technique (image )?shown (this|it|the|a|anatomy|finding) "):
        return True
    if clause.has("this", "it", "or", "fact") or clause.fits("the image "):
        return False
    if clause.fits("(anatomy|finding) shown (in|with) a technique (image )?$"):
        return True
    if clause.fits("^what is ((a )?technique (image )?|a anatomy )$"):
        return True
    return bool(any_image) and (len(clause.mentions) > 1 or clause.has("how"))
