"""Restarts that the laws of the game make plain, and that labelled matches have too few of to learn."""

import math

from msgspec import Struct

from ..models.events import RestartKind
from ..models.markings import PENALTY_SPOT
from ..models.match import Match
from .cues.ball import STILL_M_S, Glance
from .cues.players import MIN_PLAYERS
from .cues.stoppage import Spell

CENTRE_M = 3.0
KICK_OFF_REACH_M = 22.0
"""A kick-off can travel this far before a feed picks the ball up again."""
GOALMOUTH_M = 16.0
CELEBRATION_S = 15
REPLAYS_S = 45
"""Television takes at least this long over a goal."""
PENALTY_WAIT_S = 25
MAX_IN_BOX_FOR_PENALTY = 6


class Scene(Struct):
    """What has been seen during this stoppage."""

    opening: bool = True
    """No play has been seen yet in this period."""
    on_centre_s: int = 0
    on_penalty_spot_s: int = 0
    lined_up_s: int = 0
    since_lined_up_s: int = 1000

    def watch(self, match: Match, ball: Glance, spell: Spell, own_halves: bool, in_box: int, players: int) -> None:
        if spell.live_s > 4:
            self.opening, self.on_centre_s, self.on_penalty_spot_s, self.lined_up_s = False, 0, 0, 0
            return
        self.lined_up_s += own_halves
        self.since_lined_up_s = 0 if own_halves else self.since_lined_up_s + 1
        if ball.speed < STILL_M_S and spell.stopped:
            from_centre = math.hypot(ball.x, ball.y)
            self.on_centre_s = self.on_centre_s + 1 if from_centre < CENTRE_M else self.on_centre_s * (from_centre < 10)
            on_spot = math.hypot(match.pitch_length / 2 - PENALTY_SPOT - abs(ball.x), ball.y) < 1.5
            cleared = players < MIN_PLAYERS or in_box <= MAX_IN_BOX_FOR_PENALTY
            self.on_penalty_spot_s = self.on_penalty_spot_s + cleared if on_spot else 0

    def restart(self, match: Match, ball: Glance, spell: Spell) -> RestartKind | None:
        """The restart that the scene leaves no doubt about, if there is one."""
        from_centre = math.hypot(ball.x, ball.y)
        ball_allows = ball.unseen_s > 2 or from_centre < KICK_OFF_REACH_M + 10 * (not spell.stopped)
        lined_up = self.lined_up_s >= 2 and self.since_lined_up_s <= 4
        if self.opening:
            return "kick_off" if ball_allows and (lined_up or from_centre < KICK_OFF_REACH_M) else None
        if self.on_penalty_spot_s >= 4 and spell.stoppage_s >= PENALTY_WAIT_S:
            return "penalty_kick"
        if spell.stoppage_s < CELEBRATION_S or not ball_allows:
            return None
        near_goal = math.hypot(match.pitch_length / 2 - abs(spell.stop.x), spell.stop.y) < GOALMOUTH_M
        if lined_up or (near_goal and self.on_centre_s >= 2):
            return "kick_off"
        return None
