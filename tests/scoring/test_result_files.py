import csv
import json
from pathlib import Path

import openpyxl
import pytest

KEY = [
    {"qid": 31, "image": "x/a.png", "question": "Which plane?", "answer": "axial", "split": "test"},
    {"qid": 17, "image": "x/b.png", "question": "Which plane?", "answer": "coronal", "split": "test"},
    {"qid": 52, "image": "x/a.png", "question": "Is it CT?", "answer": "yes", "split": "test"},
    {"qid": 40, "image": "x/a.png", "question": "Is it CT or MRI?", "answer": "CT", "split": "test"},
]
# Three of four are right, and fewer under any other matching.
SAID = ["axial", "coronal", "yes", "MRI"]
SUFFIX = "\nAnswer the question using a single word or phrase."


def save(name, rows):
    if name.endswith(".jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name
    cells = [["Model output"], list(rows[0]), *(list(row.values()) for row in rows)]
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in cells:
            book.active.append(row)
        book.save(name)
    else:
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(cells)
    return name


def rows_of(make):
    return [make(place, row, said) for place, (row, said) in enumerate(zip(KEY, SAID, strict=True))]


@pytest.fixture(autouse=True)
def key(workplace):
    save("key.csv", KEY)


def llava(place, row, said):
    prompt = row["question"] + "\n<image>"
    return {"question_id": row["qid"], "prompt": prompt, "text": said, "answer_id": "z", "metadata": {}}


def lmms_eval(place, row, said):
    prompt = row["question"] + SUFFIX
    return {"doc_id": place, "target": row["answer"], "filtered_resps": [said], "input": prompt}


def vlmevalkit(place, row, said):
    asked = {"question": row["question"], "answer": row["answer"], "image_path": f"{place}.jpg"}
    return {"index": place + 1, **asked, "prediction": said}


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("llava.jsonl", llava),
        ("llava.jsonl", lambda place, *rest: llava(place, *rest) | {"question_id": place}),
        ("samples.jsonl", lmms_eval),
        ("model_set.xlsx", vlmevalkit),
        ("model_set.csv", vlmevalkit),
        ("ids.csv", lambda place, row, said: {"id": row["qid"], "output": said}),
        ("ids.csv", lambda place, row, said: {"qid": float(row["qid"]), "output": said}),
        ("own.csv", lambda place, row, said: {"image": row["image"], "q": row["question"], "answer": said}),
        (
            "far.jsonl",
            lambda place, row, said: {
                "image": f"C:\\data\\{row['image']}",
                "prompt": f"Question: {row['question']}{SUFFIX}",
                "model_output": said,
                "answer": row["answer"],
            },
        ),
    ],
)
def test_result_files_in_any_order(report, name, make):
    assert report("score", "key.csv", save(name, rows_of(make)[::-1]))["accuracy"] == 0.75


def test_the_older_log_of_lmms_eval(report):
    logs = rows_of(lambda place, row, said: {"doc_id": place, "doc": row, "filtered_resps": [said]})
    Path("task.json").write_text(json.dumps({"args": {}, "logs": logs}, indent=4))
    assert report("score", "key.csv", "task.json")["accuracy"] == 0.75


def test_foreign_ids_go_by_order_if_the_questions_agree(report, refusal):
    rows = rows_of(lambda place, *rest: llava(place, *rest) | {"question_id": f"t{place}"})
    assert report("score", "key.csv", save("run.jsonl", rows))["accuracy"] == 0.75
    assert "expected the question" in refusal("score", "key.csv", save("run.jsonl", rows[::-1]))


@pytest.mark.parametrize(
    ("make", "change", "message"),
    [
        (llava, {"question_id": 17}, "more answers for question id 17"),
        (llava, {"question_id": 99}, "question id 99 is not in this split"),
        (llava, {"prompt": "Which organ?"}, "expected the question 'Which plane?'"),
        (lmms_eval, {"doc_id": 1}, "neither this split's nor row numbers"),
        (lmms_eval, {"target": "coronal"}, "the right answers that it lists"),
    ],
)
def test_rows_that_do_not_bear_the_match_out_are_refused(refusal, make, change, message):
    rows = rows_of(make)
    rows[0] |= change
    assert message in refusal("score", "key.csv", save("run.jsonl", rows))


@pytest.mark.parametrize("name", ["run.jsonl", "run.csv"])
@pytest.mark.parametrize("said", ["banana", ""])
@pytest.mark.parametrize("column", ["model_output", "text", "Response", "prediction"])
def test_the_key_beside_the_predictions_is_not_scored(report, name, column, said):
    scores = report("score", "key.csv", save(name, [row | {column: said} for row in KEY]))
    assert (scores["accuracy"], scores["bleu"], scores["columns"]["run"]["prediction"]) == (0, 0, column)


@pytest.mark.parametrize("name", ["run.jsonl", "run.csv"])
@pytest.mark.parametrize("columns", [{"my_7b": "banana"}, {"output": "yes", "my_7b": "pear", "pred": "no"}])
def test_an_unknown_or_ambiguous_column_must_be_named(report, refusal, name, columns):
    save(name, [row | columns for row in KEY])
    assert "--prediction-column" in refusal("score", "key.csv", name)
    assert report("score", "key.csv", name, "--prediction-column", "My 7b")["accuracy"] == 0


def test_a_row_without_a_prediction_does_not_fall_back_on_the_key(report):
    scores = report("score", "key.csv", save("run.jsonl", [KEY[0] | {"pred": "axial"}, *KEY[1:]]))
    assert scores["accuracy"] == 0.25
    assert "no answer to 3 of the questions" in scores["notes"][-1]


@pytest.mark.parametrize(("truth", "other"), [("label", "response"), ("ground_truth", "answer")])
def test_a_datasets_answers_in_one_of_two_columns(report, refusal, truth, other):
    Path("run.txt").write_text("a|axial")
    save(
        "two.csv", [{"image": "a.png", "question": "Plane?", other: "pear", truth: "axial", "split": "test"}]
    )
    assert "--answer-column" in refusal("score", "two.csv", "run.txt")
    scores = report("score", "two.csv", "run.txt", "--answer-column", truth)
    assert (scores["accuracy"], scores["columns"]["dataset"]["answer"]) == (1, truth)


def test_sentences_and_empty_answers(report):
    Path("run.txt").write_text("x/a.png|<answer>Axial</answer>\nb|\na|Yes, it is a CT.\na|It is a CT scan")
    scores = report("score", "key.csv", "run.txt")
    assert [scores[name] for name in ("accuracy", "closed_accuracy")] == [0, 1]
    assert [scores["open_recall"], scores["open_f1"]] == pytest.approx([2 / 3, (1 + 0 + 0.4) / 3])
    assert "look like sentences" in scores["notes"][0]


@pytest.mark.parametrize("name", ["each.csv", "each.jsonl"])
def test_the_per_question_table_is_a_run_too(report, refusal, name):
    command = ("score", "key.csv", save("run.jsonl", rows_of(llava)), "--per-question", name)
    assert report(*command)["accuracy"] == report(*command)["accuracy"] == 0.75
    assert report("score", "key.csv", name)["accuracy"] == 0.75
    assert "would be overwritten" in refusal(*command[:-1], "key.csv")
