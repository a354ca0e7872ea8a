import json

import numpy as np
import pytest

from pitchwire.models.errors import InputError
from pitchwire.streams import read_match
from support.data import shared
from support.recordings import analyzed


def observation(steps_left, **changes):
    left, right = [[-1, 0], [-0.5, -0.21]], [[1, 0], [0.5, 0.42]]
    return {"ball": [0.2, 0.1, 0.5], "left_team": left, "right_team": right, "steps_left": steps_left} | changes


def read(tmp_path, *observations):
    path = tmp_path / "episode.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in observations), encoding="utf-8")
    return read_match(path, provider="grf")


def test_the_left_team_is_home_and_y_is_turned_up(tmp_path):
    match, frames = read(tmp_path, observation(3000), observation(2999))
    assert (match.id, match.period(0).direction, frames.time_ms.tolist()) == ("episode", 1, [0, 100])
    assert frames.players == ((0, "home_1"), (0, "home_2"), (1, "away_1"), (1, "away_2"))
    np.testing.assert_allclose(frames.xy[0], [[-52.5, 0], [-26.25, 17], [52.5, 0], [26.25, -34]], atol=1e-4)
    np.testing.assert_allclose(frames.ball[0], [10.5, -8.0952, 0.5], atol=1e-4)


def test_a_player_sent_off_is_gone(tmp_path):
    _, frames = read(tmp_path, observation(9), observation(8, right_team_active=[True, False]))
    assert np.argwhere(np.isnan(frames.xy[..., 0])).tolist() == [[1, 3]]


def test_a_second_episode_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 3: a second episode"):
        read(tmp_path, observation(2), observation(1), observation(3000))


def test_real_observations_give_goalkeepers_full_backs_and_passes():
    events, summary = analyzed(*read_match(shared("samples/grf-observations.jsonl.gz"), provider="grf"))
    assert [summary["roles"][player] for player in ("home_1", "home_2", "away_1", "away_2")] == ["GK", "LB"] * 2
    assert any(event["type"] == "pass" for event in events)
