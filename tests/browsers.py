"""A real browser for tests and benchmarks: the Chromium on PATH, driven by Playwright."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.servers import require

ADMIN_KEY = "the-admin-key-of-the-pages"
AS_ADMIN = {"Authorization": f"Bearer {ADMIN_KEY}"}
MARKUP = '<img src=x onerror="window.harmed=1"><script>window.harmed=1</script>&amp;'
PHONE = {"width": 360, "height": 700}

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    program = require(shutil.which("chromium"), "chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def settle(page):
    """Wait until the chat has had its answer."""
    page.locator(".chat:not(.busy)").wait_for()


def visit(page, url):
    page.goto(url)
    settle(page)


def press(page, name):
    button(page, name).click()
    settle(page)


def say(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def lines(page):
    """What stands in the bubbles."""
    return page.locator(".bubble > p:not(.aside)").all_text_contents()


def reach_a_list(page):
    """Give the first answer on offer until items are shown."""
    for _ in range(15):
        if page.locator(".card").count():
            return
        if page.locator(".chip").count():
            page.locator(".chip").first.click()
            press(page, "Continue")
        else:
            press(page, "Yes")
    raise AssertionError("No list came.")


def sign_in(page, server, place="", key=ADMIN_KEY):
    """Open the dashboard, at the place after # if one is given."""
    page.goto(f"{server.url}/admin{place}")
    page.get_by_label("Admin key").fill(key)
    page.keyboard.press("Enter")


def check_accessible(page):
    """axe-core finds nothing of any severity, and the page is no wider than its window."""
    found = Axe().run(page).response["violations"]
    assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in found] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def check_unharmed(page):
    """No part of MARKUP became an element or ran."""
    assert page.locator("img[src=x], body script, b").count() == 0
    assert page.evaluate("window.harmed") is None
