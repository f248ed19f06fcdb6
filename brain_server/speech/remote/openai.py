"""OpenAI's audio routes, with only the fields that every imitation accepts."""

from ..audio import Samples, to_wav
from ..config import RemoteEntry
from .http import HttpConnection
from .sound import read_answer

PCM_RATE = 24000


class OpenAiAudio(HttpConnection):
    """`/audio/transcriptions` and `/audio/speech`."""

    def __init__(self, entry: RemoteEntry) -> None:
        key = {"Authorization": f"Bearer {entry.api_key}"} if entry.api_key else {}
        super().__init__(entry.url, key)
        self._entry = entry

    async def hear(self, speech: Samples, language: str | None) -> str:
        """Return the words; without a language, the server detects it."""
        return await self.transcribe(
            "/audio/transcriptions",
            {"model": self._entry.model, "language": language},
            ("speech.wav", "audio/wav", to_wav(speech)),
        )

    async def say(self, text: str) -> Samples:
        """Speak one phrase."""
        entry = self._entry
        request = {"model": entry.model, "voice": entry.voice, "input": text}
        answer = await self.post(
            "/audio/speech", json=request | {"response_format": entry.format}
        )
        is_raw = entry.format in {"pcm", "wav"}  # Some servers ignore the format.
        return await read_answer(answer, PCM_RATE if is_raw else None)
