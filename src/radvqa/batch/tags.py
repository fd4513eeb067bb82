"""The DICOM tags that a user asks for as columns."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from radvqa.batch.job import Cells, Unit, WorkerContext
from radvqa.batch.tables import Columns
from radvqa.errors import DataError
from radvqa.images.formats import naming_errors, open_file, recognise

_NUMBERS = {**dict.fromkeys(("DS", "FL", "FD"), float), **dict.fromkeys(("IS", "US", "SS", "UL", "SL"), int)}
_NOT_TEXT = re.compile(r"SQ|UN|NONE|O[BDFLVW]")
_NUMBERED = re.compile(r"\(?([0-9a-f]{4}),?([0-9a-f]{4})\)?", re.IGNORECASE)
_NAME = re.compile(rf"{_NUMBERED.pattern}|[^,]+", re.IGNORECASE)


def tag_columns(lists: Iterable[str]) -> Columns:
    """Keywords and types, from lists such as "SeriesDescription,slice thickness,(0008,0070)"."""
    from radvqa.images.dicom import datadict

    keywords = {_folded(keyword): keyword for keyword in datadict.keyword_dict if keyword}
    columns = {}
    for name in (match[0] for names in lists for match in _NAME.finditer(names.replace(" ", ""))):
        if number := _NUMBERED.fullmatch(name):
            keyword = datadict.keyword_for_tag(int("".join(number.groups()), 16))
        else:
            keyword = keywords.get(_folded(name), "")
        if keyword not in datadict.keyword_dict or not keyword:
            close = difflib.get_close_matches(_folded(name), keywords, 1, 0.8)
            hint = f"; did you mean {keywords[close[0]]}?" if close else ""
            raise DataError(f"--tags: {name} is not a standard DICOM tag{hint}")
        representation, multiplicity = datadict.dictionary_VR(keyword), datadict.dictionary_VM(keyword)
        if _NOT_TEXT.search(representation):
            raise DataError(f"--tags: {keyword} holds a sequence or bytes, which do not fit in a cell")
        columns[keyword] = _NUMBERS.get(representation[:2], str) if multiplicity == "1" else str
    return columns


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


@dataclass(frozen=True)
class ReadTags:
    """A step that reads the columns from a file. A number that is malformed counts as absent."""

    columns: Columns

    def __call__(self, worker: WorkerContext, unit: Unit) -> Cells:
        from radvqa.images.dicom.file import DicomFile

        with worker.reading(unit.middle), naming_errors(""), open_file(Path(unit.middle)) as stream:
            if recognise(stream) != "dicom":
                return {}
            file = DicomFile(stream)
            frame = file.frame(file.frames // 2)
            cells: Cells = {}
            for keyword, kind in self.columns.items():
                if kind is str:
                    cells[keyword] = frame.text(keyword) or None
                elif (number := frame.number(keyword)) is not None and (kind is float or abs(number) < 2**63):
                    cells[keyword] = kind(number)
            return cells
