"""What the tests of the page share."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=30_000)


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def button(page, name):
    return page.get_by_role("button", name=name)


def spot(page, x, y):
    """The place on screen of a point of the picture."""
    area = page.locator(".frame:visible").bounding_box()
    return area["x"] + x * area["width"], area["y"] + y * area["height"]


def double_click(page, target, between):
    """The second click comes only when `between` has seen the first one's effect, as with a quick server."""
    target.click()
    between()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def downloaded(page, target):
    with page.expect_download() as download:
        target.click()
    return download.value.path().read_text("utf-8-sig")
