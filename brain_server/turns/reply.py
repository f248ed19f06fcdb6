"""A reply's words and sound, made early and held back until it is released."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict

import regex

from ..chat.types import Cue, Settled, Words
from ..errors import EngineError, RequestError
from ..speech.audio import WAV_HEADER, to_pcm
from ..speech.catalog import base_language
from ..speech.phrases import Break, PhraseSplitter
from ..speech.speaking import Speaking
from .client import Client, Message
from .request import MAX_TEXT_CHARACTERS, TurnRequest

_LOGGER = logging.getLogger(__name__)

AUDIO_CHUNK_BYTES = 16 * 1024
_ENDS_IN_A_QUESTION = regex.compile(r"(?r)[?\uff1f؟][^\p{L}\p{N}]*")


class Reply:
    """Nothing reaches the client before `release`."""

    def __init__(
        self, request: TurnRequest, speaking: Speaking, client: Client
    ) -> None:
        self.text = ""
        self.voice_failed = False
        self.settled = False
        self.released = asyncio.Event()
        self.timings_ms: dict[str, int] = {}
        self._request = request
        self._speaking = speaking
        self._client = client
        self._held: list[Message] = []
        self._script = asyncio.Queue[str | None]()
        self._aloud = request.aloud
        self._sentences = PhraseSplitter(base_language(request.situation.language))
        self._stage_began = time.monotonic()

    @property
    def expects_answer(self) -> bool:
        """Whether the reply ends in a question."""
        return bool(_ENDS_IN_A_QUESTION.match(self.text))

    def release(self) -> None:
        """Send what is ready, and from now on the rest as it comes."""
        self.released.set()
        for message in self._held:
            self._client.send(message)
        self._held.clear()

    async def make(self, source: AsyncGenerator[Words | Cue]) -> None:
        """Write and speak the reply, to its end."""
        self._stage_began = time.monotonic()
        async with asyncio.TaskGroup() as group, aclosing(source):
            group.create_task(self._speak())
            async for item in source:
                if isinstance(item, Cue):
                    self._emit({"type": "cue"} | asdict(item))
                    self._aloud &= item.channel != "silent"
                elif words := item.text[: MAX_TEXT_CHARACTERS - len(self.text)]:
                    self.settled = isinstance(item, Settled)
                    self._write(words)
                if len(self.text) == MAX_TEXT_CHARACTERS:
                    break
            self._script.put_nowait(None)

    def _write(self, words: str) -> None:
        self._end_stage("thinking")
        self.text += words
        self._emit({"type": "words", "text": words})
        if self._aloud and self._request.situation.long_form:
            self._dictate_first_sentence(words)
        elif self._aloud:
            self._script.put_nowait(words)

    def _dictate_first_sentence(self, words: str) -> None:
        for character in words:
            self._script.put_nowait(character)
            if any(p.end is Break.SENTENCE for p in self._sentences.feed(character)):
                self._aloud = False
                return

    async def _speak(self) -> None:
        # A voice is not even loaded for a reply that stays silent.
        if (opening := await self._script.get()) is None:
            return
        phrases = self._speaking.speak(
            self._read_script(opening),
            self._request.situation.language,
            self._request.voice,
            match_script=True,
        )
        made_bytes = 0
        try:
            async with aclosing(phrases):
                async for samples in phrases:
                    self._end_stage("speaking")
                    data = (b"" if made_bytes else WAV_HEADER) + to_pcm(samples)
                    for start in range(0, len(data), AUDIO_CHUNK_BYTES):
                        await self._client.room_after(made_bytes)
                        self._emit(chunk := data[start : start + AUDIO_CHUNK_BYTES])
                        made_bytes += len(chunk)
                    # One phrase is enough to have ready, and little to throw away.
                    await self.released.wait()
        except (EngineError, RequestError) as error:
            self.voice_failed = True
            _LOGGER.warning("A reply goes on without its voice: %s", error)

    async def _read_script(self, words: str | None) -> AsyncGenerator[str]:
        while words is not None:
            yield words
            words = await self._script.get()

    def _emit(self, message: Message) -> None:
        if self.released.is_set():
            self._client.send(message)
        else:
            self._held.append(message)

    def _end_stage(self, stage: str) -> None:
        if stage not in self.timings_ms:
            began, self._stage_began = self._stage_began, time.monotonic()
            self.timings_ms[stage] = round(1000 * (self._stage_began - began))
