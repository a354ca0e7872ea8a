"""The report that compares teams' fingerprints."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...models.clock import PERIOD_LABELS
from ...models.fingerprint import MEASURES, Fingerprint, Measure, similarity
from ...models.heatmap import SIZE
from ...models.reference import human_reference
from ...streams.atomic import write_atomically
from ..compare import Comparison
from .page import render

COMPARE_REPORT = "compare.html"

_MOST_ROWS = 40
"""With more team-halves than this the tables show whole teams, and with more teams there are none."""


class Cell(NamedTuple):
    similarity: float | None
    shade: int
    """From 0 to 5, across the range of its table."""


def write_compare_report(path: Path, comparison: Comparison) -> None:
    by_half = len(comparison.fingerprints) <= _MOST_ROWS
    order = [row for rows in comparison.teams.values() for row in rows]
    rows = [comparison.fingerprints[row] for row in order] if by_half else comparison.pooled
    page = render(
        "compare.html",
        comparison=comparison,
        results=comparison.results,
        by_half=by_half,
        rows=rows,
        tables={measure: _table(rows, measure) for measure in MEASURES} if len(rows) <= _MOST_ROWS else {},
        reference=human_reference(),
        grid=lambda counts: np.reshape(counts, (SIZE, SIZE)).tolist(),
        half=lambda one: f"{PERIOD_LABELS[one.period]}, {comparison.fixtures[one.match_id]}",
    )
    write_atomically(path, page.encode())


def _table(rows: list[Fingerprint], measure: Measure) -> list[list[Cell]]:
    """The lower triangle, or nothing if no pair has data."""
    matrix = similarity(rows, measure)
    pairs = matrix[np.tril_indices(len(rows), -1)]
    if np.isnan(pairs).all():
        return []
    shades = np.digitize(matrix, np.linspace(np.nanmin(pairs), np.nanmax(pairs), 7)[1:-1])
    return [
        [
            Cell(value, shade) if value == value else Cell(None, 0)
            for value, shade in zip(matrix[row, :row].tolist(), shades[row, :row].tolist(), strict=True)
        ]
        for row in range(len(rows))
    ]
