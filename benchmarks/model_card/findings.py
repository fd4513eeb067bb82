"""Findings"""

import json
from collections import defaultdict
from dataclasses import replace
from functools import partial

import radvqa
from benchmarks.model_card.meanings import first_word, mentions
from benchmarks.model_card.scores import SELECTIVE, Table, estimate, percent, selective
from benchmarks.model_card.truth import NEAR_POINT, wordings

QUESTION = "What is abnormal?"
HARDWARE = {"finding:hardware"}
# By source: the publisher's words that mark an abnormal film, for each finding that is checked.
PUBLISHED = {
    "nih": {
        "effusion": {"Effusion"},
        "pneumothorax": {"Pneumothorax"},
        "cardiomegaly": {"Cardiomegaly"},
        "lung-mass": {"Mass", "Nodule"},
        "lung-opacity": {"Infiltration", "Atelectasis", "Pneumonia", "Consolidation", "Edema", "Fibrosis"},
    },
    "kermany": {"lung-opacity": {"pneumonia"}},
    "fracatlas": {"fracture": {"fractured"}},
}
IS_NORMAL = {
    "nih": lambda words: "No Finding" in words,
    "kermany": lambda words: "normal" in words,
    "fracatlas": lambda words: not {"fractured", "hardware"} & set(words),
}


def report(card):
    abnormal = [picture for picture in card.pictures if set(picture.of("finding")) - HARDWARE]
    said, specific, placed, by_text = [], [], [], defaultdict(list)
    for picture in abnormal:
        answer, where = (card.ask(picture.path, each) for each in (QUESTION, "Where is the abnormality?"))
        said.append(card.trial(picture, QUESTION, answer, partial(names_finding, picture=picture)))
        specific.append(replace(said[-1], answer=None, right=None) if _is_bare(answer.guess) else said[-1])
        placed.append(card.trial(picture, "Where?", where, partial(points_at_finding, picture=picture)))
    for picture in card.pictures:
        for finding in card.label(picture.path).findings:
            by_text[finding.text].append(picture.has_findings_in(finding.text))
    groups = {"A finding, or its parent": specific, 'The same, or just "an abnormality"': said}
    for title, trials in groups.items():
        card.selective_target(title, trials, 35, 90)
    rows = [(title, *selective(trials)) for title, trials in {**groups, "Where it is": placed}.items()]
    open_ones = sum(trial.answered and trial.right is None for trial in said)
    note = (
        f'On abnormal pictures. A place, and so a bare "an abnormality", is right within {NEAR_POINT} of the '
        f"picture's side. {open_ones} answers that the labels call possible count neither way."
    )
    yield Table("Findings", ("Question", *SELECTIVE), rows, note, headline=True)
    yield _false_alarms(card)
    rows = [
        (text, len(said), *map(said.count, (True, None, False))) for text, said in sorted(by_text.items())
    ]
    yield Table("What `label` asserts", ("Finding", "Times", "Labelled", "Possible", "Not seen"), rows)
    yield _against_publishers(card)


def _is_bare(text):
    return any("finding:other" in mention for mention in mentions(text, ["finding"])[:1])


def names_finding(answer, picture):
    """On an abnormal picture a bare "an abnormality" is always true, so its point must be too."""
    return (
        points_at_finding(answer, picture) if _is_bare(answer.text) else picture.has_findings_in(answer.text)
    )


def points_at_finding(answer, picture, labels=None):
    return any(picture.is_on(point, labels or picture.of("finding")) for point in answer.points[:1])


def _published(card, source):
    """The split's images, each with its publisher's row."""
    records = card.records(source)
    lines = (
        (card.options.data / "extra" / source / "labels.jsonl").read_bytes().splitlines() if records else ()
    )
    rows = {row["id"]: row for row in map(json.loads, lines)}
    return [(record.image, rows[record.id]) for record in records]


def _false_alarms(card):
    groups = {"None, by our labels": [picture.path for picture in card.pictures if picture.has_no_finding]}
    for source, is_normal in IS_NORMAL.items():
        paths = [path for path, row in _published(card, source) if is_normal(row["labels"])]
        groups[f"Normal, by the publisher of `{source}`"] = paths
    rows = []
    for title, paths in groups.items():
        alarms = []
        for path in paths:
            said = [answer.text for answer in (*card.label(path).findings, card.ask(path, QUESTION))]
            # A film that is reported as normal may well have lines or leads.
            said = [text for text in said if text and mentions(text, ["finding"]) != [HARDWARE]]
            alarms.append(bool(said))
            card.errors += [f"{path.name}: {title} -> {text}" for text in said[:1]]
        rows.append((title, len(paths), percent(estimate(alarms, float))))
        card.target(f"False alarms: {title}", estimate(alarms, float), under=3)
    note = f'A finding other than hardware, from `label` or from "{QUESTION}".'
    return Table("False alarms", ("Pictures", "Count", "Given a finding"), rows, note, headline=True)


def _against_publishers(card):
    rows, models = [], [card.model, *map(radvqa.load, card.options.left_out)]
    for source, findings in PUBLISHED.items():
        films = _published(card, source)
        for model in models if films else ():
            trained = source in model.manifest.trained_on["datasets"]
            for name, words in findings.items() if model is card.model or not trained else ():
                question = f"Is there any {wordings(f'finding:{name}')[0]}?"
                asked = [(model.ask(card.scan(path), question), row) for path, row in films]
                title = (f"`{source}`", "yes" if trained else "no", wordings(f"finding:{name}")[0])
                rows.append((*title, *_published_figures(asked, words)))
    headers = (
        "Source",
        "Trained on",
        "Finding",
        "With it",
        "Found",
        "Without",
        "False alarms",
        "Right",
        "In the box",
    )
    note = (
        'Asked "Is there any ...?". NIH\'s labels were mined from reports and are noisy; its boxes are '
        "radiologists'. Where a source has two sets of rows, the second is of a shorter run without it."
    )
    return Table("Against the publishers' own labels and boxes", headers, rows, note)


def _published_figures(asked, words):
    def says_yes(case):
        return first_word(case[0].text or "") == "yes"

    def has_it(case):
        return bool(words.intersection(case[1]["labels"]))

    having, lacking = ([case for case in asked if has_it(case) == truth] for truth in (True, False))
    boxed = []
    for answer, row in filter(says_yes, having):
        if boxes := [box["box"] for box in row["boxes"] if box["label"] in words]:
            points = answer.points[:1]
            boxed.append(any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in boxes for x, y in points))
    return (
        *(
            len(having),
            percent(estimate(having, says_yes)),
            len(lacking),
            percent(estimate(lacking, says_yes)),
        ),
        percent(estimate(list(filter(says_yes, asked)), has_it)),
        f"{sum(boxed)} of {len(boxed)}" if boxed else "-",
    )
