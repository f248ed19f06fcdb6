"""Speech to text, by the first recognizer that serves the language."""

import asyncio
from collections.abc import Sequence
from functools import cache
from typing import Protocol, override

import numpy as np
from opencc import OpenCC

from ..engines import Engine, first_success
from ..errors import RequestError
from .audio import HEARING_RATE, Samples
from .catalog import TRADITIONAL_CHINESE, base_language, normal_tag
from .hallucinations import is_courtesy, without_hallucinations
from .remote.endpoint import Endpoint
from .role import SpeechRole, rested_first
from .script import chinese_or_japanese
from .vad import confirm_speech, is_clear_speech, isolate_speech

_converter = cache(OpenCC)


class Recognizer(Engine, Protocol):
    """An engine that writes down speech."""

    languages: Sequence[str]

    async def transcribe(
        self, speech: Samples, languages: Sequence[str], vocabulary: Sequence[str], /
    ) -> str:
        """Return the words in 16 kHz speech, or raise `EngineError`.

        The speech is in one of `languages`, of which the first is the likeliest.
        """


class Hearing(SpeechRole[Recognizer]):
    """The `stt` role. Any `expected` languages stand in for a request's own."""

    def __init__(self, engines: Sequence[Recognizer], expected: Sequence[str]) -> None:
        self._expected = expected
        self.default_language = (expected or engines[0].languages)[0]
        super().__init__(
            engines, _serving(engines, expected or [self.default_language])
        )

    @property
    def languages(self) -> list[str]:
        """Every language tag worth offering to a client."""
        codes = {code: None for engine in self.engines for code in engine.languages}
        return [*codes, *(TRADITIONAL_CHINESE if "zh" in codes else ())]

    @override
    async def warm_up(self) -> None:
        """Load the voice detector, and prepare the first engine that works."""
        await asyncio.to_thread(isolate_speech, np.zeros(HEARING_RATE, np.float32))
        await super().warm_up()

    def check_language(self, language: str) -> None:
        """Raise `RequestError` unless some engine serves the language."""
        _serving(self.engines, self._candidates(language))

    def is_local(self, language: str) -> bool:
        """Whether a transcription would now be this machine's own work."""
        first = _serving(self.engines, self._candidates(language))[0]
        return not isinstance(first, Endpoint)

    async def transcribe(
        self, recording: Samples, language: str, vocabulary: Sequence[str]
    ) -> str:
        """Return the words in a 16 kHz recording, or "" if nobody spoke."""
        codes = self._candidates(language)
        prepare = isolate_speech if self.is_local(language) else confirm_speech
        speech = await asyncio.to_thread(prepare, recording)
        if not speech.size:
            return ""
        heard = await first_success(
            _serving(self.engines, codes),
            lambda engine: engine.transcribe(speech, codes, vocabulary),
        )
        text = without_hallucinations(heard)
        if is_courtesy(text) and not await asyncio.to_thread(is_clear_speech, speech):
            return ""
        if "zh" in codes and (
            "ja" not in codes or chinese_or_japanese(text, codes) == "zh"
        ):
            return await asyncio.to_thread(_in_one_script, text, language)
        return text

    def _candidates(self, language: str) -> list[str]:
        code = base_language(language)
        return sorted(self._expected or [code], key=lambda each: each != code)


def _serving(engines: Sequence[Recognizer], codes: Sequence[str]) -> list[Recognizer]:
    if serving := [each for each in engines if set(codes).issubset(each.languages)]:
        return rested_first(serving)
    raise RequestError("No engine hears that language; /info lists the languages")


def _in_one_script(text: str, language: str) -> str:
    """Whisper mixes simplified and traditional Chinese, which no intent matches."""
    tags = tuple(map(normal_tag, TRADITIONAL_CHINESE))
    conversion = "s2tw" if normal_tag(language).startswith(tags) else "t2s"
    return str(_converter(conversion).convert(text))
