"""Keeps held-out images, their near duplicates and their patients out of training, across all sources."""

from collections import defaultdict
from collections.abc import Sequence

from radvqa.datasets import SPLITS
from radvqa.datasets.duplicates import Fingerprint, duplicate_groups
from radvqa.sources.record import Record


def without_leaks(
    records: Sequence[Record], fingerprints: Fingerprint, *, within_sources: bool = True
) -> list[Record]:
    """Those records that have no twin and no patient in a split that is more held out than their own.

    Without `within_sources`, only a twin in another source counts.
    """
    patients = [f"{r.source}/{r.patient}" if r.patient else str(place) for place, r in enumerate(records)]
    leaking = set()
    for groups in (duplicate_groups(fingerprints).tolist(), patients):
        members = defaultdict(set)
        for group, record in zip(groups, records, strict=True):
            members[group].add((SPLITS.index(record.split), record.source))
        for group, record in zip(groups, records, strict=True):
            others = (rank for rank, source in members[group] if within_sources or source != record.source)
            if max(others, default=0) > SPLITS.index(record.split):
                leaking.add(record)
    return [record for record in records if record not in leaking]
