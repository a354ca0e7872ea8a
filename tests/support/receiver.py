"""A loopback HTTP server that records what it is sent."""

import asyncio
import json
import time
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web


class Request(NamedTuple):
    url: object
    headers: dict
    body: bytes
    status: int
    at: float

    @property
    def event(self):
        return json.loads(self.body)


class Receiver:
    """Set `answer` to a function from a request's body to a status, or to None to leave it unanswered."""

    def __init__(self):
        self.url, self.requests, self.answer, self.headers = "", [], lambda body: 204, {}

    @property
    def accepted(self):
        return [request.event["id"] for request in self.requests if request.status == 204]

    async def handle(self, request):
        body = await request.read()
        status = self.answer(body)
        self.requests.append(Request(request.url, dict(request.headers), body, status, time.monotonic()))
        if status is None:
            await asyncio.Future()
        return web.Response(status=status, headers=self.headers)


@asynccontextmanager
async def receiving(port=0):
    receiver = Receiver()
    runner = web.ServerRunner(web.Server(receiver.handle, handler_cancellation=True, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    receiver.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield receiver
    finally:
        await runner.cleanup()


async def until(condition, timeout=30):
    async with asyncio.timeout(timeout):
        while not condition():
            await asyncio.sleep(0.01)
