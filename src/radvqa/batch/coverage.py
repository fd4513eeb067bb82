"""Which slices of a series to judge, and what the series covers from one to the next."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

# In a scan from neck to pelvis, one every 4 cm.
SLICES_JUDGED = 16
SEPARATOR = "; "


def spread(count: int, repeats: int = 1) -> list[int]:
    """The middles of equal parts. Where each position has several images, they take turns."""
    parts = min(count, SLICES_JUDGED)
    middles = ((2 * part + 1) * count // (2 * parts) for part in range(parts))
    turns = (index - index % repeats + part % repeats for part, index in enumerate(middles))
    return sorted({min(index, count - 1) for index in turns})


def covered(seen: Iterable[Iterable[str]]) -> str | None:
    """The names that any slice shows, in the order in which they first appear."""
    return SEPARATOR.join(dict.fromkeys(name for names in seen for name in names)) or None


def slice_ranges(seen: Iterable[Iterable[str]], indices: Sequence[int], count: int) -> str | None:
    """Such as "pelvis 0-79; abdomen 80-199", from the names that the slices at `indices` show.

    A range ends halfway to the next slice judged. It is not broken by one slice that misses the name.
    """
    edges = [0, *((before + after + 1) // 2 for before, after in pairwise(indices)), count]
    runs: dict[str, list[list[int]]] = defaultdict(list)
    for place, names in enumerate(seen):
        for name in names:
            if runs[name] and place - runs[name][-1][1] <= 2:
                runs[name][-1][1] = place
            else:
                runs[name].append([place, place])
    ranges = sorted((edges[first], edges[last + 1] - 1, name) for name in runs for first, last in runs[name])
    return SEPARATOR.join(f"{name} {first}-{last}" for first, last, name in ranges) or None
