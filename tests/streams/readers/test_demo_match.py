import numpy as np
import pytest

from pitchwire.streams import demo_match
from pitchwire.streams.readers import demo
from support.synthetic import synthetic_match
from support.vendor_lines import assert_same_frames


def test_the_demo_is_the_whole_bayern_dortmund_match():
    match, frames = demo_match()
    assert (match.home.name, match.away.name, len(frames)) == ("FC Bayern Munchen", "Borussia Dortmund", 55632)
    assert 0.3 < np.isnan(frames.xy).all((1, 2)).mean() < 0.6
    assert 0 < sum(name.startswith("?") for _, name in frames.players) < 15
    home = np.array([side == 0 for side, _ in frames.players])
    for period in (0, 1):
        x = frames.xy[frames.period == period, :, 0]
        assert match.period(period).direction == np.sign(np.nanmean(x[:, ~home]) - np.nanmean(x[:, home]))


@pytest.fixture
def loads(monkeypatch, tmp_path):
    """Counts loads of a short stand-in match, with the cache in a folder of the test's own."""
    loads = []
    monkeypatch.setattr(demo, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(demo, "read_match", lambda *_: loads.append(1) or synthetic_match(5))
    return loads


def test_the_second_load_comes_from_the_cache(loads, capsys):
    (first, first_frames), (second, second_frames) = demo_match(), demo_match()
    assert (len(loads), first) == (1, second)
    assert_same_frames(second_frames, first_frames)
    assert capsys.readouterr().err.count("Loading the demo match") == 1


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-100], lambda data: data[:500] + b"\x55" * 4 + data[504:]]
)
def test_a_damaged_cache_is_rebuilt(loads, tmp_path, damage):
    demo_match()
    [cache] = (tmp_path / "cache").iterdir()
    cache.write_bytes(damage(cache.read_bytes()))
    assert_same_frames(demo_match()[1], synthetic_match(5)[1])
    demo_match()
    assert len(loads) == 2


def test_a_cache_that_cannot_be_written_is_no_failure(loads, tmp_path):
    (tmp_path / "cache").touch()
    assert len(demo_match()[1]) == 50
