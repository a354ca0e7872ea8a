"""One signed request, and what its answer means."""

import asyncio
import logging
from datetime import UTC, datetime
from enum import Enum, auto
from typing import NamedTuple

import httpx
from standardwebhooks import Webhook

from .endpoints import Endpoint

TIMEOUT_S = 15.0
MAX_REPLY_BYTES = 65_536

# These log whole URLs and headers, which can hold credentials.
logging.getLogger("httpx").setLevel(logging.WARNING)
logging.getLogger("httpcore").setLevel(logging.WARNING)


class Outcome(Enum):
    DELIVERED = auto()
    REFUSED = auto()
    """The endpoint answers but did not take this alert. It may well take the next."""
    DOWN = auto()
    GONE = auto()
    """The endpoint asks for no more."""


_OUTCOMES = {410: Outcome.GONE} | dict.fromkeys((408, 429, 502, 503, 504), Outcome.DOWN)


class Attempt(NamedTuple):
    outcome: Outcome
    reason: str
    """Safe to log."""
    retry_after_s: float = 0.0


async def send(client: httpx.AsyncClient, endpoint: Endpoint, message_id: str, body: bytes) -> Attempt:
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": "pitchwire",
        "accept-encoding": "identity",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(endpoint.key).sign(message_id, now, body.decode()),
    }
    request = client.stream("POST", endpoint.url, content=body, headers=headers, follow_redirects=False, timeout=None)
    try:
        async with asyncio.timeout(TIMEOUT_S), request as reply:  # for the whole exchange, which httpx cannot limit
            async for _ in reply.aiter_raw():  # a connection is reused only once its reply has been read
                if reply.num_bytes_downloaded > MAX_REPLY_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        return Attempt(Outcome.DOWN, type(error).__name__)
    outcome = Outcome.DELIVERED if reply.is_success else _OUTCOMES.get(reply.status_code, Outcome.REFUSED)
    retry_after = reply.headers.get("retry-after", "")
    return Attempt(outcome, f"HTTP {reply.status_code}", float(retry_after) if retry_after.isdecimal() else 0.0)
