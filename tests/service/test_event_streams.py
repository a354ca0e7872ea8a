"""Server-Sent Events on a real Redis: nothing lost, nothing repeated, nobody held up."""

import asyncio
import re
import socket
import sys
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import pytest

from pitchwire.service.web import hub
from support.data import ROOT
from support.web import site

ONE_MATCH, ALL_MATCHES = "/api/matches/a/stream", "/api/stream"
both_streams = pytest.mark.parametrize("path", [ONE_MATCH, ALL_MATCHES])


@pytest.fixture
async def web(redis_server):
    async with site(redis_server.url) as running:
        await running.scribe.add("a")
        yield running


def seqs(events):
    return [event["seq"] for event in events]


async def test_a_match_stream_starts_at_the_first_event_and_its_ids_are_seqs(web):
    await web.scribe.add("a", {}, {})
    async with web.listen(ONE_MATCH) as listener:
        await web.scribe.add("b", {})
        await web.scribe.add("a", {})
        events = await listener.take(3)
    assert [(event["match_id"], event["seq"]) for event in events] == [("a", 1), ("a", 2), ("a", 3)]
    assert listener.last_id == "3"


async def test_the_stream_of_all_matches_starts_now_unless_told_otherwise(web):
    await web.scribe.add("a", {})
    async with web.listen(ALL_MATCHES) as now, web.listen(ALL_MATCHES, after="0-0", match="a") as always:
        await web.scribe.add("b", {})
        await web.scribe.add("a", {})
        assert [(event["match_id"], event["seq"]) for event in await now.take(2)] == [("b", 1), ("a", 2)]
        assert seqs(await always.take(2)) == [1, 2]


@both_streams
async def test_a_client_that_keeps_reconnecting_gets_each_event_once(web, path):
    async def write():
        for _ in range(60):
            await web.scribe.add("a", {}, {}, {}, {}, {})
            await asyncio.sleep(0.003)

    received, last_id = [], "0-0" if path == ALL_MATCHES else None
    writing = asyncio.create_task(write())
    while len(received) < 300:
        async with web.listen(path, last_id) as listener:
            received += await listener.take(min(13, 300 - len(received)))  # often inside one commit's events
            last_id = listener.last_id
    await writing
    assert seqs(received) == list(range(1, 301))


async def test_a_client_cut_off_before_any_event_still_resumes(web):
    async with web.listen(ALL_MATCHES, status=True) as listener:
        await listener.take(1, "status")
    await web.scribe.add("a", {})
    async with web.listen(ALL_MATCHES, listener.last_id) as resumed:
        assert seqs(await resumed.take(1)) == [1]


@both_streams
async def test_a_verdict_reaches_whoever_got_the_alert_even_after_a_reconnect(web, path):
    wanted = {"type": "highlight", "kind": "goal", "min_rating": 0.5}
    goal = {"type": "highlight", "kind": "goal", "rating": 0.9}
    async with web.listen(path, **wanted) as listener:
        await web.scribe.add("a", goal | {"kind": "chance"}, goal | {"rating": 0.2}, goal)
        assert seqs(await listener.take(1)) == [3]
    await web.scribe.add("a", {"type": "verdict", "rating": 0.2}, {"type": "verdict", "rating": 0.9})
    async with web.listen(path, listener.last_id, **wanted) as listener:
        assert seqs(await listener.take(1)) == [5]


async def test_a_users_own_event_passes_through_whatever_it_holds(web):
    own = {"type": "status", "kind": "press", "text": "a\n\nid: 99\ndata: {}", "team": ["odd"], "rating": "high"}
    await web.scribe.add("a", own)
    for query in ({}, {"type": "status", "kind": "press"}):
        async with web.listen(ONE_MATCH, **query) as listener:
            (event,) = await listener.take(1)
        assert event.items() >= own.items()
        assert listener.last_id == "1"
        assert (await web.get("/api/matches/a/events", **query))["events"] == [event]


@both_streams
async def test_a_client_that_stops_reading_holds_up_nobody_and_loses_nothing(web, path, monkeypatch):
    monkeypatch.setattr(hub, "INBOX_SIZE", 50)
    bulky = [{"filler": "x" * 40_000}] * 20
    async with web.listen(path) as stalled, web.listen(path) as prompt:
        for batch in range(25):  # 20 MB, far more than the sockets between them can hold
            await web.scribe.add("a", *bulky)
            assert seqs(await prompt.take(20))[-1] == 20 * (batch + 1)
        assert seqs(await stalled.take(500)) == list(range(1, 501))


async def test_two_hundred_clients_share_one_follower(own_redis):
    async with site(own_redis.url) as web, AsyncExitStack() as stack:
        await web.scribe.add("a", {})
        listeners = await asyncio.gather(*(stack.enter_async_context(web.listen(ONE_MATCH)) for _ in range(200)))
        for seq in (1, 2):
            assert [seqs(await listener.take(1)) for listener in listeners] == [[seq]] * 200
            await web.scribe.add("a", {})
        assert (await web.redis.info("clients"))["blocked_clients"] <= 1


@both_streams
async def test_a_match_that_is_forgotten_and_sent_again_starts_again(web, path):
    async with web.listen(path) as listener:
        await web.scribe.add("a", {}, {})
        await listener.take(2)
        await web.scribe.forget("a")
        await web.scribe.add("a", {"again": True})
        assert await listener.message() == ("forgotten", {"match_id": "a"})
        (event,) = await listener.take(1)
    assert (event["seq"], event["again"]) == (1, True)
    assert (await web.get("/api/matches/a/events"))["events"] == [event]


async def test_an_id_from_an_earlier_run_does_not_skip_the_new_runs_events(web):
    run = (await web.get("/api/matches/a"))["run"]
    await web.scribe.forget("a")
    await web.scribe.add("a", {}, {})
    async with web.listen(ONE_MATCH, "1", run=run) as listener:
        assert seqs(await listener.take(2)) == [1, 2]


async def test_a_quiet_stream_is_kept_alive(redis_server, monkeypatch):
    monkeypatch.setattr(hub, "KEEP_ALIVE_S", 0.01)
    async with site(redis_server.url) as web, web.http.stream("GET", ALL_MATCHES) as response:
        assert await anext(line async for line in response.aiter_lines() if line.startswith(":")) == ": keep-alive"


@pytest.mark.parametrize(
    ("path", "last_id", "status"),
    [(ONE_MATCH, "x", 422), (ONE_MATCH, "9" * 30, 422), (ALL_MATCHES, "7", 422), ("/api/matches/z/stream", "0", 404)],
)
async def test_a_stream_that_cannot_be_resumed_is_refused(web, path, last_id, status):
    assert (await web.http.get(path, headers={"Last-Event-ID": last_id})).status_code == status


async def test_losing_redis_is_reported_and_the_open_stream_carries_on_after_it(own_redis):
    async def problem_becomes(expected):
        while (await listener.take(1, "status"))[0]["problem"] != expected:
            pass

    async with site(own_redis.url) as web:
        await web.scribe.add("a", {})
        async with web.listen(ONE_MATCH, status=True) as listener:
            assert seqs(await listener.take(1)) == [1]
            await asyncio.to_thread(own_redis.stop)
            await problem_becomes("Redis is not answering.")
            for path in ("/healthz", "/api/matches"):
                response = await web.http.get(path)
                assert (response.status_code, response.json()) == (503, {"detail": "Redis is not answering."})

            await asyncio.to_thread(own_redis.start)
            await problem_becomes(None)
            await web.scribe.add("a", {})
            assert seqs(await listener.take(1)) == [2]
            assert await web.get("/healthz") == {"status": "ok"}


async def test_the_server_stops_quietly_though_a_client_has_stopped_reading(redis_server, caplog):
    with socket.socket() as stalled:
        async with site(redis_server.url) as web:
            await web.scribe.add("a", *[{"filler": "x" * 20_000}] * 600)
            stalled.connect(("127.0.0.1", urlsplit(web.url).port))
            stalled.sendall(f"GET {ONE_MATCH} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            assert (await asyncio.to_thread(stalled.recv, 12)) == b"HTTP/1.1 200"
    assert caplog.text == ""


async def test_the_example_in_the_docs_prints_a_goal(web):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.DOTALL)
    example = example.replace("http://localhost:8000/", web.url)
    script = await asyncio.create_subprocess_exec(sys.executable, "-uc", example, stdout=asyncio.subprocess.PIPE)
    printed = asyncio.create_task(script.stdout.readline())
    try:
        while not printed.done():
            await web.scribe.add("a", {"type": "highlight", "kind": "chance"}, {"type": "highlight", "kind": "goal"})
            await asyncio.sleep(0.1)
    finally:
        script.kill()
        await script.wait()
    assert b"'kind': 'goal'" in printed.result()
