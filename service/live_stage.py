"""A live feed on the stage: recover what was recorded, then record and process standard input."""

import sys
from collections.abc import AsyncIterator
from pathlib import Path

from ..processors import Settings
from ..streams import wire
from ..streams.live.feed import Line, LiveFeed
from ..streams.live.lines import line_batches, read_ahead
from ..streams.live.recording import Recording
from .lan import print_invitation
from .stage import Dashboard, staged


async def run_live(
    feed: LiveFeed, record: Path, settings: Settings, dashboard: Dashboard, invite: bool, stay: bool
) -> None:
    # The port comes before the file: if it is busy, another `live` may be writing there.
    async with staged(settings, dashboard) as stage:
        stream, say = stage.stream, stage.terminal.say

        async def send(batches: AsyncIterator[list[Line]]) -> None:
            async for lines in batches:
                for message in feed.messages(lines):
                    await stream.send(message)

        async def send_arriving() -> None:
            await send(arriving)
            if not stay:
                for header in feed.headers:
                    await stream.send(wire.End(header.match_id))

        with Recording(record, feed) as recording:
            # Recording starts now, so that the feed does not wait for the recovery.
            arriving = read_ahead(recording.record(line_batches(sys.stdin.fileno())))
            say(f"Dashboard: {stage.url}", "bold")
            if invite:
                print_invitation(stage.url, dashboard.token)
            if recording.recovered_bytes:
                await send(read_ahead(recording.earlier()))
                await stream.drain()
                say(f"Recovered {feed.frames:,} frames from {record}.")
            say(f"Recording to {record}.")
            await stage.narrate(send_arriving(), await stream.reader.latest_cursor())
        say(feed.outcome())
        await (stage.stay() if stay else stage.show_results())
