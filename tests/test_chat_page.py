"""The chat page, in a real browser against a real server."""

import json

import pytest
from playwright.sync_api import expect

from tests.browsers import (
    ADMIN_KEY,
    AS_ADMIN,
    MARKUP,
    PHONE,
    button,
    check_accessible,
    check_unharmed,
    lines,
    press,
    reach_a_list,
    say,
    settle,
    visit,
)
from tests.servers import serving

ASK_ME = "Just ask me questions"


def begin(page, server, model):
    """Start a conversation, and return its session's id."""
    visit(page, f"{server.url}/?model={model}")
    with page.expect_response("**/sessions") as opened:
        press(page, ASK_ME)
    return opened.value.json()["session_id"]


def stored(server, session):
    return server.http.get(f"/sessions/{session}").json()


def replies(server, session):
    return [exchange["reply"] for exchange in stored(server, session)["history"]]


def chip(page, value):
    return page.locator(".chip").filter(has=page.get_by_text(value, exact=True))


@pytest.mark.parametrize("model", ["ask", "choose", "tighten"])
def test_truthful_answers_lead_to_the_wanted_item(page, pages_server, model):
    session = begin(page, pages_server, model)
    held, kinds = {"colour:red", "size:large", "material:tin"}, set()
    while (action := stored(pages_server, session)["action"]) is not None:
        kinds.add(action["type"])
        if action["type"] == "ask":
            press(page, "Yes" if action["attribute"]["id"] in held else "No")
        elif action["type"] == "recommend":
            names = [item["name"] for item in action["items"]]
            assert page.locator(".card h2").all_text_contents() == names
            press(page, "Choose Red-Large-Tin" if "Red-Large-Tin" in names else "None of these")
        else:
            options = [one for group in action.get("facets", [action]) for one in group["options"]]
            picks = [one for one in options if one["id"] in held]
            for one in picks:
                expect(chip(page, one["value"])).to_contain_text(f"{one['count']} item")
                chip(page, one["value"]).click()
            press(page, "Continue" if picks else "None of these")

    assert kinds == {model, "recommend"}
    assert stored(pages_server, session)["accepted"]["id"] == "red-large-tin"
    expect(page.locator(".accepted .card")).to_contain_text("Red-Large-Tin")
    expect(page.get_by_label("Your message")).to_be_disabled()
    expect(button(page, "Undo")).to_be_disabled()


def test_undo_a_reload_and_starting_over(page, pages_server):
    session = begin(page, pages_server, "ask")
    question = lines(page)[-1]
    expect(button(page, "Undo")).to_be_disabled()
    press(page, "No")
    say(page, "xyzzy")
    before = lines(page)

    page.reload()
    settle(page)
    assert lines(page) == before
    press(page, "Undo")
    assert lines(page)[-1].endswith(question)
    expect(button(page, "Undo")).to_be_disabled()

    with page.expect_response("**/turn"):
        press(page, "Start over")
    assert [reply["type"] for reply in replies(pages_server, session)] == [
        *("no", "text", "undo", "quit")
    ]
    page.reload()
    expect(button(page, ASK_ME)).to_be_visible()


def test_the_demo_starts_with_words_or_one_click_and_says_what_it_is(page, pages_server):
    visit(page, pages_server.url)
    expect(page.locator(".footer")).to_contain_text("model-labelled")
    with page.expect_request("**/sessions") as opening:
        page.locator(".chip").first.click()
    assert len(opening.value.post_data_json["attributes"]) == 1
    settle(page)
    press(page, "Start over")
    say(page, "Thai, no pork")
    expect(page.get_by_label("Your message")).to_have_value("")
    reach_a_list(page)
    expect(page.locator(".card").first).to_contain_text("cuisine: Thai")

    visit(page, f"{pages_server.url}/?model=ask")
    expect(page.locator(".footer")).to_be_empty()


def test_the_keyboard_alone_holds_a_conversation(page, pages_server):
    def tab_to(text):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(text):
                page.keyboard.press("Enter")
                return settle(page)
        raise AssertionError(f"Tab never reaches {text!r}.")

    visit(page, f"{pages_server.url}/?model=ask")
    tab_to(ASK_ME)
    while not page.locator(".card").count():
        expect(page.get_by_role("group", name="Your answer")).to_be_focused()
        tab_to("Yes")
    tab_to("Choose")
    expect(page.locator(".accepted")).to_be_visible()


def test_search_keeps_picks_and_finds_values_that_were_not_offered(page, pages_server):
    session = begin(page, pages_server, "choose")
    offered = [one["value"] for one in stored(pages_server, session)["action"]["options"]]
    colours = pages_server.http.get("/attributes?model=choose&facet=colour").json()["attributes"]
    unoffered = next(one["value"] for one in colours if one["value"] not in offered)
    search = page.get_by_label("Search the options")
    expect(button(page, "Continue")).to_be_disabled()

    search.fill("zzz")
    expect(page.get_by_role("status")).to_contain_text("Nothing fits")
    search.fill(offered[0].upper())
    chip(page, offered[0]).click()
    search.fill(unoffered)
    chip(page, unoffered).click()
    expect(page.get_by_role("button", pressed=True)).to_have_count(2)
    press(page, "Continue")
    wanted = [f"colour:{offered[0]}", f"colour:{unoffered}"]
    assert stored(pages_server, session)["confirmed_attributes"] == wanted


def test_cards_tell_a_missing_attribute_from_an_unwanted_one(page, pages_server):
    session = begin(page, pages_server, "ask")
    refused = stored(pages_server, session)["action"]["attribute"]
    press(page, "No")
    wishes = {"colour": "red", "size": "large", "material": "tin"}
    say(page, " ".join({**wishes, refused["facet"]: ""}.values()))
    seen = set()
    while len(seen) < 2:
        reach_a_list(page)
        for text in page.locator(".card .miss").all_text_contents():
            if text.endswith("(unwanted)"):
                assert text == f"{refused['facet']}: {refused['value']} (unwanted)"
            seen.add(text.split()[-1])
        page.locator(".answers button").click()
        settle(page)
    assert seen == {"(missing)", "(unwanted)"}


def test_an_exhausted_conversation_can_go_back(page, pages_server):
    session = begin(page, pages_server, "ask")
    say(page, "no glass, no clay, no tin, no oak, no cork")
    assert stored(pages_server, session)["status"] == "exhausted"
    press(page, "Go back a step")
    say(page, "stop")
    assert stored(pages_server, session)["status"] == "quit"
    expect(button(page, "Start again")).to_be_visible()
    expect(button(page, "Go back a step")).to_have_count(0)


def test_the_thinking_panel_follows_the_conversation(page, pages_server):
    session = begin(page, pages_server, "ask")
    press(page, "Thinking")
    panel = page.get_by_role("region", name="Thinking")
    expect(panel).to_contain_text("280 of 280 items")
    press(page, "Yes")
    insight = pages_server.http.get(f"/sessions/{session}/insight").json()
    expect(panel).to_contain_text(f"{insight['in_play']} of 280 items")
    expect(panel).to_contain_text(insight["reason"])
    expect(panel).to_contain_text(insight["likeliest"][0]["name"])


def test_a_double_click_answers_one_question(page, pages_server):
    session = begin(page, pages_server, "ask")
    for count in (1, 2):
        button(page, "Skip").hover()
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)
    assert replies(pages_server, session) == [{"type": "skip"}]


def test_a_reply_whose_answer_was_lost_is_applied_once(page, pages_server):
    session = begin(page, pages_server, "ask")
    page.route("**/turn", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "No")
    assert replies(pages_server, session) == [{"type": "no"}]
    assert lines(page)[-2:] == ["No", stored(pages_server, session)["message"]]
    expect(page.get_by_role("alert")).to_be_empty()


@pytest.mark.parametrize(
    "failure",
    [
        {"status": 503, "body": json.dumps({"detail": "The server is overloaded."})},
        {"status": 502, "body": "<html>A proxy's own page</html>"},
    ],
)
def test_a_server_error_keeps_the_typed_words_and_offers_another_try(page, pages_server, failure):
    session = begin(page, pages_server, "ask")
    page.route("**/turn", lambda route: route.fulfill(**failure), times=3)
    say(page, "red")
    expect(page.get_by_role("alert")).to_contain_text("Your conversation is kept")
    expect(page.get_by_label("Your message")).to_have_value("red")
    press(page, "Try again")
    assert replies(pages_server, session) == [{"type": "text", "text": "red"}]
    expect(page.get_by_label("Your message")).to_have_value("")


def test_a_turn_that_another_tab_answered_is_caught_up_with(page, pages_server):
    session = begin(page, pages_server, "ask")
    body = {"session_id": session, "turn": 1, "reply": {"type": "skip"}}
    turn = pages_server.http.post("/turn", json=body).json()
    press(page, "Yes")
    expect(page.get_by_role("alert")).to_contain_text("already answered")
    assert lines(page)[-2:] == ["Skip", turn["message"]]


def test_an_item_that_was_hidden_meanwhile_leaves_the_list(page, pages_server):
    begin(page, pages_server, "choose")
    reach_a_list(page)
    name = page.locator(".card h2").first.text_content()
    path = f"/items/{name.lower()}"
    pages_server.http.patch(path, json={"hidden": True}, headers=AS_ADMIN).raise_for_status()
    try:
        press(page, f"Choose {name}")
    finally:
        pages_server.http.patch(path, json={"hidden": False}, headers=AS_ADMIN)
    expect(page.get_by_role("alert")).to_contain_text("no longer available")
    expect(button(page, f"Choose {name}")).to_have_count(0)


@pytest.mark.parametrize("step", [lambda page: press(page, "Yes"), lambda page: page.reload()])
def test_an_expired_session_leads_back_to_the_start(page, pages_server, step):
    pages_server.http.delete(f"/sessions/{begin(page, pages_server, 'ask')}")
    step(page)
    expect(page.get_by_role("alert")).to_contain_text("expired")
    press(page, ASK_ME)
    expect(button(page, "Yes")).to_be_visible()


def test_a_session_that_cannot_be_resumed_can_be_left_behind(page, pages_server):
    page.route(f"**/{begin(page, pages_server, 'ask')}", lambda route: route.fulfill(status=503))
    page.reload()
    expect(button(page, "Try again")).to_be_visible()
    press(page, "Start over")
    expect(button(page, ASK_ME)).to_be_visible()


def test_an_unknown_model_is_named(page, pages_server):
    visit(page, f"{pages_server.url}/?model=nonesuch")
    expect(page.get_by_role("alert")).to_contain_text("Unknown model 'nonesuch'")


def test_a_keyed_server_that_is_killed_and_comes_back(page, page_models):
    env = {"EARMARK_API_KEY": ADMIN_KEY, "EARMARK_ORIGINS": "https://shop.example"}
    with serving(f"--model=ask={page_models['ask']}", env=env) as server:
        visit(page, server.url)
        expect(page.get_by_role("alert")).to_contain_text("EARMARK_ORIGINS")

        server.kill()
        server.env["EARMARK_ORIGINS"] = server.url
        server.start()
        session = begin(page, server, "ask")
        server.kill()
        press(page, "No")
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        server.start()
        press(page, "Try again")
        assert replies(server, session) == [{"type": "no"}]


def test_markup_stays_text_and_only_web_links_are_followed(page, pages_server):
    visit(page, f"{pages_server.url}/?model=markup")
    expect(page.locator(".chip").first).to_contain_text(MARKUP)
    press(page, "Thinking")
    press(page, ASK_ME)
    expect(page.locator(".chip").first).to_contain_text(MARKUP)
    say(page, "<b>xyzzy</b>")
    assert "<b>xyzzy</b>" in lines(page)
    check_unharmed(page)

    reach_a_list(page)
    fitting = page.locator(".card").filter(has_not=page.locator(".miss"))
    expect(fitting).to_have_count(6)  # One of each kind of link.
    for part in ("h2", "p", ".tags"):
        expect(fitting.first.locator(part)).to_contain_text(MARKUP)
    expect(page.locator(".guesses")).to_contain_text(MARKUP)
    expect(fitting.locator("a")).to_have_attribute("href", f"{pages_server.url}/healthz")
    expect(fitting.locator("img")).to_have_attribute("src", f"{pages_server.url}/static/icon.svg")
    fitting.filter(has_not=page.locator("a")).first.locator("h2").click()
    fitting.first.get_by_role("button").click()
    expect(page.locator(".accepted")).to_contain_text(MARKUP)
    check_unharmed(page)


def test_the_page_itself_refuses_strings_as_markup(page, pages_server):
    visit(page, pages_server.url)
    attempt = "() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }"
    assert page.evaluate(attempt) == "TypeError"


@pytest.mark.parametrize(("scheme", "size"), [("light", None), ("dark", PHONE)])
def test_every_screen_is_accessible_and_loads_only_its_own_files(page, pages_server, scheme, size):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.emulate_media(color_scheme=scheme)
    if size:
        page.set_viewport_size(size)
    visit(page, pages_server.url)
    check_accessible(page)
    begin(page, pages_server, "tighten")
    page.locator(".chip").first.click()
    check_accessible(page)
    begin(page, pages_server, "markup")
    reach_a_list(page)
    press(page, "Thinking")
    expect(page.locator(".guesses")).to_be_visible()
    check_accessible(page)
    assert all(address.startswith(f"{pages_server.url}/") for address in addresses)
