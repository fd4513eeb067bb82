"""What the writer of a format is given."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from radvqa.exports.pictures import Pictures
from radvqa.pairs import PairRecord

NOTICE = "For research and teaching, not for diagnosis."


@dataclass(frozen=True)
class Job:
    """`out` stands in for `destination`, in a hidden folder. All that is written there is published."""

    records: list[PairRecord]
    pictures: Pictures
    out: Path
    destination: Path
    title: str

    def picture(self, record: PairRecord) -> str:
        """The name of the pair's picture, which on a screen has its arrow."""
        key = record.image.key
        return self.pictures.marked.get((key, record.mark), self.pictures.names[key])

    def pictures_beside(self) -> Path:
        """Publish the pictures in a folder beside the output file."""
        return self.pictures.folder.rename(folder_beside(self.out))


def folder_beside(file: Path) -> Path:
    return file.with_name(f"{file.stem}-pictures")


def fill(template: str, out: Path, **values: object) -> None:
    """Write a template piece by piece, so that a large quiz is never whole in memory."""
    with out.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_templates().get_template(template).generate(notice=NOTICE, **values))


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("radvqa.exports"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
