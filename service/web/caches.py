"""Work that many clients would otherwise repeat."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from ...streams.store import MatchState, StoreReader

T = TypeVar("T")
CACHED_MATCHES = 12
_PAGE = 1000  # between pages, alerts get their turn on the event loop


class EventCache:
    """The events of the matches being looked at, decoded once. Events are only appended, so none goes stale."""

    def __init__(self, reader: StoreReader) -> None:
        self._reader = reader
        self._entry = lru_cache(CACHED_MATCHES)(lambda run: (asyncio.Lock(), []))

    async def read(self, state: MatchState) -> list[dict[str, Any]]:
        """All of the match's events, in order. Callers share the events and must not change them."""
        lock, events = self._entry((state.id, state.run))
        async with lock:
            while (last := events[-1]["seq"] if events else 0) < state.seq:
                if not (page := await self._reader.events(state.id, last, _PAGE)):
                    break  # forgotten since `state` was read
                events += page
        return events.copy()


class Memo(Generic[T]):
    """The latest results. Of the requests that need one at once, only the first makes it."""

    def __init__(self, size: int) -> None:
        self._entry = lru_cache(size)(lambda key: (asyncio.Lock(), []))

    async def read(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        lock, made = self._entry(key)
        async with lock:
            if not made:
                made.append(await make())
        return made[0]
