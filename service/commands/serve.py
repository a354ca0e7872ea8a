"""`pitchwire serve`"""

from typing import TYPE_CHECKING

import click

from ..server_options import server_options
from ..video_options import video_options
from ..web_options import web_options
from ..webhook_options import webhook_options

if TYPE_CHECKING:
    from ...models.video import Video
    from ...streams.connection import Servers
    from ...streams.webhooks import Endpoint


@click.command()
@web_options
@webhook_options
@video_options
@server_options
def serve(
    servers: "Servers", host: str, port: int, token: str | None, webhooks: "tuple[Endpoint, ...]", video: "Video"
) -> None:
    """Serve the HTTP API and the dashboard from Redis, and send webhooks."""
    import asyncio

    from ...streams.webhooks import deliver_webhooks
    from ..web.context import Extras
    from ..web.server import serving

    async def run() -> None:
        async with (
            servers.redis.connect() as redis,
            serving(redis, servers.namespace, host, port, token, Extras(video)) as url,
        ):
            click.echo(f"Dashboard: {url}")
            await deliver_webhooks(redis, servers.namespace, webhooks, video)

    asyncio.run(run())
