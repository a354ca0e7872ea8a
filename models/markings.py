"""Measures that the laws of the game fix, in metres."""

GOAL_HALF_WIDTH = 3.66
BOX_DEPTH, BOX_HALF_WIDTH = 16.5, 20.16
PENALTY_SPOT = 11.0
