"""The server's routes, each described once for both clients."""

from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from functools import wraps
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    NotRequired,
    ParamSpec,
    TypedDict,
    TypeVar,
    overload,
)
from urllib.parse import quote

from earmark.client.calls import Call
from earmark.client.conversation import BaseConversation, OpeningFields, opening_of
from earmark.dialogue.actions import Insight, Turn
from earmark.dialogue.requests import Opening, Reply
from earmark.errors import RequestError

if TYPE_CHECKING:  # The answers' types are the server's own, but FastAPI is slow to import.
    from earmark.api.admin import Added, Erased, Reloaded
    from earmark.api.attributes import AttributePage
    from earmark.api.editing import StoredItem
    from earmark.api.health import Readiness
    from earmark.api.turns import SessionView
    from earmark.client.remote import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")
C = TypeVar("C", bound=BaseConversation[Any])


class Interaction(TypedDict):
    user_id: str
    item_id: str
    weight: NotRequired[float]


class route(Generic[P, T]):
    """Turns a method that describes a call into one that makes it, awaitable on `AsyncClient`."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        @wraps(describe)
        def method(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return client._make(describe(client, *args, **kwargs))

        self._method: Any = method

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self._method.__get__(client, owner)


def start_call(
    opening: Opening | None, fields: OpeningFields, hold: Callable[[Turn], C]
) -> Call[C]:
    body = opening_of(opening, fields).model_dump(exclude_unset=True)
    return Call("POST", "/sessions", body, repeat="if refused", result=hold)


def resume_call(session_id: str, hold: Callable[[Turn], C]) -> Call[C]:
    def latest(session: Any) -> C:
        fields = Turn.__required_keys__ | Turn.__optional_keys__
        turn: Any = {key: value for key, value in session.items() if key in fields}
        return hold(turn)

    return Call("GET", _path("sessions", session_id), result=latest)


class Routes:
    """The methods of `Client` and `AsyncClient`."""

    @route
    def turn(self, session_id: str, turn: int, reply: Reply) -> Call[Turn]:
        """Answer one turn of a session. The same reply again gets the same answer."""
        body = {"session_id": session_id, "turn": turn, "reply": reply.model_dump()}
        return Call("POST", "/turn", body)

    @route
    def session(self, session_id: str) -> Call["SessionView"]:
        """A session's latest turn, what was confirmed and rejected, and its history."""
        return Call("GET", _path("sessions", session_id))

    @route
    def insight(self, session_id: str) -> Call[Insight]:
        """What the system is thinking at a session's latest turn."""
        return Call("GET", _path("sessions", session_id) + "/insight")

    @route
    def delete_session(self, session_id: str) -> Call[None]:
        return Call("DELETE", _path("sessions", session_id))

    @route
    def attributes(
        self,
        q: str | None = None,
        *,
        facet: str | None = None,
        model: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Call["AttributePage"]:
        """The facets, and one page of the attributes that match `q`."""
        query = {"q": q, "facet": facet, "model": model, "limit": limit, "offset": offset}
        return Call("GET", "/attributes", query={k: v for k, v in query.items() if v is not None})

    @route
    def ready(self) -> Call["Readiness"]:
        """Raises UnavailableError unless the server can take turns."""
        return Call("GET", "/readyz")

    @route
    def item(self, item_id: str) -> Call["StoredItem"]:
        """An item as the live catalogue holds it. Needs the admin key."""
        return Call("GET", _path("items", item_id), admin=True)

    @route
    def put_item(
        self,
        item_id: str,
        name: str,
        attributes: Mapping[str, Sequence[str | float | bool]],
        details: Mapping[str, str] | None = None,
    ) -> Call["StoredItem"]:
        """Add an item, or replace all that is known of it. Needs the admin key."""
        body = {"name": name, "attributes": dict(attributes), "details": dict(details or {})}
        return Call("PUT", _path("items", item_id), body, admin=True)

    @route
    def hide_item(self, item_id: str, hidden: bool = True) -> Call["StoredItem"]:
        """Hide an item or show it again, in open conversations too. Needs the admin key."""
        return Call("PATCH", _path("items", item_id), {"hidden": hidden}, admin=True)

    @route
    def delete_item(self, item_id: str) -> Call[None]:
        """Needs the admin key."""
        return Call("DELETE", _path("items", item_id), admin=True)

    @route
    def add_interactions(self, interactions: Iterable[Interaction]) -> Call["Added"]:
        """Add to users' histories. Repeats count, so it is sent once. Needs the admin key."""
        body = {"interactions": list(interactions)}
        return Call("POST", "/interactions", body, admin=True, repeat="if unsent")

    @route
    def erase_user(self, user_id: str) -> Call["Erased"]:
        """Erase all that is stored about a user. Needs the admin key."""
        return Call("DELETE", _path("users", user_id), admin=True)

    @route
    def reload(self) -> Call["Reloaded"]:
        """Make every replica read its bundles' folders again. Needs the admin key."""
        return Call("POST", "/admin/reload", admin=True)


def _path(collection: str, key: str) -> str:
    if not isinstance(key, str) or not key:
        raise RequestError(f"An id is a string that is not empty, not {key!r}.")
    # An id of "." or ".." would otherwise be resolved as a step in the path.
    return f"/{collection}/{quote(key, safe='').replace('.', '%2E')}"
