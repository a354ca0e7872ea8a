"""Events as they happen."""

from typing import Annotated

from fastapi import APIRouter, Header, Query
from fastapi.responses import StreamingResponse
from msgspec.structs import replace

from ..context import MAX_SEQ, Shared, StoredMatch, Wanted
from ..responses import returns_text
from ..subscription import PlaceInLog, PlaceInMatch, Subscription

_RETRY = b"retry: 1000\n"

WithStatus = Annotated[bool, Query(description="Also send a `status` message twice a second.")]


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, subscription: Subscription, opening: bytes) -> None:
        super().__init__(subscription.messages(opening + b"\n"), headers={"X-Accel-Buffering": "no"})  # for nginx


router = APIRouter(
    prefix="/api",
    tags=["Streams"],
    default_response_class=StreamingResponse,
    responses=returns_text("text/event-stream"),
)


@router.get("/matches/{match_id}/stream")
async def stream_match(
    context: Shared,
    state: StoredMatch,
    wanted: Wanted,
    after: Annotated[int, Query(ge=0, le=MAX_SEQ, description="The `seq` to start after.")] = 0,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_SEQ, description="Overrules `after`.")] = None,
    run: Annotated[str | None, Query(description="The match's `run` that the `seq` was counted in.")] = None,
    status: WithStatus = False,
) -> EventStream:
    """One match's events as Server-Sent Events, from its first. A message's id is the event's `seq`."""
    place = PlaceInMatch(context.reader, state.id, run or state.run, after if last_event_id is None else last_event_id)
    return EventStream(
        Subscription(context.hub, context.turns, place, replace(wanted, matches=(state.id,)), status), _RETRY
    )


@router.get("/stream")
async def stream_all(
    context: Shared,
    wanted: Wanted,
    match: Annotated[tuple[str, ...], Query(description="Only these matches, which need not have started.")] = (),
    after: Annotated[str | None, Query(description="The id to start after. `0-0` is before everything.")] = None,
    last_event_id: Annotated[str | None, Header(description="Overrules `after`.")] = None,
    status: WithStatus = False,
) -> EventStream:
    """Every match's events as Server-Sent Events, from now. A message's id is an opaque cursor."""
    place = PlaceInLog(context.reader, last_event_id or after or await context.reader.latest_cursor())
    opening = _RETRY + f"id: {place.id}\n".encode()  # so that a client cut off before any event still resumes
    return EventStream(Subscription(context.hub, context.turns, place, replace(wanted, matches=match), status), opening)
