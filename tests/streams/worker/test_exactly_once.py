"""Whatever fails, Redis and the events topic end as they would have in an undisturbed run."""

import asyncio
import random
import signal
import time

from pitchwire.streams import wire
from pitchwire.streams.worker.transport import SESSION_TIMEOUT_S
from support.match_day import MATCH_IDS
from support.workers import until

EVERY_PARTITION = {0, 1, 2}


async def sharing(*workers):
    def shared():
        held = [worker.partitions for worker in workers]
        return all(held) and sorted(number for numbers in held for number in numbers) == sorted(EVERY_PARTITION)

    await until(shared)


async def test_workers_killed_at_random_moments_are_taken_over_within_ten_seconds(day):
    chance, workers = random.Random(4), [day.start_worker() for _ in range(3)]
    await sharing(*workers)
    for fraction in (0.4, 0.8):
        feed = day.play_meanwhile(fraction, seconds=4)
        await asyncio.sleep(chance.uniform(1, 3))
        victim = next(worker for worker in workers if 0 in worker.partitions)  # it runs the relay too
        before = await day.reader.offset(0)
        victim.kill()
        killed_at = time.monotonic()
        workers.remove(victim)
        await sharing(*workers)
        assert time.monotonic() - killed_at < 10
        await feed
        await day.applied()
        assert await day.reader.offset(0) > before
    await day.finish_as_if_undisturbed()


async def test_a_worker_that_wakes_after_its_session_ran_out_changes_nothing(day):
    sleeper, other = day.start_worker(), day.start_worker()
    await sharing(sleeper, other)
    if 0 not in sleeper.partitions:
        sleeper, other = other, sleeper
    feed = day.play_meanwhile(0.9, seconds=SESSION_TIMEOUT_S + 7)
    await asyncio.sleep(2)
    sleeper.process.send_signal(signal.SIGSTOP)
    await sharing(other)
    await asyncio.sleep(2)
    sleeper.process.send_signal(signal.SIGCONT)
    await sharing(sleeper, other)
    await feed
    await day.finish_as_if_undisturbed()


async def test_workers_join_and_leave_and_sigterm_leaves_nothing_to_read_again(day):
    first = await day.start_worker().ready()
    feed = day.play_meanwhile(0.4, seconds=4)
    second = day.start_worker()
    await sharing(first, second)
    await feed
    feed = day.play_meanwhile(0.8, seconds=3)
    await asyncio.sleep(1)
    assert await first.stop() == 0
    await sharing(second)
    await feed
    await day.applied()
    assert await second.stop() == 0

    for number in EVERY_PARTITION:
        stored = await day.reader.redis.get(day.reader.keys.partition(number))
        offset = await day.reader.offset(number)
        assert f'"offset":{offset},"checkpoint":{offset},'.encode() in stored
    assert "Traceback" not in first.log + second.log
    day.start_worker()
    await day.finish_as_if_undisturbed()


async def test_redis_restarts(day, own_redis):
    await day.start_worker().ready()
    feed = day.play_meanwhile(0.9, seconds=6)
    for stop in (own_redis.stop, own_redis.kill):
        await asyncio.sleep(1.5)
        await asyncio.to_thread(stop)
        await asyncio.sleep(0.5)
        await asyncio.to_thread(own_redis.start)
    await feed
    await day.finish_as_if_undisturbed()


async def test_redis_is_unreachable_for_thirty_seconds(day, own_redis):
    worker = await day.start_worker().ready()
    feed = day.play_meanwhile(0.8, seconds=5)
    await asyncio.sleep(2)
    own_redis.process.send_signal(signal.SIGSTOP)  # it will still run the commits that the worker gave up on
    await asyncio.sleep(30)
    ready, healthy = await worker.get("/readyz"), await worker.get("/healthz")
    lag = await worker.metric("pitchwire_lag_records")
    own_redis.process.send_signal(signal.SIGCONT)

    assert (ready.status_code, ready.text, healthy.status_code) == (503, "waiting for Redis\n", 200)
    assert lag > 0
    await feed
    await day.finish_as_if_undisturbed()
    assert (await worker.get("/readyz")).status_code == 200


async def test_redis_comes_back_behind_what_was_published(day, own_redis):
    await day.start_worker().ready()
    follower, followed = day.reader.follow(), []

    async def follow():
        while updates := await follower.read(0.1):
            followed.extend(update for update in updates if update.kind == "event")

    # The second time, the feed has ended: no new record makes the worker look.
    for kept, lost in ((0.3, 0.5), (0.8, 1)):
        await day.play(kept, seconds=1)
        await day.applied()
        (file,) = own_redis.folder.glob("appendonlydir/*.incr.aof")
        written = file.read_bytes()
        await day.play(lost, seconds=1)
        await day.applied()
        await day.relayed()
        await follow()
        own_redis.kill()
        assert file.stat().st_size > len(written)
        file.write_bytes(written)
        await asyncio.to_thread(own_redis.start)
        await day.applied()

    await day.finish_as_if_undisturbed()
    await follow()
    for match_id in MATCH_IDS:
        assert [update.event for update in followed if update.match_id == match_id] == await day.reader.events(match_id)


async def test_redis_that_lost_everything_is_rebuilt_and_nothing_is_published_twice(day):
    await day.start_worker().ready()
    await day.play(0.6)
    await day.applied()
    await day.relayed()
    await day.reader.redis.flushall()
    await day.finish_as_if_undisturbed()


async def test_kafka_restarts(day, kafka_server):
    worker = await day.start_worker().ready()
    feed = day.play_meanwhile(0.6, seconds=4)
    await asyncio.sleep(2)
    kafka_server.kill()

    async def not_ready():
        return (await worker.get("/readyz")).text == "waiting for Kafka\n"

    try:
        await until(not_ready)
    finally:
        await asyncio.to_thread(kafka_server.start)
    await feed
    await day.finish_as_if_undisturbed()


async def test_frames_sent_twice_count_once(day):
    day.start_worker()
    opening = day.take(0.5)
    repeats = [message for message in day.take(0.7) for _ in range(2)]
    await day.send([*opening, *opening, *repeats])
    await day.finish_as_if_undisturbed(but=["feed"])

    for match_id in MATCH_IDS:
        blocks = [m for m in opening + repeats[::2] if isinstance(m, wire.FrameBlock) and m.match_id == match_id]
        feed = (await day.reader.summary(match_id, "feed"))["feed"]
        assert feed["late"] == sum(len(block.frames) for block in blocks)
