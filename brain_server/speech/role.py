"""What hearing and speaking share: engines of which some are servers."""

from collections.abc import Sequence
from typing import Self

from ..engines import Engine, Role
from .remote.endpoint import Endpoint


class SpeechRole[E: Engine](Role[E]):
    """Leaving its context closes the connections to its servers."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_details: object) -> None:
        for engine in self.engines:
            if isinstance(engine, Endpoint):
                await engine.close()

    def wake(self) -> None:
        """Say that a request will follow, so that it need not wait to connect."""
        if isinstance(engine := rested_first(self._preferred)[0], Endpoint):
            engine.wake()


def rested_first[E](engines: Sequence[E]) -> list[E]:
    """Make servers that have just failed the last resort."""
    return sorted(
        engines, key=lambda engine: isinstance(engine, Endpoint) and engine.is_resting
    )
