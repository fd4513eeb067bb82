from dataclasses import replace

import openpyxl
import pytest

from radvqa import Answer, Pair
from radvqa.errors import DataError
from radvqa.known import QUESTION, read_known
from radvqa.known.wrong_options import Finding, Pool
from radvqa.ontology import diagnoses
from radvqa.ontology.concepts import of_kind


@pytest.fixture
def known(tmp_path):
    def read(text, *images):
        (tmp_path / "known.csv").write_text(text)
        return read_known(tmp_path / "known.csv", [tmp_path / image for image in images])

    return read


@pytest.mark.parametrize(
    "name", ["set/a/x.1.nii.gz", "a/x.1.nii.gz", r"a\x.1.nii.gz", "X.1.NII.GZ", "x.1", "a/x.1"]
)
def test_a_row_matches_by_path_name_or_stem(known, tmp_path, name):
    table = known(
        f"file,diagnosis\n{name},glioma\ngone.png,cyst\nblank.png,\n", "set/a/x.1.nii.gz", "set/x.png"
    )
    assert table.diagnoses == {tmp_path / "set/a/x.1.nii.gz": "glioma"}
    assert table.unmatched == ("gone.png",)


def test_a_path_in_another_folder_does_not_match_by_its_name(known):
    assert known("file,diagnosis\ncase2/IM1,glioma\n", "case1/IM1").unmatched == ("case2/IM1",)


def test_other_headings_and_a_title(known, tmp_path):
    assert known("My cases\n\nImage;Finding\nx;cyst\n", "x.png").diagnoses == {tmp_path / "x.png": "cyst"}


@pytest.mark.parametrize("images", [("a/x.png", "b/x.png"), ("x.png", "b/x.png"), ("x.png", "x.dcm")])
def test_ambiguity_is_an_error(known, images):
    with pytest.raises(DataError, match="line 2: 'x' could be"):
        known("file,diagnosis\nx,glioma\n", *images)


def test_a_full_path_settles_it(known, tmp_path):
    assert list(known("file,diagnosis\n./x.png,cyst\n", "x.png", "b/x.png").diagnoses) == [tmp_path / "x.png"]


def test_two_diagnoses_for_one_image_are_an_error(known):
    with pytest.raises(DataError, match=r"line 3: .*another diagnosis"):
        known("file,diagnosis\nx,glioma\nx.png,cyst\n", "x.png")


def test_an_xlsx_number_names_the_file_that_its_cell_shows(tmp_path):
    book = openpyxl.Workbook()
    for cells in (("file", "diagnosis"), (1, "glioma"), (1, "abscess"), (1, "cyst")):
        book.active.append(cells)
    book.active["A2"].number_format, book.active["A4"].number_format = "000", '"IMG_"0000'
    book.save(tmp_path / "known.xlsx")
    table = read_known(
        tmp_path / "known.xlsx", [tmp_path / f"{name}.png" for name in ("1", "001", "IMG_0001")]
    )
    assert {path.stem: text for path, text in table.diagnoses.items()} == {
        "001": "glioma", "1": "abscess", "IMG_0001": "cyst"
    }  # fmt: skip


@pytest.fixture
def pairs_of(known, records, tmp_path):
    """The pairs that a table adds, by file name. Images are given with their part and modality."""

    def pairs(text, generated=(), **labels):
        images = [
            replace(
                records[0].image, path=tmp_path / f"{name}.png", slice=place, part=part, modality=modality
            )
            for place, (name, (part, modality)) in enumerate(labels.items())
        ]
        table = known(text, *(image.path for image in images)).among(images)
        return {image.path.stem: table.apply(generated, image) for image in images}

    return pairs


BRAIN_MRI, BRAIN_CT, KNEE, UNLABELLED = ("brain", "MRI"), ("brain", "CT"), ("knee", "MRI"), (None, None)


def test_the_diagnosis_takes_the_place_of_the_generated_question(known, records):
    table = known("file,diagnosis\nDoe_Jane,glioma\n", "in/Doe_Jane.png", "in/Roe_Rick.jpg")
    *others, pair = table.apply(records[:4])
    assert others == records[:3]
    assert (pair.question, pair.answer, pair.answered_by, pair.status) == (
        QUESTION,
        "glioma",
        "known",
        "accepted",
    )
    assert table.apply(records[4:]) == records[4:]
    assert table.apply([], records[0].image) == [pair]


def test_wrong_options_come_from_the_differential_then_like_cases_then_the_list(pairs_of):
    rows = (
        'file,diagnosis,differential\na,Glioblastoma,"GBM, brain tumour, Tumefactive plaque (MS, ADEM)"\n'
        "b,Pons oddity,\nc,astrocytoma,\nd,Vertex oddity,\ne,ACL tear,\n"
    )
    pairs = pairs_of(rows, a=BRAIN_MRI, b=BRAIN_MRI, c=BRAIN_MRI, d=BRAIN_CT, e=KNEE)
    own, alike, listed = pairs["a"][0].distractors
    assert (own, alike) == ("Tumefactive plaque (MS, ADEM)", "Pons oddity")
    assert listed.casefold() in map(str.casefold, diagnoses.listed_for("brain"))
    assert listed[0].isupper()  # as the answer is
    assert {text.casefold() for text in pairs["e"][0].distractors} <= {
        text.casefold() for text in diagnoses.listed_for("knee")
    } - {"anterior cruciate ligament tear", "segond fracture"}


@pytest.mark.parametrize("labels", [UNLABELLED, ("upper limb", "X-ray")])
def test_without_a_parts_label_a_diagnosis_gives_its_own(pairs_of, labels):
    pairs = pairs_of("file,diagnosis\na,scaphoid fx\nb,meningioma\n", a=labels, b=UNLABELLED)
    assert len(pairs["a"][0].distractors) == 3
    assert set(pairs["a"][0].distractors) <= set(diagnoses.listed_for("wrist"))


def test_a_case_shares_what_is_written_once(pairs_of):
    rows = (
        "Case ID,Image,Dx,Clinical history,Caption,Teaching point,DDx\n"
        "7,a,meningioma,Headache.,Axial.,Dural tail.,1. lymphoma; 2. abscess\n7,b,,,Coronal.,,\n8,c,,,,,\n"
    )
    pairs = pairs_of(rows, a=BRAIN_MRI, b=BRAIN_MRI, c=BRAIN_MRI)
    (first,), (second,) = pairs["a"], pairs["b"]
    assert (second.answer, second.history, second.case) == ("meningioma", "Headache.", "7")
    assert (first.explanation, second.explanation) == ("Axial.\nDural tail.", "Coronal.\nDural tail.")
    assert (second.distractors[:2], pairs["c"]) == (("lymphoma", "abscess"), [])


@pytest.mark.parametrize("cell", ["a.png; b", '"a.png, b.png, gone.png"', "one"])
def test_a_row_can_name_several_images(known, tmp_path, cell):
    table = known(f"case,diagnosis\n{cell},glioma\nc,cyst\n", "one/a.png", "one/b.png", "two/c.png")
    a, b, c = table.entries.values()
    assert (a.case is not None, b.case, c.case, b.diagnosis) == (True, a.case, None, "glioma")
    assert table.unmatched == (("gone.png",) if "gone" in cell else ())


def test_a_placeholder_is_an_empty_cell(known):
    table = known("file,diagnosis,case,history,ddx\nx,cyst,n/a,Pain,-\ny,cyst,N/A,?,None\n", "x.png", "y.png")
    assert [(e.case, e.history, e.differential) for e in table.entries.values()] == [
        (None, "Pain", ()),
        (None, None, ()),
    ]


def test_columns_that_are_not_used_are_named(known):
    table = known("file,diagnosis,Seen by,history,Empty\nx,cyst,AB,Pain,\n", "x.png")
    assert table.unused_columns == ("Seen by",)
    assert "'Seen by'" in table.notes()[0]


def test_blank_questions_follow_the_diagnosis(pairs_of, new_records, tmp_path):
    questions = ("Is there a pleural effusion?", "What is the size of the abnormality?")
    blank = new_records(tmp_path / "x.png", pairs=[Pair(question, "abnormality") for question in questions])
    rows = "file,diagnosis,case\na,Scaphoid fracture,1\nb,,1\nc,Normal,\n"
    pairs = pairs_of(rows, blank, a=UNLABELLED, b=UNLABELLED, c=UNLABELLED)
    assert [(record.question, record.answer) for record in pairs["a"]] == [
        (QUESTION, "Scaphoid fracture"),
        ("Which features of this image point to scaphoid fracture?", None),
        ("How would you describe or classify this scaphoid fracture?", None),
    ]
    assert len(pairs["b"]) == len(pairs["c"]) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Rib fractures", "fracture"), ("pneumonia with effusion", "pleural effusion"),
        ("Crohn's disease", "Crohn disease"), ("Crohns", "IBD"), ("bronchogenic carcinoma", "lung cancer"),
        ("PE", "Pulmonary thromboembolism"), ("subdural haematoma", "intracranial bleed"),
        ("Left acoustic neuroma", "vestibular schwannoma"), ("meningioma", "brain tumour"),
        ("HCC", "liver cancer"), ("renal calculus", "nephrolithiasis"), ("M.S.", "multiple sclerosis"),
        ("Erdheim-Chester disease", "ECD"), ("stroke", "left MCA infarction"), ("Kienb\u00f6ck", "AVN"),
        ("torn ACL", "anterior cruciate ligament rupture"), ("oesophageal carcinoma", "esophageal cancer"),
        ("gliosarcoma", "glioblastoma multiforme"),
    ],
)  # fmt: skip
def test_other_names_for_one_diagnosis(one, other):
    assert diagnoses.same_or_broader(one, other)
    assert diagnoses.may_be_same(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("lung abscess", "lung cancer"), ("Colles fracture", "scaphoid fracture"),
        ("left kidney", "right kidney"),
        ("subdural hematoma", "epidural hematoma"), ("glioblastoma", "brain metastases"),
        ("pneumothorax", "pneumonia"), ("enhancing", "non-enhancing"),
    ],
)  # fmt: skip
def test_different_diagnoses(one, other):
    assert not diagnoses.may_be_same(one, other)


def test_in_doubt_only_a_teacher_may_offer_an_option():
    assert diagnoses.may_be_same("chauffeur fracture", "Colles fracture")
    assert not diagnoses.same_or_broader("chauffeur fracture", "Colles fracture")


def test_an_unlisted_answer_gets_no_listed_option_that_shares_its_words():
    finding = Finding("sequestered disk fragment", "lumbar spine")
    offered = {option for seed in range(40) for option in Pool(()).wrong_options(finding, str(seed))}
    assert offered == set(diagnoses.listed_for("l-spine")) - {"disc herniation"}


def test_every_listed_diagnosis_has_three_wrong_options_of_its_part():
    for part in of_kind("part"):
        listed = diagnoses.listed_for(part.name)
        assert listed, part.name
        for answer in listed:
            assert len(Pool(()).wrong_options(Finding(answer, part.text), "")) == 3, (part.name, answer)


def test_the_models_word_on_findings_waits_for_a_person(known, new_records, tmp_path):
    normal = Pair("Is this image normal?", "abnormality", Answer("yes", "yes", 0.9), "yes/no")
    records = known("file,diagnosis\nx,glioma\n", "x.png").apply(
        new_records(tmp_path / "x.png", pairs=[normal])
    )
    assert [record.status for record in records] == ["needs-person", "accepted"]


def test_a_table_without_diagnoses_is_an_error(known):
    with pytest.raises(DataError, match="no row gives a diagnosis"):
        known("file,diagnosis\nx,\n", "x.png")
