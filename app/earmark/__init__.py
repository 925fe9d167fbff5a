"""Earmark: a conversational recommender.

These names are the whole public API. Each is imported on first use, so that `import earmark` and
the command line start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from earmark.client.conversation import Conversation
    from earmark.client.errors import (
        AccessError,
        ConflictError,
        EndedError,
        NotFoundError,
        RefusedError,
        ServiceError,
        UnavailableError,
    )
    from earmark.client.local import Recommender
    from earmark.client.remote import AsyncClient, AsyncConversation, Client, RemoteConversation
    from earmark.dialogue.actions import Action, Insight, Item, Option, Said, Turn
    from earmark.dialogue.requests import Accept, Opening, Pick, Plain, Reply, Tell, Text
    from earmark.errors import BundleError, EarmarkError, FinishedError, InputError, RequestError

__all__ = [
    "Accept",
    "AccessError",
    "Action",
    "AsyncClient",
    "AsyncConversation",
    "BundleError",
    "Client",
    "ConflictError",
    "Conversation",
    "EarmarkError",
    "EndedError",
    "FinishedError",
    "InputError",
    "Insight",
    "Item",
    "NotFoundError",
    "Opening",
    "Option",
    "Pick",
    "Plain",
    "Recommender",
    "RefusedError",
    "RemoteConversation",
    "Reply",
    "RequestError",
    "Said",
    "ServiceError",
    "Tell",
    "Text",
    "Turn",
    "UnavailableError",
]

_HOMES = (
    "errors",
    "dialogue.actions",
    "dialogue.requests",
    "client.conversation",
    "client.errors",
    "client.remote",
    "client.local",
)
"""Where the names are defined, the quickest to import first."""


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'earmark' has no attribute {name!r}")
        modules = (import_module(f"earmark.{home}") for home in _HOMES)
        found = next(getattr(module, name) for module in modules if hasattr(module, name))
        globals()[name] = found
        return found
