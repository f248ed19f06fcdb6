"""ElevenLabs, in raw PCM both ways, which it handles soonest."""

from ..audio import SPEAKING_RATE, Samples, to_pcm
from ..config import RemoteEntry
from .http import HttpConnection
from .sound import read_answer


class ElevenLabs(HttpConnection):
    """`/v1/speech-to-text` and `/v1/text-to-speech`."""

    def __init__(self, entry: RemoteEntry) -> None:
        super().__init__(entry.url, {"xi-api-key": entry.api_key or ""})
        self._entry = entry

    async def hear(self, speech: Samples, language: str | None) -> str:
        """Return the words; without a language, the server detects it."""
        return await self.transcribe(
            "/v1/speech-to-text",
            {
                "model_id": self._entry.model,
                "language_code": language,
                "file_format": "pcm_s16le_16",
                "tag_audio_events": "false",
            },
            ("speech.pcm", "application/octet-stream", to_pcm(speech)),
        )

    async def say(self, text: str) -> Samples:
        """Speak one phrase."""
        answer = await self.post(
            f"/v1/text-to-speech/{self._entry.voice}",
            params={"output_format": f"pcm_{SPEAKING_RATE}"},
            json={"text": text, "model_id": self._entry.model},
        )
        return await read_answer(answer, SPEAKING_RATE)
