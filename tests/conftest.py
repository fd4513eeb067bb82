import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("RADVQA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder that holds vqa-med-2019, vqa-rad and slake."""
    if not (DATA / "vqa-med-2019").is_dir():
        pytest.skip("needs the public datasets: set RADVQA_TEST_DATA to the folder that holds them")
    return DATA


@pytest.fixture(scope="session")
def model():
    import radvqa

    return radvqa.load()
