"""The worker with no servers."""

import asyncio

import pytest

from pitchwire.streams import embedded, wire
from pitchwire.streams.embedded import EmbeddedStream
from support.match_day import assert_stored, messages_of, recording


async def test_it_stores_what_a_worker_would_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with EmbeddedStream() as stream:
        for message in messages_of("north"):
            await stream.send(message)
        await stream.drain()
        await assert_stored(stream.reader, "north")
        assert not await stream.redis.exists(stream.reader.keys.outbox)
    await asyncio.sleep(0)
    assert list(tmp_path.iterdir()) == []
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_send_waits_for_the_worker_and_drain_brings_the_summary_up_to_date(monkeypatch):
    monkeypatch.setattr(embedded, "MAX_WAITING_BYTES", 1)
    async with EmbeddedStream() as stream:
        for sent, message in enumerate(messages_of("north", size=400)[:-1]):
            await stream.send(message)
            assert await stream.reader.offset(0) >= sent - 2
        await stream.drain()
        assert (await stream.reader.summary("north"))["feed"]["frames"] == len(recording("north")[1])


async def test_a_fault_in_the_worker_reaches_the_sender():
    with pytest.raises(Exception, match="WRONGTYPE"):
        async with EmbeddedStream() as stream:
            await stream.redis.set(stream.reader.keys.log, "by hand")
            await stream.send(wire.Header(recording("north")[0]))
            await stream.drain()
