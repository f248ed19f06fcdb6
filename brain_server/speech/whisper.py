"""Whisper on the CPU, with an encoder window cut to the length of a request."""

import math
import os
from collections.abc import Sequence
from functools import partial

import numpy as np
import regex
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from ..engines import Status
from ..local_model import LocalModel
from .audio import HEARING_RATE, Samples
from .vad import isolate_speech, split_at_a_pause
from .whisper_files import find_whisper

# Whisper was trained on 30 s. A shorter window is proportionally less work, but the
# model repeats itself unless silence follows the speech; tiny does so even then.
SHORT_WINDOW_MODELS = ("base", "small")
MIN_WINDOW_SECONDS = 10
MARGIN_SECONDS = 3
FULL_WINDOW_SECONDS = 30
# Beyond any real speaker in any script, so reaching it means a loop.
TOKENS_PER_SECOND = 12
SPARE_TOKENS = 12
THREADS = min(4, os.process_cpu_count() or 1)

_REPEAT = regex.compile(r"(.{12}).*\1|(.{2,})\2$")


class Whisper:
    """A loaded, warm model. Every call blocks."""

    def __init__(self, size: str) -> None:
        self._allows_short_window = size in SHORT_WINDOW_MODELS
        self.model = WhisperModel(
            str(find_whisper(size)),
            device="cpu",
            compute_type="int8",
            cpu_threads=THREADS,
        )
        silence = np.zeros(HEARING_RATE, np.float32)
        isolate_speech(silence)
        self._decode_short(silence, "en", MIN_WINDOW_SECONDS)

    def transcribe(self, speech: Samples, language: str) -> str:
        """Try the short window, and fall back to the full one when in doubt."""
        seconds = math.ceil(len(speech) / HEARING_RATE)
        window_seconds = max(MIN_WINDOW_SECONDS, seconds + MARGIN_SECONDS)
        if window_seconds > FULL_WINDOW_SECONDS:
            halves = split_at_a_pause(speech)
            return " ".join(self.transcribe(half, language) for half in halves)
        if (
            self._allows_short_window
            and (text := self._decode_short(speech, language, window_seconds))
            and not repeats_itself(text)
        ):
            return text
        segments, _ = self.model.transcribe(
            speech, language, beam_size=1, temperature=0, without_timestamps=True
        )
        return "".join(segment.text for segment in segments).strip()

    def _decode_short(self, speech: Samples, language: str, window_seconds: int) -> str:
        """Return the text, or "" if the model did not come to an end."""
        tokenizer = Tokenizer(
            self.model.hf_tokenizer,
            self.model.model.is_multilingual,
            "transcribe",
            language,
        )
        padded = np.pad(speech, (0, window_seconds * HEARING_RATE - len(speech)))
        features = self.model.feature_extractor(padded, padding=0)
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        max_tokens = SPARE_TOKENS + TOKENS_PER_SECOND * len(speech) // HEARING_RATE
        [result] = self.model.model.generate(
            self.model.encode(features),
            [prompt],
            beam_size=1,
            max_length=2 * max_tokens,  # CTranslate2 gives half of it to new tokens.
        )
        [tokens] = result.sequences_ids
        return tokenizer.decode(tokens).strip() if len(tokens) < max_tokens else ""


def repeats_itself(text: str) -> bool:
    """Spot a long passage said twice, or an echo at the end, in any script."""
    return bool(_REPEAT.search(regex.sub(r"\W", "", text.casefold())))


def whisper_model(size: str) -> LocalModel[Whisper]:
    """Return a model that loads on first use."""
    return LocalModel(f"whisper-{size}", partial(Whisper, size))


class WhisperRecognizer:
    """A Whisper model, used for some languages."""

    def __init__(self, model: LocalModel[Whisper], languages: Sequence[str]) -> None:
        self._model = model
        self.languages = languages

    @property
    def status(self) -> Status:
        """Say whether the model is loaded."""
        return self._model.status

    async def warm_up(self) -> None:
        """Load the model."""
        await self._model.warm_up()

    async def transcribe(self, speech: Samples, language: str) -> str:
        """Return the words in trimmed speech."""
        return await self._model.run(lambda model: model.transcribe(speech, language))
