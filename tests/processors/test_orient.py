import numpy as np
import pytest

from support import variants
from support.synthetic import synthetic_match
from support.variants import analyse


def directions(analysis):
    """The set of directions in each period."""
    track = analysis.track
    return [set(track.direction[track.period == period].tolist()) for period in np.unique(track.period)]


@pytest.mark.parametrize("metadata", [1, -1, 0], ids=["right", "wrong", "absent"])
def test_the_players_give_the_direction_in_every_period_from_its_first_frame(metadata):
    match, frames = synthetic_match(20, periods=4)
    assert directions(analyse(variants.with_directions(match, metadata), frames)) == [{1}, {-1}, {1}, {-1}]


def test_teams_need_not_change_ends():
    match, frames = synthetic_match(20, periods=2)
    frames = type(frames).concat([frames[:200], variants.scaled(frames[200:], -1, -1)])
    assert directions(analyse(match, frames)) == [{1}, {1}]


@pytest.mark.parametrize(("metadata", "expected"), [(1, [{1}, {-1}]), (0, [{0}, {0}])])
def test_with_no_players_the_direction_is_the_metadata_or_unknown(metadata, expected):
    match, frames = synthetic_match(20, periods=2)
    assert directions(analyse(variants.with_directions(match, metadata), variants.without_players(frames))) == expected


def test_one_team_alone_gives_the_direction():
    match, frames = synthetic_match(30)
    frames = variants.hidden(frames, *(f"home_{number}" for number in range(1, 12)))
    assert directions(analyse(variants.with_directions(match, -1), frames)) == [{1}]


def test_a_recording_that_runs_through_half_time_turns_round_and_keeps_its_goalkeepers():
    match, frames = synthetic_match(60, periods=2)
    analysis = analyse(match, variants.in_one_period(frames))
    assert set(analysis.track.direction[:590]) == {1}
    assert set(analysis.track.direction[720:]) == {-1}
    assert set(analysis.roles_of("home_1")[800:]) == set(analysis.roles_of("away_1")[800:]) == {"GK"}


def test_a_warm_up_at_the_other_end_is_forgotten():
    match, frames = synthetic_match(200)
    warm_up = variants.without_ball(frames[:600])
    spots = np.random.default_rng(0).uniform((5, -25), (45, 25), (22, 2)) * np.repeat([1, -1], 11)[:, None]
    warm_up.xy = np.broadcast_to(spots.astype(np.float32), warm_up.xy.shape)
    analysis = analyse(match, variants.in_one_period(warm_up, frames))
    assert set(analysis.track.direction[750:]) == {1}
    assert set(analysis.roles_of("home_1")[900:]) == {"GK"}
    assert [event["name"] for event in analysis.of("formation")] == ["4-3-3", "4-4-2"]


@pytest.mark.parametrize("rows", [slice(None), slice(300, None)], ids=["never seen", "leaves the view"])
def test_a_goalkeeper_out_of_view_makes_no_outfielder_one(rows):
    match, frames = synthetic_match(200)
    analysis = analyse(match, variants.hidden(frames, "home_1", rows=rows))
    assert not any("GK" in analysis.roles_of(f"home_{number}") for number in range(2, 12))


def test_goalkeepers_are_found_in_a_camera_view():
    match, frames = synthetic_match(240)
    analysis = analyse(variants.with_directions(match, -1), variants.in_camera_view(frames, 30))
    assert {player for player, role in analysis.summary["roles"].items() if role == "GK"} == {"home_1", "away_1"}
    roles = analysis.roles_of("away_1").tolist()
    assert set(roles[roles.index("GK") :]) == {"GK", None}


def test_a_substitute_goalkeeper_takes_over_at_once():
    match, frames = synthetic_match(60)
    analysis = analyse(match, variants.substituted(frames, "away_1", "away_12", at=300, overlap=50))
    assert set(analysis.roles_of("away_1")[:290]) == set(analysis.roles_of("away_12")[310:]) == {"GK"}
