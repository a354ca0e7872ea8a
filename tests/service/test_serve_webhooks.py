import asyncio
import base64
import sys
from asyncio.subprocess import PIPE, STDOUT

from pitchwire.models.events import Detail
from pitchwire.streams.connection import RedisServer
from support.alerts import Script
from support.receiver import receiving, until
from support.scripted_store import ScriptedStore

SECRET = base64.b64encode(bytes(range(32))).decode()


class HighPress(Detail, tag="high_press"):
    team: str


async def test_a_killed_server_sends_what_it_missed_and_logs_no_secret(redis_server, tmp_path):
    config, script = tmp_path / "webhooks.toml", Script()
    options = ["--redis", redis_server.url, "--namespace", "killed", "--port", "0", "--webhooks", config]
    command = [sys.executable, "-m", "pitchwire", "serve", *options, "--kick-off", "1=10:00:00:00"]
    async with receiving() as receiver, RedisServer(redis_server.url).connect() as redis:
        table = f'url = "{receiver.url}/hunter2"\nsecret = "whsec_{SECRET}"\ntypes = ["highlight", "high_press"]'
        config.write_text(f"[desk]\n{table}", encoding="utf-8")
        store, receiver.answer = ScriptedStore(redis, "killed", script), lambda body: 503

        first = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=STDOUT)
        try:
            while first.returncode is None and not await redis.keys("killed:*:webhook:desk:cursor"):
                await asyncio.sleep(0.05)
            goal = script.highlight("goal", 100)
            await store.save()
            await until(lambda: len(receiver.requests) > 1)
        finally:
            first.kill()
            log, _ = await first.communicate()

        script.verdict(goal, "confirmed")
        script.add(HighPress(team="away"), 200)
        await store.save()
        receiver.answer = lambda body: 204
        second = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=STDOUT)
        try:
            await until(lambda: len(receiver.accepted) == 3)
        finally:
            second.terminate()
            log += (await second.communicate())[0]

    assert receiver.accepted == [event["id"] for event in script.events]
    assert receiver.requests[0].event["clip"]["in_timecode"] == "10:01:30:00"
    assert second.returncode == 0
    assert b"webhook desk: attempt 1" in log
    assert b"hunter2" not in log and SECRET.encode() not in log
