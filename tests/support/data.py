"""Real matches for the tests that can have them."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(relative):
    """A path in the data folder beside the checkout. Skips the test where it is missing."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs the match data in ../shared/{relative}")
    return path
