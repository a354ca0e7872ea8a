"""Gives every player a role on every frame, and reports each team's formation."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field, to_builtins

from ..models.events import ROLES, Formation
from ..models.formation import GOALKEEPER, OUTFIELD
from ..models.frames import MAX_PLAYERS, PlayerKey, public_id
from ..models.match import PERIODS, SIDES, Match
from ..models.summary import FormationChange, RoleSwap, Shapes, Span, TeamFormation
from .block import FPS, SEATS, Block, Context, Moment, PeriodEnd
from .lineup import LASTING_S, NOBODY, UNNAMED, Lineup, Sightings
from .protocol import Processor, Settings
from .rows import anonymous, attack_signs, tally
from .shapes import IN_POSSESSION, NEITHER, OUT_OF_POSSESSION, ShapeTotals

REVIEW_STEPS = 30 * FPS
EARLY_REVIEW_STEPS = np.array([0, 5, 15]) * FPS
MAX_SAMPLE_S = 5.0
"""The most play that one frame of a sparse feed stands for."""
DEAD_BALL_WEIGHT = 0.05
MIN_PLAYERS_TO_LEARN = 5
MAX_SWAPS = 50


class Samples(NamedTuple):
    """The ticks since the last review, by frame, then side, then outfield column."""

    step: np.ndarray
    in_play: np.ndarray
    team_in_possession: np.ndarray
    who: np.ndarray
    position: np.ndarray
    keeper: np.ndarray  # the goalkeeper's position, or NaN
    slot: np.ndarray
    centre: np.ndarray


class Tenure(Struct):
    role: int
    since_s: float
    settled_role: int | None = None


class TeamState(Struct):
    lineup: Lineup = field(default_factory=Lineup)
    keeper: int = NOBODY
    tenures: dict[int, Tenure] = {}
    changes: list[FormationChange] = []
    swaps: list[RoleSwap] = []
    totals: ShapeTotals = field(default_factory=ShapeTotals)


class RolesState(Struct):
    teams: tuple[TeamState, TeamState] = field(default_factory=lambda: (TeamState(), TeamState()))
    samples: Samples | None = None
    reviewed_step: int = -1
    frames_in_role: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    """Flat, by player and role."""
    roster: list[PlayerKey] = []


class Roles(Processor):
    def __init__(self, match: Match, settings: Settings) -> None:
        super().__init__(match, settings)
        self.state = RolesState()
        self._shapes: list[dict[Span, Shapes]] | None = None  # they change only at a review

    def process(self, block: Block) -> None:
        state, n = self.state, len(block)
        state.roster = block.roster
        signs = attack_signs(block.direction)[..., None]
        is_keeper = (block.goalkeeper[..., None] == np.arange(SEATS)) & (block.x == block.x)
        seats, outfield = self._outfield(block, is_keeper, signs)

        ticks = block.ticks
        keeper_seats = block.goalkeeper[ticks] + (ticks[:, None] * 2 + (0, 1)) * SEATS
        keeper = (block.x.take(keeper_seats) + 1j * block.y.take(keeper_seats)) * signs[ticks, :, 0]
        keeper[block.goalkeeper[ticks] < 0] = np.nan
        keeper_who = np.where(keeper == keeper, block.who.take(keeper_seats), NOBODY)

        slot, centre = np.zeros((n, 2, OUTFIELD), np.int8), np.zeros((n, 2), complex)
        role = np.empty((n, 2, OUTFIELD), np.int8)
        due = np.diff(_reviews_until(np.append(state.reviewed_step, block.step[ticks]))) > 0
        for first, last in pairwise([-1, *due[:-1].nonzero()[0].tolist(), len(ticks) - 1]):
            rows, sampled = slice(0 if first < 0 else ticks[first] + 1, ticks[last] + 1), ticks[first + 1 : last + 1]
            for side, team in enumerate(state.teams):
                seen = Sightings(outfield.who[rows, side], outfield.position[rows, side])
                if seen.who.max() > NOBODY:
                    slot[rows, side], centre[rows, side] = team.lineup.place(seen)
                role[rows, side] = np.array(team.lineup.roles, np.int8)[slot[rows, side]]
                keepers = keeper_who[first + 1 : last + 1, side].tolist()
                team.keeper = next((who for who in reversed(keepers) if who != NOBODY), team.keeper)
            self._keep(
                Samples(
                    block.step[sampled], block.in_play[sampled], block.team_in_possession[sampled],
                    outfield.who[sampled], outfield.position[sampled], keeper[first + 1 : last + 1],
                    slot[sampled], centre[sampled],
                )
            )  # fmt: skip
            if due[last]:
                row = ticks.item(last)
                for formation in self._review(block, block.moment(row), closing=False):
                    block.emit(formation, block.moment(row), row)

        block.role = np.full(block.who.shape, -1, np.int8)
        block.role.put(seats, np.where(outfield.who == NOBODY, -1, role))
        block.role[is_keeper] = GOALKEEPER
        cast = block.role >= 0
        state.frames_in_role = tally(state.frames_in_role, block.who[cast] * len(ROLES) + block.role[cast])

    def end_period(self, end: PeriodEnd) -> None:
        for formation in self._review(end, end.last, closing=True):
            end.emit(formation, end.last)
        self.state.reviewed_step = -1

    def summary(self) -> dict[str, Any]:
        teams = self.state.teams
        self._shapes = self._shapes or [team.totals.shapes() for team in teams]
        formations = {
            side: TeamFormation(
                team.lineup.name if team.lineup.named else None, self._cast(team), team.changes, team.swaps, shapes
            )
            for side, team, shapes in zip(SIDES, teams, self._shapes, strict=True)
        }
        return {"roles": self._most_frequent_roles(), "formations": to_builtins(formations)}

    def _outfield(self, block: Block, is_keeper: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, Sightings]:
        """Ten flat seat indices for each frame and side, and who is in them.

        Of more than ten, those who are off the pitch drop out first, then the anonymous, then the latest to arrive.
        """
        who = block.who
        if (nameless := anonymous(block)) is not None:
            who = np.where(nameless, np.int16(UNNAMED), who)
        outside = np.maximum(
            np.abs(block.x) - self.match.pitch_length / 2, np.abs(block.y) - self.match.pitch_width / 2
        )
        rank = np.maximum(outside, 0) * (4 * MAX_PLAYERS) + who
        rank[is_keeper | (signs == 0)] = np.nan
        seats = rank.argsort(kind="stable")[..., :OUTFIELD] + np.arange(0, rank.size, SEATS).reshape(-1, 2, 1)
        absent = np.isnan(rank.take(seats))
        who, position = who.take(seats), (block.x * signs).take(seats) + 1j * (block.y * signs).take(seats)
        who[absent], position[absent] = NOBODY, 0
        return seats, Sightings(who, position)

    def _keep(self, samples: Samples) -> None:
        if kept := self.state.samples:
            samples = Samples(*map(np.concatenate, zip(kept, samples, strict=True)))
        self.state.samples = samples

    def _review(self, context: Context, at: Moment, closing: bool) -> list[Formation]:
        """Learn from the samples. Returns the formations that are new."""
        state, samples = self.state, self.state.samples
        since, state.reviewed_step, state.samples, self._shapes = state.reviewed_step, at.step, None, None
        formations = []
        for side, team in enumerate(state.teams):
            learned = samples is not None and _learn(team, side, context.period, samples, since)
            if not learned and not (closing and not team.lineup.named):
                continue
            if team.lineup.rename(now=closing):
                formations.append(Formation(team=SIDES[side], name=team.lineup.name, roles=self._cast(team)))
                where = (PERIODS[context.period], at.frame_id, context.clock(at.step))
                team.changes.append(FormationChange(*where, team.lineup.name, self._cast(team)))
                team.tenures = {}
            if team.lineup.named and (moves := _lasting_moves(team)):
                before, after = (self._by_id({who: move[end] for who, move in moves.items()}) for end in (0, 1))
                swap = RoleSwap(PERIODS[context.period], at.frame_id, context.clock(at.step), before, after)
                team.swaps = [*team.swaps, swap][-MAX_SWAPS:]
        return formations

    def _cast(self, team: TeamState) -> dict[str, str]:
        return self._by_id(({} if team.keeper == NOBODY else {team.keeper: GOALKEEPER}) | team.lineup.held_roles())

    def _by_id(self, roles: dict[int, int]) -> dict[str, str]:
        in_order = sorted(roles.items(), key=lambda pair: pair[1])
        return {name: ROLES[role] for who, role in in_order if (name := public_id(self.state.roster[who])) is not None}

    def _most_frequent_roles(self) -> dict[str, str]:
        """An id that both teams use gets its side in front, as in `home:7`."""
        frames, roster = self.state.frames_in_role, self.state.roster
        frames = np.append(frames, np.zeros(-len(frames) % len(ROLES), frames.dtype)).reshape(-1, len(ROLES))
        users = Counter(name for _, name in roster)
        return {
            name if users[name] == 1 else f"{SIDES[side]}:{name}": ROLES[role]
            for (side, name), role, most in zip(roster, frames.argmax(1).tolist(), frames.max(1).tolist(), strict=False)
            if most and public_id((side, name)) is not None
        }


def _reviews_until(steps: np.ndarray) -> np.ndarray:
    """A count that goes up wherever a review is due: often in a period's first seconds, then at a steady rate."""
    return EARLY_REVIEW_STEPS.searchsorted(steps, "right") + steps // REVIEW_STEPS


def _learn(team: TeamState, side: int, period: int, samples: Samples, since: int) -> bool:
    """Feed the lineup and the shapes. False if too little of the team was in view."""
    who, position, slot, centre = (
        samples.who[:, side],
        samples.position[:, side],
        samples.slot[:, side],
        samples.centre[:, side],
    )
    in_view = who[:, MIN_PLAYERS_TO_LEARN - 1] != NOBODY
    if not in_view.any():
        return False
    lineup = team.lineup
    if (counted := in_view & samples.in_play).any():
        keeper, holder = samples.keeper[:, side], samples.team_in_possession
        role = np.where(who == NOBODY, -1, np.array(lineup.roles)[slot])
        role = np.column_stack([role, np.where(keeper == keeper, GOALKEEPER, -1)])[counted]
        phase = np.where(holder < 0, NEITHER, np.where(holder == side, IN_POSSESSION, OUT_OF_POSSESSION))[counted]
        team.totals.add(period, lineup.name, phase, role, np.column_stack([position, keeper])[counted], centre[counted])
    seconds = np.minimum(np.diff(samples.step, prepend=since) / FPS, MAX_SAMPLE_S)
    lineup.learn(
        who, slot, position - centre[:, None], seconds * in_view * np.where(samples.in_play, 1, DEAD_BALL_WEIGHT)
    )
    return True


def _lasting_moves(team: TeamState) -> dict[int, tuple[int, int]]:
    """The former and present roles of players who have now held each other's for long enough."""
    now, moves, tenures = team.lineup.played_s, {}, {}
    for who, role in team.lineup.held_roles().items():
        tenure = tenures[who] = team.tenures.get(who) or Tenure(role, now)
        if tenure.role != role:
            tenure.role, tenure.since_s = role, now
        elif tenure.settled_role != role and now - tenure.since_s >= LASTING_S:
            if tenure.settled_role is not None:
                moves[who] = (tenure.settled_role, role)
            tenure.settled_role = role
    team.tenures = tenures
    return moves if len(moves) > 1 else {}
