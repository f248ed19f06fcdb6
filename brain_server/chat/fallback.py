"""One reply from a list of engines, each timed, with nothing said or done twice."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from ..errors import EngineError
from .cues import CueReader
from .engine import Call, ChatEngine, Prompt, RefusalError
from .prompts import TRIAL, after_actions
from .tools import Toolbox
from .types import Cue, Words

_LOGGER = logging.getLogger(__name__)

REST_SECONDS = 30
# A local server may first have to load its model, and gives up if we hang up.
TRIAL_SECONDS = 120
MAX_REPLY_CHARACTERS = 8_000
# How many time-outs a model may spend on reasoning before it says or does something.
_REASONING_ALLOWANCE = 2
_MAX_REASON_CHARACTERS = 300


class EngineList:
    """Engines in the user's order, but for those that have just failed."""

    def __init__(self, engines: Sequence[ChatEngine]) -> None:
        self.engines = engines
        self._rests_until = dict.fromkeys(engines, 0.0)

    async def try_out(self) -> None:
        """Give each engine a real turn, which opens its connection, and log the end."""
        await asyncio.gather(*map(self._try_out, self.engines))

    async def answer(
        self, prompt: Prompt, toolbox: Toolbox, *, channel_first: bool = False
    ) -> AsyncGenerator[Words | Cue]:
        """Stream the first answer. Once words are out, a failure is final."""
        reasons, now = [], time.monotonic()
        for engine in sorted(self.engines, key=lambda e: self._rests_until[e] > now):
            if not engine.starts_early:
                await toolbox.wait_for_commit()
            attempt = _attempt(
                engine, _fitted(prompt, engine, toolbox), toolbox, engine.timeout
            )
            spoken = False
            try:
                async with aclosing(
                    _channel_first(attempt) if channel_first else attempt
                ) as items:
                    async for item in items:
                        spoken |= isinstance(item, Words)
                        yield item
            except EngineError as error:
                reasons.append(f"{engine.name} {error}")
                _LOGGER.warning("No reply: %s", reasons[-1])
                self._rests_until[engine] = time.monotonic() + REST_SECONDS
                if spoken:
                    break
            else:
                self._rests_until[engine] = 0
                return
        raise EngineError("; ".join(reasons))

    async def close(self) -> None:
        """Release every engine."""
        await asyncio.gather(*(engine.close() for engine in self.engines))

    async def _try_out(self, engine: ChatEngine) -> None:
        try:
            async for _ in _attempt(
                engine, TRIAL, Toolbox(), max(engine.timeout, TRIAL_SECONDS)
            ):
                pass
        except EngineError as error:
            # Only here is the vendor's reason safe to log: the words were ours.
            reason = error.reason if isinstance(error, RefusalError) else ""
            _LOGGER.warning(
                "Trial turn: %s %s. %s",
                engine.name,
                error,
                reason[:_MAX_REASON_CHARACTERS],
            )
        else:
            _LOGGER.info("Trial turn: %s answers", engine.name)


def _fitted(prompt: Prompt, engine: ChatEngine, toolbox: Toolbox) -> Prompt:
    if toolbox.done:
        # Another engine has acted. This one gets the results, and no means to act.
        return replace(prompt, message=after_actions(prompt.message, toolbox.done))
    return replace(prompt, tools=toolbox.specs) if engine.takes_tools else prompt


async def _attempt(
    engine: ChatEngine, prompt: Prompt, toolbox: Toolbox, timeout: float
) -> AsyncGenerator[Words | Cue]:
    clock = asyncio.get_running_loop().time
    reader, length, progress = CueReader(), 0, clock()
    async with aclosing(engine.converse(prompt)) as events:
        while length < MAX_REPLY_CHARACTERS:
            allowance = progress + _REASONING_ALLOWANCE * timeout - clock()
            event = await _next(events, min(timeout, allowance))
            items = reader.push(event) if isinstance(event, str) else reader.finish()
            for item in items:
                length += len(item.text) if isinstance(item, Words) else 1
                yield item
            if event is None:
                break
            if isinstance(event, Call):
                if reader.in_mid_line:
                    yield Words("\n")  # Ends the sentence, so it plays during the call.
                event.result.set_result(await toolbox.run(event, prompt.tools))
                reader = CueReader()
            if items or isinstance(event, Call):
                progress = clock()
    if not length:
        raise EngineError("gave no words")


async def _next(
    events: AsyncGenerator[str | Call], seconds: float
) -> str | Call | None:
    if seconds <= 0:
        raise EngineError("did not answer in time")
    try:
        async with asyncio.timeout(seconds):
            return await anext(events, None)
    except TimeoutError as error:
        raise EngineError("did not answer in time") from error
    except EngineError:
        raise
    except Exception as error:
        # Events are other people's JSON, and may have any shape.
        raise EngineError(
            f"sent something unreadable ({type(error).__name__})"
        ) from error


async def _channel_first(
    items: AsyncGenerator[Words | Cue],
) -> AsyncGenerator[Words | Cue]:
    held: list[Words] = []
    async with aclosing(items):
        async for item in items:
            if isinstance(item, Words):
                held.append(item)
                continue
            yield item
            if item.channel:
                break
        else:
            yield Cue(channel="voice")
        for words in held:
            yield words
        async for item in items:
            yield item
