"""Who may do what."""

import hmac
from urllib.parse import urlsplit

from fastapi import Request

from earmark.api.problems import Problem
from earmark.api.settings import Settings, is_loopback


async def require_admin(request: Request) -> None:
    """A dependency for the routes that only the operator may call."""
    settings: Settings = request.app.state.settings
    if not settings.admin_key:
        raise Problem(403, "Admin routes are closed, because EARMARK_ADMIN_KEY is not set.")
    if not _bears(request, settings.admin_key):
        raise Problem(401, "Send the admin key, as 'Authorization: Bearer KEY'.")


def check_opening(request: Request, user_id: str | None) -> None:
    """Refuse a caller who may not open a conversation, or not for that user."""
    settings: Settings = request.app.state.settings
    if _bears(request, settings.api_key, settings.admin_key):
        return
    origin = request.headers.get("origin")
    listed = origin is not None and is_listed(origin, settings)
    if settings.api_key:
        if user_id is not None:
            raise Problem(
                401, "Naming a user_id needs the API key, as 'Authorization: Bearer KEY'."
            )
        if not listed or "authorization" in request.headers:
            raise Problem(
                401,
                "Send the API key, as 'Authorization: Bearer KEY'. A page needs none for an "
                "anonymous conversation once its origin is in EARMARK_ORIGINS.",
            )
    elif origin is not None and not listed and not _is_own_page(origin, request, settings):
        raise Problem(403, "Pages of this origin are not allowed. Add it to EARMARK_ORIGINS.")


async def check_browsing(request: Request) -> None:
    """A dependency for routes that show no more than an anonymous conversation does."""
    settings: Settings = request.app.state.settings
    closed = settings.api_key and not settings.origins
    if closed and not _bears(request, settings.api_key, settings.admin_key):
        raise Problem(401, "Send the API key, as 'Authorization: Bearer KEY'.")


def is_listed(origin: str, settings: Settings) -> bool:
    return origin in settings.origins or "*" in settings.origins


def _is_own_page(origin: str, request: Request, settings: Settings) -> bool:
    try:
        page = urlsplit(origin)
    except ValueError:
        return False
    if not settings.allow_no_key and not is_loopback(page.hostname or ""):
        return False  # A stranger's name can be made to point at this machine.
    headers = request.headers
    return page.netloc == headers.get("host") or headers.get("sec-fetch-site") == "same-origin"


def _bears(request: Request, *keys: str | None) -> bool:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    given = token.strip().encode()
    return scheme.lower() == "bearer" and any(
        hmac.compare_digest(given, key.encode()) for key in keys if key
    )
