"""`pitchwire live`: a live feed on one laptop."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...models.errors import InputError
from ..engine_options import engine_options
from ..feed_options import feed_options
from ..server_options import was_given
from ..web_options import web_options

if TYPE_CHECKING:
    from ...processors import Settings
    from ...streams.live.feed import LiveFeed
    from ...streams.readers.options import Source
    from ..stage import Listen


@click.command()
@click.option(
    "--record",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="Append the feed to this file. A match that is already in it is recovered first.",
)
@click.option(
    "--lan", is_flag=True, help="Open the dashboard to the local network, and print a QR code with its token."
)
@click.option("--exit", "leave", is_flag=True, help="End the match and the program when the input ends.")
@feed_options
@web_options
@engine_options
def live(
    record: Path,
    lan: bool,
    leave: bool,
    source: "Source",
    match_id: str | None,
    host: str,
    port: int,
    token: str | None,
    settings: "Settings",
) -> None:
    """Record a live feed from standard input, analyze it and serve the dashboard, with no servers."""
    import asyncio

    from ...streams.live.feed import LiveFeed
    from ..lan import token_for
    from ..stage import Listen

    if record.suffix.lower() == ".gz":
        raise InputError("a recording is plain text, which survives a crash; leave out .gz and compress it afterwards")
    if record.exists() and os.path.samestat(record.stat(), os.fstat(sys.stdin.fileno())):
        raise InputError("the input is the recording itself; to look at it again, use `pitchwire replay`")
    source = replace(source, tracking=record)
    feed = LiveFeed(source, match_id, unnamed=source.name)
    if lan:
        host, token = host if was_given("host") else "0.0.0.0", token or token_for(record)
    asyncio.run(_run(feed, record, settings, Listen(host, port, token), lan, leave))


async def _run(feed: "LiveFeed", record: Path, settings: "Settings", listen: "Listen", lan: bool, leave: bool) -> None:
    from collections.abc import AsyncIterator

    from ...streams import wire
    from ...streams.live.feed import Line
    from ...streams.live.lines import line_batches, read_ahead
    from ...streams.live.recording import Recording
    from ..lan import print_invitation
    from ..stage import staged

    # The port comes first: if it is busy, another `live` may be writing this file.
    async with staged(settings, listen) as stage:
        stream, say = stage.stream, stage.terminal.say

        async def send(batches: AsyncIterator[list[Line]]) -> None:
            async for lines in batches:
                for message in feed.messages(lines):
                    await stream.send(message)

        async def end() -> None:
            for header in feed.headers:
                await stream.send(wire.End(header.match_id))

        with Recording(record, feed) as recording:
            # Recording starts now, so that the feed does not wait for the recovery.
            arriving = read_ahead(recording.record(line_batches(sys.stdin.fileno())))
            say(f"Dashboard: {stage.url}", "bold")
            if lan:
                print_invitation(stage.url, listen.token)
            if recording.recovered_bytes:
                await send(read_ahead(recording.earlier()))
                await stream.drain()
                say(f"Recovered {feed.frames:,} frames from {record}.")
            say(f"Recording to {record}.")
            await stage.narrate(send(arriving), await stream.reader.latest_cursor())
        say(feed.outcome())
        if not leave:
            await stage.stay()
            return
        await stage.narrate(end(), await stream.reader.latest_cursor())
        await stage.show_results()
