"""What is still owed to one endpoint, kept in Redis so that it outlives the process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import json

from ..alerts import Alert
from ..store import StoreReader

KEEP_S = 24 * 3600
"""How long an alert is retried, and how long an endpoint that no process serves is remembered."""


@dataclass(slots=True, eq=False)
class Owed:
    entry: bytes
    """The id in the Redis stream, which starts with the time it was queued."""
    body: bytes
    event_id: str
    goal_id: str | None
    """For a verdict, the alert that must arrive first."""
    failures: int = 0
    due: float = 0.0

    @classmethod
    def of(cls, entry: bytes, body: bytes) -> "Owed":
        event = json.decode(body)
        return cls(entry, body, event["id"], event["highlight_id"] if event["type"] == "verdict" else None)

    def expired(self, now: float) -> bool:
        return now - int(self.entry.partition(b"-")[0]) / 1000 > KEEP_S


class AlertQueue:
    """`owed` mirrors the stream, oldest first. Only the holder of `lease_key` may use the methods after `enrol`."""

    def __init__(self, reader: StoreReader, name: str) -> None:
        self._reader, self._redis = reader, reader.redis
        prefix = f"{reader.keys.prefix}webhook:{name}:"
        self._cursor_key, self._owed_key, self.lease_key = prefix + "cursor", prefix + "owed", prefix + "lease"
        self.owed: list[Owed] = []

    async def enrol(self) -> str:
        """The endpoint's cursor. A new endpoint starts from now, so it gets no history."""
        both = self._redis.pipeline()
        both.set(self._cursor_key, await self._reader.latest_cursor(), nx=True, ex=KEEP_S)
        both.get(self._cursor_key)
        return (await both.execute())[1].decode()

    async def load(self) -> None:
        entries: Any = await self._redis.xrange(self._owed_key)
        self.owed = [Owed.of(entry, fields[b"body"]) for entry, fields in entries]

    async def add(self, alerts: Sequence[Alert], cursor: str) -> None:
        """Queue alerts and move the cursor past them, in one transaction."""
        bodies, writes = [json.encode(alert.payload) for alert in alerts], self._redis.pipeline()
        for body in bodies:
            writes.xadd(self._owed_key, {"body": body})
        writes.set(self._cursor_key, cursor, ex=KEEP_S)
        writes.expire(self._owed_key, KEEP_S)
        entries = await writes.execute()
        self.owed += map(Owed.of, entries, bodies)

    async def remove(self, owed: Owed) -> None:
        self.owed.remove(owed)
        await self._redis.xdel(self._owed_key, owed.entry)
