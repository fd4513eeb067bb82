"""The HTML quiz, taken in a browser."""

import shutil

import pytest

from radvqa.exports import export
from radvqa.known import QUESTION
from radvqa.pairs import Status

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")
MARKUP = 'Is <b>this</b> </script> {{x}} & "\u00e9" plain?'


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def open_quiz(browser, tmp_path):
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def opened(records, title=None, before=""):
        page.add_init_script(before)
        page.goto(export(records, "html", tmp_path / "quiz.html", title=title).out.as_uri())
        return page

    yield opened
    page.close()
    assert not errors
    assert {url for url in requests if not url.startswith("data:")} == {(tmp_path / "quiz.html").as_uri()}


def choose(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def test_a_round_survives_reloads_and_is_scored_by_topic(case, open_quiz):
    page = open_quiz(case)
    choices = {case[0].question: "medulla", case[1].question: "axial", QUESTION: "meningioma"}
    for _ in range(4):
        question, before = page.inner_text("#question"), page.inner_text("main")
        page.reload()
        assert page.inner_text("main") == before
        choose(page, choices.get(question, "Show the answer"))
        after = page.inner_text("main")
        page.reload()
        assert page.inner_text("main") == after
        if question == QUESTION:
            assert before.index("Headache <1 week.") < before.index(QUESTION)
            assert ("Dural" in before, page.locator("#thumbnails img").count()) == (False, 2)
            assert after.index("Right.") < after.index("Dural tail.")
        choose(page, "Next" if question in choices else "I had it")
    assert page.inner_text("#score") == "3 of 4 right"
    assert page.inner_text("#topics").splitlines() == [
        "anatomy\t0 of 1",
        "diagnosis and findings\t2 of 2",
        "plane\t1 of 1",
    ]
    page.click("#missed")
    assert (page.inner_text("#count"), page.inner_text("#question")) == ("Question 1 of 1", case[0].question)


def test_questions_and_options_are_shuffled_but_a_follow_up_comes_last(case, open_quiz):
    rounds = open_quiz(case).evaluate("Array.from({length: 60}, () => (start([0, 1, 2, 3]), turns))")
    assert {turns[0]["number"] for turns in rounds} == {0, 1, 2}
    assert {turns[-1]["number"] for turns in rounds} == {3}
    assert len({tuple(turn["options"]) for turns in rounds for turn in turns if turn["number"] == 2}) > 4


def test_a_double_click_acts_once(accepted, open_quiz):
    typed = [r.reviewed(Status.ACCEPTED, question=MARKUP, wrong_options=()) for r in accepted[3::4]]
    page = open_quiz(typed, "<i>Neuro</i>")
    assert (page.inner_text("h1"), page.inner_text("#question")) == ("<i>Neuro</i>", MARKUP)
    page.dblclick("#options button")
    page.keyboard.press("Enter")
    assert page.inner_text("#count") == "Question 1 of 2"
    page.dblclick("#missed-it")
    assert (page.inner_text("#count"), page.is_visible("#verdict")) == ("Question 2 of 2", False)
    choose(page, "Show the answer")
    page.dblclick("#missed-it")
    assert page.inner_text("#score") == "0 of 2 right"


def test_the_picture_zooms_even_where_storage_is_refused(case, open_quiz):
    page = open_quiz(case[:2], before="Object.defineProperty(window, 'localStorage', {get() { throw 1; }})")
    width = page.locator("#picture").bounding_box()["width"]
    page.click("#picture")
    assert page.locator("#picture").bounding_box()["width"] > 2 * width
    page.click("#options button")
    choose(page, "Next")
    assert page.locator("#picture").bounding_box()["width"] == width
