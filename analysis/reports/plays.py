"""The report of a team's play patterns."""

from pathlib import Path

from ...models.playbook import Pattern, Playbook, Section
from ...streams.atomic import write_atomically
from .page import render
from .pitch import AWAY_COLOUR, BALL_COLOUR, HOME_COLOUR, Pitch

PLAYS_REPORT = "plays.html"
SECTION_TITLES: dict[Section, str] = {
    "chances": "Chances made",
    "conceded": "Chances conceded",
    "corners": "Corners",
    "free_kicks": "Free kicks",
}

_OTHERS_DRAWN = 12


def write_plays_report(path: Path, book: Playbook) -> None:
    write_atomically(path, render("plays.html", book=book, titles=SECTION_TITLES, draw=_draw).encode())


def _draw(section: Section, pattern: Pattern) -> Pitch:
    """The example in full, over the ball's path in the next most typical plays."""
    pitch = Pitch(pattern.name)
    for play in pattern.plays[1 : _OTHERS_DRAWN + 1]:
        pitch.path(play.ball, BALL_COLOUR, width=0.3, opacity=0.2)
    for run in pattern.example_runs:
        if run.attacking == (section != "conceded"):
            pitch.run(run.route, HOME_COLOUR, width=0.3, opacity=0.85)
        else:
            pitch.mark(run.route[-1], AWAY_COLOUR, radius=0.9, opacity=0.7)
    return pitch.run(pattern.plays[0].ball, BALL_COLOUR, width=0.65)
