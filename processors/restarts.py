"""Pins a restart to its moment, its place and its team."""

import numpy as np

from ..models.events import Restart, RestartKind
from ..models.match import SIDES
from .block import FPS, Block

_EARLIEST, _LATEST, _STRIDE = 26, 6, 4
TAKER_REACH_M = 4.0


def kick_lag(block: Block, tick: int) -> int:
    """Steps since the ball most sharply gathered speed. A ball that was not seen counts as lying still."""
    place = block.trail.ticks[tick]
    x, y = block.trail.ball[:2, place - _EARLIEST - _STRIDE : place - _LATEST + _STRIDE + 1]
    moved = np.nan_to_num(np.hypot(x[_STRIDE:] - x[:-_STRIDE], y[_STRIDE:] - y[:-_STRIDE]))
    gain = moved[_STRIDE:] - 2 * moved[:-_STRIDE]
    return _EARLIEST - int(gain.argmax()) if gain.max() > 0 else (_EARLIEST + _LATEST) // 2


def describe(block: Block, tick: int, lag: int, kind: RestartKind) -> Restart:
    trail, place = block.trail, block.trail.ticks[tick]
    seen = np.flatnonzero(trail.unseen[place - lag : place + 1] == 0)
    if not len(seen):
        return Restart(kind=kind, team=None, x=None, y=None)
    kick = place - lag + seen[0]
    x, y = trail.ball[:2, kick].tolist()
    towards = x * block.direction[block.ticks[tick]]
    if towards and kind in ("corner_kick", "penalty_kick", "goal_kick"):
        team = SIDES[bool(towards < 0) ^ (kind == "goal_kick")]
    else:
        reach = np.fmin.reduce(trail.reach[:, kick - FPS : kick + 1], axis=1, initial=np.inf)
        team = SIDES[reach.argmin()] if reach.min() < TAKER_REACH_M else None
    return Restart(kind=kind, team=team, x=round(x, 2), y=round(y, 2))
