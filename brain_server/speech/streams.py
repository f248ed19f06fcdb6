"""Waiting for a stream's next item while doing something else."""

import asyncio
from collections.abc import AsyncIterator


def next_item[T](stream: AsyncIterator[T]) -> asyncio.Task[T | None]:
    """Start on the next item, which is None at the end. Pair it with `drop`."""

    async def take() -> T | None:
        return await anext(stream, None)

    return asyncio.create_task(take())


async def drop[T](item: asyncio.Task[T]) -> None:
    """Give up on an item, and wait until its stream is free to be closed."""
    item.cancel()
    await asyncio.gather(item, return_exceptions=True)
