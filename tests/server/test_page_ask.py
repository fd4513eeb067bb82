"""The Ask page and the token, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.server.browsing import MARKUP, PHONE, button, file, press, spot


def open_files(page, files, field="#image-file"):
    expect(page.locator("#ask")).to_be_visible()
    page.set_input_files(field, files)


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
    open_files(page, volume)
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
        open_files(page, file("scan.png", png(70)))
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


def test_anatomy_is_named_and_a_click_asks_what_is_there(anatomist, client, visit, png):
    page = visit(client)
    expect(page.locator("#ask-help")).to_contain_text("click the picture", use_inner_text=True)
    open_files(page, file("scan.png", png(70)))
    expect(page.locator(".name")).to_have_text(["Liver", "Cyst", "Spleen"])
    liver, cyst = (page.locator(".name").nth(index).bounding_box() for index in (0, 1))
    assert liver["y"] + liver["height"] <= cyst["y"]

    page.mouse.click(*spot(page, 0.2, 0.7))
    expect(page.locator("#answers .verdict")).to_have_text("liver")
    arrow = page.locator("#ask .arrow").evaluate("({style}) => [style.left, style.top].map(parseFloat)")
    assert arrow == pytest.approx([20, 70], abs=0.5)
    ask(page, "Where is the spleen?")
    ring = page.locator(".ring").bounding_box()
    assert (ring["x"] + 15, ring["y"] + 15) == pytest.approx(spot(page, 0.75, 0.5), abs=1)
    page.get_by_label("Names").uncheck()
    expect(page.locator(".name")).to_have_count(0)


def test_a_dropped_folder_opens_as_series_in_slice_order(client, visit, ct_slice, tmp_path):
    folder = tmp_path / "study"
    (folder / "inner").mkdir(parents=True)
    for name, z in (("a", 3), ("inner/b", 1), ("c", 2)):
        (folder / name).write_bytes(ct_slice(40 * z, z))
    (folder / "other").write_bytes(ct_slice(200, series="1.2.4"))
    (folder / "notes.txt").write_text("no image")
    page = visit(client)
    expect(page.locator("#drop-hint")).to_be_visible()
    session = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": dragged})
    expect(page.locator("#slice-value")).to_have_text("2 / 3")
    expect(page.get_by_role("alert")).to_have_text("1 file left out: notes.txt: not an image")
    verdict = ask(page, "How bright?").locator(".verdict")
    expect(verdict).to_have_text("grey 20")
    page.locator("#slice").press("End")
    expect(verdict).to_have_text("grey 30")
    page.locator("#series").select_option(index=1)
    expect(page.locator("#ask-caption")).to_contain_text("other")


def test_several_pictures_scroll_in_the_order_of_their_names(client, visit, png):
    page = visit(client)
    open_files(page, [file(f"im{number}.png", png(number)) for number in (10, 2, 9)])
    expect(page.locator("#ask-caption")).to_contain_text("im9.png")
    page.mouse.move(*spot(page, 0.5, 0.5))
    page.mouse.wheel(0, 100)
    expect(page.locator("#ask-caption")).to_contain_text("im10.png")


def test_a_failed_request_loses_nothing_and_its_notice_goes_with_it(client, visit):
    page = visit(client)
    button(page, "Head CT").click()
    expect(page.locator("#suggestions button")).to_have_count(2)
    page.route("**/api/*", lambda route: route.abort())
    page.locator("#preset").select_option("bone")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("#preset")).to_have_value("default")
    page.locator("#question").fill("How bright?")
    with page.expect_event("requestfailed"):
        press(page, "Enter")
    expect(page.locator("#answers li")).to_have_count(0)
    expect(page.locator("#question")).to_have_value("How bright?")
    page.unroute("**/api/*")
    press(page, "Enter")
    expect(page.locator("#answers .verdict")).to_contain_text("grey")
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.locator("#question")).to_have_value("")


def test_scrolling_waits_for_a_change_of_plane(client, visit, volume):
    page, held = visit(client), []
    open_files(page, volume)
    expect(page.locator("#slice-value")).to_have_text("3 / 5")
    page.route("**/api/render", lambda route: held.append(route))
    with page.expect_request("**/api/render"):
        page.locator("#axis").select_option("coronal")
    page.dispatch_event("#ask-stage", "wheel", {"deltaY": 100})
    page.unroute("**/api/render")
    expect(page.locator("#ask-stage")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#slice-value")).to_have_text("21 / 40")


def test_on_a_phone_evidence_brings_the_picture_on_screen(client, visit):
    page = visit(client, **PHONE)
    button(page, "Head CT").tap()
    ask(page, "How bright?")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.locator("#ask .frame")).not_to_be_in_viewport(ratio=0.99)
    button(page, "Evidence").tap()
    expect(page.get_by_alt_text("Evidence map")).to_be_in_viewport(ratio=0.99)


def test_the_printed_token_leaves_the_address_and_serves_other_tabs(client, visit):
    page = visit(client, "review")
    expect(page.locator("#review-start")).to_be_visible()
    assert "token" not in page.url
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#review-start")).to_be_visible()


def test_a_wrong_token_is_named_and_can_be_corrected(client, visit):
    page = visit(client, query="")
    refused = page.locator("#token-refused")
    expect(page.get_by_label("Token")).to_be_visible()
    expect(refused).to_be_hidden()
    for wrong in ("not-the-token", "\u201cquoted\u201d"):
        page.get_by_label("Token").fill(wrong)
        with page.expect_response("**/api/info"):
            press(page, "Enter")
        expect(refused).to_be_visible()
    press(page, "Escape")
    expect(page.get_by_role("alert")).to_contain_text("needs the token")
    page.reload()
    page.get_by_label("Token").fill(client.headers["Authorization"].split()[1])
    press(page, "Enter")
    expect(button(page, "Head CT")).to_be_visible()
