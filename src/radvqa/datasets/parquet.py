"""Parquet files as Hugging Face's `datasets` writes them, with the images inside."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from radvqa import tables
from radvqa.caching import cache_folder
from radvqa.datasets.splitting import SPLIT_NAMES
from radvqa.errors import DataError
from radvqa.files import written_whole

SUFFIX = ".parquet"
# The key under which a row keeps the name that its embedded image had.
SOURCE_NAME = "embedded_image_name"
_BATCH_ROWS = 64


def split_files(folder: Path) -> list[Path]:
    """The parquet files in `folder`, or up to two levels down, that are named after a split."""
    found = (file for depth in range(3) for file in folder.glob("[!.]*/" * depth + f"[!.]*{SUFFIX}"))
    files = sorted(file for file in found if split_of(file))
    subsets = {
        file.parent.parent if file.parent.name.lower() in SPLIT_NAMES else file.parent for file in files
    }
    if len(subsets) > 1:
        raise DataError(
            f"{folder}: holds several datasets; name one of {', '.join(map(str, sorted(subsets)))}"
        )
    return files


def split_of(file: Path) -> str | None:
    """As in test-00000-of-00001.parquet, or test/0000.parquet."""
    words = [*re.findall(r"[a-z]+", file.stem.lower()), file.parent.name.lower()]
    return next((SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES), None)


def items(files: Sequence[Path], *, extract: bool) -> Iterator[tuple[int, object]]:
    """Numbered rows. An embedded image becomes a path in the cache, where `extract` writes it."""
    images = cache_folder("images")
    rows = ((file, row) for file in files for row in _rows(file))
    for number, (file, row) in enumerate(rows, 1):
        fields: dict[str, Any] = {}
        for name, value in row.items():
            if (embedded := _embedded(value)) is None:
                fields[name] = value
            elif SOURCE_NAME in fields or len(embedded) > 1:
                raise DataError(f"{file}, row {number}: holds several images, and must hold one")
            else:
                content, source = embedded[0].get("bytes"), embedded[0].get("path") or ""
                path = _cached(images, content, extract) if content else file.parent.absolute() / source
                fields |= {"image": str(path), SOURCE_NAME: source}
        if not any(tables.column_name(name) == "split" for name in fields) and (split := split_of(file)):
            fields["split"] = split
        yield number, fields


def _rows(file: Path) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.open("rb") as stream:
            reader = pq.ParquetFile(stream)
            described = json.loads((reader.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            features = described.get("info", {}).get("features", {})
            # A ClassLabel column stores places in a list of names.
            classes = {name: dict(enumerate(of["names"])) for name, of in features.items() if "names" in of}
            for batch in reader.iter_batches(_BATCH_ROWS):
                for row in batch.to_pylist():
                    yield row | {name: names.get(row[name]) for name, names in classes.items()}
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DataError(f"{file}: not a readable parquet file ({tables.tidy(str(error))[:200]})") from None


def _embedded(value: object) -> list[dict[str, Any]] | None:
    """The images in a cell, each with `bytes` or `path`. None for any other cell."""
    parts = value if isinstance(value, list) else [value]
    images: list[Any] = [{"bytes": part} if isinstance(part, bytes) else part for part in parts]
    return images if images and all(isinstance(one, dict) and "bytes" in one for one in images) else None


def _cached(folder: Path, content: bytes, extract: bool) -> Path:
    path = folder / hashlib.sha256(content).hexdigest()[:20]
    if extract and not path.is_file():
        with written_whole(path) as partial:
            partial.write_bytes(content)
    return path
