"""Work across whole matches: analysis folders, training, evaluation, comparison and reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .folder import AnalysisFolder
    from .tables import load_tables
    from .whole_match import analyze_match

__all__ = ["AnalysisFolder", "analyze_match", "load_tables"]

_HOMES = {"AnalysisFolder": ".folder", "analyze_match": ".whole_match", "load_tables": ".tables"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that only those who want data frames wait for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
