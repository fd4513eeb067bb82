"""What is true of a picture, by this project's model-made labels."""

import math
import tomllib
from functools import cache
from pathlib import Path

from benchmarks.model_card.meanings import kind_of, mentions

NEAR_POINT = 0.1  # of the picture's side
_TECHNIQUE = {
    **{name: f"sequence:{name}" for name in ("t1", "t2", "flair", "dwi", "adc", "pd", "stir", "gre", "mra")},
    **{name: f"window:{name}" for name in ("soft", "lung", "bone", "brain")},
    **{name: f"fat:{name}" for name in ("fs", "nofs")},
    **dict.fromkeys(("iv", "gd"), "contrast:with"),
    **dict.fromkeys(("noiv", "nogd"), "contrast:without"),
}


@cache
def held_out(name):
    return tomllib.loads((Path(__file__).parents[1] / "held_out" / f"{name}.toml").read_text("utf-8"))


class Picture:
    """`row` is a line of labels. `values` has the true labels of each kind, and the main body part first."""

    def __init__(self, name, path, row, organ=None):
        self.name, self.path, self.technique = name, path, row["technique"]
        kinds = ("structure", "finding")
        self.points = {f"{kind}:{name}": at for kind in kinds for name, at in row[f"{kind}s"].items()}
        labels = [f"{kind}:{row[kind]}" for kind in ("modality", "plane") if row[kind] != "-"]
        labels += [f"part:{part}" for part in row["parts"] if part != "unclear"]
        labels += [_TECHNIQUE[word] for word in self.technique if word in _TECHNIQUE]
        if "oral" in self.technique and "contrast:without" in labels:
            labels.remove("contrast:without")
        self.values = {}
        for label in filter(None, [*labels, *self.points, organ]):
            self.values.setdefault(kind_of(label), []).append(label)
        self._unknown = {f"{kind}:{name}" for kind in kinds for name in row[f"maybe_{kind}s"]}
        self.has_no_finding = not row["findings"] and not row["maybe_findings"]
        for kind, groups in held_out("names")["near"].items():
            for group in ({f"{kind}:{name}" for name in names} for names in groups):
                self._unknown |= group if group.intersection(self.of(kind)) else set()

    def of(self, kind):
        return self.values.get(kind, [])

    def holds(self, label):
        """True, False, or None where the labels do not say."""
        kind = kind_of(label)
        if label == "contrast:oral":
            return "oral" in self.technique or None
        if label in self.of(kind):
            return True
        settled = kind in self.values or kind in ("structure", "finding")
        return False if settled and label not in self._unknown else None

    def verdicts(self, text, *kinds):
        """Whether each thing of those kinds that the text names holds."""
        return [any_of(map(self.holds, mention)) for mention in mentions(text, kinds)]

    def is_named_by(self, text, kind):
        verdicts = self.verdicts(text, kind)
        return True in verdicts and False not in verdicts

    def has_findings_in(self, text):
        """None where all that it names is labelled "maybe"."""
        verdicts = self.verdicts(text, "finding")
        return False if False in verdicts or not verdicts else any_of(verdicts)

    def is_on(self, point, labels):
        """Near one of their points or, since an organ can be large, nearer to one than to any other's."""
        distances = {
            name: min(math.dist(point, at) for at in ats) for name, ats in self.points.items() if ats
        }
        nearest = min(distances, key=distances.get, default=None)
        on_a_structure = nearest in labels and kind_of(nearest) == "structure"
        return on_a_structure or any(distances.get(label, 1) <= NEAR_POINT for label in labels)


def any_of(verdicts):
    verdicts = set(verdicts)
    return True if True in verdicts else None if None in verdicts else False


def all_of(verdicts):
    verdicts = set(verdicts)
    return False if False in verdicts else None if None in verdicts else True


def wordings(label):
    """Ways to say it, the plain one first."""
    kind, name = label.split(":")
    return held_out("names")["say"].get(kind, {}).get(name, [name.replace("-", " ")])


def in_group(label, group):
    return label.split(":")[1] in held_out("names")["groups"][group]
