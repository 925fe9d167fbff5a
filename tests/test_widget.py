"""The widget, on a page of another origin."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browsers import (
    PHONE,
    button,
    check_accessible,
    lines,
    press,
    reach_a_list,
    say,
    settle,
)

MANUAL = (Path(__file__).parents[1] / "docs" / "pages.md").read_text(encoding="utf-8")
FLOATING, INLINE = re.findall(r"```html\n(.*?)```", MANUAL, re.DOTALL)
LAUNCHER = "Help me choose"


@pytest.fixture
def shop(page, pages_server, other_site):
    """Opens a shop's page that holds some HTML. By the name localhost its origin is not listed."""

    def show(html, host="127.0.0.1"):
        body = html.replace("http://127.0.0.1:8000", pages_server.url)
        other_site.html = (
            f'<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>{body}</main>'
        )
        page.goto(f"http://{host}:{other_site.server_port}/")

    return show


def tag(attributes):
    return f'<script src="http://127.0.0.1:8000/widget.js" {attributes}></script>'


def test_the_manuals_tag_raises_an_event_for_the_accepted_item(page, shop, other_site):
    shop(FLOATING)
    press(page, LAUNCHER)
    say(page, "Thai")
    before = lines(page)
    page.goto(f"{other_site.url}/another-page")
    settle(page)
    assert lines(page) == before

    reach_a_list(page)
    name = page.locator(".card h2").first.text_content()
    with page.expect_request("**/turn") as accepting:
        button(page, f"Choose {name}").click()
    page.wait_for_url(f"**/products/{accepting.value.post_data_json['reply']['item_id']}")

    # The new page shows how it ended, and raises no second event, which would load it again.
    page.evaluate("window.stayed = true")
    expect(page.locator(".accepted")).to_contain_text(name)
    press(page, "Start again")
    assert page.evaluate("window.stayed")


def test_the_manuals_inline_tag_takes_its_settings(page, shop):
    page.emulate_media(color_scheme="dark")
    shop(INLINE)
    expect(button(page, "Send")).to_have_css("background-color", "rgb(122, 31, 162)")
    expect(page.locator(".earmark")).to_have_css("color-scheme", "light")
    assert page.locator(".earmark").bounding_box() == page.locator("#finder").bounding_box()
    press(page, "Just ask me questions")
    reach_a_list(page)
    expect(page.locator(".card").filter(has_text="vegetarian")).to_have_count(4)
    check_accessible(page)


def test_the_pages_styles_and_the_widgets_stay_apart(page, shop):
    def look():
        press(page, LAUNCHER)
        style = "e => ['color', 'font', 'letterSpacing'].map(name => getComputedStyle(e)[name])"
        greeting = page.locator(".bubble p")
        found = greeting.bounding_box(), greeting.evaluate(style)
        button(page, "Close").click()
        return found

    shop(tag("") + '<p class="bubble system" id="own">Ours</p>')
    plain = look()
    expect(page.locator("#own")).to_have_css("border-top-width", "0px")
    loud = "color: red !important; font: 40px serif !important; letter-spacing: 3px !important"
    shop(f"<style>* {{ {loud} }} div, p, button {{ display: none }}</style>{tag('')}")
    assert look() == plain


def test_it_opens_and_closes_by_keyboard_and_fills_a_phone(page, shop):
    page.set_viewport_size(PHONE)
    shop(tag("data-thinking") + "<script>onkeydown = () => { window.heard = true }</script>")
    button(page, LAUNCHER).press("Enter")
    settle(page)
    expect(page.get_by_role("group", name="Your answer")).to_be_focused()
    assert page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, **PHONE}
    expect(button(page, "Thinking")).to_be_visible()
    check_accessible(page)
    page.keyboard.press("Escape")
    expect(button(page, LAUNCHER)).to_be_focused()
    assert page.evaluate("window.heard") is None


def test_an_unlisted_origin_can_only_continue_a_session_that_it_was_handed(
    page, shop, pages_server
):
    with page.expect_console_message(lambda line: "EARMARK_ORIGINS" in line.text):
        shop(tag("data-target=main"), "localhost")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    turn = pages_server.http.post("/sessions", json={"user_id": "7", "model": "ask"}).json()
    listen = "<script>addEventListener('earmark:end', e => { window.ended = e.detail })</script>"
    shop(tag(f"data-target=main data-session={turn['session_id']}") + listen, "localhost")
    settle(page)
    assert lines(page) == [turn["message"]]
    say(page, "stop")
    assert page.evaluate("window.ended") == {"status": "quit"}
    expect(page.get_by_role("button", name="Start")).to_have_count(0)


@pytest.mark.parametrize("mistake", ["data-opening='{require: 1}'", "data-target=#nowhere"])
def test_a_mistake_in_the_tag_is_named_and_nothing_runs(page, shop, mistake):
    with page.expect_event("pageerror"):
        shop(tag(mistake))
    assert mistake.partition("=")[0] in page.faults.pop()
    expect(page.locator("earmark-chat")).to_have_count(0)


def test_the_api_s_page_loads_nothing_from_another_site(page, pages_server):
    outside = []

    def keep_inside(route):
        if route.request.url.startswith(pages_server.url):
            return route.continue_()
        outside.append(route.request.url)
        return route.abort()

    page.route("**/*", keep_inside)
    page.goto(f"{pages_server.url}/docs")
    page.get_by_text("Take Turn").wait_for()
    assert outside == []
