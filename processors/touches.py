"""Finds where a player touched the ball, from positions alone.

A free ball keeps its course and slows gently. So a touch is either a *kick*, a sharp change in the ball's velocity
with a player in reach, or a *hold*, the ball moving along with a player. Vectors are complex numbers.
"""

from typing import NamedTuple

import numpy as np

TOUCH_LAG = 3
"""Rows needed on either side of a touch to recognise it."""

MAX_HEIGHT_M = 2.6
MIN_KICK_MPS = 1.5
DRAG = 0.15
"""The share of its speed that a free ball may seem to lose, through drag, bounces and tracking noise."""
REACH_M = 0.9
BLUR_S, COARSE_BLUR_S = 0.04, 0.12
"""The kick falls between frames, so the ball is seen farther from the player the harder it was hit."""
MAX_REACH_M = 3.0
HOLD_M = 1.2
HOLD_DRIFT_MPS = 2.5
OWNER_ADVANTAGE_M = 0.5
"""An opponent must be this much nearer to the ball than the side that has it."""
RESTART_LEAD_S = 0.15
"""A ball that comes into view in flight was played about this long before."""
GLANCE_COSINE, GLANCE_SPEED = 0.6, 0.7
"""A ball that keeps this much of its course and speed only glanced off an opponent."""


class Surroundings(NamedTuple):
    """What is around the ball, by row."""

    step: np.ndarray
    frame_id: np.ndarray
    ball: np.ndarray  # complex
    low: np.ndarray  # bool: within a player's reach, or of unknown height
    seat: np.ndarray  # (n, 2): each side's nearest player, as side * SEATS + seat
    offset: np.ndarray  # (n, 2) complex: from that player to the ball
    distance: np.ndarray  # (n, 2): infinite if either is not seen


def find_touches(around: Surroundings, owner: int) -> np.ndarray:
    """The side that touches the ball, or -1, on each row but TOUCH_LAG at either end. `owner` had it before."""
    step, ball = around.step, around.ball
    now = slice(TOUCH_LAG, -TOUCH_LAG)
    velocity = np.where(step[2:] - step[:-2] == 2, (ball[2:] - ball[:-2]) * 5, np.nan)
    before, after = velocity[1:-3], velocity[3:-1]
    jolt = np.fmax(_length(velocity[2:] - velocity[:-2]), 0)
    speed_before = _length(before)
    force = jolt[1:-1] - DRAG * speed_before

    distance, low = around.distance[now], around.low[now]
    interpolated = around.frame_id[now] == around.frame_id[TOUCH_LAG + 2 : 2 - TOUCH_LAG]
    reach = np.minimum(REACH_M + force * np.where(interpolated, COARSE_BLUR_S, BLUR_S), MAX_REACH_M)
    kick = (jolt[1:-1] > jolt[:-2]) & (jolt[1:-1] >= jolt[2:]) & (force > MIN_KICK_MPS)
    kicks = (distance < reach[:, None]) & kick[:, None]
    drift = _length(around.offset[now] - around.offset[TOUCH_LAG - 2 : -TOUCH_LAG - 2]) * 5
    holds = (distance < HOLD_M) & (drift < HOLD_DRIFT_MPS)

    seen, was_seen = distance < np.inf, (ball == ball)[TOUCH_LAG - 1 : -TOUCH_LAG - 1]
    appears = ~was_seen | (step[now] - step[TOUCH_LAG - 1 : -TOUCH_LAG - 1] != 1)
    if appears.any():
        origin = _length(around.offset[now] - np.nan_to_num(after)[:, None] * RESTART_LEAD_S)
        distance = np.where(appears[:, None] & seen, np.minimum(origin, distance), distance)
        holds = np.where(appears[:, None], distance < MAX_REACH_M, holds)

    candidates = (kicks | holds) & low[:, None]
    rows = np.flatnonzero(candidates[:, 0] | candidates[:, 1])
    speed_after = _length(after)
    glances = (speed_after > GLANCE_SPEED * speed_before) & (
        before.real * after.real + before.imag * after.imag > GLANCE_COSINE * speed_before * speed_after
    )
    takes = candidates & (holds | ~glances[:, None])
    touches = np.full(len(low), -1, np.int8)
    touches[rows] = _settle(owner, candidates[rows].tolist(), takes[rows].tolist(), distance[rows].tolist())
    return touches


def _settle(owner: int, keeps: list[list[bool]], takes: list[list[bool]], distances: list[list[float]]) -> list[int]:
    """Give each touch to a side, with the benefit of the doubt to the one that has the ball."""
    sides = []
    for keep, take, distance in zip(keeps, takes, distances, strict=True):
        if owner < 0:
            owner = int(distance[1] < distance[0])
        rival = 1 - owner
        if take[rival] and distance[rival] + OWNER_ADVANTAGE_M < distance[owner]:
            owner = rival
        sides.append(owner if keep[owner] else -1)
    return sides


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors.real, vectors.imag)
