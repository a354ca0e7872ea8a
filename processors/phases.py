"""Says whether play is on, which restart is awaited, and when it is taken.

Layer one weighs the ball and the players each second. Layer two adds the memory of how play stopped, and answers for
each 4-second chunk and each restart. The feed's ball-status flag and the laws of the game overrule both.
"""

from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field

from ..models.events import RESTARTS, Phase, RestartKind
from ..models.forest import probability
from ..models.frames import STATUS_ALIVE, STATUS_DEAD, STATUS_UNKNOWN
from ..models.match import PERIODS, SIDES, Match, PeriodName
from .block import FPS, Block, Context, PeriodEnd
from .chunks import Chunk, Chunker
from .cues import table
from .cues.ball import BallMemory, ball_cues
from .cues.players import PlayerMemory, player_cues
from .cues.stoppage import Spell, StoppageMemory, second_layer, stoppage_cues, weigh_evidence
from .history import History
from .laws import Scene
from .protocol import Processor, Settings
from .restarts import describe, kick_lag

RESTART_LOG_ODDS = 0.0
MIN_STEPS_BETWEEN_RESTARTS = 5 * FPS
MIN_FLAGGED_STOPPAGE_STEPS = FPS
_RECENT_S = 5


class Judgement(NamedTuple):
    """What the forests and the laws say at each tick of a block."""

    cues: np.ndarray
    spells: list[Spell]
    lawful: list[RestartKind | None]


class PeriodState(Struct):
    ball: BallMemory = field(default_factory=BallMemory)
    players: PlayerMemory = field(default_factory=PlayerMemory)
    stoppage: StoppageMemory = field(default_factory=StoppageMemory)
    scene: Scene = field(default_factory=Scene)
    chunker: Chunker = field(default_factory=Chunker)
    history: History = field(default_factory=History)
    belief: float = 0.0
    awaited: RestartKind = "kick_off"
    restarted: int = -1000
    """The step of the tick that found the last restart."""
    status: int = STATUS_DEAD
    flagged_dead_from: int = -1000
    flagged_restart: int | None = None


class PhasesState(Struct):
    period: PeriodState = field(default_factory=PeriodState)
    steps: dict[PeriodName, list[int]] = {}
    """Stopped and in play."""


class Phases(Processor):
    state: PhasesState

    def __init__(self, match: Match, settings: Settings) -> None:
        super().__init__(match, settings)
        self.state, self._forests = PhasesState(), settings.model.forests

    def process(self, block: Block) -> None:
        judged = self._judge(block)
        believed = np.array([spell.belief > 0 for spell in judged.spells])[
            block.ticks.searchsorted(np.arange(len(block)))
        ]
        block.in_play = np.where(block.ball_status == STATUS_UNKNOWN, believed, block.ball_status == STATUS_ALIVE)
        self._report_chunks(block, judged)
        self._report_restarts(block, judged)

    def end_period(self, end: PeriodEnd) -> None:
        state = self.state.period
        if (chunk := state.chunker.open) and chunk.end.step > chunk.start.step:
            end.emit(self._phase(end, chunk, state.belief, state.awaited), chunk.start)
        self.state.period = PeriodState()

    def summary(self) -> dict[str, Any]:
        return {
            "playing_time": {
                period: {"in_play_s": in_play / FPS, "total_s": (stopped + in_play) / FPS}
                for period, (stopped, in_play) in self.state.steps.items()
            }
        }

    def _judge(self, block: Block) -> Judgement:
        match, state, forests = self.match, self.state.period, self._forests
        ball, glances = ball_cues(match, block.trail, state.ball)
        crowd = player_cues(match, block, state.players)
        ball_table = table(ball)
        by_players = forests.players_in_play.log_odds(table(crowd.cues))
        evidence = weigh_evidence(
            forests.ball_in_play.log_odds(ball_table),
            block.trail.unseen[block.trail.ticks] / FPS,
            by_players,
            crowd.count,
            block.ball_status[block.ticks],
        )
        stoppage, spells = stoppage_cues(match, evidence, glances, state.stoppage)
        lawful = []
        players = zip(crowd.own_halves.tolist(), crowd.in_box.tolist(), crowd.count.tolist(), strict=True)
        for glance, spell, (own_halves, in_box, count) in zip(glances, spells, players, strict=True):
            state.scene.watch(match, glance, spell, own_halves, in_box, count)
            lawful.append(state.scene.restart(match, glance, spell) if spell.live_s <= _RECENT_S else None)
        return Judgement(
            table(second_layer(ball_table, stoppage, crowd.cues["shape"], by_players, crowd.count)), spells, lawful
        )

    def _report_chunks(self, block: Block, judged: Judgement) -> None:
        state = self.state.period
        beliefs = [state.belief, *(spell.belief for spell in judged.spells)]
        state.belief = beliefs[-1]
        closed = [each for each in state.chunker.cut(block) if each.chunk.end.step > each.chunk.start.step]
        if not closed:
            return
        ticks = block.ticks.searchsorted([each.row for each in closed])
        log_odds = self._forests.chunk_in_play.log_odds(judged.cues[ticks]).tolist()
        for (chunk, row, by_gap), tick, in_play in zip(closed, ticks.tolist(), log_odds, strict=True):
            # What follows a gap says nothing of the chunk before it.
            phase = self._phase(block, chunk, beliefs[tick] if by_gap else in_play, state.awaited)
            if not phase.in_play and not by_gap:
                scores = self._forests.awaited_restart.scores(judged.cues[tick : tick + 1])
                phase.restart = state.awaited = judged.lawful[tick] or RESTARTS[scores.argmax()]
            block.emit(phase, chunk.start, row)

    def _phase(self, context: Context, chunk: Chunk, log_odds: float, awaited: RestartKind) -> Phase:
        flagged = chunk.flagged_alive + chunk.flagged_dead
        steps = chunk.end.step - chunk.start.step
        if 2 * flagged >= steps:
            in_play, sureness = chunk.flagged_alive >= chunk.flagged_dead, 1.0
        else:
            in_play, sureness = log_odds > 0, probability(abs(log_odds))
        self.state.steps.setdefault(PERIODS[context.period], [0, 0])[in_play] += steps
        return Phase(
            start_frame_id=chunk.start.frame_id,
            end_frame_id=chunk.end.frame_id,
            end_clock=context.clock(chunk.end.step),
            in_play=in_play,
            restart=None if in_play else awaited,
            probability=round(sureness, 3),
            threat={side: round(threat, 3) for side, threat in zip(SIDES, chunk.threat, strict=True)},
        )

    def _report_restarts(self, block: Block, judged: Judgement) -> None:
        state = self.state.period
        recent = [tick for tick, spell in enumerate(judged.spells) if spell.live_s <= _RECENT_S]
        log_odds = self._forests.restart_taken.log_odds(judged.cues[recent]).tolist() if recent else []
        taken = {tick for tick, value in zip(recent, log_odds, strict=True) if value > RESTART_LOG_ODDS}
        # Where the laws leave no doubt that a restart was due, play going on is proof enough that it was taken.
        taken |= {tick for tick in recent if judged.lawful[tick] and judged.spells[tick].live_s == 2}
        flagged = self._flagged_restarts(block)
        for tick, row in enumerate(block.ticks.tolist()):
            now = state.history.add(block, row)
            while flagged and flagged[0] <= now.step:
                state.flagged_restart = flagged.pop(0)
            if state.flagged_restart is not None and now.step - state.flagged_restart >= FPS:
                lag, state.flagged_restart = min(now.step - state.flagged_restart, 10 * FPS), None
            elif (
                tick in taken
                and block.ball_status[row] == STATUS_UNKNOWN
                and now.step - state.restarted >= MIN_STEPS_BETWEEN_RESTARTS
            ):
                lag = min(kick_lag(block, tick), now.step)
            else:
                continue
            scores = self._forests.taken_kind.scores(judged.cues[tick : tick + 1])
            kind = judged.lawful[tick] or RESTARTS[scores.argmax()]
            state.restarted = now.step
            block.emit(describe(block, tick, lag, kind), state.history.at(now.step - lag), row)

    def _flagged_restarts(self, block: Block) -> list[int]:
        """The steps at which the feed's flag brings the ball back to life."""
        state, restarts = self.state.period, []
        status = np.concatenate([[state.status], block.ball_status])
        for row in (status[1:] != status[:-1]).nonzero()[0].tolist():
            step = block.step.item(row)
            if status[row + 1] == STATUS_DEAD:
                state.flagged_dead_from = step
            elif (status[row], status[row + 1]) == (STATUS_DEAD, STATUS_ALIVE):
                restarts += [step] * (step - state.flagged_dead_from >= MIN_FLAGGED_STOPPAGE_STEPS)
        state.status = status.item(-1)
        return restarts
