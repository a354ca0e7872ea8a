"""The dashboard's two pages and their files."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

STATIC = Path(__file__).parents[1] / "static"

# The Windows registry may call these text/plain, and browsers refuse modules and styles of that type.
for media_type, extension in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
    mimetypes.add_type(media_type, extension)

router = APIRouter(include_in_schema=False)


@router.get("/")
async def desk() -> FileResponse:
    return FileResponse(STATIC / "desk.html")


@router.get("/bench")
async def bench() -> FileResponse:
    return FileResponse(STATIC / "bench.html")
