"""The routes for orchestrators and Prometheus."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from typing_extensions import TypedDict

from earmark.api import metrics
from earmark.store.database import check_writable

router = APIRouter(tags=["Health"])


class Health(TypedDict):
    status: str


class Readiness(Health):
    models: dict[str, str]


@router.get("/healthz")
async def check_health() -> Health:
    """The process is alive."""
    return {"status": "ok"}


@router.get("/readyz")
async def check_readiness(request: Request) -> Readiness:
    """The database takes writes. The answer gives each model's hash."""
    await request.app.state.database.write(check_writable)
    return {"status": "ready", "models": request.app.state.models.hashes()}


@router.get("/metrics", response_class=PlainTextResponse)
def read_metrics() -> Response:
    """Metrics in Prometheus's text format, summed over this server's workers."""
    return Response(metrics.exposition(), media_type="text/plain; version=0.0.4")
