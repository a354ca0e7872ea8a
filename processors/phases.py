"""Says whether play is on, which restart is awaited, and when it is taken.

Layer one weighs the ball and the players each second. Layer two adds the memory of how play stopped, and answers for
each 4-second chunk and each restart. The feed's ball-status flag and the laws of the game overrule both.
"""

from typing import Any

import numpy as np
from msgspec import Struct, field

from ..models.events import Phase, RestartKind
from ..models.forest import probability
from ..models.frames import STATUS_ALIVE, STATUS_UNKNOWN
from ..models.match import PERIODS, SIDES, Match, PeriodName
from .block import FPS, Block, Context, PeriodEnd
from .chunks import Chunk, Chunker
from .cues import table
from .cues.ball import BallMemory, ball_cues
from .cues.players import PlayerMemory, player_cues
from .cues.stoppage import StoppageMemory, second_layer, stoppage_cues, weigh_evidence
from .laws import CELEBRATION_S, RESUMED_S, Scene
from .protocol import Processor, Settings
from .restarts import Judgement, RestartWatch, likeliest
from .rows import until_tick


class PeriodState(Struct):
    ball: BallMemory = field(default_factory=BallMemory)
    players: PlayerMemory = field(default_factory=PlayerMemory)
    stoppage: StoppageMemory = field(default_factory=StoppageMemory)
    scene: Scene = field(default_factory=Scene)
    chunker: Chunker = field(default_factory=Chunker)
    restarts: RestartWatch = field(default_factory=RestartWatch)
    belief: float = 0.0
    awaited: RestartKind = "kick_off"


class PhasesState(Struct):
    period: PeriodState = field(default_factory=PeriodState)
    steps: dict[PeriodName, list[int]] = {}
    """Stopped, and in play."""


class Phases(Processor):
    state: PhasesState

    def __init__(self, match: Match, settings: Settings) -> None:
        super().__init__(match, settings)
        self.state, self._forests = PhasesState(), settings.model.forests

    def process(self, block: Block) -> None:
        judged = self._judge(block)
        self._report_chunks(block, judged)
        self.state.period.restarts.report(self.match, self._forests, block, judged)

    def end_period(self, end: PeriodEnd) -> None:
        state = self.state.period
        if (chunk := state.chunker.open) and chunk.end.step > chunk.start.step:
            end.emit(self._phase(end, chunk, state.belief), chunk.start)
        self.state.period = PeriodState()

    def summary(self) -> dict[str, Any]:
        return {
            "playing_time": {
                period: {"in_play_s": in_play / FPS, "total_s": (stopped + in_play) / FPS}
                for period, (stopped, in_play) in self.state.steps.items()
            }
        }

    def _judge(self, block: Block) -> Judgement:
        match, state, forests, scene = self.match, self.state.period, self._forests, self.state.period.scene
        ball, glances = ball_cues(match, block.trail, state.ball)
        crowd = player_cues(match, block, state.players)
        ball_table, by_players = table(ball), forests.players_in_play.log_odds(table(crowd.cues))
        by_ball, unseen_s = forests.ball_in_play.log_odds(ball_table), block.trail.unseen[block.trail.ticks] / FPS
        evidence = weigh_evidence(by_ball, unseen_s, by_players, crowd.count, block.ball_status[block.ticks])
        stoppage, spells = stoppage_cues(match, evidence, glances, state.stoppage)
        cues = table(second_layer(ball_table, stoppage, crowd.cues["shape"], by_players, crowd.count))

        judged, in_play = Judgement(cues, spells, [], [], []), []
        columns = (column.tolist() for column in (crowd.own_halves, crowd.in_box, crowd.count, crowd.unbroken))
        for tick, (glance, spell, own_halves, in_box, count, unbroken) in enumerate(
            zip(glances, spells, *columns, strict=True)
        ):
            in_net = tick in block.in_net and spell.belief < 0
            scene.watch_players(count, own_halves)
            scene.watch_ball(match, glance, spell, in_net, in_box)
            judged.allowed.append(scene.allowed(spell))
            judged.may_restart.append(unbroken and spell.live_s <= RESUMED_S and scene.since_net_s >= CELEBRATION_S)
            judged.proven.append(scene.proves_restart(spell))
            in_play.append(spell.belief > 0 or not unbroken)  # a sparse feed's lone frames are moments of play
        believed = until_tick(block, np.array(in_play))
        block.in_play = np.where(block.ball_status == STATUS_UNKNOWN, believed, block.ball_status == STATUS_ALIVE)
        return judged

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
            phase = self._phase(block, chunk, beliefs[tick] if by_gap else in_play)
            if not phase.in_play and not by_gap:
                scores = self._forests.awaited_restart.scores(judged.cues[tick : tick + 1])
                phase.restart = state.awaited = likeliest(scores, judged.allowed[tick])
            block.emit(phase, chunk.start, row)

    def _phase(self, context: Context, chunk: Chunk, log_odds: float) -> Phase:
        steps = chunk.end.step - chunk.start.step
        if 2 * (chunk.flagged_alive + chunk.flagged_dead) >= steps:
            in_play, sureness = chunk.flagged_alive >= chunk.flagged_dead, 1.0
        else:
            in_play, sureness = log_odds > 0, probability(abs(log_odds))
        self.state.steps.setdefault(PERIODS[context.period], [0, 0])[in_play] += steps
        return Phase(
            start_frame_id=chunk.start.frame_id,
            end_frame_id=chunk.end.frame_id,
            end_clock=context.clock(chunk.end.step),
            in_play=in_play,
            restart=None if in_play else self.state.period.awaited,
            probability=round(sureness, 3),
            threat={side: round(threat, 3) for side, threat in zip(SIDES, chunk.threat, strict=True)},
        )
