"""The pairs file: JSON Lines, one question about one image a line."""

from radvqa.pairs.files import pair_lines, read_pairs, write_pairs
from radvqa.pairs.image import Box, ImageRef, image_ref, labelled, located
from radvqa.pairs.record import (
    FORMAT_VERSION,
    PairRecord,
    Status,
    pair_id,
    person_record,
    record_for,
    records_for,
)
from radvqa.pairs.rules import require_text

__all__ = [
    "FORMAT_VERSION",
    "Box",
    "ImageRef",
    "PairRecord",
    "Status",
    "image_ref",
    "labelled",
    "located",
    "pair_id",
    "pair_lines",
    "person_record",
    "read_pairs",
    "record_for",
    "records_for",
    "require_text",
    "write_pairs",
]
