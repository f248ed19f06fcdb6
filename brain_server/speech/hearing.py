"""Speech to text, by the first recognizer that serves the language."""

import asyncio
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from opencc import OpenCC

from ..engines import Engine, Role, first_success
from ..errors import RequestError
from .audio import Samples
from .catalog import TRADITIONAL_CHINESE, base_language, normal_tag
from .vad import isolate_speech

_converter = cache(OpenCC)


class Recognizer(Engine, Protocol):
    """An engine that writes down speech."""

    languages: Sequence[str]

    async def transcribe(
        self, speech: Samples, language: str, vocabulary: Sequence[str]
    ) -> str:
        """Return the words in trimmed 16 kHz speech, or raise `EngineError`."""


class Hearing(Role[Recognizer]):
    """The `stt` role."""

    def __init__(self, engines: Sequence[Recognizer]) -> None:
        self.default_language = engines[0].languages[0]
        super().__init__(engines, _serving(engines, self.default_language))

    @property
    def languages(self) -> list[str]:
        """Every language tag worth offering to a client."""
        codes = {code: None for engine in self.engines for code in engine.languages}
        return [*codes, *(TRADITIONAL_CHINESE if "zh" in codes else ())]

    def check_language(self, language: str) -> None:
        """Raise `RequestError` unless some engine serves the language."""
        _serving(self.engines, language)

    async def transcribe(
        self, recording: Samples, language: str, vocabulary: Sequence[str]
    ) -> str:
        """Return the words in a 16 kHz recording, or "" if nobody spoke."""
        engines, code = _serving(self.engines, language), base_language(language)
        speech = await asyncio.to_thread(isolate_speech, recording)
        if not speech.size:
            return ""
        text = await first_success(
            engines, lambda each: each.transcribe(speech, code, vocabulary)
        )
        if code == "zh":
            return await asyncio.to_thread(_in_one_script, text, language)
        return text


def _serving(engines: Sequence[Recognizer], language: str) -> list[Recognizer]:
    code = base_language(language)
    if serving := [engine for engine in engines if code in engine.languages]:
        return serving
    raise RequestError("No engine hears that language; /info lists the languages")


def _in_one_script(text: str, language: str) -> str:
    """Whisper mixes simplified and traditional Chinese, which no intent matches."""
    tags = tuple(map(normal_tag, TRADITIONAL_CHINESE))
    conversion = "s2tw" if normal_tag(language).startswith(tags) else "t2s"
    return str(_converter(conversion).convert(text))
