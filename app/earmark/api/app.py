"""Putting the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from threadpoolctl import threadpool_limits

from earmark.api import admin, attributes, health, turns
from earmark.api.chores import start_chores
from earmark.api.conversations import Conversations
from earmark.api.editing import Editor
from earmark.api.gate import Gate
from earmark.api.logs import AccessLog
from earmark.api.models import Models
from earmark.api.openapi import describe
from earmark.api.settings import DEFAULT_NAME, Settings, read_settings
from earmark.demo.bundle import demo_bundle
from earmark.store.database import Database
from earmark.web.routes import mount


def create_app(settings: Settings | None = None) -> Gate:
    """Open the database and load the bundles. Raises an EarmarkError if either cannot be used."""
    settings = settings or read_settings()
    if not settings.model:
        settings = settings.model_copy(update={"model": {DEFAULT_NAME: demo_bundle()}})
    database = Database(settings.db)
    models = Models(settings, database)
    conversations = Conversations(database, models)
    log = AccessLog()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        chores = start_chores(settings, database, models)
        # BLAS threads would only spin on a turn's small products, and could change its sums.
        with threadpool_limits(1):
            yield
        for chore in chores:
            chore.cancel()
        await conversations.close()
        database.close()
        log.flush()

    app = FastAPIOffline(  # Its /docs loads no script from another site.
        title="Earmark",
        version=version("earmark"),
        description="Find the item that a person wants in a few turns.",
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, Exception), _pass_on
        ),
    )
    app.state.settings = settings
    app.state.database = database
    app.state.models = models
    app.state.conversations = conversations
    app.state.editor = Editor(database, models)
    for module in (turns, attributes, admin, health):
        app.include_router(module.router)
    mount(app)
    app.openapi = cache(partial(describe, app))  # type: ignore[method-assign]
    return Gate(app, settings, log)


async def _pass_on(_: Request, error: Exception) -> Response:
    """The gate answers every error, so that all look alike."""
    raise error
