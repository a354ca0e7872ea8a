"""Redis, the record of every match: its layout, the one way to write it, and ways to read it."""

from .follow import AllMatchesFollower, MatchFollower, Update
from .keys import Keys
from .reader import StoreReader
from .records import MatchState, Status

__all__ = ["AllMatchesFollower", "Keys", "MatchFollower", "MatchState", "Status", "StoreReader", "Update"]
