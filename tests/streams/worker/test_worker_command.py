"""A worker as its operator and its producers meet it."""

import base64
import re
import signal
import socket
import subprocess
import sys

import pytest
from aiokafka import AIOKafkaProducer
from msgspec import json

from pitchwire.streams import wire
from pitchwire.streams.store import StoreReader
from support.data import ROOT
from support.match_day import MATCH_IDS, assert_stored, messages_of, recording, undisturbed
from support.workers import WorkerProcess, committed_records, until


async def test_an_undisturbed_day_is_stored_published_and_reported(day):
    workers = [day.start_worker(), day.start_worker()]
    await until(lambda: all(worker.partitions for worker in workers) and sum(len(w.partitions) for w in workers) == 3)
    await day.finish_as_if_undisturbed()

    async def total(name):
        return sum([await worker.metric(f"pitchwire_{name}") for worker in workers])

    events = sum(len(undisturbed(match_id).events) for match_id in MATCH_IDS)
    assert await total("frames_total") == sum(len(recording(match_id)[1]) for match_id in MATCH_IDS)
    assert await total("events_total") == await total("published_total") == events
    assert await total("latency_seconds_count") > 0
    assert await total("open_matches") == await total("rejected_total") == 0
    for worker in workers:
        assert "metrics are at http://127.0.0.1:" in worker.log
        assert [(await worker.get(path)).status_code for path in ("/healthz", "/readyz", "/")] == [200, 200, 404]

    async with day.admin() as admin:

        async def kafka_has_the_offsets():
            committed = await admin.list_consumer_group_offsets(day.servers.group)
            return sum(entry.offset for entry in committed.values()) == len(day.messages)

        await until(kafka_has_the_offsets)
    assert {path.suffix for path in day.folder.iterdir() if path.name != "redis"} == {".log"}


async def test_it_creates_its_topics_and_takes_other_producers_records(servers, tmp_path):
    bad = [(b"north", b"\xc1 not msgpack"), (None, b"{}"), (b"north", None)]
    header, *rest = messages_of("north", size=100)
    with WorkerProcess(servers, tmp_path, "--partitions", 2) as worker:
        assert (await worker.ready()).partitions == {0, 1}
        options = servers.kafka.client_options() | {"compression_type": "zstd", "transactional_id": servers.namespace}
        async with AIOKafkaProducer(**options) as producer, servers.redis.client() as redis:
            reader = StoreReader(redis, servers.namespace)

            async def send(records):
                for key, value in records:
                    await producer.send(servers.frames_topic, value, key, partition=1)

            async with producer.transaction():
                await send([(b"north", wire.encode(header)), *bad])
            await producer.begin_transaction()
            await send([(b"north", wire.encode(wire.End("north")))])
            await producer.flush()
            await producer.abort_transaction()
            async with producer.transaction():
                await send([(b"north", wire.encode(message)) for message in rest])

            async def ended():
                return (state := await reader.state("north")) and state.status == "ended"

            await until(ended)
            await assert_stored(reader, "north")
            assert (await reader.state("north")).counters.rejected == 2
        assert await worker.stop() == 0

    reports = [json.decode(record.value) for record in await committed_records(servers, servers.rejected_topic)]
    assert [(report["match_id"], report["offset"]) for report in reports] == [("north", 1), (None, 2), ("north", 3)]
    assert base64.b64decode(reports[0]["value"]) == bad[0][1]
    for report, cause in zip(reports, ("not a version 1 message", "no key", "empty"), strict=True):
        assert cause in report["reason"]


@pytest.mark.parametrize("away", ["Redis", "Kafka"])
async def test_sigterm_ends_it_while_a_server_is_away(day, own_redis, kafka_server, away):
    worker, server = day.start_worker(), own_redis if away == "Redis" else kafka_server
    await day.play(0.1)
    await day.applied()
    server.process.send_signal(signal.SIGSTOP)
    try:
        await until(lambda: f"Waiting for {away}" in worker.log)
        assert await worker.stop() == 0
    finally:
        server.process.send_signal(signal.SIGCONT)
        server.restart()  # a broker that wakes from a freeze fences itself, and would refuse the next test's topics
    assert "Traceback" not in worker.log


@pytest.mark.parametrize("fault", ["port", "eviction"])
async def test_it_refuses_to_start_with_one_line(day, fault):
    if fault == "eviction":
        await day.reader.redis.config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        worker = day.start_worker("--metrics-port", taken.getsockname()[1])
        await until(lambda: worker.process.poll() is not None)
    (line,) = worker.log.splitlines()
    assert worker.process.returncode == 1
    assert {"port": "--metrics-port", "eviction": "noeviction"}[fault] in line


async def test_the_example_in_the_docs_runs(bench, redis_server):
    await bench.send(*messages_of("north", size=400))
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/redis.md").read_text(encoding="utf-8"), re.DOTALL)
    example = example.replace("redis://127.0.0.1:6379", redis_server.url).replace('"pitchwire"', repr(bench.namespace))
    first, *events = subprocess.check_output([sys.executable, "-c", example], text=True).splitlines()
    assert first.startswith("north ended") and first.endswith(" 101 frames")
    assert len(events) == len(undisturbed("north").events)
