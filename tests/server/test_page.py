"""The three flows, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=20_000)


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def ask(page, question):
    page.get_by_label("Question", exact=True).first.fill(question)
    press(page, "Enter")
    card = page.locator("#answers li").first
    expect(card.locator(".verdict")).to_be_visible()
    return card


def test_ask_about_a_sample(client, visit):
    page = visit(client)
    page.get_by_role("button", name="Head CT").click()
    expect(page.locator("#labels")).to_contain_text("Unsure: cyst?")
    # "What is wrong?" would be declined, so it is not suggested.
    expect(page.locator("#suggestions button")).to_have_text(["How bright is it?", "Which modality?"])
    page.get_by_role("button", name="Which modality?").click()
    expect(page.locator("#answers .candidate")).to_have_text(["MRI90%", "CT8%"])
    page.get_by_role("button", name="Evidence").click()
    expect(page.get_by_alt_text("Evidence map")).to_be_visible()
    page.locator("#preset").select_option("bone")
    expect(page.locator("#width-value")).to_have_text("1800")
    expect(page.get_by_alt_text("Evidence map")).to_have_count(0)

    expect(ask(page, "What is wrong?")).to_contain_text(
        re.compile("not sure enough.*unsure.*cyst30%abscess20%")
    )
    out_of_scope = ask(page, "How is the weather?")
    expect(out_of_scope).to_contain_text("That is not about the image.")
    expect(out_of_scope).not_to_contain_text("sunny")


def test_answers_follow_the_slice_without_another_upload(client, visit, volume):
    page, uploads, held = visit(client), [], []
    page.on("request", lambda call: call.url.endswith("/api/images") and uploads.append(call))
    page.set_input_files("#image-file", volume)
    verdict = ask(page, "How bright?").locator(".verdict")
    expect(verdict).to_have_text("grey 100")
    page.route("**/api/ask", lambda route: held.append(route))
    with page.expect_request("**/api/ask"):
        page.locator("#slice").press("End")
        expect(page.locator("#slice-value")).to_have_text("5 / 5")
        assert "grey" not in page.locator("#answers").text_content()
    page.unroute("**/api/ask")
    expect(verdict).to_have_text("grey 200")
    assert len(uploads) == 1


def test_a_forgotten_upload_is_sent_again(client, visit, png):
    page = visit(client)
    with page.expect_response("**/api/images") as sent:
        page.set_input_files("#image-file", file("scan.png", png(70)))
    expect(page.locator("#suggestions button")).to_have_count(2)
    client.delete(f"/api/images/{sent.value.json()['image_id']}")
    expect(ask(page, "How bright?")).to_contain_text("grey 70")


def test_a_dropped_file_and_markup_stay_text_and_a_bad_file_loses_nothing(client, visit, png):
    page = visit(client)
    expect(page.locator("#drop-hint")).to_be_visible()
    make = """([name, bytes]) => {
        const dropped = new DataTransfer();
        dropped.items.add(new File([new Uint8Array(bytes)], name));
        return dropped;
    }"""
    page.dispatch_event(
        "#ask-stage", "drop", {"dataTransfer": page.evaluate_handle(make, [MARKUP, list(png(70))])}
    )
    expect(ask(page, MARKUP)).to_contain_text(MARKUP)
    page.set_input_files("#image-file", file("notes.txt", b"not an image"))
    expect(page.get_by_role("alert")).to_contain_text("notes.txt")
    expect(page.locator("#ask-caption")).to_contain_text(MARKUP)
    expect(ask(page, "Still there?")).to_contain_text("grey 70")


def test_review_from_the_keyboard(client, visit, png):
    page = visit(client, "review")
    expect(page.locator("#review-start")).to_be_visible()
    page.set_input_files("#generate-files", [file("scan.png", png(200)), file("notes.txt", b"text")])
    page.get_by_role("button", name="Write questions").click()
    expect(page.locator("#pair")).to_contain_text("What is wrong?")
    expect(page.get_by_role("alert")).to_contain_text("notes.txt")

    press(page, "a")  # there is no answer to accept, so the editor opens
    page.keyboard.type(MARKUP)
    press(page, "Enter")
    expect(page.locator("#pair")).to_contain_text("Which modality?")
    press(page, "r", "r", "u", "a")
    expect(page.locator("#queue .status")).to_have_text(["Accepted", "Rejected", "Accepted"])
    press(page, "k", "k")
    expect(page.locator("#pair .verdict")).to_have_text(MARKUP)

    area = page.locator("#review .frame").bounding_box()
    page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] + 5, area["y"] + area["height"] + 5)
    page.mouse.up()
    expect(page.locator("#clear-boxes")).to_be_enabled()
    press(page, "b", "ArrowDown", "Shift+ArrowRight", "Enter")
    page.locator("#format").select_option("pairs")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    lines = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert [(line["answer"], line["status"]) for line in lines] == [
        ("grey 200", "accepted"),
        (MARKUP, "accepted"),
        ("MRI", "rejected"),
    ]
    dragged, typed = lines[0]["image"]["blackout"]
    assert dragged == pytest.approx([0.5, 0.5, 1, 1], abs=0.01)
    assert typed == pytest.approx([0, 0.01, 0.41, 0.11])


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


def test_a_second_reviewer_is_told_of_a_clash(client, visit, new_review):
    route = new_review(10)
    page = visit(client, "review/1")
    expect(page.locator("#pair")).to_contain_text("What is wrong?")
    pair = client.get(route).json()["pairs"][0]
    client.put(f"{route}/pairs/{pair['id']}", json={"revision": 0, "status": "accepted", "answer": "a stone"})
    press(page, "r")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#pair")).to_contain_text("a stone")


def test_two_raters_work_at_once(client, visit, new_review):
    new_review(10, name="secret source")
    first = visit(client, "rate")
    first.get_by_label("Study name").fill("Pilot")
    first.get_by_label("From each review").fill("2")
    first.get_by_role("button", name="Draw the sample").click()
    expect(first.locator("#study")).to_have_text("Pilot")
    second = visit(client, "rate")
    for page, name, keys in ((first, "rater one", "331331"), (second, "rater two", "332332")):
        expect(page.locator("#study")).to_have_text("Pilot")
        page.get_by_label("Your name").fill(name)
        press(page, "Enter")
        expect(page.locator("#rate .frame img")).to_be_visible()
        assert "secret source" not in page.locator("body").inner_text()
        press(page, *keys)
        expect(page.locator("#rate-count")).to_have_text("2 of 2 rated")
    press(first, "Enter")
    expect(first.locator("#results")).to_contain_text("Agreement needs a second rater")
    second.reload()
    second.get_by_role("button", name="Hand in").click()
    expect(second.locator("#results td")).to_have_text(
        ["100.0", "100.0", "50.0", "83.3", "1.00", "1.00", "0.00"]
    )


def test_the_page_asks_for_the_token(serve, fake, visit):
    page = visit(serve(fake, "a-token-for-this-test"))
    page.get_by_label("Token").fill("a-token-for-this-test")
    press(page, "Enter")
    page.get_by_role("button", name="Head CT").click()
    expect(page.locator("#labels")).to_contain_text("MRI")
