"""The manifest that makes a folder a model."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from radvqa.errors import ModelError
from radvqa.files import file_hash

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).parent / "model" / "bundled"


@dataclass(frozen=True)
class Manifest:
    """`settings` holds what the kind needs, such as preprocessing; `files`, SHA-256 hashes.

    `other` keeps the fields that this release does not know.
    """

    format_version: int
    kind: str
    settings: dict[str, Any]
    trained_on: dict[str, Any]
    files: dict[str, str]
    other: dict[str, Any] = field(default_factory=dict)

    @property
    def stored(self) -> dict[str, Any]:
        known = asdict(self)
        return {**known.pop("other"), **known}

    @property
    def fingerprint(self) -> str:
        """Differs between any two models that could answer differently."""
        return hashlib.sha256(json.dumps(self.stored, sort_keys=True).encode()).hexdigest()[:16]


def write_manifest(folder: Path, kind: str, settings: dict[str, Any], trained_on: dict[str, Any]) -> None:
    """Describe the files in `folder`. Call it last: it is what marks the model as complete."""
    write_manifest_like(Manifest(FORMAT_VERSION, kind, {}, {}, {}), folder, settings, trained_on)


def write_manifest_like(
    base: Manifest, folder: Path, settings: dict[str, Any], trained_on: dict[str, Any]
) -> None:
    """The same for a folder that holds a copy of `base`'s files, and so has its layout."""
    names = sorted(path.name for path in folder.iterdir() if path.is_file() and path.name != MANIFEST)
    files = {name: file_hash(folder / name) for name in names}
    manifest = replace(base, settings=settings, trained_on=trained_on, files=files)
    stored = {**manifest.stored, "fingerprint": manifest.fingerprint}
    (folder / MANIFEST).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    """Read the manifest, and check every file against its hash."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{folder}: made by a newer radvqa (format {stored['format_version']}); upgrade")
        fingerprint = stored.pop("fingerprint")
        known = {each.name: stored.pop(each.name) for each in fields(Manifest) if each.name != "other"}
        manifest = Manifest(**known, other=stored)
        # A changed digit in a threshold would otherwise load, and answer wrongly.
        if fingerprint != manifest.fingerprint:
            raise ValueError("its content differs from its fingerprint")
        for name, expected in manifest.files.items():
            if Path(name).name != name or file_hash(folder / name) != expected:
                raise ModelError(f"{folder}: {name} is damaged (its hash differs from the manifest's)")
    except OSError as error:
        raise ModelError(f"{folder}: not a whole model folder ({error.strerror}: {error.filename})") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{folder}: {MANIFEST} is damaged ({error})") from None
    return manifest
