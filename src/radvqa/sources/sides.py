"""For a dataset whose left and right are the picture's."""

import re

_DIRECTIONS = {"left", "right", "upper", "lower", "top", "and"}


def patient_sides(question: str, answer: str) -> str:
    """A lower-case answer with the patient's left and right.

    "Where" is answered with a bare direction on the picture: the liver is "left". A side that comes with
    an organ ("left lung") or answers "which side" is already the patient's.
    """
    if not question.lower().startswith(("where", "which is the")):
        return answer
    *organ, place = (part.strip() for part in answer.split(","))
    if not re.search("left|right", place) or not set(place.split()) <= _DIRECTIONS:
        return answer
    place = re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", place)
    if organ and organ[0].endswith(" lung"):
        return f"{place} lung"
    return ", ".join([*organ, f"patient's {place}"])
