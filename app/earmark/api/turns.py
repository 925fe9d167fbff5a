"""The routes of a conversation."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field
from typing_extensions import TypedDict

from earmark.api.access import check_opening
from earmark.api.bodies import json_response, read_body, refusals, takes
from earmark.api.conversations import Conversations
from earmark.dialogue import requests
from earmark.dialogue.actions import Action, Insight, Turn
from earmark.dialogue.requests import Id, Opening, Reply

router = APIRouter(tags=["Conversations"])


class TurnRequest(requests.Request):
    """A reply to one turn of a conversation."""

    session_id: Id
    turn: int = Field(ge=1, description="The number of the turn that this answers.")
    reply: Reply


class Exchange(TypedDict):
    """A turn that has been answered."""

    turn: int
    message: str
    action: Action | None
    reply: dict[str, Any]


class SessionView(Turn):
    """The current turn, and what led to it."""

    model: str
    confirmed_attributes: list[str]
    rejected_attributes: list[str]
    rejected_items: list[str]
    history: list[Exchange]


_ID = "01a0b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f607182"
_OPENINGS = {
    "Anonymous": {},
    "A user with a wish": {"user_id": "7", "attributes": ["cuisine:Thai"]},
    "In words, within bounds": {"text": "something spicy", "ranges": {"minutes": {"max": 45}}},
}
_REPLIES = {
    "Answer a question": {"type": "no"},
    "Pick options": {"type": "choose", "attributes": ["cuisine:Thai"]},
    "Reject a list": {"type": "reject"},
    "Accept an item": {"type": "accept", "item_id": "pad-thai"},
    "Volunteer": {"type": "tell", "want": ["cuisine:Thai"]},
    "In words": {"type": "text", "text": "no pork"},
}
_TURN = {
    "session_id": _ID,
    "turn": 1,
    "turns_left": 14,
    "status": "active",
    "message": "Do you want Thai?",
    "action": {
        "type": "ask",
        "attribute": {"id": "cuisine:Thai", "facet": "cuisine", "value": "Thai"},
    },
}
_SESSION = {"session_id": "$response.body#/session_id"}
_ANSWER = {
    "content": {"application/json": {"example": _TURN}},
    "links": {
        "reply": {
            "operationId": "take_turn",
            "requestBody": {**_SESSION, "turn": "$response.body#/turn"},
        },
        **{
            name: {"operationId": name, "parameters": _SESSION}
            for name in ("read_session", "read_insight", "delete_session")
        },
    },
}


def _conversations(request: Request) -> Conversations:
    conversations: Conversations = request.app.state.conversations
    return conversations


@router.post(
    "/sessions",
    status_code=201,
    response_model=Turn,
    responses={201: _ANSWER, **refusals(401, 403, 413, 422)},
    openapi_extra=takes(Opening, _OPENINGS, required=False),
)
async def open_session(request: Request) -> Response:
    """Start a conversation. The answer holds its id, which is all that is needed to go on."""
    opening = await read_body(request, Opening)
    check_opening(request, opening.user_id)
    return json_response(await _conversations(request).open(opening), 201)


@router.post(
    "/turn",
    response_model=Turn,
    responses={200: _ANSWER, **refusals(404, 409, 413, 422)},
    openapi_extra=takes(
        TurnRequest,
        {name: {"session_id": _ID, "turn": 1, "reply": one} for name, one in _REPLIES.items()},
    ),
)
async def take_turn(request: Request) -> Response:
    """Reply to a turn. It is safe to send the same reply again: it gets the same answer."""
    body = await read_body(request, TurnRequest)
    return json_response(
        await _conversations(request).reply(body.session_id, body.turn, body.reply)
    )


@router.get("/sessions/{session_id}", response_model=SessionView, responses=refusals(404))
async def read_session(request: Request, session_id: str) -> Response:
    """The current turn, what has been confirmed and rejected, and the turns so far."""
    return json_response(await _conversations(request).view(session_id))


@router.get("/sessions/{session_id}/insight", responses=refusals(404, 409))
async def read_insight(request: Request, response: Response, session_id: str) -> Insight:
    """The system's thinking: the items in play, the likeliest, and why it acts as it does."""
    response.headers["Cache-Control"] = "no-store"
    return await _conversations(request).insight(session_id)


@router.delete("/sessions/{session_id}", status_code=204, responses=refusals(404))
async def delete_session(request: Request, session_id: str) -> Response:
    """Delete a conversation. An item that it accepted stays in the user's history."""
    await _conversations(request).delete(session_id)
    return Response(status_code=204)
