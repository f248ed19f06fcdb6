"""One reply from a list of engines, each timed, with nothing said or done twice."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from http import HTTPStatus
from typing import Any
from weakref import WeakKeyDictionary

from ..errors import EngineError
from .cues import CueReader
from .engine import CONTEXT_TOKENS, Call, ChatEngine, Prompt, RefusalError
from .prompts import TRIAL, after_actions
from .tools import Toolbox
from .types import Cue, ToolSpec, Words

_LOGGER = logging.getLogger(__name__)

REST_SECONDS = 30
# A local server may first have to load its model, and gives up if we hang up.
TRIAL_SECONDS = 120
MAX_REPLY_CHARACTERS = 8_000
# How many time-outs a model may spend on reasoning before it says or does something.
_REASONING_ALLOWANCE = 2
_MAX_REASON_CHARACTERS = 300
# Nobody waits for background work, which may run on a slow processor.
WHOLE_TEXT_SECONDS = 180
_MAX_WHOLE_CHARACTERS = 50_000
_REASONING = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_TRIAL_TOOL = ToolSpec("GetTime", "Tell the time", {"type": "object", "properties": {}})
KEY_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class EngineList:
    """Engines in the user's order, but for those that have just failed."""

    def __init__(
        self,
        engines: Sequence[ChatEngine],
        context_tokens: int = CONTEXT_TOKENS,
        keys: Sequence[str | None] = (),
    ) -> None:
        self.engines = self._listed = engines
        self._keys = keys
        self._first_key: str | None = None
        self._retired: list[ChatEngine] = []
        self.context_tokens = context_tokens
        self._rests_until = WeakKeyDictionary[ChatEngine, float]()

    def __bool__(self) -> bool:
        return bool(self.engines)

    def put_first(self, engine: ChatEngine | None, key: str | None) -> None:
        """Have one engine, or none, go before those that the list began with."""
        self.engines = [engine, *self._listed] if engine else self._listed
        self._first_key = key

    async def replace_first(self, engine: ChatEngine | None, key: str | None) -> None:
        """Likewise. The old one may be in mid-reply, so the next change closes it."""
        closing = self._retired
        self._retired = [each for each in self.engines if each not in self._listed]
        self.put_first(engine, key)
        await asyncio.gather(*(each.close() for each in closing))

    async def try_out(self) -> None:
        """Give each engine a real turn, which opens its connection, and log the end."""
        await asyncio.gather(*map(self._try_out, self.engines))

    async def answer(
        self, prompt: Prompt, toolbox: Toolbox, *, channel_first: bool = False
    ) -> AsyncGenerator[Words | Cue]:
        """Stream the first answer. Once words are out, a failure is final."""
        reasons = []
        for engine in self._in_order():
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
                reasons.append(self._rest(engine, error))
                if spoken:
                    break
            else:
                self._rests_until[engine] = 0
                return
        raise EngineError("; ".join(reasons))

    async def complete(self, system: str, message: str) -> str:
        """Return the first whole answer, with its JSON and without its reasoning."""
        prompt, reasons = Prompt(system=system, message=message), []
        for engine in self._in_order():
            try:
                return await _whole_text(engine, prompt)
            except EngineError as error:
                reasons.append(self._rest(engine, error))
        raise EngineError("; ".join(reasons))

    async def close(self) -> None:
        """Release every engine."""
        await asyncio.gather(
            *(each.close() for each in (*self.engines, *self._retired))
        )

    def _in_order(self) -> list[ChatEngine]:
        now = time.monotonic()
        return sorted(
            self.engines, key=lambda each: self._rests_until.get(each, 0) > now
        )

    def _rest(self, engine: ChatEngine, error: EngineError) -> str:
        self._rests_until[engine] = time.monotonic() + REST_SECONDS
        _LOGGER.warning("No reply: %s", reason := f"{engine.name} {error}")
        return reason

    async def _try_out(self, engine: ChatEngine) -> None:
        try:
            await try_engine(engine)
        except EngineError as error:
            keys = [*self._keys, self._first_key]
            _LOGGER.warning("Trial turn: %s", explain_trial(engine, error, keys))
        else:
            _LOGGER.info("Trial turn: %s answers", engine.name)


async def try_engine(engine: ChatEngine, seconds: float = TRIAL_SECONDS) -> None:
    """Take a real turn, with a tool on offer as in any, or raise `EngineError`."""
    toolbox = Toolbox([(_TRIAL_TOOL, _tell_time)])
    prompt = _fitted(replace(TRIAL, tools=toolbox.specs), engine, toolbox)
    async for _ in _attempt(engine, prompt, toolbox, max(engine.timeout, seconds)):
        pass


def explain_trial(
    engine: ChatEngine, error: EngineError, keys: Iterable[str | None]
) -> str:
    """Say why a trial failed, with the vendor's reason: the words in it are ours."""
    # A vendor that refuses a key may quote a part of it.
    reason = ""
    if isinstance(error, RefusalError) and error.status not in KEY_REFUSED:
        reason = error.reason
    for key in filter(None, keys):
        reason = reason.replace(key, "***")
    return f"{engine.name} {error}. {reason[:_MAX_REASON_CHARACTERS]}".strip()


async def _tell_time(_name: str, _arguments: dict[str, Any]) -> str:
    return time.strftime("%H:%M")


def _fitted(prompt: Prompt, engine: ChatEngine, toolbox: Toolbox) -> Prompt:
    if toolbox.done:
        # Another engine has acted. This one gets the results, and no means to act.
        return after_actions(prompt, toolbox.done)
    return prompt if engine.takes_tools else replace(prompt, tools=())


async def _whole_text(engine: ChatEngine, prompt: Prompt) -> str:
    text, deadline = "", time.monotonic() + WHOLE_TEXT_SECONDS
    async with aclosing(engine.converse(prompt)) as events:
        while len(text) < _MAX_WHOLE_CHARACTERS and isinstance(
            event := await _next(events, deadline - time.monotonic()), str
        ):
            text += event
    if not (text := _REASONING.sub("", text).strip()):
        raise EngineError("gave no words")
    return text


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
                event.result.set_result(await toolbox.run(event, prompt))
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
