"""One guess that the request is over, and all the work that follows from it."""

import asyncio
import time
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any

from ..chat.types import Cue, Situation, Words
from ..speech.audio import Samples
from .client import Client
from .faculties import Faculties
from .reply import Reply
from .request import TurnRequest

# A claim normally takes milliseconds. After this long the model starts without it.
CLAIM_HEAD_START_SECONDS = 0.5
CLAIM_SECONDS = 15
SAY_SECONDS = 60


class Draft:
    """Starts at once. Until `commit`, it shows nothing but its transcript."""

    def __init__(
        self,
        number: int,
        said: Samples | str,
        request: TurnRequest,
        faculties: Faculties,
        client: Client,
    ) -> None:
        self._number = number
        self._request = request
        self._faculties = faculties
        self._client = client
        self._timings_ms: dict[str, int] = {}
        self._reply = Reply(request, faculties.speaking, client)
        self._claim = client.expect("claim", number)
        self._transcript = asyncio.create_task(self._hear(said))
        self._thinking = asyncio.create_task(self._think())
        self._superseded: list[asyncio.Task[None]] = []
        self._committed = False
        client.on_guest = self._think_again

    @property
    def is_noise(self) -> bool:
        """Whether the transcript has come, and holds no words."""
        heard = self._transcript
        return heard.done() and not heard.exception() and not heard.result()

    async def transcribed(self) -> None:
        """Wait until the transcript has come, or has failed."""
        await asyncio.wait([self._transcript])

    def drop(self) -> asyncio.Future[Any]:
        """Stop the work and forget its failures. The result says when it has ended."""
        self._client.on_guest = lambda: None
        tasks = (self._transcript, self._thinking, *self._superseded)
        for task in tasks:
            task.cancel()
        return asyncio.gather(*tasks, return_exceptions=True)

    async def commit(self, pause_ms: int) -> None:
        """Take this draft for the request, and answer it to the end."""
        if text := await self._transcript:
            own_reply, made_for = self._client.expect("say"), self._situation
            self._committed = True
            self._client.send(
                {"type": "committed", "number": self._number, "text": text}
                | ({"guest": True} if self._situation.guest else {})
            )
            try:
                await self._answer(own_reply)
            finally:
                await self._remember(text, made_for)
        pause = {"pause": pause_ms} if pause_ms else {}
        self._client.send(
            {
                "type": "done",
                "expects_answer": self._reply.expects_answer,
                "voice_failed": self._reply.voice_failed,
                "timings_ms": pause | self._timings_ms | self._reply.timings_ms,
            }
        )

    @property
    def _situation(self) -> Situation:
        situation = self._request.situation
        return replace(situation, guest=situation.guest or self._client.guest_came)

    def _think_again(self) -> None:
        """Start over for a guest. After the commit, the client withholds the reply."""
        if not (self._committed or self._superseded):
            self._thinking.cancel()
            self._superseded.append(self._thinking)
            self._reply = Reply(self._request, self._faculties.speaking, self._client)
            self._thinking = asyncio.create_task(self._think())

    async def _remember(self, text: str, made_for: Situation) -> None:
        reply = self._reply
        # What was begun for the household may not join a guest's history either.
        withheld = made_for.guest != self._situation.guest
        if reply.released.is_set() and reply.text and not (reply.settled or withheld):
            await self._faculties.chat.remember(made_for, text, reply.text)

    async def _answer(self, own_reply: asyncio.Future[str]) -> None:
        if await asyncio.wait_for(asyncio.shield(self._claim), CLAIM_SECONDS):
            self._thinking.cancel()
            self._reply = Reply(self._request, self._faculties.speaking, self._client)
            self._reply.release()
            await self._reply.make(_awaited_words(own_reply))
        else:
            self._reply.release()
            await self._thinking

    async def _hear(self, said: Samples | str) -> str:
        if not isinstance(said, str):
            began = time.monotonic()
            said = await self._faculties.hearing.transcribe(
                said, self._request.situation.language, self._request.vocabulary
            )
            self._timings_ms["hearing"] = round(1000 * (time.monotonic() - began))
        if text := said.strip():
            self._client.send({"type": "draft", "number": self._number, "text": text})
        return text

    async def _think(self) -> None:
        if not (text := await asyncio.shield(self._transcript)):
            return
        chat, situation = self._faculties.chat, self._situation
        # The claim is on its way meanwhile.
        recalled = await chat.recall(text, situation)
        await asyncio.wait([self._claim], timeout=CLAIM_HEAD_START_SECONDS)
        if not (self._claim.done() and self._claim.result()):
            await self._reply.make(
                chat.reply(
                    text,
                    situation,
                    recalled,
                    committed=self._reply.released,
                    run_tool=self._client.run_tool,
                )
            )


async def _awaited_words(text: asyncio.Future[str]) -> AsyncGenerator[Words | Cue]:
    yield Words(await asyncio.wait_for(text, SAY_SECONDS))
