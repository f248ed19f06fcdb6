"""The brain's side of a conversation, for every robot and surface."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from . import prompts
from .engine import Image
from .fallback import EngineList
from .history import History
from .sentences import first_sentence
from .surroundings import Surroundings
from .tools import Toolbox
from .types import Cue, Situation, ToolRunner, Words

if TYPE_CHECKING:
    from .mcp_server import McpServer


class Chat:
    """Use it in `async with`, which owns its connections and MCP servers."""

    def __init__(  # noqa: PLR0913 - wired once, by name
        self,
        *,
        persona: str,
        engines: EngineList,
        vision: EngineList,
        history: History,
        mcp_servers: Sequence[McpServer],
        place: str,
        time_zone: str | None,
    ) -> None:
        self.surroundings = Surroundings()
        self._persona = persona
        self._engines, self._vision = engines, vision
        self._history = history
        self._mcp_servers = mcp_servers
        self._place, self._time_zone = place, time_zone
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        await self._history.open()
        self._tasks = [asyncio.create_task(each.run()) for each in self._mcp_servers]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(
            self._engines.close(), self._vision.close(), self._history.close()
        )

    async def warm_up(self) -> None:
        """Try a real turn on every chat engine. A failure is only logged."""
        await self._engines.try_out()

    def now(self, time_zone: str | None = None) -> datetime:
        """Return the time in a zone, or else the config's, or else the machine's."""
        for name in filter(None, (time_zone, self._time_zone)):
            with suppress(ZoneInfoNotFoundError, ValueError, OSError):
                return datetime.now(ZoneInfo(name))
        return datetime.now().astimezone()

    def reply(
        self,
        text: str,
        situation: Situation,
        *,
        committed: asyncio.Event | None = None,
        run_tool: ToolRunner | None = None,
    ) -> AsyncGenerator[Words | Cue]:
        """Stream a reply, or raise `EngineError`. No tool runs before `committed`.

        Nothing is stored, so a reply may be dropped at any point.
        """
        now = self.now(situation.time_zone)
        place = ", ".join(filter(None, (situation.place, self._place)))
        prompt = prompts.conversation(
            text,
            replace(situation, place=place),
            persona=self._persona,
            history=self._history.of(situation.robot),
            now=now,
            notes=self.surroundings.notes(now),
        )
        tools = [(spec, run_tool) for spec in situation.tools] if run_tool else []
        for server in self._mcp_servers:
            tools += server.tools
        if situation.long_form:
            tools = []  # It may be a stranger or a television that was heard.
        return self._engines.answer(
            prompt, Toolbox(tools, committed), channel_first=situation.mode == "auto"
        )

    async def remember(self, robot: str, text: str, reply: str) -> None:
        """Add a finished turn to a robot's history, and return once it is on disk."""
        await self._history.add(robot, text, reply)

    async def observe(self, image: Image) -> str | None:
        """Describe a frame in one sentence, if there is an engine for vision."""
        if not self._vision.engines:
            return None
        answer = self._vision.answer(prompts.observation(image), Toolbox())
        async with aclosing(answer):
            text = "".join(
                [item.text async for item in answer if isinstance(item, Words)]
            )
        sentence = first_sentence(text)
        self.surroundings.saw(sentence)
        return sentence
