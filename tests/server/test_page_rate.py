"""Rating studies, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.server.browsing import button, double_click, downloaded, press


def join(page, name):
    page.get_by_label("Your name").fill(name)
    press(page, "Enter")
    at_question(page, 1)


def at_question(page, number):
    expect(page.locator("#item")).to_contain_text(f"Question {number} ")


def ratings(client):
    items = client.post("/api/studies/1/sheet", json={"rater": "rater one"}).json()["items"]
    return [
        "".join(str(item["ratings"].get(m, "-")) for m in ("relevancy", "grammaticality", "fluency"))
        for item in items
    ]


@pytest.fixture
def page(client, visit, new_review):
    """A rater at the first question of the older of two studies."""
    new_review(10)
    for name in ("Older", "Newer"):
        client.post("/api/studies", json={"name": name, "reviews": [1], "size": 3})
    page = visit(client, "rate/1")
    join(page, "rater one")
    expect(page.locator("#rate-name")).to_have_text("Older · rater one")
    return page


def test_raters_follow_a_link_and_whoever_runs_the_study_sees_the_results(client, visit, new_review):
    new_review(10, name="secret source")
    owner = visit(client, "rate")
    owner.get_by_label("Study name").fill("Pilot")
    owner.get_by_label("From each review").fill("2")
    button(owner, "Draw the sample").click()
    expect(owner.locator("#study-results")).to_have_text("Nobody has handed in yet.")
    link = "?" + owner.get_by_label("Link for raters").input_value().partition("?")[2]
    rater = visit(client, "review", query=link)
    for name, keys in (("rater one", "331"), ("rater two", "332"), ("rtaer", "111")):
        join(rater, name)
        expect(rater.locator("nav")).to_be_hidden()
        press(rater, *keys)
        at_question(rater, 2)
        press(rater, *keys)
        if name != "rtaer":
            button(rater, "Hand in").click()
            button(rater, "another name").click()
    expect(rater.locator("#rate-count")).to_have_text("2 of 2 rated")

    owner.reload()
    expect(owner.locator("#study td")).to_have_text(
        ["100.0", "100.0", "50.0", "83.3", "1.00", "1.00", "0.00"]
    )
    button(owner, "Delete rtaer").click()
    expect(owner.locator("#rater-list li")).to_have_count(2)
    assert len(downloaded(owner, button(owner, "Every rating")).splitlines()) == 1 + 12
    expect(visit(client, query=link + "0").get_by_role("alert")).to_contain_text("does not open a study")


def test_a_double_click_rates_once_and_going_back_overwrites_only_what_is_meant(client, page):
    press(page, "1", "1")
    double_click(page, button(page, "2 · Partly").last, lambda: at_question(page, 2))
    press(page, "ArrowLeft")
    at_question(page, 1)
    assert ratings(client) == ["112", "---", "---"]
    press(page, "3", "2", "1")
    at_question(page, 2)
    press(page, "2")
    expect(page.locator('#measures [aria-pressed="true"]')).to_have_count(1)
    assert ratings(client) == ["321", "2--", "---"]


def test_a_question_cannot_be_rated_without_its_picture(client, page):
    page.route("**/pictures/1", lambda route: route.abort(), times=1)
    press(page, "ArrowRight")
    expect(page.locator("#no-picture")).to_contain_text("does not answer")
    expect(button(page, "3 · Fully").first).to_be_disabled()
    press(page, "3")
    button(page, "Try again").click()
    expect(page.locator("#rate .frame img")).to_be_visible()
    assert ratings(client) == ["---"] * 3
