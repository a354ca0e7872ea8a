"""Making sure that a loop over Redis stops when it is told to."""

import asyncio


def raise_if_cancelled() -> None:
    """Raise a cancellation that got lost. Call it once in each turn of the loop.

    redis-py sends through `asyncio.wait_for`, which on Python 3.11 drops a cancellation that comes as the send ends.
    """
    task = asyncio.current_task()
    if task and task.cancelling():
        raise asyncio.CancelledError
