"""Wyoming servers, which take one request per connection."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncClient
from wyoming.error import Error
from wyoming.event import Event, Eventable
from wyoming.info import Describe
from wyoming.tts import Synthesize, SynthesizeVoice

from ...errors import EngineError
from ..audio import BYTES_PER_SAMPLE, HEARING_RATE, Samples, to_pcm
from ..config import RemoteEntry
from .http import MAX_ANSWER_BYTES
from .sound import read_pcm

_FORMAT = (HEARING_RATE, BYTES_PER_SAMPLE, 1)
_CHUNK_BYTES = 32 * 1024


class Wyoming:
    """Speech to text and text to speech."""

    def __init__(self, entry: RemoteEntry) -> None:
        self._entry = entry

    async def reach(self) -> None:
        """Ask the server to describe itself."""
        async with aclosing(self._exchange(Describe())) as events:
            await anext(events)

    async def close(self) -> None:
        """Do nothing, as no connection outlives its request."""

    async def hear(self, speech: Samples, language: str | None) -> str:
        """Return the words; without a language, the server uses its own setting."""
        pcm = to_pcm(speech)
        exchange = self._exchange(
            Transcribe(self._entry.model, language),
            AudioStart(*_FORMAT),
            *(
                AudioChunk(*_FORMAT, pcm[start : start + _CHUNK_BYTES])
                for start in range(0, len(pcm), _CHUNK_BYTES)
            ),
            AudioStop(),
        )
        async with aclosing(exchange) as events:
            while not Transcript.is_type((event := await anext(events)).type):
                pass
        if isinstance(text := Transcript.from_event(event).text, str):
            return text
        raise EngineError("answered without a text")

    async def say(self, text: str) -> Samples:
        """Speak one phrase."""
        voice = SynthesizeVoice(self._entry.voice) if self._entry.voice else None
        pcm, chunk = bytearray(), None
        async with aclosing(self._exchange(Synthesize(text, voice))) as events:
            while not AudioStop.is_type((event := await anext(events)).type):
                if AudioChunk.is_type(event.type):
                    chunk = AudioChunk.from_event(event)
                    pcm += chunk.audio
                if len(pcm) > MAX_ANSWER_BYTES:
                    raise EngineError("answered with too much audio")
        if chunk is None:
            raise EngineError("answered with no playable audio")
        return await read_pcm(bytes(pcm), chunk.rate, chunk.width, chunk.channels)

    async def _exchange(self, *messages: Eventable) -> AsyncGenerator[Event]:
        """Send messages, then yield events for as long as the caller wants more."""
        async with AsyncClient.from_uri(self._entry.url) as client:
            for message in messages:
                await client.write_event(message.event())
            while event := await client.read_event():
                if Error.is_type(event.type):
                    raise EngineError("reported an error; see its log")
                yield event
        raise EngineError("hung up without an answer")
