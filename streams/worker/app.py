"""The Faust app: one agent that gives polls to the worker, from a Kafka topic or from a channel in memory."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import faust
from faust.app.base import BootStrategy
from faust.types import ChannelT
from mode.utils.futures import maybe_set_exception, maybe_set_result

from .core import Worker
from .poll import Poll


class Delivery(NamedTuple):
    poll: Poll
    applied: asyncio.Future[None]


class InMemory(BootStrategy):
    enable_kafka = False


class WorkerApp(faust.App):
    """Redis holds the state and the offsets, so the app has no tables, data directory or web server of Faust's."""

    BootStrategy = InMemory
    mundane_level = "debug"  # of Faust's lines about starting and stopping

    def __init__(self, name: str, worker: Worker, **settings: Any) -> None:
        super().__init__(name, web_enabled=False, loop=asyncio.get_running_loop(), **settings)
        self.worker = worker

    async def on_first_start(self) -> None:
        """Faust would create its directories here."""

    @asynccontextmanager
    async def processing(self, source: ChannelT) -> AsyncIterator[None]:
        @self.agent(source, name="matches")
        async def matches(deliveries: AsyncIterable[Delivery]) -> None:
            # Faust would skip what an agent raises on and carry on, so the error goes back to the source instead.
            async for poll, applied in deliveries:
                try:
                    await self.worker.apply(poll)
                    maybe_set_result(applied, None)
                except Exception as error:
                    maybe_set_exception(applied, error)

        try:
            self.flow_control.resume()
            await self.start()
            yield
        finally:
            await self.stop()


async def deliver(poll: Poll, put: Callable[[Any], Awaitable[object]]) -> None:
    """Hand a poll to the agent, and wait until it has been applied."""
    delivery = Delivery(poll, asyncio.get_running_loop().create_future())
    await put(delivery)
    await delivery.applied
