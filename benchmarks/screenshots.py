"""Retake the screenshots in docs/images, from the bundled model and pydicom's samples. Needs chromium."""

import argparse
import secrets
import shutil
import sys
from pathlib import Path

from http_load import serving
from playwright.sync_api import expect, sync_playwright

import radvqa
from radvqa.samples import samples

SIZES = {"wide": {"width": 1440, "height": 940}, "narrow": {"width": 400, "height": 800}}
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]


def richest_first(model):
    """The samples that are not flagged, by how much anatomy the model finds in them."""
    plain = [sample for sample in samples() if not radvqa.read_image(sample.path).may_identify]
    return sorted(plain, key=lambda sample: -len(model.label(sample.path).structures))


def ask(page, model, chosen):
    page.get_by_role("button", name=chosen[0].title).click()
    expect(page.locator("#suggestions button").first).to_be_visible()
    page.locator("#question").fill("Which part of the body is this?")
    page.keyboard.press("Enter")
    expect(page.locator("#answers .verdict")).to_be_visible()
    spotter = next((pair for pair in model.generate(chosen[0].path) if pair.mark), None)
    if spotter is None:
        print(f"The model has no spotter for {chosen[0].name}, so ask.png shows none", file=sys.stderr)
        return
    page.locator("#suggestions").get_by_role("button", name=spotter.question).click()
    expect(page.locator("#ask .arrow")).to_be_visible()


def review(page, model, chosen):
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.locator("#review-start")).to_be_visible()
    files = [
        {"name": f"{sample.name}.dcm", "mimeType": "application/dicom", "buffer": sample.path.read_bytes()}
        for sample in chosen[:2]
    ]
    page.set_input_files("#generate-files", files)
    page.get_by_role("button", name="Write questions").click()
    expect(page.locator("#review .frame img")).to_be_visible()
    spotters = page.locator("#queue button", has_text="marked")
    if spotters.count():
        spotters.first.click()
        expect(page.locator("#review .arrow")).to_be_visible()


def rate(page, model, chosen):
    page.get_by_role("link", name="Rate", exact=True).click()
    page.get_by_label("Study name").fill("Pilot")
    page.get_by_label("From each review").fill("4")
    page.get_by_role("button", name="Draw the sample").click()
    page.get_by_role("link", name="take part yourself").click()
    page.get_by_label("Your name").fill("Rater 1")
    page.keyboard.press("Enter")
    expect(page.locator("#rate .frame img")).to_be_visible()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    parser.add_argument("--size", choices=SIZES, default="wide")
    parser.add_argument("--model", metavar="DIR", help="in place of the bundled one")
    args = parser.parse_args()
    model, token = radvqa.load(args.model), secrets.token_hex()
    chosen = richest_first(model)
    chromium = shutil.which("chromium") or sys.exit("needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with serving(args.model, token) as (_, port), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport=SIZES[args.size])
        page.goto(f"http://127.0.0.1:{port}/?token={token}")
        for flow in (ask, review, rate):
            flow(page, model, chosen)
            page.mouse.move(0, 0)
            page.screenshot(path=args.out / f"{flow.__name__}.png", full_page=True)
            print(args.out / f"{flow.__name__}.png")


if __name__ == "__main__":
    main()
