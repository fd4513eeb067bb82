"""The Review page, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from radvqa.results import Pair
from tests.server.browsing import MARKUP, PHONE, button, double_click, downloaded, file, press, spot


def at_question(page, question):
    expect(page.locator("#pair .question")).to_have_text(question)


def saved(page):
    page.locator("#format").select_option("pairs")
    return [json.loads(line) for line in downloaded(page, button(page, "Download")).splitlines()]


def drag(page, start, end):
    page.mouse.move(*spot(page, *start))
    page.mouse.down()
    page.mouse.move(*spot(page, *end), steps=2)
    page.mouse.up()


@pytest.fixture
def page(client, visit, new_review):
    """At the first answered pair of a review of three."""
    new_review(10)
    page = visit(client, "review/1")
    at_question(page, "What is wrong?")
    press(page, "ArrowRight")
    at_question(page, "Which modality?")
    return page


def test_review_from_the_keyboard(client, visit, png):
    page = visit(client, "review")
    expect(page.locator("#review-start")).to_be_visible()
    page.set_input_files("#generate-files", [file("scan.png", png(200)), file("notes.txt", b"text")])
    button(page, "Write questions").click()
    at_question(page, "What is wrong?")
    expect(page.get_by_role("alert")).to_contain_text("notes.txt")

    page.keyboard.type(f"are {MARKUP}\n")  # A, R and E are shortcuts at a card that has an answer
    at_question(page, "Which modality?")
    expect(page.locator("#notice")).to_be_hidden()
    press(page, "r")
    at_question(page, "How bright is it?")
    press(page, "a")
    expect(page.locator("#queue .status")).to_have_text(["Accepted", "Rejected", "Accepted"])
    press(page, "k", "k")
    expect(page.locator("#pair .verdict")).to_have_text(f"are {MARKUP}")

    press(page, "b")
    expect(page.locator(".box")).to_be_focused()
    press(page, "ArrowDown", "Shift+ArrowRight", "Enter")
    lines = saved(page)
    assert [line["answer"] for line in lines] == ["grey 200", f"are {MARKUP}", "MRI"]
    assert lines[0]["image"]["blackout"] == [[0, 0.01, 0.41, 0.11]]


def test_the_boxes_on_screen_are_the_boxes_that_are_saved(
    client, visit, new_review, send_file, ct_slice, found_text
):
    found_text += [(0, 0.9, 0.3, 1), (0.6, 0.2, 0.9, 0.3)]
    send_file(client, f"{new_review()}/generate", ct_slice(200, BurnedInAnnotation="YES"), "flagged.dcm")
    page = visit(client, "review/1")
    expect(page.locator("#queue li").first).to_contain_text("flagged.dcmFlagged")
    page.get_by_role("group", name="Found text").last.click()
    button(page, "Remove this box").click()
    expect(page.locator(".box")).to_have_count(1)
    drag(page, (0.5, 0.5), (0.8, 0.8))
    expect(page.locator(".box")).to_have_count(2)
    drag(page, (0.6, 0.6), (0.7, 0.6))
    button(page, "Add a box").click()
    button(page, "Clear for export").click()
    image = saved(page)[0]["image"]
    assert image["blackout"] == [pytest.approx([0.6, 0.5, 0.9, 0.8], abs=0.01), [0, 0, 0.4, 0.1]]
    assert (image["text_boxes"], image["accepted"]) == ([[0, 0.9, 0.3, 1]], True)
    expect(page.locator(".box")).to_have_count(3)
    expect(page.locator("#queue .flag")).to_have_count(0)


def test_on_a_phone_a_swipe_draws_nothing_and_a_chosen_box_can_be_moved(client, visit, new_review):
    new_review(200)
    page = visit(client, "review/1", **PHONE)
    at_question(page, "What is wrong?")
    session = page.context.new_cdp_session(page)

    def swipe(*points):
        places = [dict(zip("xy", spot(page, *point), strict=True)) for point in points]
        for step, place in zip(("touchStart", "touchMove", "touchMove"), places, strict=True):
            session.send("Input.dispatchTouchEvent", {"type": step, "touchPoints": [place]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    button(page, "Add a box").tap()
    expect(page.locator(".box")).to_be_focused()
    swipe((0.2, 0.05), (0.3, 0.3), (0.4, 0.55))
    swipe((0.1, 0.2), (0.5, 0.22), (0.9, 0.25))
    assert saved(page)[0]["image"]["blackout"] == [pytest.approx([0.2, 0.5, 0.6, 0.6], abs=0.01)]


def test_a_double_click_or_a_double_key_decides_one_pair(page):
    double_click(page, page.locator("#reject"), lambda: at_question(page, "How bright is it?"))
    page.route("**/pairs/*", lambda route: None)
    press(page, "a", "a")
    page.unroute("**/pairs/*")
    at_question(page, "What is wrong?")
    press(page, "Escape")
    assert [line["status"] for line in saved(page)] == ["accepted", "needs-person", "rejected"]


def test_yes_and_no_can_be_typed_or_clicked(client, visit, records, open_pairs):
    open_pairs(records(10, *(Pair(f"Is it {word}?", "other", form="yes/no") for word in ("big", "old"))))
    page = visit(client, "review/1")
    at_question(page, "Is it big?")
    page.keyboard.type("yes\n")
    at_question(page, "Is it old?")
    page.get_by_role("button", name="No", exact=True).click()
    assert [(line["answer"], line["status"]) for line in saved(page)] == [
        ("yes", "accepted"),
        ("no", "accepted"),
    ]


def test_wrong_options_are_shown_and_edited_and_a_marked_question_is_added(page):
    expect(page.locator("#pair")).to_contain_text("Wrong options: ")
    press(page, "e")
    page.locator("#edit-question").fill("Name the scanner that took this.")
    page.locator("#edit-wrong-options").fill("ultrasound\n\nPET")
    button(page, "Save and accept").click()
    at_question(page, "How bright is it?")
    press(page, "q")
    for words in ("What is marked?", "liver", "spleen"):
        page.keyboard.type(words)
        press(page, "Tab")
    page.mouse.click(*spot(page, 0.25, 0.75))
    button(page, "Save and accept").click()
    at_question(page, "What is marked?")
    expect(page.locator("#review .arrow")).to_be_visible()
    *_, edited, added = saved(page)
    assert (edited["options"], added["options"]) == (["MRI", "ultrasound", "PET"], ["liver", "spleen"])
    assert added["mark"] == pytest.approx([0.25, 0.75], abs=0.01)
    press(page, "u")
    expect(page.locator("#queue li")).to_have_count(3)


def test_an_open_edit_outlasts_next_and_a_clash(client, page):
    press(page, "e")
    page.keyboard.type("my own words")
    page.locator("#next-pair").click()
    expect(page.get_by_role("alert")).to_contain_text("Save what you typed")
    # The rewrite moves the pair in the queue.
    client.put(
        "/api/reviews/1/pairs/3", json={"revision": 0, "status": "accepted", "question": "Which scanner?"}
    )
    client.put("/api/reviews/1/pairs/1", json={"revision": 0, "status": "accepted", "question": "Other?"})
    button(page, "Save and accept").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.get_by_text("Which scanner?").first).to_be_visible()
    expect(page.locator("#edit-answer")).to_have_value("my own words")
    button(page, "Save and accept").click()
    assert [saved(page)[2][name] for name in ("question", "answer")] == ["Which scanner?", "my own words"]


def test_a_failed_undo_is_tried_again_on_the_same_decision(page):
    press(page, "r")
    at_question(page, "How bright is it?")
    press(page, "r")
    at_question(page, "What is wrong?")
    page.route("**/undo", lambda route: route.abort(), times=1)
    page.locator("#undo").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.locator("#undo").click()
    expect(page.locator("#queue .status")).to_have_text(["Needs an answer", "Rejected", "95%"])
    expect(page.locator("#notice")).to_be_hidden()


def test_an_interrupted_upload_can_be_completed(client, visit, png):
    page, files = visit(client, "review"), [file(f"{grey}.png", png(grey)) for grey in (10, 20)]
    expect(page.locator("#review-start")).to_be_visible()
    page.route(
        "**/generate",
        lambda route: route.abort() if "20.png" in route.request.post_data else route.continue_(),
    )
    page.set_input_files("#generate-files", files)
    button(page, "Write questions").click()
    expect(page.get_by_role("alert")).to_contain_text("Add images")
    page.unroute("**/generate")
    page.reload()
    expect(page.locator("#review-count")).to_have_text("0 of 3 decided")
    page.set_input_files("#more-files", files)
    expect(page.locator("#review-count")).to_have_text("0 of 6 decided")


def test_review_a_pairs_file_whose_images_come_in_two_lots(client, visit, new_review, png):
    pairs = client.get(f"{new_review(10, 20)}/export/pairs").content
    page = visit(client, "review")
    expect(page.locator("#review-start")).to_be_visible()
    page.set_input_files("#pairs-file", file("pairs.jsonl", pairs))
    page.set_input_files("#pairs-images", file("10.png", png(10)))
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.locator("#missing")).to_contain_text("1 image missing")
    page.set_input_files("#missing-files", file("20.png", png(20)))
    expect(page.locator("#review-count")).to_have_text("0 of 6 decided")
    expect(page.locator("#missing")).to_be_hidden()


def test_a_review_that_is_gone_leads_to_the_list(client, visit):
    page = visit(client, "review/7")
    expect(page.get_by_role("alert")).to_have_text("no such review")
    expect(page.locator("#review-start")).to_be_visible()
    page.get_by_role("link", name="Ask").click()
    expect(page.locator("#notice")).to_be_hidden()
