"""A study's files, and its mixtures."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from gesilab.design.editing import study_file
from gesilab.services import offload
from gesilab.services.authoring import bundles, drafts
from gesilab.services.authoring.inputs import materials
from gesilab.store.store import Store
from gesilab.web.access import Experimenter
from gesilab.web.context import StoreDep, StudyDep

router = APIRouter(prefix="/studies/{study}", include_in_schema=False)


@router.get("/settings/study.toml")
def settings_file(_: Experimenter, study: StudyDep) -> Response:
    text = study_file.text(study_file.recreating(study))
    return Response(text, media_type="application/toml", headers=_saved_as("study.toml"))


@router.get("/settings/study.zip")
def all_files(_: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    return _zip(store, f"{study.name}.zip", lambda target: bundles.write_zip(store, study, target))


@router.get("/stimuli/mixtures.zip")
def mixtures(_: Experimenter, store: StoreDep, study: StudyDep, clean_and_noise: bool = False) -> Response:
    def write(target: Path) -> None:
        offload.call(materials.write_mixtures, store.settings, study, target, clean_and_noise)

    return _zip(store, f"{study.name}-mixtures.zip", write)


def _zip(store: Store, name: str, write: Callable[[Path], None]) -> Response:
    """The file is deleted while it is open, so a download that breaks off leaves nothing behind."""
    with drafts.scratch(store) as scratch:
        write(scratch / name)
        file = (scratch / name).open("rb")

    def chunks() -> Iterator[bytes]:
        with file:
            while chunk := file.read(1 << 20):
                yield chunk

    length = {"content-length": str(os.fstat(file.fileno()).st_size)}
    return StreamingResponse(chunks(), media_type="application/zip", headers=_saved_as(name) | length)


def _saved_as(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}
