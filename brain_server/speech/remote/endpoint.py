"""A server that may be slow or gone: time-outs, and a rest after a failure."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol
from urllib.parse import urlsplit

from ...engines import State, Status
from ...errors import EngineError
from ..config import RemoteEntry

_LOGGER = logging.getLogger(__name__)
FIRST_REST_SECONDS = 2
MAX_REST_SECONDS = 60
# A server that refuses this quickly costs a turn next to nothing.
QUICK_FAILURE_SECONDS = 0.5
# Many servers close a connection that has been idle for 5 s.
IDLE_SECONDS = 2


class Connection(Protocol):
    """The way to one server. Its failures are `EngineError` or `OSError`."""

    async def reach(self) -> None:
        """Connect and get any answer, without giving the server work."""

    async def close(self) -> None:
        """Close what is open."""


class Endpoint:
    """While it rests, a trial request in the background waits in place of a turn."""

    def __init__(
        self,
        entry: RemoteEntry,
        connection: Connection,
        trial: Callable[[], Awaitable[object]],
    ) -> None:
        place = f"{entry.engine} at {urlsplit(entry.url).netloc}"
        self._name = f"{entry.model} by {place}" if entry.model else place
        self._timeout = entry.timeout
        self._connection = connection
        self._trial = trial
        self._last_used = -math.inf
        self._rest: asyncio.Task[None] | None = None
        self._waking: asyncio.Task[None] | None = None
        self.status = Status(self._name, State.UNUSED)

    @property
    def is_resting(self) -> bool:
        """Whether other engines should be asked first."""
        return self._rest is not None and not self._rest.done()

    async def warm_up(self) -> None:
        """Open a connection, or raise `EngineError`."""
        await self._attempt(self._connection.reach, self._timeout)

    def wake(self) -> None:
        """Reopen an idle connection in the background, ahead of a request."""
        if time.monotonic() - self._last_used > IDLE_SECONDS and (
            self._waking is None or self._waking.done()
        ):
            self._waking = asyncio.create_task(self._reach_quietly())

    async def close(self) -> None:
        """Stop background work and close the connection."""
        if tasks := [task for task in (self._rest, self._waking) if task]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        await self._connection.close()

    async def ask[T](self, request: Callable[[], Awaitable[T]], size: int = 1) -> T:
        """Make a request that may take `size` time-outs, or raise `EngineError`."""
        try:
            return await self._attempt(request, self._timeout * size)
        except EngineError:
            if not self.is_resting:
                self._rest = asyncio.create_task(self._rest_while_slow())
            raise

    async def _attempt[T](
        self, request: Callable[[], Awaitable[T]], seconds: float
    ) -> T:
        self._last_used = time.monotonic()
        try:
            async with asyncio.timeout(seconds):
                result = await request()
        except TimeoutError as error:
            raise self._failed(f"did not answer within {seconds:g} s") from error
        except EngineError as error:
            raise self._failed(str(error)) from error
        except OSError as error:
            raise self._failed(f"cannot be reached ({error})") from error
        except Exception as error:
            # Only the type: the message about a garbled answer may quote the words.
            raise self._failed(f"failed with {type(error).__name__}") from error
        if self.status.state is not State.READY:
            _LOGGER.info("%s is ready", self._name)
            self.status = Status(self._name, State.READY)
        return result

    def _failed(self, problem: str) -> EngineError:
        reason = f"{self._name} {problem}"
        if self.status.state is not State.FAILED:
            _LOGGER.warning(reason)
        self.status = Status(self._name, State.FAILED, reason)
        return EngineError(reason)

    async def _rest_while_slow(self) -> None:
        seconds = FIRST_REST_SECONDS
        while True:
            await asyncio.sleep(seconds)
            started = time.monotonic()
            with suppress(EngineError):
                await self._attempt(self._trial, self._timeout)
                return
            if time.monotonic() - started < min(QUICK_FAILURE_SECONDS, self._timeout):
                return
            seconds = min(2 * seconds, MAX_REST_SECONDS)

    async def _reach_quietly(self) -> None:
        self._last_used = time.monotonic()
        with suppress(Exception):  # The request that follows reports any failure.
            await asyncio.wait_for(self._connection.reach(), self._timeout)
