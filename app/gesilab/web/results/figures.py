"""Figures and their data, drawn on request from the stored analyses."""

import asyncio
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from gesilab.analysis.cells import Setting
from gesilab.design.seeded import digest
from gesilab.errors import NotFound, Refusal
from gesilab.services import offload, studies
from gesilab.services.export import tasks
from gesilab.services.results import stored_results
from gesilab.services.results.cohorts import Cohort
from gesilab.web.access import Reader
from gesilab.web.context import StoreDep, StudyDep

router = APIRouter(include_in_schema=False)

Kind = Literal["svg", "pdf", "csv"]
MOST_PANELS = 6
Panels = Annotated[tuple[str, ...], Query(alias="panel")]  # each is STUDY or STUDY:SETTING

DRAWN_STYLE = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "csv": "text/csv"}
_turns = asyncio.Semaphore(2)


def _sources(store: StoreDep, panels: Panels, cohort: Cohort = "real") -> list[tasks.Source]:
    if len(set(panels)) > MOST_PANELS:
        raise Refusal(f"A figure has room for {MOST_PANELS} studies at most.")
    sources = []
    for panel in dict.fromkeys(panels):
        name, _, wanted = panel.partition(":")
        stored = stored_results.analysis(store, studies.by_name(store, name), cohort, with_cells=True)
        settings = [each for each in (stored.findings.views if stored else ()) if each == (wanted or "all")]
        if not stored or not settings:
            raise NotFound(f"There are no results for {panel!r} to draw.", "no_results")
        sources.append((name, settings[0], stored))
    return sources


def _source(
    store: StoreDep, study: StudyDep, name: str, setting: Setting = "all", cohort: Cohort = "real"
) -> list[tasks.Source]:
    """A listener's own figure needs no group, which there is not if everyone is excluded."""
    if name.startswith("listener-") and (
        stored := stored_results.analysis(store, study, cohort, with_cells=True)
    ):
        return [(study.name, "all", stored)]
    return _sources(store, (f"{study.name}:{setting}",), cohort)


@router.get("/studies/{study}/results/figures/{name}.{kind}")
async def of_study(
    request: Request,
    _: Reader,
    name: str,
    kind: Kind,
    sources: Annotated[list[tasks.Source], Depends(_source)],
    cohort: Cohort = "real",
) -> Response:
    return await _figure(request, name, kind, cohort, sources)


@router.get("/compare/figures/{name}.{kind}")
async def side_by_side(
    request: Request,
    _: Reader,
    name: str,
    kind: Kind,
    sources: Annotated[list[tasks.Source], Depends(_sources)],
    cohort: Cohort = "real",
) -> Response:
    return await _figure(request, name, kind, cohort, sources)


async def _figure(
    request: Request, name: str, kind: Kind, cohort: str, sources: list[tasks.Source]
) -> Response:
    etag = f'"{digest([stored.computed_at for *_, stored in sources])}"'
    headers = {"etag": etag, "cache-control": "private, no-cache"}
    if kind == "svg":
        headers["content-security-policy"] = DRAWN_STYLE
    if request.headers.get("if-none-match") == etag:
        return Response(status_code=304, headers=headers)
    pieces = await offload.stream(_turns, partial(tasks.figure, name, kind, cohort, sources))
    return Response(b"".join([piece async for piece in pieces]), headers=headers, media_type=_TYPES[kind])
