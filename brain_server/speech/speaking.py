"""Text to speech, a phrase at a time, by the first voice that works."""

from collections.abc import AsyncGenerator, AsyncIterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..engines import Engine, Role, first_success
from ..errors import RequestError
from .audio import SPEAKING_RATE, Samples
from .catalog import base_language, normal_tag
from .phrases import Break, Phrase, stream_phrases

PAUSE_SECONDS = {Break.SENTENCE: 0.25, Break.CLAUSE: 0.1, Break.WORD: 0.0}
# Below a soft consonant and above a voice's own hiss.
AUDIBLE_LEVEL = 0.01
LEAD_IN_SECONDS = 0.02
FADE_OUT_SECONDS = 0.05


@dataclass(frozen=True)
class Voice:
    """A voice as clients see it."""

    id: str
    name: str
    language: str


class Speaker(Engine, Protocol):
    """An engine that speaks in one voice."""

    voice: Voice

    async def synthesize(self, text: str) -> Samples:
        """Speak one phrase at `SPEAKING_RATE`, or raise `EngineError`."""


class Speaking(Role[Speaker]):
    """The `tts` role."""

    def __init__(self, engines: Sequence[Speaker]) -> None:
        super().__init__(engines, _choose(engines, None, None))

    async def speak(
        self, text: AsyncIterable[str], language: str | None, voice: str | None
    ) -> AsyncGenerator[Samples]:
        """Yield each phrase, with its pause, as soon as its text is complete."""
        speakers = _choose(self.engines, language, voice)
        code = base_language(speakers[0].voice.language)
        async with aclosing(stream_phrases(text, code)) as phrases:
            async for phrase in phrases:
                speaker, audio = await _say(speakers, phrase)
                # A voice that failed is not tried again in the same reply.
                speakers = speakers[speakers.index(speaker) :]
                yield _with_pause(audio, PAUSE_SECONDS[phrase.end])


def _choose(
    engines: Sequence[Speaker], language: str | None, voice: str | None
) -> list[Speaker]:
    """Order a language's speakers: the one named, the region's, then the rest."""
    named = next((engine for engine in engines if engine.voice.id == voice), None)
    if voice and not named:
        raise RequestError("No such voice; /info lists the voices")
    tag = named.voice.language if named else language or engines[0].voice.language
    serving = [
        engine
        for engine in engines
        if base_language(engine.voice.language) == base_language(tag)
    ]
    if not serving:
        raise RequestError("No voice speaks that language; /info lists the voices")
    return sorted(
        serving,
        key=lambda engine: (
            engine is not named,
            normal_tag(engine.voice.language) != normal_tag(tag),
        ),
    )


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
