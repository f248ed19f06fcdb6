"""What every role shares: a list of engines, tried in order."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from .errors import EngineError

_LOGGER = logging.getLogger(__name__)


class State(StrEnum):
    """How far an engine is from answering."""

    UNUSED = "unused"
    LOADING = "loading"
    READY = "ready"
    FAILED = "failed"


@dataclass(frozen=True)
class Status:
    """An engine's state, with the reason if it has failed."""

    name: str
    state: State
    error: str | None = None


class Engine(Protocol):
    """One way to fill a role."""

    @property
    def status(self) -> Status:
        """Say whether a request would be answered now."""

    async def warm_up(self) -> None:
        """Get ready, however long that takes, or raise `EngineError`."""


class Role[E: Engine]:
    """A job and its engines. One of `preferred` is warmed up at the start."""

    def __init__(self, engines: Sequence[E], preferred: Sequence[E]) -> None:
        self.engines = engines
        self._preferred = preferred

    @property
    def ready(self) -> bool:
        """Whether a request in the first language would be answered at once."""
        return any(engine.status.state is State.READY for engine in self._preferred)

    async def warm_up(self) -> None:
        """Prepare the first engine that works. A failure waits for the next use."""
        try:
            await first_success(self._preferred, lambda engine: engine.warm_up())
        except EngineError:
            _LOGGER.warning("Not ready: the next request will try again")


async def first_success[E, T](
    engines: Sequence[E], attempt: Callable[[E], Awaitable[T]]
) -> T:
    """Return the first engine's result that is not a failure."""
    reasons = []
    for engine in engines:
        try:
            return await attempt(engine)
        except EngineError as error:
            reasons.append(str(error))
    raise EngineError("; ".join(reasons))
