"""Whatever the bytes, a reader gives frames that the engine takes, or one line of InputError."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitchwire.models.errors import InputError
from pitchwire.processors import MatchEngine
from pitchwire.streams import read_match
from support.recordings import cdf_objects, long_table, meta_object, save_cdf
from support.synthetic import synthetic_match
from support.vendor_lines import tracab_lines, tracab_meta

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MATCH, FRAMES = synthetic_match(1, fps=3)
OBSERVATION = {"ball": [0, 0, 0], "left_team": [[-1, 0]], "right_team": [[1, 0]], "steps_left": 9}

odd_values = st.sampled_from(
    [2**63, -(2**62), 1e308, "", "NaN", "inf", "1e400", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z", "\ud800"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | odd_values,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "x", "home"]), inner),
    max_leaves=4,
)


@st.composite
def mutated(draw, document):
    """The document with one value, at any depth, replaced or removed."""
    if not (isinstance(document, dict | list) and document) or draw(st.integers(0, 7)) == 7:
        return draw(values)
    copy = document.copy()
    key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = draw(mutated(copy[key]))
    if draw(st.integers(0, 9)) == 9:
        del copy[key]
    return copy


@st.composite
def spliced(draw, data):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=6)) + data[start + draw(st.integers(0, 40)) :]


def read_or_refuse(*arguments, **options):
    try:
        match, frames = read_match(*arguments, **options)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return
    assert frames.xy.shape == (len(frames), len(frames.players), 2)
    engine = MatchEngine(match)
    engine.feed(frames)
    assert engine.snapshot()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@settings(max_examples=120)
@given(line=mutated(cdf_objects(MATCH, FRAMES)[1]))
def test_cdf_lines(folder, line):
    first, _, last = cdf_objects(MATCH, FRAMES)
    read_or_refuse(save_cdf(folder / "lines", [first, line, last]))


@settings(max_examples=120)
@given(meta=mutated(meta_object(MATCH)))
def test_cdf_metadata(folder, meta):
    (folder / "m.json").write_text(json.dumps(meta), encoding="utf-8")
    read_or_refuse(save_cdf(folder / "meta", cdf_objects(MATCH, FRAMES)), folder / "m.json")


@given(observation=mutated(OBSERVATION))
def test_grf_observations(folder, observation):
    read_or_refuse(save_cdf(folder / "grf", [OBSERVATION, observation]), provider="grf")


@settings(max_examples=80)
@given(row=st.integers(0, 68), column=st.integers(0, 7), value=values)
def test_table_cells(folder, row, column, value):
    table = long_table(FRAMES).astype(object)
    table.iat[row, column] = ascii(value).strip("'")
    table.to_csv(folder / "cells.csv", index=False)
    read_or_refuse(folder / "cells.csv")


FILES = {
    "csv": long_table(FRAMES).to_csv(index=False).encode(),
    "parquet": long_table(FRAMES).to_parquet(),
    "cdf": "\n".join(map(json.dumps, cdf_objects(MATCH, FRAMES))).encode(),
    "tracab": b"\n".join(tracab_lines(FRAMES, 100)),
}


@pytest.mark.parametrize("provider", FILES)
@given(data=st.data())
def test_damaged_bytes(folder, provider, data):
    (folder / "damaged").write_bytes(data.draw(spliced(FILES[provider])))
    (folder / "tracab.xml").write_text(tracab_meta((100, 200)), encoding="utf-8")
    read_or_refuse(folder / "damaged", folder / "tracab.xml" if provider == "tracab" else None, provider)
