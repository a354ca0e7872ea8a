"""Everything that moves frames and results: files, the wire format, Kafka and Redis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .readers.cdf_writer import write_cdf
    from .readers.demo import demo_match
    from .readers.recording import read_match

__all__ = ["demo_match", "read_match", "write_cdf"]

_HOMES = {"demo_match": ".readers.demo", "read_match": ".readers.recording", "write_cdf": ".readers.cdf_writer"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `pitchwire --help` loads no NumPy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
