from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio import opentime

from pitchwire.models.errors import InputError
from pitchwire.models.video import FrameRate, Recording, Video, clip_points, periods_with
from support.alerts import Script


def timecode(video, period, clock, script=None):
    recording = Recording(video, (script or Script()).summary["periods"])
    return video.rate.timecode(recording.frame(period, clock))


@pytest.mark.parametrize(("name", "fps"), [("25", 25), ("29.97", 30000 / 1001), ("50", 50), ("59.94", 60000 / 1001)])
@given(share=st.floats(0, 1, exclude_max=True))
def test_timecodes_agree_with_opentimelineio_and_parse_back(name, fps, share):
    rate = FrameRate(name)
    frame = int(share * rate.frames_a_day)
    assert rate.timecode(frame) == opentime.RationalTime(frame, fps).to_timecode(fps, rate.drops_frames)
    assert rate.parse(rate.timecode(frame)) == frame


@pytest.mark.parametrize("name", ["29.97", "59.94"])
def test_drop_frame_timecode_keeps_up_with_the_clock(name):
    assert timecode(Video.parse(name), "first_half", 2400) == "00:40:00;00"


@pytest.mark.parametrize("point", ["00:02:13:10", "0:02:13;10", "2:13.4", "133.4", "00:02:13.400"])
def test_a_point_is_a_timecode_or_a_time(point):
    assert FrameRate("25").parse(point) == 133 * 25 + 10


def test_each_period_runs_from_its_own_kick_off():
    video = Video.parse("50", ("first_half=10:02:00:00", "2=11:00:00:25"))
    assert timecode(video, "first_half", 61.5) == "10:03:01:25"
    assert timecode(video, "second_half", 10) == "11:00:10:25"


def test_a_period_with_no_kick_off_point_follows_the_real_interval():
    assert timecode(Video(), "second_half", 0) == "01:02:30:00"
    assert timecode(Video.parse(kick_offs=("1=5:00",)), "second_half", 0) == "01:07:30:00"


def test_a_feed_with_no_date_gets_the_usual_interval():
    assert timecode(Video(), "second_half", 0, Script(kick_off=None)) == "01:01:00:00"


def test_a_feed_whose_clock_restarts_each_half_gets_the_usual_interval():
    periods = Script().summary["periods"]
    periods["second_half"] = periods["first_half"]
    assert Recording(Video(), periods).frame("second_half", 0) == 61 * 60 * 25


def test_a_feed_that_joined_late_still_counts_from_kick_off():
    script = Script()
    periods = {"first_half": {"start_clock": 600, "end_clock": 900, "start_timestamp": script.stamp("first_half", 600)}}
    assert Recording(Video.parse(time_of_day="UTC"), periods).frame("first_half", 0) == (18 * 60 + 45) * 60 * 25


def test_time_of_day_is_local_and_wraps_at_midnight():
    video = Video.parse(time_of_day="Asia/Karachi")  # 23:45 at kick-off
    assert timecode(video, "first_half", 1) == "23:45:01:00"
    assert timecode(video, "second_half", 0) == "00:47:30:00"


def test_seconds_of_video_count_on_through_midnight():
    script = Script(kick_off=datetime(2024, 6, 6, 0, 5, tzinfo=UTC))
    recording = Recording(Video.parse(time_of_day="UTC", start="23:55:00:00"), script.summary["periods"])
    assert recording.seconds(recording.frame("first_half", 0)) == 600


def test_time_of_day_needs_a_dated_feed():
    with pytest.raises(InputError, match="no date"):
        timecode(Video.parse(time_of_day="UTC"), "first_half", 0, Script(kick_off=None))


def test_a_clip_has_points_as_match_clock_utc_and_timecode():
    script = Script()
    goal = script.highlight("goal", 2700.4, "second_half")
    assert clip_points(goal, Recording(Video.parse(kick_offs=("2=01:00:00:00",)), script.summary["periods"])) == {
        "in_clock": "89:50.4",
        "out_clock": "90+0:04.4",
        "in_utc": "2024-06-05T20:32:20.400Z",
        "out_utc": "2024-06-05T20:32:34.400Z",
        "in_timecode": "01:44:50:10",
        "out_timecode": "01:45:04:10",
        "duration_s": 14,
    }


def test_a_period_that_the_summary_lacks_is_placed_from_its_events():
    script = Script()
    script.highlight("chance", 20, "second_half")
    summary = script.summary
    del summary["periods"]["second_half"]
    assert Recording(Video(), periods_with(summary, script.events)).frame("second_half", 0) == 3750 * 25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fps": "26"}, "frame rate must be one of"),
        ({"kick_offs": ("00:02:13:00",)}, "looks like first_half="),
        ({"kick_offs": ("third_half=0",)}, "looks like first_half="),
        ({"kick_offs": ("1=soon",)}, "neither a timecode"),
        ({"kick_offs": ("1=00:00:10:25",)}, "no timecode 00:00:10:25 at 25 fps"),
        ({"kick_offs": ("1=25:00:00:00",)}, "no timecode"),
        ({"fps": "29.97", "kick_offs": ("1=00:01:00;01",)}, "no timecode"),
        ({"kick_offs": ("1=0", "first_half=5")}, "two were given"),
        ({"kick_offs": ("1=0",), "time_of_day": "UTC"}, "give only one"),
        ({"time_of_day": "Lisbon"}, "not a time zone"),
        ({"time_of_day": "Europe"}, "not a time zone"),
    ],
)
def test_bad_video_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        Video.parse(**options)
