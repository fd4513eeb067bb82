import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom.data import get_testdata_file

from radvqa.datasets import open_dataset
from radvqa.errors import DataError
from radvqa.evaluation.report import score_answers


def noise(seed, side=64):
    return np.random.default_rng(seed).integers(30, 255, (side, side), np.uint8)


def write_table(folder, names, split=None):
    rows = "".join(f"{name},q,a,{split(name) if split else ''}\n" for name in names)
    (folder / "t.csv").write_text(f"image,question,answer,split\n{rows}")
    return folder / "t.csv"


def cases(dataset):
    """A file's name begins with its case, which the product must not go by."""
    return [{row.image.name.split("-")[0] for row in rows} for rows in dataset.splits.values()]


def write_dicom(folder, patient, study):
    dataset = pydicom.dcmread(get_testdata_file("CT_small.dcm"))
    for number in range(30):
        dataset.PatientID, dataset.StudyInstanceUID = patient(number // 3), study(number)
        dataset.SeriesInstanceUID = f"1.3.{number}"
        dataset.PixelData = noise(number, 128).astype("<i2").tobytes()
        dataset.save_as(folder / f"{number // 3}-{number}.dcm")
    return write_table(folder, [path.name for path in folder.iterdir()])


@pytest.mark.parametrize(
    ("patient", "study"),
    [("MRN{}".format, "1.2.{}".format), (lambda case: "Anonymous", lambda number: f"1.2.{number // 3}")],
)
def test_a_patient_or_study_stays_on_one_side(tmp_path, patient, study):
    table = write_dicom(tmp_path, patient, study)
    dataset = open_dataset(table)
    assert list(map(len, cases(dataset))) == [6, 2, 2]
    assert "mrn" not in repr(dataset).lower()
    assert open_dataset(table, **dataset.split_options, require_images=False) == dataset
    assert sum(map(len, cases(open_dataset(table, by_content=False)))) > 10


def test_one_patient_cannot_be_split(tmp_path):
    with pytest.raises(DataError, match="too few patients to split: 1"):
        open_dataset(write_dicom(tmp_path, lambda case: "MRN1", "1.2.{}".format))


def test_copies_stay_on_one_side_or_are_reported_across_stated_splits(tmp_path):
    for case in range(10):
        picture = Image.fromarray(noise(case)).resize((200, 200))
        picture.save(tmp_path / f"{case}-a.png")
        picture.resize((150, 150)).save(tmp_path / f"{case}-b.jpg")
    names = [path.name for path in tmp_path.iterdir()]
    assert list(map(len, cases(open_dataset(write_table(tmp_path, names))))) == [6, 2, 2]
    stated = open_dataset(write_table(tmp_path, names, lambda name: "test" if name == "0-a.png" else "train"))
    assert "1 of the 1 test images share a patient" in score_answers(stated, "test", ["a"]).notes[0]
