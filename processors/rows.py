"""Array helpers that the processors of players share."""

import numpy as np

from ..models.frames import ANONYMOUS
from .block import Block

SIDE_SIGN = np.array([1, -1], np.float32)
"""Times the block's direction, the sign of x that each side attacks."""


def until_tick(block: Block, values: np.ndarray) -> np.ndarray:
    """Spread one value a tick over the rows that lead up to that tick."""
    return values[block.ticks.searchsorted(np.arange(len(block)))]


def anonymous(block: Block) -> np.ndarray | None:
    """Which seats hold a player with no identity, by frame, side and seat. None if the match has had none."""
    nameless = [name.startswith(ANONYMOUS) for _, name in block.roster]
    return np.array([*nameless, False])[block.who] if any(nameless) else None
