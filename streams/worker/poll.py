"""What a source of records, Kafka or memory, hands to the worker."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Record(Protocol):
    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None: ...
    @property
    def offset(self) -> int: ...
    @property
    def timestamp(self) -> int: ...


class Batch(NamedTuple):
    """Everything that one partition holds from offset `start` up to `end`."""

    start: int
    end: int
    records: Sequence[Record]
    missing: bool = False
    """The log does not have `start`, and goes on from `end`."""


Poll = dict[int, Batch]
"""By partition."""
