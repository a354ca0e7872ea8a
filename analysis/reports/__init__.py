"""Self-contained HTML reports with pitch pictures."""

from .match import write_match_report
from .page import render
from .pitch import Pitch

__all__ = ["Pitch", "render", "write_match_report"]
