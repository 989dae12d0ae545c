"""The files that come with a form."""

from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

MOST_UPLOAD_BYTES = 2 * 10**9


async def _uploads(request: Request) -> dict[str, UploadFile]:
    fields = (await request.form()).items()
    return {name: each for name, each in fields if isinstance(each, UploadFile) and each.filename}


UploadsDep = Annotated[dict[str, UploadFile], Depends(_uploads)]
