"""The dashboard's figures on both databases, and its page."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from earmark.store.database import Database
from earmark.store.keys import session_key
from earmark.store.tables import sessions, turns
from tests.browsers import (
    ADMIN_KEY,
    AS_ADMIN,
    MARKUP,
    PHONE,
    button,
    check_accessible,
    check_unharmed,
    lines,
    sign_in,
)
from tests.servers import serving

DAY = 24 * 60 * 60
ONE_MUG = ["colour:red", "size:large", "material:tin"]
ACCEPT = {"type": "accept", "item_id": "red-large-tin"}
NAME_IT = {"type": "tell", "want": ONE_MUG}


def talk(server, *replies, **opening):
    """Hold a conversation, and return its turns. A string is a reply's type."""
    said = [server.http.post("/sessions", json=opening).raise_for_status().json()]
    for reply in replies:
        body = {key: said[-1][key] for key in ("session_id", "turn")}
        body["reply"] = {"type": reply} if isinstance(reply, str) else reply
        said.append(server.http.post("/turn", json=body).raise_for_status().json())
    return said


def text(words):
    return {"type": "text", "text": words}


def age(server, said, seconds):
    """Move a conversation into the past."""
    key, database = session_key(said[0]["session_id"]), Database(server.db)
    with database.writing() as connection:
        for table, column in ((sessions, sessions.c.key), (turns, turns.c.session)):
            times = {one: one - seconds for one in table.c if one.name.endswith("_at")}
            connection.execute(update(table).where(column == key).values(times))
    database.close()


def get(server, path, **query):
    answer = server.http.get(f"/admin/api/{path}", params=query, headers=AS_ADMIN)
    return answer.raise_for_status().json()


def test_the_figures_are_those_of_the_conversations_held(db_url, page_models, tmp_path):
    flags = [f"--model={name}={page_models[name]}" for name in ("choose", "ask")]
    env = {"EARMARK_ADMIN_KEY": ADMIN_KEY, "EARMARK_ARCHIVE": tmp_path}
    with serving(*flags, db=db_url, env=env) as server:
        assert get(server, "overview")["success"] is None
        talk(server, ACCEPT, model="choose", attributes=ONE_MUG)
        undone = talk(server, "skip", "undo", text("skip"), NAME_IT, ACCEPT, model="choose")
        talk(server, text("Xyzzy"), "quit", model="choose")
        talk(server, "reject", model="choose", max_turns=1)
        left = talk(server, "skip", text("xyzzy"), model="ask")
        age(server, left, 2 * DAY)
        active = talk(server, model="ask", text="plugh")
        private = talk(server, "skip", text("xyzzy"), "quit", model="ask", learn=False)

        report = get(server, "overview")
        outcomes = {"accepted": 2, "quit": 1, "exhausted": 1, "abandoned": 1, "active": 1}
        assert report["outcomes"] == outcomes
        assert (report["success"]["value"], report["turns"]) == (2 / 5, {"value": 2})
        assert report["success_by_turn"] == [1 / 5, 1 / 5, 2 / 5]
        assert report["left_by_turn"] == [1, 1, 0]
        assert [(arm["model"], arm["finished"]) for arm in report["arms"]] == [
            ("choose", 4),
            ("ask", 1),
        ]
        assert report["arms"][1]["success_gap"]["value"] == -0.5
        first, second = (turn["action"]["attribute"]["id"] for turn in left[:2])
        assert report["exits"] == [
            {"action": "ask", "subject": second, "people": 1},
            {"action": "choose", "subject": "colour", "people": 1},
        ]
        assert report["skips"] == [
            {"subject": "colour", "skipped": 2, "replies": 4},
            {"subject": first, "skipped": 1, "replies": 1},
        ]
        unread = [(row["text"], row["times"]) for row in report["unread"]]
        assert unread == [("xyzzy", 2), ("plugh", 1)]

        today = get(server, "overview", days=1, model="ask")
        assert (today["outcomes"], today["exits"], today["skips"]) == ({"active": 1}, [], [])
        assert [row["text"] for row in today["unread"]] == ["plugh"]

        listed = get(server, "conversations")["conversations"]
        assert [row["outcome"] for row in listed] == [
            *("active", "abandoned", "exhausted", "quit", "accepted", "accepted")
        ]
        assert get(server, "conversations", outcome="abandoned")["conversations"] == listed[1:2]
        assert get(server, "conversations", before=listed[3]["key"])["conversations"] == listed[4:]
        log = get(server, f"conversations/{listed[4]['key']}")["log"]
        assert [entry["said"]["message"] for entry in log] == [turn["message"] for turn in undone]

        live = get(server, f"conversations/{listed[0]['key']}")
        assert active[0]["session_id"] not in str([report, listed, live])
        assert server.http.get(f"/sessions/{live['key']}").status_code == 404
        hidden = f"conversations/{session_key(private[0]['session_id'])}"
        for path, status in ((hidden, 404), ("conversations/%00", 422), ("overview?days=nan", 422)):
            assert server.http.get(f"/admin/api/{path}", headers=AS_ADMIN).status_code == status


@pytest.mark.parametrize(
    "path", ["models", "overview", "conversations", "conversations/key", "catalogue"]
)
def test_all_data_needs_the_admin_key(pages_server, path):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert pages_server.http.get(f"/admin/api/{path}", headers=headers).status_code == 401


def test_the_key_is_typed_kept_by_the_tab_and_in_no_address(page, pages_server):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    for wrong in ("wrong", "ключ"):
        sign_in(page, pages_server, "/", wrong)
        expect(page.get_by_role("alert")).to_have_text("That is not the admin key.")
    check_accessible(page)
    sign_in(page, pages_server)
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert ADMIN_KEY not in str([*addresses, page.url])
    button(page, "Sign out").click()
    page.reload()
    expect(page.get_by_label("Admin key")).to_be_visible()


@pytest.mark.parametrize(("scheme", "size"), [("light", None), ("dark", PHONE)])
def test_each_view_shows_users_words_as_text_and_is_accessible(page, pages_server, scheme, size):
    page.emulate_media(color_scheme=scheme)
    if size:
        page.set_viewport_size(size)
    words = "<b>xyzzy</b>" * 20
    talk(pages_server, ACCEPT, model="choose", attributes=ONE_MUG)
    talk(pages_server, "skip", "quit", model="markup")
    said = talk(pages_server, "quit", model="markup", text=words, user_id=MARKUP)

    def check(locator, content):
        expect(locator).to_contain_text(content)
        check_unharmed(page)
        check_accessible(page)

    sign_in(page, pages_server)
    expect(page.get_by_role("img", name="Success by turn")).to_be_visible()
    expect(page.get_by_role("group", name="A/B arms")).to_contain_text("baseline")
    check(page.get_by_role("group", name="Most-skipped questions"), "<b>kind")
    page.get_by_role("link", name=words).click()
    check(page.locator(".aside").first, MARKUP)
    assert lines(page) == [words, said[0]["message"], "Stop", said[1]["message"]]
    page.get_by_role("link", name="Back to the list").click()
    page.get_by_label("Model").select_option("markup")
    expect(page.get_by_role("cell", name="choose")).to_have_count(0)
    check(page.get_by_role("row").nth(1), "Quit")
    page.get_by_role("link", name="Catalogue check").click()
    check(page.locator(".groups > li").first, MARKUP)
    expect(page.get_by_role("heading", name="6 items")).to_have_count(12)


def test_pages_of_conversations_lead_to_the_oldest(page, pages_server):
    for _ in range(51):
        talk(pages_server, "reject", model="tighten", max_turns=1)
    sign_in(page, pages_server, "#view=conversations&model=tighten&outcome=exhausted")
    expect(page.locator("tbody tr")).to_have_count(50)
    page.get_by_role("link", name="Older").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_role("link", name="Older")).to_have_count(0)


def test_a_failed_report_can_be_tried_again(page, pages_server):
    page.route("**/admin/api/catalogue*", lambda route: route.abort(), times=3)
    sign_in(page, pages_server, "#view=catalogue&model=ask")
    button(page, "Try again").click()
    expect(page.get_by_role("heading", name="Every item can be told apart")).to_be_visible()
