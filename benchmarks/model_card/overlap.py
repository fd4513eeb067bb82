"""Accuracy apart from the images that the model was fitted on, or that nearly duplicate one."""

import numpy as np
from PIL import Image
from skimage.filters import difference_of_gaussians

import radvqa
from benchmarks.markdown import print_table
from benchmarks.model_card.card import TITLES, accuracy, percent, share

# Checked by eye on validation images: above this, pairs are one picture or neighbouring slices of one study.
# Other patients begin at about 0.8. Crops of one picture, and other views of one patient, are not found.
LEAST_CORRELATION = 0.85
SIDE = 64


def report(card):
    trained = np.array([_edges(radvqa.read_image(path)) for path in card.trained_images.values()])
    rows = []
    for name, records in card.records.items():
        seen = [record for record in records if record.example.image_id in card.trained_images]
        unseen = [record for record in records if record.example.image_id not in card.trained_images]
        copies = {
            path
            for path in {record.example.image for record in unseen}
            if (trained @ _edges(card.scan(path))).max() >= LEAST_CORRELATION
        }
        groups = {
            "trained on, with other questions": seen,
            "not trained on": unseen,
            "of those, near duplicates": [record for record in unseen if record.example.image in copies],
            "of those, the rest": [record for record in unseen if record.example.image not in copies],
        }
        rows += [(TITLES[name], title, *_figures(some)) for title, some in groups.items() if some]
    print_table(
        "By likeness to the training images",
        ("Dataset", "Images", "Count", "Questions", "Accuracy", "Answered", "Right when answered"),
        rows,
    )


def _edges(scan):
    """A unit vector of a thumbnail's edges. Plain brightness would make any two brain slices look alike."""
    thumbnail = scan.reduced().convert("L").resize((SIDE, SIDE), Image.Resampling.BOX)
    edges = difference_of_gaussians(np.asarray(thumbnail, np.float32), 1, 3, mode="reflect").ravel()
    edges -= edges.mean()
    return edges / (np.linalg.norm(edges) + 1e-9)


def _figures(records):
    return (
        len({record.example.image for record in records}),
        len(records),
        percent(accuracy(records)),
        share(records, lambda record: record.answered),
        share([record for record in records if record.answered], lambda record: record.correct),
    )
