"""What bounds a worker's memory, and Redis's."""

from typing import NamedTuple


class Limits(NamedTuple):
    max_matches: int = 500
    """In one worker's memory. Past it, a new match is refused."""
    keep_positions: int = 20
    """How many ended matches keep their positions."""
    idle_s: float = 120.0
    """A match with no frames for this long is saved and leaves memory. Its next message brings it back."""
