import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from radvqa.datasets import open_dataset
from radvqa.errors import DataError
from radvqa.images import read_image


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RADVQA_CACHE", str(tmp_path / "cache"))


def row(grey, **fields):
    file = io.BytesIO()
    Image.new("L", (64, 64), grey).save(file, "PNG")
    return {"image": {"bytes": file.getvalue(), "path": None}, "question": "Grey?", "answer": grey} | fields


def write(path, rows, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows).replace_schema_metadata(metadata), path)
    return path


@pytest.mark.parametrize("layout", ["data/{}-0000{}-of-00002-ab12.parquet", "default/{}/000{}.parquet"])
def test_published_splits_are_kept_though_they_share_an_image(tmp_path, layout):
    folder = tmp_path / "slake"
    write(folder / layout.format("train", 0), [row(1), row(2)])
    write(folder / layout.format("test", 0), [row(2), row(3)])
    shard = write(folder / layout.format("test", 1), [row(4)])
    (folder / "dataset_infos.json").write_text("{}")
    dataset = open_dataset(folder)
    train, test = dataset.splits["train"], dataset.splits["test"]
    assert [read_image(one.image).picture.getpixel((0, 0)) for one in test] == [2, 3, 4]
    assert [one.answers for one in test] == [("2",), ("3",), ("4",)]
    assert (train[1].image_id, dataset.name) == (test[0].image_id, "slake.parquet")
    assert len(open_dataset(shard).splits["test"]) == 1


def test_names_lists_and_class_labels(tmp_path):
    plain = row(7, answer=1, img_name="xmlab1/source.jpg", qid=5)
    plain["images"] = [plain.pop("image")]
    described = json.dumps({"info": {"features": {"answer": {"names": ["no", "yes"]}}}})
    (example,) = open_dataset(write(tmp_path / "test.parquet", [plain], huggingface=described)).splits["test"]
    assert (example.answers, example.image_name, example.question_id) == (("yes",), "xmlab1/source.jpg", "5")


def test_a_file_without_a_split_is_split_like_a_table(tmp_path):
    dataset = open_dataset(write(tmp_path / "own" / "all.parquet", [row(n) for n in range(10)]).parent)
    assert list(map(len, dataset.splits.values())) == [6, 2, 2]


def test_unusable_files_say_why(tmp_path):
    for language in ("en", "zh"):
        file = write(tmp_path / "two" / language / "test.parquet", [row(1, image_2=row(2)["image"])])
    with pytest.raises(DataError, match="holds several datasets"):
        open_dataset(tmp_path / "two")
    with pytest.raises(DataError, match="several images"):
        open_dataset(file)
    file.write_text("version 1 of a pointer to the real file")
    with pytest.raises(DataError, match="not a readable parquet"):
        open_dataset(file)
