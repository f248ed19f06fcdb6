"""Speech servers as engines of the two roles."""

import math
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

import numpy as np

from ..audio import HEARING_RATE, Samples
from ..config import RemoteEntry
from ..script import fits_languages
from ..speaking import Voice
from .elevenlabs import ElevenLabs
from .endpoint import Endpoint
from .openai import OpenAiAudio
from .voicevox import Voicevox
from .wyoming import Wyoming

SPEECH_SECONDS_PER_TIMEOUT = 15

_PROTOCOLS: dict[str, type[OpenAiAudio | Wyoming | ElevenLabs]] = {
    "openai": OpenAiAudio,
    "wyoming": Wyoming,
    "elevenlabs": ElevenLabs,
}


class RemoteRecognizer(Endpoint):
    """A server that writes down speech."""

    def __init__(self, entry: RemoteEntry) -> None:
        self.languages: Sequence[str] = entry.languages
        self._server = _PROTOCOLS[entry.engine](entry)
        silence = np.zeros(HEARING_RATE // 2, np.float32)
        trial = partial(self._server.hear, silence, entry.languages[0])
        super().__init__(entry, self._server, trial)

    async def transcribe(
        self, speech: Samples, languages: Sequence[str], _vocabulary: Sequence[str], /
    ) -> str:
        """Let the server choose among several languages, but overrule a stray."""
        size = math.ceil(len(speech) / HEARING_RATE / SPEECH_SECONDS_PER_TIMEOUT)
        if len(languages) > 1:
            text = await self.ask(partial(self._server.hear, speech, None), size)
            if fits_languages(text, languages):
                return text
        return await self.ask(partial(self._server.hear, speech, languages[0]), size)


class RemoteSpeaker(Endpoint):
    """A server that speaks in one voice."""

    def __init__(self, entry: RemoteEntry) -> None:
        name = entry.voice or urlsplit(entry.url).netloc
        title = f"{name} ({entry.engine})"
        self.voice = Voice(f"{entry.engine}:{name}", title, entry.languages)
        self._server = (
            Voicevox(entry)
            if entry.engine == "voicevox"
            else _PROTOCOLS[entry.engine](entry)
        )
        # A digit suits any language.
        super().__init__(entry, self._server, partial(self._server.say, "1"))

    async def synthesize(self, text: str) -> Samples:
        """Speak one phrase."""
        return await self.ask(partial(self._server.say, text))
