"""Cues to whether play is on, from the players: they slow down together when it stops."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from ...models.markings import BOX_DEPTH, BOX_HALF_WIDTH
from ...models.match import Match
from ..block import FPS, SEATS, Block
from . import Cues

MIN_PLAYERS = 8
MAX_SPEED_M_S = 11.0
"""Anything faster is a tracking error, or a seat that changed hands."""
HISTORY = 10
_PACES = 7
_EARLIER = np.array([1, 2, 3, 5, 8])


class Crowd(NamedTuple):
    """The players at each tick."""

    cues: Cues
    count: np.ndarray  # players whose speed is known
    own_halves: np.ndarray  # whether the teams are lined up for a kick-off
    in_box: np.ndarray  # players in either penalty area


class PlayerMemory(Struct):
    xy: np.ndarray = field(default_factory=lambda: np.full((2, 1, 2 * SEATS), np.nan, np.float32))
    step: int = -FPS
    paces: np.ndarray = field(default_factory=lambda: np.full((HISTORY, _PACES), np.nan, np.float32))


def player_cues(match: Match, block: Block, memory: PlayerMemory) -> Crowd:
    ticks, t = block.ticks, len(block.ticks)
    xy = np.array([block.x[ticks], block.y[ticks]]).reshape(2, t, -1)
    steps = np.concatenate([[memory.step], block.step[ticks]])
    move = xy - np.concatenate([memory.xy, xy[:, :-1]], axis=1)
    speed = np.sqrt(move[0] * move[0] + move[1] * move[1])
    moving = (speed < MAX_SPEED_M_S) & (steps[1:] - steps[:-1] == FPS)[:, None]
    count = moving.sum(1)
    known = np.where(count >= MIN_PLAYERS, count, np.nan).astype(np.float32)

    # Sorting first makes the sums the same whichever seats the players have.
    fastest = np.sort(np.where(moving, speed, 0), axis=1)[:, ::-1]
    drift = np.abs(np.where(moving, move, 0).sum(2)) / known
    paces = np.empty((t, _PACES), np.float32)
    paces[:, 0] = fastest.cumsum(1)[:, -1] / known
    paces[:, 1:4] = fastest[:, (0, 2, 5)]
    paces[:, 4] = fastest[np.arange(t), count * 3 // 4]
    paces[:, 5:] = drift.T
    paces[count < MIN_PLAYERS] = np.nan
    history = np.concatenate([memory.paces, paces])
    earlier = history[np.arange(HISTORY, HISTORY + t)[:, None] - _EARLIER]
    memory.xy, memory.step, memory.paces = xy[:, -1:].copy(), steps.item(-1), history[-HISTORY:].copy()

    centre = np.where(moving, xy, 0).sum(2) / known
    spread = np.sort(np.where(moving, np.abs(xy - centre[..., None]), 0), axis=2).cumsum(2)[..., -1] / known
    depth, wide = match.pitch_length / 2 - np.abs(xy[0]), np.abs(xy[1])
    in_box = ((depth < BOX_DEPTH) & (wide < BOX_HALF_WIDTH)).sum(1)
    to_touchline = match.pitch_width / 2 - np.fmax.reduce(wide, axis=1)
    to_corner = np.fmin.reduce(depth + np.abs(match.pitch_width / 2 - wide), axis=1)
    # For a kick-off, all but the taker stand in their own half.
    left, right = (xy[0] < -1).reshape(t, 2, SEATS).sum(2), (xy[0] > 1).reshape(t, 2, SEATS).sum(2)
    astray = np.minimum(left[:, 0] + right[:, 1], right[:, 0] + left[:, 1])
    own_halves = (astray <= 1) & (count >= MIN_PLAYERS) & (np.abs(centre[0]) < 8) & ((left + right).min(1) >= 3)
    shape = np.array([*np.abs(centre), *spread, in_box / known, to_touchline, to_corner, astray / known]).T
    shape[count < MIN_PLAYERS] = np.nan
    cues = {
        "pace": paces,
        "earlier_pace": earlier[:, :, :4].reshape(t, -1),
        "pace_change": (paces[:, None, :3] - earlier[:, :4, :3]).reshape(t, -1),
        "shape": shape,
    }
    return Crowd(cues, count, own_halves, in_box)
