"""What an export wrote and what it left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_LISTED = 100


@dataclass(frozen=True)
class Report:
    """`taken` counts pairs by status, and `left_out` by cause. `withheld` images may identify someone."""

    out: Path
    taken: Counter[str]
    pictures: int
    left_out: Counter[str]
    withheld: tuple[Path, ...] = ()
    unreadable: tuple[str, ...] = ()
    redacted: int = 0  # pictures in which text was blacked out

    @property
    def pairs(self) -> int:
        return self.taken.total()

    def lines(self) -> list[str]:
        """For people."""
        written = (
            f"{_count(self.pairs, 'pair')} ({_tally(self.taken)}) and {_count(self.pictures, 'picture')}"
        )
        lines = [f"Wrote {_shown(self.out)}: {written}."]
        if self.redacted:
            lines.append(f"Blacked out text in {_count(self.redacted, 'picture')}; --keep-text keeps it.")
        return lines + self.omissions()

    def omissions(self) -> list[str]:
        lines = [f"Pairs left out: {_tally(self.left_out)}."] if self.left_out.total() else []
        if self.withheld:
            lines.append("Images left out until a person accepts them, since they may show a name or number:")
            lines += [f"  {_shown(path)}" for path in self.withheld]
        if self.unreadable:
            lines += ["Images that could not be used:", *_listed(self.unreadable)]
        return lines


def _shown(path: Path) -> str:
    return str(path) if str(path).isprintable() else repr(str(path))


def _listed(items: Sequence[str]) -> list[str]:
    rest = [f"and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    return [f"  {item}" for item in (*items[:_LISTED], *rest)]


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common() if count)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
