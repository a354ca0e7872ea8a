from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from pitchwire.models.errors import InputError
from pitchwire.streams import read_match, write_cdf
from support.recordings import assert_same_places
from support.synthetic import synthetic_match

MATCH, FRAMES = synthetic_match(120, fps=2)
PITCH = np.array([105, 68])

OTHER_SYSTEMS = {
    "centimetres": (lambda xy: xy * 100, 100, {"units": "cm"}, "centimetres; use --units cm"),
    "feet": (lambda xy: xy / 0.3048, 1 / 0.3048, {"units": "ft"}, "another unit"),
    "corner": (lambda xy: xy + PITCH / 2, 1, {"origin": "bottom-left"}, "from a corner"),
    "centimetres from a corner": (
        lambda xy: (xy + PITCH / 2) * 100, 100, {"units": "cm", "origin": "bottom-left"}, "--units cm --origin",
    ),
    "0 to 1": (
        lambda xy: xy / PITCH * [1, -1] + 0.5, 1, {"units": "fraction", "origin": "top-left"}, "fractions of the pitch",
    ),
    "0 to 100": (lambda xy: (xy / PITCH + 0.5) * 100, 1, {"units": "percent", "origin": "bottom-left"}, "corner"),
}  # fmt: skip


def moved(frames, move, height=1):
    ball = np.column_stack([move(frames.ball[:, :2]), frames.ball[:, 2] * height])
    return replace(frames, ball=ball, xy=move(frames.xy))


@pytest.mark.parametrize("system", OTHER_SYSTEMS)
@pytest.mark.parametrize(
    "frames", [FRAMES, FRAMES[:1], replace(FRAMES, xy=FRAMES.xy[:, :0], players=())], ids=["all", "one", "ball"]
)
def test_other_units_are_never_taken_for_metres(tmp_path, system, frames):
    move, height, _, cause = OTHER_SYSTEMS[system]
    with pytest.raises(InputError, match=f"positions must be metres from the centre spot.*{cause}"):
        read_match(write_cdf(MATCH, moved(frames, move, height), tmp_path))


@pytest.mark.parametrize("system", OTHER_SYSTEMS)
def test_they_are_converted_once_named(tmp_path, system):
    move, height, options, _ = OTHER_SYSTEMS[system]
    _, frames = read_match(write_cdf(MATCH, moved(FRAMES, move, height), tmp_path), **options)
    assert_same_places(frames, FRAMES, tolerance_m=0.01)


def test_metres_named_as_centimetres_are_refused_too(tmp_path):
    with pytest.raises(InputError, match="positions must be metres"):
        read_match(write_cdf(MATCH, FRAMES, tmp_path), units="cm")


def test_a_corner_origin_is_placed_by_the_real_pitch(tmp_path):
    small, pitch = structs.replace(MATCH, pitch_length=96, pitch_width=60), np.array([96, 60])
    frames = moved(FRAMES, lambda xy: xy * pitch / PITCH)
    match, read = read_match(write_cdf(small, moved(frames, lambda xy: xy + pitch / 2), tmp_path), origin="bottom-left")
    assert (match.pitch_length, match.pitch_width) == (96, 60)
    assert_same_places(read, frames)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda xy: np.where(np.arange(len(xy))[:, None] % 3, -9999, xy), id="a marker for not seen"),
        pytest.param(lambda xy: xy * 0, id="a ball at rest on the centre spot"),
        pytest.param(np.abs, id="play in one quarter of the pitch"),
    ],
)
def test_odd_but_metric_ball_tracks_are_accepted(tmp_path, change):
    frames = replace(FRAMES, ball=change(FRAMES.ball), xy=FRAMES.xy[:, :0], players=())
    assert_same_places(read_match(write_cdf(MATCH, frames, tmp_path))[1], frames)
