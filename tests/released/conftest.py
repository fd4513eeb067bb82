"""What release 0.1.0 stored, unpacked. `record.py` wrote it."""

import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASE = "8e35839"


@pytest.fixture(scope="session")
def golden():
    return lambda name: list(map(json.loads, (HERE / "golden" / f"{name}.jsonl").read_bytes().splitlines()))


@pytest.fixture(scope="session")
def unpack(tmp_path_factory):
    """Gives a fresh copy of a fixture's folder."""

    def unpacked(name):
        folder = tmp_path_factory.mktemp(name)
        shutil.unpack_archive(HERE / "fixtures" / f"{name}.zip", folder)
        return folder

    return unpacked


@pytest.fixture(scope="session")
def released_bundled(tmp_path_factory):
    """The release's own model folder. At 41 MB it is kept only in git's history."""
    tree = f"{RELEASE}:src/radvqa/model/bundled"
    command = ["git", "-c", "core.autocrlf=false", "archive", "--format=zip", "-0", tree]
    try:
        archive = subprocess.run(command, cwd=HERE.parents[1], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs git, and a clone whose history has the release ({RELEASE})")
    folder = tmp_path_factory.mktemp("bundled")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


@pytest.fixture(scope="session")
def released_adapted(released_bundled, unpack):
    """The fixture has only the files that adapting added, and the manifest."""
    folder = unpack("adapted")
    for path in released_bundled.iterdir():
        if path.name != "manifest.json":
            shutil.copy(path, folder)
    return folder
