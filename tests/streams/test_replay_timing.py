import numpy as np
import pytest

from pitchwire.models.errors import InputError
from pitchwire.processors import MatchEngine
from pitchwire.streams import replay as replaying
from pitchwire.streams import wire
from pitchwire.streams.replay import BREAK_MS, MatchTime, excerpt, replay, schedule_ms
from support.synthetic import synthetic_match

MATCH, FRAMES = synthetic_match(seconds=90, periods=2)


class Clock:
    """A sink that notes when each message came, on a clock that only sleeping moves."""

    def __init__(self, monkeypatch):
        self.now, self.sent = 0.0, []
        monkeypatch.setattr(replaying, "monotonic", lambda: self.now)
        monkeypatch.setattr(replaying, "sleep", self.sleep)

    async def sleep(self, seconds):
        self.now += seconds + 1e-6

    async def send(self, message):
        self.sent.append((self.now, message))


@pytest.mark.parametrize("speed", [0.5, 1, 4])
async def test_each_frame_goes_alone_when_it_is_due(monkeypatch, speed):
    clock = Clock(monkeypatch)
    await replay(clock, MATCH, FRAMES[:50], speed)
    (_, header), *blocks, (_, end) = clock.sent
    assert (header, end) == (wire.Header(MATCH), wire.End(MATCH.id))
    assert [time for time, _ in blocks] == pytest.approx(np.arange(50) / 10 / speed, abs=1e-3)


async def test_at_full_speed_frames_go_in_blocks_without_waiting(monkeypatch):
    clock = Clock(monkeypatch)
    await replay(clock, MATCH, FRAMES)
    assert [len(block.frames) for _, block in clock.sent[1:-1]] == [400, 400, 400, 400, 200]
    assert clock.now == 0


def test_neither_half_time_nor_a_wild_timestamp_holds_up_a_replay():
    frames = FRAMES[np.arange(len(FRAMES))]
    frames.time_ms[100] += 10**12
    assert schedule_ms(frames)[-1] == pytest.approx(180_000 + 2 * BREAK_MS, abs=500)


@pytest.mark.parametrize(
    ("text", "period", "seconds"),
    [("0", 0, 0), ("24:05", 0, 1445), ("45+1:30", 0, 2790), ("45", 1, 0), ("90+3", 1, 2880), ("106:00", 3, 60)],
)
def test_match_time_is_read_as_on_the_stadium_clock(text, period, seconds):
    assert MatchTime.parse(text) == (period, seconds * 1000)


@pytest.mark.parametrize("text", ["", "1:60", "44+1", "-5", "1500", "0:24:05"])
def test_other_times_are_refused(text):
    with pytest.raises(InputError, match="not a match time"):
        MatchTime.parse(text)


def test_an_excerpt_keeps_the_match_clock():
    match, frames = excerpt(MATCH, FRAMES, MatchTime.parse("1:00"), MatchTime.parse("45:30"))
    engine = MatchEngine(match)
    edges = [event.to_dict() for event in engine.feed(frames) + engine.finish()]
    assert [(edge["period"], edge["clock"]) for edge in edges if edge["type"] == "period"] == [
        ("first_half", 60), ("first_half", 89.9), ("second_half", 0), ("second_half", 29.9),
    ]  # fmt: skip


def test_an_empty_excerpt_is_refused():
    with pytest.raises(InputError, match="no frames between"):
        excerpt(MATCH, FRAMES, MatchTime.parse("80"), None)
