"""Stop a block of code from outside, without giving it a task of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Interrupter:
    """Cancels whatever its block is waiting for, and goes on after the block."""

    def __init__(self) -> None:
        self._deadline: asyncio.Timeout | None = None

    @asynccontextmanager
    async def block(self) -> AsyncIterator[asyncio.Timeout]:
        """Run a block. Afterwards, `expired()` tells whether it was interrupted."""
        deadline = asyncio.timeout(None)
        try:
            async with deadline as self._deadline:
                yield deadline
        except TimeoutError:
            if not deadline.expired():
                raise
        finally:
            self._deadline = None

    def interrupt(self) -> None:
        """Interrupt the block, if one is running."""
        if (deadline := self._deadline) is not None:
            self._deadline = None
            deadline.reschedule(0)
