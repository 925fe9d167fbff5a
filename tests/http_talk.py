"""Talking to a running server in plain JSON, with no client in between."""

import time

ADMIN_KEY = "admin-key-for-tests"
ADMIN_ENV = {"EARMARK_ADMIN_KEY": ADMIN_KEY}
ADMIN = {"Authorization": f"Bearer {ADMIN_KEY}"}

_REFUSALS = {
    "ask": {"type": "no"},
    "choose": {"type": "choose", "attributes": []},
    "recommend": {"type": "reject"},
}


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def problem(response, status, *words):
    """The problem document of a refusal, whose detail must hold the words."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert document["status"] == status and document["title"] and document["type"]
    assert all(word in document["detail"] for word in words), document
    return document


def start(server, **opening):
    response = server.http.post("/sessions", json=opening)
    assert response.status_code == 201, response.text
    return response.json()


def send(server, turn, reply):
    """The response to a reply, which may be given as its type alone."""
    reply = {"type": reply} if isinstance(reply, str) else reply
    body = {"session_id": turn["session_id"], "turn": turn["turn"], "reply": reply}
    return server.http.post("/turn", json=body)


def refusal(turn):
    """The negative reply that fits the turn's action."""
    return _REFUSALS[turn["action"]["type"]]


def view(server, turn):
    return ok(server.http.get(f"/sessions/{turn['session_id']}"))


def insight(server, turn):
    return ok(server.http.get(f"/sessions/{turn['session_id']}/insight"))


def admin(server, method, path, body=None):
    return server.http.request(method, path, json=body, headers=ADMIN)


def said(turn):
    return {name: value for name, value in turn.items() if name != "session_id"}


def listed(turn):
    return [item["id"] for item in turn["action"]["items"]]


def until_listing(server, turn):
    """Skip questions until there is a list."""
    while turn["action"]["type"] != "recommend":
        turn = ok(send(server, turn, "skip"))
    return turn


def transcript(servers, user, **opening):
    """A simulated user's turns, less the session's id, taken by each server in rotation."""
    turns = [start(servers[0], **user.opening.model_dump(exclude_unset=True) | opening)]
    while turns[-1]["status"] == "active":
        server = servers[len(turns) % len(servers)]
        turns.append(ok(send(server, turns[-1], user.reply(turns[-1]).model_dump())))
    return [said(turn) for turn in turns]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
