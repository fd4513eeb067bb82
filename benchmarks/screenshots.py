"""Retake the screenshots in docs/images, from the bundled model and pydicom's samples. Needs chromium."""

import argparse
import shutil
import sys
from pathlib import Path

from http_load import serving
from playwright.sync_api import expect, sync_playwright

from radvqa.samples import samples

QUESTIONS = ("Is there a haemorrhage?", "Which part of the body is this?")
SIZES = {"wide": {"width": 1440, "height": 940}, "narrow": {"width": 400, "height": 800}}
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]


def ask(page):
    page.get_by_role("button", name="Head CT").click()
    expect(page.locator("#suggestions button").first).to_be_visible()
    for question in QUESTIONS:
        page.locator("#question").fill(question)
        page.keyboard.press("Enter")
        expect(page.locator("#answers li").first.locator(".verdict")).to_be_visible()
    page.get_by_role("button", name="Evidence", exact=True).first.click()
    expect(page.get_by_alt_text("Evidence map")).to_be_visible()


def review(page):
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.locator("#review-start")).to_be_visible()
    files = [
        {"name": f"{sample.name}.dcm", "mimeType": "application/dicom", "buffer": sample.path.read_bytes()}
        for sample in samples()[:2]
    ]
    page.set_input_files("#generate-files", files)
    page.get_by_role("button", name="Write questions").click()
    expect(page.locator("#review .frame img")).to_be_visible()


def rate(page):
    page.get_by_role("link", name="Rate", exact=True).click()
    page.get_by_label("Study name").fill("Pilot")
    page.get_by_label("From each review").fill("4")
    page.get_by_role("button", name="Draw the sample").click()
    expect(page.locator("#study")).to_have_text("Pilot")
    page.get_by_label("Your name").fill("Rater 1")
    page.keyboard.press("Enter")
    expect(page.locator("#rate .frame img")).to_be_visible()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    parser.add_argument("--size", choices=SIZES, default="wide")
    args = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with serving() as (_, port), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport=SIZES[args.size])
        page.goto(f"http://127.0.0.1:{port}/")
        for flow in (ask, review, rate):
            flow(page)
            page.mouse.move(0, 0)
            page.screenshot(path=args.out / f"{flow.__name__}.png", full_page=True)
            print(args.out / f"{flow.__name__}.png")


if __name__ == "__main__":
    main()
