"""Running the calls of one reply: after the commit, within limits, and on record."""

import asyncio
import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .engine import Call, Prompt
from .relevance import wishes
from .results import as_text
from .tokens import count_json
from .types import ToolRunner, ToolSpec

_LOGGER = logging.getLogger(__name__)

MAX_CALLS = 20
# Enough to tell success from failure.
MIN_RESULT_TOKENS = 60
_CALL_FRAME_TOKENS = 70
TOOL_SECONDS = 20


def parse_arguments(text: str) -> dict[str, Any] | None:
    """Return the JSON object in a text, if that is what it is."""
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(text), dict):
            return arguments
    return None


class Toolbox:
    """The tools of one reply. Of two with one name, the first is offered."""

    def __init__(
        self,
        tools: Iterable[tuple[ToolSpec, ToolRunner]] = (),
        committed: asyncio.Event | None = None,
        request: str = "",
    ) -> None:
        self._tools: dict[str, tuple[ToolSpec, ToolRunner]] = {}
        for spec, runner in tools:
            self._tools.setdefault(spec.name, (spec, runner))
        self._committed = committed
        self._request = request
        # Each call that ran, with its result, in words for another model.
        self.done: list[str] = []

    @property
    def specs(self) -> tuple[ToolSpec, ...]:
        """What to offer."""
        return tuple(spec for spec, _ in self._tools.values())

    async def wait_for_commit(self) -> None:
        """Wait until the speaker is done. Whoever drops a draft cancels its reply."""
        if self._committed:
            await self._committed.wait()

    async def run(self, call: Call, prompt: Prompt) -> str:
        """Return the result for the model, which is also how it learns of a failure."""
        if all(spec.name != call.name for spec in prompt.tools):
            return _error("Not run: there is no such tool.")
        if (arguments := parse_arguments(call.arguments)) is None:
            return _error("Not run: the arguments are not a JSON object.")
        if len(self.done) >= MAX_CALLS:
            return _error("Not run: too many calls. Answer now.")
        await self.wait_for_commit()
        _, runner = self._tools[call.name]
        try:
            async with asyncio.timeout(TOOL_SECONDS):
                value = await runner(call.name, arguments)
        except Exception as error:  # noqa: BLE001 - no tool may end the conversation
            _LOGGER.warning("The tool %s failed: %s", call.name, type(error).__name__)
            result = _error("The tool gave no result. It may or may not have acted.")
        else:
            wanted = wishes(" ".join((self._request, *map(str, arguments.values()))))
            result = await asyncio.to_thread(as_text, value, wanted, self._room(prompt))
        self.done.append(call.outcome(result))
        return result

    def _room(self, prompt: Prompt) -> int:
        """Return the tokens for the next result, which leave some for later ones."""
        used = sum(count_json(each) + _CALL_FRAME_TOKENS for each in self.done)
        return max(MIN_RESULT_TOKENS, (prompt.limit - prompt.tokens - used) * 3 // 5)


def _error(message: str) -> str:
    return json.dumps({"error": message})
