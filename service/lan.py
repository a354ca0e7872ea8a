"""Letting a tablet on the local network into the dashboard."""

import os
import secrets
from hashlib import sha256
from io import StringIO
from pathlib import Path

import click
import segno
from platformdirs import user_state_path

from .web.server import link_with_token


def token_for(recording: Path) -> str:
    """The same token for as long as a recording lasts, so that tablets reconnect by themselves after a crash.

    It is kept in the user's own folder, because a recording's folder gets shared.
    """
    name = sha256(os.fsencode(recording.resolve())).hexdigest()[:32]
    path = user_state_path("pitchwire", appauthor=False) / "tokens" / name
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if recording.exists() and path.exists() and (token := path.read_text(encoding="ascii")):
        return token
    token = secrets.token_urlsafe(16)
    path.touch(0o600)
    path.write_text(token, encoding="ascii")
    return token


def print_invitation(url: str, token: str | None) -> None:
    link = link_with_token(url, token)
    click.echo(f"Scan this on the same network, or open {link}")
    drawing = StringIO()
    segno.make(link, micro=False).terminal(drawing, border=2, compact=True)
    for row in drawing.getvalue().splitlines():
        click.secho(row, fg="bright_white", bg="black")  # whatever the terminal's theme
