"""Follows the ball, and judges each second near a goal: was that a shot, did it go in, and is one coming?"""

import numpy as np
from msgspec import Struct, field

from ..models.forest import probability
from ..models.match import Match
from .block import FPS, Attempt, Block, PeriodEnd, Trail
from .cues import table
from .cues.attack import attack_cues
from .cues.trail import TrailState, extend_trail
from .goal_line import ball_in_net
from .protocol import Processor, Settings

AT_THE_BALL_M, OUT_OF_REACH_M = 2.0, 3.5
_RULED_OUT = 3.0
_LAST_SECOND = np.arange(FPS)


class ThreatState(Struct):
    trail: TrailState = field(default_factory=TrailState)
    threat: tuple[float, float] = (0.0, 0.0)


class Threat(Processor):
    state: ThreatState

    def __init__(self, match: Match, settings: Settings) -> None:
        super().__init__(match, settings)
        self.state = ThreatState()

    def process(self, block: Block) -> None:
        forests = self.settings.model.forests
        block.trail, block.attempts = extend_trail(self.state.trail, block), {}
        block.in_net = ball_in_net(self.match, block.trail)
        threat = np.zeros((len(block.ticks) + 1, 2), np.float32)
        threat[0] = self.state.threat
        if attack := attack_cues(self.match, block.trail):
            cues, trail, places = table(attack.cues), block.trail, block.trail.ticks[attack.ticks]
            towards = trail.last_seen[0, places] * block.direction[block.ticks[attack.ticks]]
            shot = forests.shot.log_odds(cues) - _defenders_have_it(trail, places - attack.strike_lag + 3, towards)
            coming = forests.threat.log_odds(cues) - _defenders_have_it(trail, places, towards)
            attempts = map(Attempt, map(probability, shot.tolist()), attack.strike_lag.tolist())
            block.attempts = dict(zip(attack.ticks.tolist(), attempts, strict=True))
            threat[attack.ticks + 1] = (np.array([towards > 0, towards < 0]) * [*map(probability, coming.tolist())]).T
        # A frame carries the latest tick's figure.
        block.threat = threat[block.ticks.searchsorted(np.arange(len(block)), "right")]
        self.state.threat = tuple(threat[-1].tolist())

    def end_period(self, end: PeriodEnd) -> None:
        self.state = ThreatState()


def _defenders_have_it(trail: Trail, places: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Log-odds to take off where, in the second up to each place, a defender was at the ball and no attacker."""
    home, away = np.fmin.reduce(trail.reach[:, places[:, None] - _LAST_SECOND], axis=2)
    attacker, defender = np.where(towards > 0, (home, away), (away, home))
    return _RULED_OUT * ((attacker > OUT_OF_REACH_M) & (defender < AT_THE_BALL_M) & (towards != 0))
