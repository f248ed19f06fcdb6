"""Text to speech, a phrase at a time, by the first voice that works."""

from collections.abc import AsyncGenerator, AsyncIterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..engines import Engine, first_success
from ..errors import EngineError, RequestError
from ..extras import install_command
from .audio import SPEAKING_RATE, Samples
from .catalog import base_language, normal_tag
from .phrases import Break, Phrase, stream_phrases
from .role import SpeechRole, rested_first
from .script import ReplyLanguage
from .streams import drop, next_item

PAUSE_SECONDS = {Break.SENTENCE: 0.25, Break.CLAUSE: 0.1, Break.WORD: 0.0}
# Below a soft consonant and above a voice's own hiss.
AUDIBLE_LEVEL = 0.01
LEAD_IN_SECONDS = 0.005
FADE_OUT_SECONDS = 0.05


@dataclass(frozen=True)
class Voice:
    """A voice as clients see it."""

    id: str
    name: str
    languages: tuple[str, ...]


class Speaker(Engine, Protocol):
    """An engine that speaks in one voice."""

    voice: Voice

    async def synthesize(self, text: str) -> Samples:
        """Speak one phrase at `SPEAKING_RATE`, or raise `EngineError`."""


class Speaking(SpeechRole[Speaker]):
    """The `tts` role."""

    def __init__(self, engines: Sequence[Speaker]) -> None:
        self._default_language = engines[0].voice.languages[0]
        super().__init__(engines, _choose(engines, self._default_language, None))

    async def speak(
        self,
        text: AsyncIterable[str],
        language: str | None,
        voice: str | None,
        *,
        match_script: bool = False,
    ) -> AsyncGenerator[Samples]:
        """Yield each phrase with its pause, and make the next while it is in use.

        With `match_script` the text's own language picks the voice, and `language`
        and `voice` count only where they agree with it.
        """
        named = next((each for each in self.engines if each.voice.id == voice), None)
        if voice and not named:
            raise RequestError("No such voice; /info lists the voices")
        tag = language or self._default_language
        if named and not (language and (match_script or _speaks(named, language))):
            tag = named.voice.languages[0]
        if not match_script and not _choose(self.engines, tag, named):
            raise RequestError(_no_voice("that language", tag))
        async with aclosing(self._say_all(text, tag, named, match_script)) as phrases:
            making = next_item(phrases)
            try:
                while (audio := await making) is not None:
                    making = next_item(phrases)
                    yield audio
            finally:
                await drop(making)

    async def _say_all(
        self,
        text: AsyncIterable[str],
        tag: str,
        named: Speaker | None,
        match_script: bool,  # noqa: FBT001 - private
    ) -> AsyncGenerator[Samples]:
        requested = base_language(tag)
        reply_language = ReplyLanguage(requested)
        speakers: dict[str, list[Speaker]] = {}
        async with aclosing(stream_phrases(text, requested)) as phrases:
            async for phrase in phrases:
                code = reply_language.of(phrase.text) if match_script else requested
                choice = speakers.get(code) or _choose(
                    self.engines, tag if code == requested else code, named
                )
                if not choice:
                    raise EngineError(_no_voice("the reply's language", code))
                speaker, audio = await _say(choice, phrase)
                # A voice that failed is not tried again in the same reply.
                speakers[code] = choice[choice.index(speaker) :]
                yield _with_pause(audio, PAUSE_SECONDS[phrase.end])


def _speaks(speaker: Speaker, tag: str) -> bool:
    return base_language(tag) in map(base_language, speaker.voice.languages)


def _choose(
    engines: Sequence[Speaker], tag: str, named: Speaker | None
) -> list[Speaker]:
    """Order a language's speakers: the one named, the region's, then the rest."""
    serving = [engine for engine in engines if _speaks(engine, tag)]

    def has(engine: Speaker, wanted: str) -> bool:
        return wanted in map(normal_tag, engine.voice.languages)

    region, anywhere = normal_tag(tag), base_language(tag)
    if region != anywhere and any(has(engine, region) for engine in serving):
        serving.sort(key=lambda each: not (has(each, region) or has(each, anywhere)))
    return rested_first(sorted(serving, key=lambda engine: engine is not named))


def _no_voice(what: str, tag: str) -> str:
    if base_language(tag) == "ja":
        return (
            f"No voice speaks {what}; for Japanese, run {install_command('japanese')} "
            "or add a VOICEVOX server"
        )
    return f"No voice speaks {what}; add a [[tts]] entry for it. /info lists the voices"


async def _say(speakers: Sequence[Speaker], phrase: Phrase) -> tuple[Speaker, Samples]:
    async def attempt(speaker: Speaker) -> tuple[Speaker, Samples]:
        return speaker, await speaker.synthesize(phrase.text)

    return await first_success(speakers, attempt)


def _with_pause(audio: Samples, pause_seconds: float) -> Samples:
    """Swap a voice's own, uneven silences for a pause of a set length."""
    audible = np.flatnonzero(np.abs(audio) > AUDIBLE_LEVEL)
    if not audible.size:
        return audio[:0]
    start = max(0, audible[0] - round(LEAD_IN_SECONDS * SPEAKING_RATE))
    trimmed = audio[start : audible[-1] + round(FADE_OUT_SECONDS * SPEAKING_RATE)]
    length = audible[-1] - start + (FADE_OUT_SECONDS + pause_seconds) * SPEAKING_RATE
    return np.pad(trimmed, (0, max(0, round(length) - len(trimmed))))
