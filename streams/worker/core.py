"""Applies polls to the partitions that a worker holds, and commits each poll to Redis in one round trip.

Memory is only a cache of Redis. Whenever a commit is refused, or its fate is unknown, the partitions concerned are
dropped and loaded again. That one path covers take-overs, frozen workers, outages and roll-backs alike.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from math import inf
from typing import Any

from redis import exceptions
from redis.asyncio import Redis

from ...models.errors import PitchwireError
from ...processors import Settings
from ..store import StoreReader
from ..store.commit import Committer, Writes
from .limits import Limits
from .metrics import Metrics
from .partition import Parsed, Partition, parse
from .poll import Poll
from .session import Session

UPKEEP_SHARE = 0.05
"""Of the worker's time, for summaries and snapshots. Past it they wait, so that events do not."""
MAX_UPKEEP_S = 0.025
VERIFY_INTERVAL_S = 1.0
"""How often partitions with no results commit their offsets, and so learn if Redis has lost their last commits."""
WARNING_INTERVAL_S = 10.0

log = logging.getLogger(__name__)


def is_outage(error: Exception) -> bool:
    """Whether Redis may take the same commands later."""
    passing = exceptions.ConnectionError | exceptions.TimeoutError | exceptions.OutOfMemoryError
    refusals = ("MISCONF", "BUSY", "READONLY", "NOREPLICAS", "MASTERDOWN")
    return isinstance(error, passing | exceptions.ReadOnlyError) or str(error).startswith(refusals)


class Worker:
    def __init__(self, redis: Redis, namespace: str, settings: Settings, limits: Limits, relayed: bool) -> None:
        self.reader, self.metrics = StoreReader(redis, namespace), Metrics()
        self.assigned: set[int] = set()
        self.partitions: dict[int, Partition] = {}
        self.redis_up = True
        self._settings, self._limits, self._relayed = settings, limits, relayed
        self._committer = Committer(redis, self.reader.keys, limits.keep_positions)
        self._lock = asyncio.Lock()
        self._upkeep_s, self._upkeep_at, self._verified_at = 0.0, time.monotonic(), -inf
        self._warned_at: dict[str, float] = {}
        self.metrics.open_matches.set_function(lambda: sum(len(held.sessions) for held in [*self.partitions.values()]))

    async def assign(self, partitions: Iterable[int]) -> None:
        """Partitions that stay keep their engines: the next commit shows whether another worker had them meanwhile."""
        async with self._lock:
            self.assigned = set(partitions)
            self.metrics.partitions.set(len(self.assigned))
            self.partitions = {number: held for number, held in self.partitions.items() if number in self.assigned}

    async def positions(self, topic_id: str) -> dict[int, int]:
        """Load the assigned partitions, and return the offset that each needs next. Empty while Redis is away."""
        if any(held.progress.topic_id != topic_id for held in self.partitions.values()):
            await self.checkpoint()
            self.partitions = {}
        async with self._using_redis():
            if missing := sorted(self.assigned - self.partitions.keys()):
                keys = self.reader.keys
                values: Any = await self.reader.redis.mget([keys.partition(number) for number in missing])
                for number, stored in zip(missing, values, strict=True):
                    writes = Writes(keys, self._relayed)
                    self.partitions[number] = Partition(number, topic_id, stored, writes, self._settings, self.warn)
        return {number: held.position for number, held in self.partitions.items()}

    async def apply(self, poll: Poll) -> None:
        async with self._using_redis():
            # A batch is stale if its partition was dropped or taken away since it was asked for.
            work = [
                (held, batch, [parse(record) for record in batch.records])
                for number, batch in poll.items()
                if (held := self.partitions.get(number)) and held.position == batch.start
            ]
            for held, _, parsed in work:
                await self._attach(held, parsed)
            for held, batch, parsed in work:
                held.apply(batch, parsed, self._has_room)
            self._keep_up()
            for held in self.partitions.values():
                held.release()
            await self._commit(everything=time.monotonic() >= self._verified_at + VERIFY_INTERVAL_S)
            for _, batch, _ in work:
                if batch.records:
                    self.metrics.latency.observe(max(time.time() - batch.records[0].timestamp / 1000, 0))

    async def checkpoint(self) -> None:
        """Save every changed match now, so that whoever comes next has nothing to read again."""
        async with self._using_redis():
            for session in self._settled_sessions():
                if session.unsaved_from is not None:
                    session.save()
            await self._commit(everything=True)

    def warn(self, subject: str, text: str) -> None:
        """Log a fault that may come with every record, at most every few seconds."""
        if time.monotonic() >= self._warned_at.get(subject, -inf) + WARNING_INTERVAL_S:
            self._warned_at[subject] = time.monotonic()
            log.warning(text)

    @asynccontextmanager
    async def _using_redis(self) -> AsyncIterator[None]:
        async with self._lock:
            try:
                yield
            except BaseException as error:
                self.partitions = {}
                if not isinstance(error, exceptions.RedisError):
                    raise
                if not is_outage(error):
                    raise PitchwireError(f"Redis refused a commit: {error}") from error
                self.redis_up = False
                self.warn("redis", f"Waiting for Redis; frames are safe in Kafka meanwhile. {error}")

    async def _attach(self, held: Partition, parsed: list[Parsed]) -> None:
        """Load the stored matches that the records name and that are not in memory."""
        named = {match_id for each in parsed if (match_id := each.match_id)}
        if not (unknown := named - held.sessions.keys()):
            return
        redis, keys = self.reader.redis, self.reader.keys
        states: Any = await redis.mget([keys.state(match_id) for match_id in unknown])
        if not (own := [session for session, runs in map(held.attach, filter(None, states)) if runs]):
            return
        ids = [session.state.id for session in own]
        snapshots: Any = await redis.mget([keys.snapshot(match_id) for match_id in ids])
        for session, snapshot, summary in zip(own, snapshots, await self.reader.summaries(ids), strict=True):
            session.resume(snapshot, summary or {}, held.progress.offset)

    def _has_room(self) -> bool:
        running = sum(session.running for held in self.partitions.values() for session in held.sessions.values())
        return running < self._limits.max_matches

    def _settled_sessions(self) -> Iterator[Session]:
        """Those that are level with the stored results. A summary from any other would go back in time."""
        for held in self.partitions.values():
            if not held.recovering:
                yield from (session for session in held.sessions.values() if session.running)

    def _keep_up(self) -> None:
        """Write the summaries and snapshots that have waited longest, and unload idle matches."""
        now = time.monotonic()
        self._upkeep_s = min(self._upkeep_s + (now - self._upkeep_at) * UPKEEP_SHARE, MAX_UPKEEP_S)
        self._upkeep_at, idle_since = now, now - self._limits.idle_s
        due = []
        for session in self._settled_sessions():
            if session.summary_due <= now or session.snapshot_due <= now:
                due.append(session)
            elif session.active_at < idle_since:
                session.unload()
        for session in sorted(due, key=lambda session: min(session.summary_due, session.snapshot_due)):
            if self._upkeep_s <= 0:
                break
            started = time.thread_time()
            session.save() if session.snapshot_due <= now else session.summarize()
            self._upkeep_s -= time.thread_time() - started

    async def _commit(self, everything: bool) -> None:
        sealed = [(held, held.seal()) for held in self.partitions.values() if everything or held.output.writes]
        if not sealed and not everything:
            return
        outcomes = await self._committer.commit([writes for _, writes in sealed])
        if not self.redis_up:
            log.info("Redis is back.")
        self.redis_up = True
        if everything:
            self._verified_at = time.monotonic()
        for (held, writes), applied in zip(sealed, outcomes, strict=True):
            if not applied:
                log.warning("Redis has another version of partition %d; loading that.", held.number)
                del self.partitions[held.number]
            for name, count in held.output.tally.items() if applied else [("lost_commits", 1)]:
                self.metrics.counters[name].inc(count)
            held.output.tally.clear()
            writes.clear()
