"""A VOICEVOX engine, which plans a phrase in one request and voices it in another."""

from ..audio import Samples
from ..config import RemoteEntry
from .http import HttpConnection
from .sound import read_answer


class Voicevox(HttpConnection):
    """`/audio_query` and `/synthesis`."""

    def __init__(self, entry: RemoteEntry) -> None:
        super().__init__(entry.url, {})
        self._style = {"speaker": entry.voice}

    async def say(self, text: str) -> Samples:
        """Speak one phrase."""
        query = await self.post("/audio_query", params=self._style | {"text": text})
        answer = await self.post(
            "/synthesis",
            params=self._style,
            data=query.body,
            headers={"Content-Type": "application/json"},
        )
        return await read_answer(answer)
