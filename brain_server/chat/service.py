"""The brain's side of a conversation, for every robot and surface."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from ..clock import Clock
from ..errors import EngineError
from ..life import Life, signs
from ..life.crisis import Sign, judge
from ..memory import Memory, Recollection
from ..speech.script import ReplyLanguage
from . import prompts
from .budget import Material, fit
from .engine import Image, Turn
from .fallback import EngineList
from .guests import Visits
from .safety import Safety, screened
from .sayings import apology, how_to_connect
from .sentences import first_sentence
from .surroundings import Surroundings
from .tools import Toolbox
from .types import Cue, Settled, Situation, ToolRunner, Words

if TYPE_CHECKING:
    from ..config import Config
    from .mcp_server import McpServer


class Chat:
    """Use it in `async with`, which owns its memory, connections and MCP servers."""

    def __init__(  # noqa: PLR0913 - wired once, by name
        self,
        config: Config,
        *,
        persona: str,
        roles: dict[str, EngineList],
        memory: Memory,
        life: Life,
        clock: Clock,
        mcp_servers: Sequence[McpServer],
    ) -> None:
        self.memory, self.life, self.clock = memory, life, clock
        self.surroundings = Surroundings()
        self.visits = Visits()
        self._config = config
        self._persona = persona
        self._roles = roles
        self._engines = roles["chat"]
        self._safety = Safety(config.help_line)
        self._mcp_servers = mcp_servers
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        for engines in self._roles.values():
            self._stack.push_async_callback(engines.close)
        await self._stack.enter_async_context(self.memory)
        await self._stack.enter_async_context(self.life)
        self._tasks = [asyncio.create_task(each.run()) for each in self._mcp_servers]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._stack.aclose()

    async def warm_up(self) -> None:
        """Try a real turn on every chat engine. A failure is only logged."""
        await self._engines.try_out()

    def has_guest(self, robot: str) -> bool:
        """Whether a robot's last report told of a guest."""
        report = self.life.last_report(robot)
        return report is not None and report.guest

    async def recall(self, text: str, situation: Situation) -> Recollection | None:
        """Return what a model should be reminded of. It changes nothing."""
        if situation.guest or not self._engines:
            return None
        return await self.memory.recollect(
            text, situation.robot, speaker=situation.speaker
        )

    async def reply(
        self,
        text: str,
        situation: Situation,
        recalled: Recollection | None = None,
        *,
        committed: asyncio.Event | None = None,
        run_tool: ToolRunner | None = None,
    ) -> AsyncGenerator[Words | Cue]:
        """Stream a reply, or raise `EngineError`.

        Nothing is done or stored before `committed`, so a draft may be dropped.
        """
        situation = self._completed(situation)
        tools = [(spec, run_tool) for spec in situation.tools] if run_tool else []
        for server in self._mcp_servers:
            tools += server.tools
        # A long recording may be of a stranger or a television.
        toolbox = Toolbox([] if situation.long_form else tools, committed, text)
        history = self._history(situation)
        sign = judge(
            text, recalled.meaning if recalled else await self.memory.meaning(text)
        )
        pointer = self._safety.pointer(sign, _language_of(text, situation))
        words = await self._answer_by_code(text, situation, history, toolbox, sign)
        if words:
            if situation.mode == "auto":
                yield Cue(channel="voice")
            yield replace(words, text=(words.text + pointer).strip())
            return
        material = replace(
            self._material(text, situation, history),
            tools=toolbox.specs,
            recalled=recalled,
        )
        answer = self._engines.answer(
            fit(material, self._config.context_tokens),
            toolbox,
            channel_first=situation.mode == "auto",
        )
        items = screened(answer, child_safe=situation.child_safe)
        try:
            async with aclosing(items):
                async for item in items:
                    yield item
        except EngineError:
            self.memory.moved_on(situation.robot)
            if not pointer:
                raise
            yield Words("\n" + apology(situation.language))
        if pointer:
            yield Words(pointer)
        elif self._safety.break_is_due(situation, history):
            await toolbox.wait_for_commit()
            yield Words(self._safety.suggest_break(situation))

    async def remember(self, situation: Situation, text: str, reply: str) -> None:
        """Keep a finished turn, and return once it is on disk. A guest's never is."""
        robot = situation.robot
        self._safety.count_turn(robot)
        self.memory.moved_on(robot)
        if situation.guest:
            self.visits.add(robot, text, reply)
            return
        self.visits.end(robot)
        self.life.talked()
        worrying = self._safety.has_pointed(reply) or signs.shows_crisis(text)
        if self.memory.household.erased_since(situation.began):
            reply = ""  # It may have been made from what has just been erased.
        teach = not (situation.long_form or worrying)
        await self.memory.store(
            robot, text, reply, speaker=situation.speaker, teach=teach
        )

    async def reword(self, words: str, situation: Situation) -> str:
        """Return an opening remark in the character's own words, given a model."""
        if not self._engines:
            return words
        situation = self._completed(situation)
        material = self._material(
            prompts.rewording(words), situation, self._history(situation)
        )
        answer = self._engines.answer(
            fit(material, self._config.context_tokens), Toolbox()
        )
        return await _whole(screened(answer, child_safe=situation.child_safe))

    async def observe(
        self, image: Image, language: str = "en", question: str = ""
    ) -> str | None:
        """Describe a frame, or answer a question about it, if an engine can see."""
        if not (vision := self._roles["vision"]):
            return None
        prompt = prompts.observation(image, language, question)
        text = await _whole(vision.answer(prompt, Toolbox()))
        if question:
            return text
        self.surroundings.saw(sentence := first_sentence(text))
        return sentence

    def _completed(self, situation: Situation) -> Situation:
        return replace(
            situation,
            place=", ".join(filter(None, (situation.place, self._config.place))),
            child_safe=situation.child_safe or self._config.child_safe,
        )

    def _history(self, situation: Situation) -> tuple[Turn, ...]:
        if situation.guest:
            return self.visits.of(situation.robot)
        recent = self.memory.recent(situation.robot)
        return tuple(Turn(each.said, each.reply, each.at) for each in recent)

    async def _answer_by_code(
        self,
        text: str,
        situation: Situation,
        history: Sequence[Turn],
        toolbox: Toolbox,
        sign: Sign,
    ) -> Words | None:
        language, guest = _language_of(text, situation), situation.guest
        as_spoken = replace(situation, language=language)
        if words := self._safety.answer(text, as_spoken, sign):
            return Words(words)
        if not self._engines and signs.asks_how_it_is(text):
            return Words(self.life.how_it_is(language, guest=guest))
        if not situation.long_form and (
            command := await self.memory.command(
                text,
                situation.robot,
                speaker=situation.speaker,
                guest=guest,
                has_model=bool(self._engines),
            )
        ):
            await toolbox.wait_for_commit()
            return Settled(await command.run())
        if self._engines:
            return None
        if sign is Sign.POSSIBLE:
            return Words("")  # The pointer is the whole answer.
        return Words(
            self._safety.without_a_model(history, language)
            or how_to_connect(situation.language)
        )

    def _material(
        self, text: str, situation: Situation, history: Sequence[Turn]
    ) -> Material:
        now = self.clock.now(situation.time_zone)
        return Material(
            character=prompts.character(
                self._persona,
                self._safety.help_line(situation.language),
                child_safe=situation.child_safe,
            ),
            text=text,
            language=situation.language,
            notes=[
                *prompts.notes(situation, history, now),
                *self._safety.notes(history),
                *self.life.notes(situation.language, guest=situation.guest),
                *([] if situation.guest else self.surroundings.notes(now)),
            ],
            home=situation.instructions,
            history=history,
        )


def _language_of(text: str, situation: Situation) -> str:
    """Return the language that someone typed or spoke, whatever the pipeline's is."""
    return ReplyLanguage(situation.language[:2].lower()).of(text[:200])


async def _whole(items: AsyncGenerator[Words | Cue]) -> str:
    async with aclosing(items):
        texts = [item.text async for item in items if isinstance(item, Words)]
    return "".join(texts).strip()
