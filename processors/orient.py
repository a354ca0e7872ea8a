"""Finds the direction of play and the goalkeepers from where the players stand.

Both are running votes, cast once a tick and capped, so that an early mistake or a change of ends is soon outvoted.
"""

import numpy as np
from msgspec import Struct, field

from ..models.match import Match
from .block import Block, PeriodEnd
from .protocol import Processor, Settings
from .rows import anonymous, attack_signs, until_tick

FULL_TEAM = 11

METADATA_VOTE_M = 4.0
MAX_VOTE_M = 20.0
MAX_LEAD_M = 200.0
"""Ten seconds of clear evidence turn the direction round."""
MIN_PLAYERS_TO_VOTE = 4
MIN_PLAYERS_TO_VOTE_ALONE = 9

KEEPER_RANGE_M = 14.0
KEEPER_GAP_M = 9.0
"""A lone figure this near the goal, and this much nearer than any team-mate, looks like a goalkeeper."""
KEEPER_BALL_CLEARANCE_M = 10.0
"""Defenders drop as deep to fetch the ball."""
VOTES_TO_KEEP_GOAL = 3
MAX_KEEPER_VOTES = 60
OUT_OF_SIGHT_M = 1000.0


class OrientState(Struct):
    lead_m: float | None = None
    """Positive when the home team attacks +x. None before a period's first block."""
    direction: int = 0
    keeper_votes: list[dict[int, int]] = field(default_factory=lambda: [{}, {}])
    """For each side, by index into the roster."""


class Orient(Processor):
    def __init__(self, match: Match, settings: Settings) -> None:
        super().__init__(match, settings)
        self.state = OrientState()

    def process(self, block: Block) -> None:
        direction = self._vote_on_direction(block)
        block.direction = until_tick(block, direction)
        block.goalkeeper = until_tick(block, self._vote_on_keepers(block, direction))
        if (nameless := anonymous(block)) is not None:
            self._find_anonymous_keepers(block, nameless)

    def end_period(self, end: PeriodEnd) -> None:
        self.state.lead_m = None
        for votes in self.state.keeper_votes:
            votes.update({who: min(count, 2 * VOTES_TO_KEEP_GOAL) for who, count in votes.items()})

    def _vote_on_direction(self, block: Block) -> np.ndarray:
        """Goalkeepers and the offside law keep a team's rearmost and foremost players behind their opponents'."""
        state, x = self.state, block.x[block.ticks]
        if state.lead_m is None:
            state.direction = self.match.period(block.period).direction
            state.lead_m = state.direction * METADATA_VOTE_M
        seen = np.add.reduce(x == x, 2).tolist()
        ends = (np.fmin.reduce(x, 2) + np.fmax.reduce(x, 2)).tolist()
        lead, direction, directions = state.lead_m, state.direction, []
        for (home, away), (home_ends, away_ends) in zip(seen, ends, strict=True):
            vote = 0.0
            if home >= MIN_PLAYERS_TO_VOTE <= away:
                vote = away_ends - home_ends
            elif home + away >= MIN_PLAYERS_TO_VOTE_ALONE and not (home and away):
                vote = -home_ends if home else away_ends
            lead = _limit(lead + _limit(vote, MAX_VOTE_M), MAX_LEAD_M)
            if lead:
                direction = 1 if lead > 0 else -1
            directions.append(direction)
        state.lead_m, state.direction = lead, direction
        return np.array(directions, np.int8)

    def _vote_on_keepers(self, block: Block, direction: np.ndarray) -> np.ndarray:
        """Each side's seat at each tick."""
        from_goal, rearmost, support = self._rearmost_players(block, block.ticks, direction)
        who, keepers = block.who[block.ticks], np.empty((len(direction), 2), np.int8)
        for side, votes in enumerate(self.state.keeper_votes):
            ticks = (column[:, side].tolist() for column in (who, from_goal, rearmost, support))
            keepers[:, side] = [_elect_keeper(votes, *tick) for tick in zip(*ticks, strict=True)]
        return keepers

    def _find_anonymous_keepers(self, block: Block, nameless: np.ndarray) -> None:
        """An anonymous seat may hold someone else on every frame, so each frame is judged alone."""
        _, rearmost, support = self._rearmost_players(block, slice(None), block.direction)
        rows, sides = np.indices(rearmost.shape, sparse=True)
        elected = block.goalkeeper
        named = (elected >= 0) & ~nameless[rows, sides, elected]
        stand_in = np.where((support > 0) & nameless[rows, sides, rearmost], rearmost, -1)
        block.goalkeeper = np.where(named, elected, stand_in).astype(np.int8)

    def _rearmost_players(
        self, block: Block, rows: np.ndarray | slice, direction: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Everyone's distance from their own goal, the nearest seat of each side, and the votes that it earns."""
        goal_x = attack_signs(direction) * (-self.match.pitch_length / 2)
        ball = block.ball[rows]
        from_goal = np.fmin(np.hypot(block.x[rows] - goal_x[..., None], block.y[rows]), OUT_OF_SIGHT_M)
        ranked = np.sort(from_goal)
        nearest = ranked[..., 0]
        busy = np.hypot(ball[:, :1] - goal_x, ball[:, 1:2]) < nearest + KEEPER_BALL_CLEARANCE_M
        alone = (nearest < KEEPER_RANGE_M) & (ranked[..., 1] > nearest + KEEPER_GAP_M) & ~busy
        complete = ranked[..., FULL_TEAM - 1] < OUT_OF_SIGHT_M  # then one of them must be the goalkeeper
        support = np.maximum(complete * VOTES_TO_KEEP_GOAL, alone) * (goal_x != 0)
        return from_goal, from_goal.argmin(2), support


def _elect_keeper(votes: dict[int, int], who: list[int], from_goal: list[float], rearmost: int, support: int) -> int:
    """Count one tick's votes. Returns the seat of the best-supported candidate in view, or -1."""
    if support:
        votes[who[rearmost]] = min(votes.get(who[rearmost], 0) + support, MAX_KEEPER_VOTES)
    elected, most = -1, VOTES_TO_KEEP_GOAL - 1
    for candidate, count in list(votes.items()):
        if candidate not in who or from_goal[seat := who.index(candidate)] == OUT_OF_SIGHT_M:
            continue
        if from_goal[seat] > from_goal[rearmost] + KEEPER_GAP_M / 2:
            votes[candidate] = count = count - 1
            if not count:
                del votes[candidate]
        if count > most:
            elected, most = seat, count
    return elected


def _limit(value: float, bound: float) -> float:
    return bound if value > bound else -bound if value < -bound else value
