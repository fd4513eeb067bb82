"""DICOM's look-up tables: the Modality LUT, the VOI LUT and the colour palette."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut

from radvqa.images.dicom.file import Attributes


@dataclass(frozen=True)
class Table:
    """Maps values from `first` on to `entries`, and holds its ends."""

    first: int
    entries: NDArray[np.float64]

    @property
    def last(self) -> int:
        return self.first + len(self.entries) - 1

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(values, np.arange(self.first, self.last + 1), self.entries)


def first_table(items: list[Dataset], signed: bool) -> Table | None:
    """The first item that holds a table. pydicom's `apply_voi` wraps round on long 8-bit tables.

    `signed` says whether the table's input can be negative. An implicit VR file does not say so itself.
    """
    for item in items:
        descriptor, entries = Attributes(item).numbers("LUTDescriptor"), Attributes(item).values("LUTData")
        if len(descriptor) != 3 or not entries:
            continue
        count, first = int(descriptor[0]) % 2**16 or 2**16, int(descriptor[1])
        if signed and first >= 2**15:
            first -= 2**16
        if isinstance(data := entries[0], bytes):
            order = ">" if item.original_encoding[1] is False else "<"
            entries = np.frombuffer(data, "u1" if len(data) < 2 * count else f"{order}u2").tolist()
        # Entries are unsigned, even where they were written as SS.
        return Table(first, np.array(entries[:count], np.float64) % 2**16)
    return None


def palette_colours(stored: NDArray[Any], dataset: Dataset) -> NDArray[np.uint8]:
    colours = apply_color_lut(np.arange(min(int(stored.max()) + 1, 2**16)), dataset)[:, :3]
    # Some files keep 8-bit colours in 16-bit entries.
    table: NDArray[np.uint8] = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    return np.asarray(table[stored])
