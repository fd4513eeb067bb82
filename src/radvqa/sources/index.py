"""Keeps held-out images, their near duplicates and their patients out of training, across all sources."""

from collections.abc import Sequence

import numpy as np

from radvqa.datasets import SPLITS
from radvqa.datasets.duplicates import Fingerprint, duplicate_groups
from radvqa.sources.record import Record


def without_leaks(records: Sequence[Record], fingerprints: Fingerprint) -> list[Record]:
    """Those records that have no twin and no patient in a split that is more held out than their own."""
    ranks = np.array([SPLITS.index(record.split) for record in records])
    patients = [f"{r.source}/{r.patient}" if r.patient else str(place) for place, r in enumerate(records)]
    kept = np.ones(len(records), bool)
    for groups in (duplicate_groups(fingerprints), np.unique(patients, return_inverse=True)[1]):
        most = np.zeros(len(records), int)
        np.maximum.at(most, groups, ranks)
        kept &= ranks == most[groups]
    return [record for record, keep in zip(records, kept, strict=True) if keep]
