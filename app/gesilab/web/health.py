"""The health check."""

from fastapi import APIRouter

from gesilab.services.jobs import queue
from gesilab.web.context import StoreDep

router = APIRouter()


@router.get("/healthz")
def health(store: StoreDep) -> dict[str, object]:
    """200 while the database answers, else 503."""
    with store.database.reading() as connection:
        return {"status": "ok", "workers": queue.live_workers(connection)}
