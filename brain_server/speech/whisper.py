"""Whisper, with an encoder window cut to the length of a request."""

import logging
import math
import threading
from collections.abc import Sequence
from functools import partial

import ctranslate2
import numpy as np
import regex
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from ..engines import Status
from ..local_model import THREADS, LocalModel
from .audio import HEARING_RATE, Samples
from .vad import split_at_a_pause
from .vocabulary import propose_repairs
from .whisper_files import find_whisper

_LOGGER = logging.getLogger(__name__)

# Whisper was trained on 30 s. A shorter window is proportionally less work, but the
# model repeats itself unless silence follows the speech; tiny does so even then.
SHORT_WINDOW_MODELS = ("base", "small")
MIN_WINDOW_SECONDS = 10
MARGIN_SECONDS = 3
FULL_WINDOW_SECONDS = 30
# Beyond any real speaker in any script, so reaching it means a loop.
TOKENS_PER_SECOND = 12
SPARE_TOKENS = 12
MAX_COMMAND_SECONDS = 10
# A prompt and a text of this length fit the decoder's 448 positions.
MAX_SCORED_TOKENS = 220
# How much worse than what was heard a name may fit. Unknown names that merely sound
# like a known one begin just above it.
MAX_REPAIR_NATS = 3.25
HOPELESS_NATS = 13

_REPEAT = regex.compile(r"(.{12}).*\1|(.{2,})\2$")


class Whisper:
    """A loaded, warm model. Every call blocks."""

    def __init__(self, size: str) -> None:
        self._allows_short_window = size in SHORT_WINDOW_MODELS
        self.model = _load_on_best_device(str(find_whisper(size)))

    def transcribe(
        self,
        speech: Samples,
        languages: Sequence[str],
        vocabulary: Sequence[str],
        dropped: threading.Event,
    ) -> str:
        """Try the short window, and fall back to the full one when in doubt.

        Once `dropped` is set nobody wants the result, and no further stage begins.
        """
        seconds = math.ceil(len(speech) / HEARING_RATE)
        window_seconds = max(MIN_WINDOW_SECONDS, seconds + MARGIN_SECONDS)
        if window_seconds > FULL_WINDOW_SECONDS:
            halves = split_at_a_pause(speech)
            return " ".join(
                self.transcribe(half, languages, (), dropped)
                for half in halves
                if not dropped.is_set()
            )
        if not self._allows_short_window:
            window_seconds = FULL_WINDOW_SECONDS
        window = _Window(self.model, speech, languages, window_seconds)
        language = window.language
        text = "" if dropped.is_set() else window.decode()
        if dropped.is_set():
            return ""
        if not text or repeats_itself(text):
            segments, _ = self.model.transcribe(
                speech, language, beam_size=1, temperature=0, without_timestamps=True
            )
            text = "".join(segment.text for segment in segments).strip()
        if language == "en" and seconds <= MAX_COMMAND_SECONDS:
            return _repair_name(text, window, vocabulary)
        return text


def _load_on_best_device(folder: str) -> WhisperModel:
    if ctranslate2.get_cuda_device_count():
        try:
            model = _load(folder, "cuda", "auto")
        except (RuntimeError, ValueError) as error:
            _LOGGER.warning("CUDA does not work, so Whisper uses the CPU: %s", error)
        else:
            _LOGGER.info("Whisper uses CUDA")
            return model
    return _load(folder, "cpu", "int8")


def _load(folder: str, device: str, precision: str) -> WhisperModel:
    """Also run once: that call is slow, and only it shows a missing CUDA library."""
    model = WhisperModel(folder, device, compute_type=precision, cpu_threads=THREADS)
    silence = np.zeros(HEARING_RATE, np.float32)
    _Window(model, silence, ["en"], MIN_WINDOW_SECONDS).decode()
    return model


class _Window:
    """Speech, encoded once, to decode and to score texts against."""

    def __init__(
        self,
        model: WhisperModel,
        speech: Samples,
        languages: Sequence[str],
        seconds: int,
    ) -> None:
        self._model = model.model
        padded = np.pad(speech, (0, seconds * HEARING_RATE - len(speech)))
        features = model.feature_extractor(padded, padding=0)
        self._frames = features.shape[-1]
        self._encoded = model.encode(features)
        self.language = self._detect(languages) if len(languages) > 1 else languages[0]
        self._tokenizer = Tokenizer(
            model.hf_tokenizer, model.model.is_multilingual, "transcribe", self.language
        )
        self._max_tokens = (
            SPARE_TOKENS + TOKENS_PER_SECOND * len(speech) // HEARING_RATE
        )

    def _detect(self, languages: Sequence[str]) -> str:
        """Pick the likeliest of some languages, at the cost of one decoder step."""
        [ranking] = self._model.detect_language(self._encoded)
        likelihood = dict(ranking)
        return max(languages, key=lambda code: likelihood[f"<|{code}|>"])

    def decode(self) -> str:
        """Return the text, or "" if the model did not come to an end."""
        [result] = self._model.generate(
            self._encoded,
            [[*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]],
            beam_size=1,
            max_length=2 * self._max_tokens,  # CTranslate2 gives half to new tokens.
        )
        [tokens] = result.sequences_ids
        ended = len(tokens) < self._max_tokens
        return self._tokenizer.decode(tokens).strip() if ended else ""

    def surprise(self, text: str, prompt: str = "") -> float:
        """Return how badly a text fits the speech: its negative log-likelihood."""
        context = [self._tokenizer.sot_prev, *self._tokens(prompt)] if prompt else []
        [result] = self._model.align(
            self._encoded,
            [*context, *self._tokenizer.sot_sequence],
            [self._tokens(text)],
            self._frames,
        )
        return -float(np.log(np.maximum(result.text_token_probs, 1e-12)).sum())

    def _tokens(self, text: str) -> list[int]:
        # Without its bars, a name cannot spell one of Whisper's control tokens.
        plain = regex.sub(r"[|\p{Surrogate}]", " ", text)
        return list(self._tokenizer.encode(f" {plain}")[:MAX_SCORED_TOKENS])


def _repair_name(text: str, window: _Window, vocabulary: Sequence[str]) -> str:
    """Put in a name of the household if it fits the speech nearly as well."""
    if not (repairs := propose_repairs(text, vocabulary)):
        return text
    surprises = {repair: window.surprise(repair.prose) for repair in repairs}
    best = min(repairs, key=surprises.__getitem__)
    unprompted = surprises[best] - window.surprise(text)
    if unprompted > HOPELESS_NATS:
        return text
    # Unprompted, Whisper doubts any rare name; prompted, it believes too much.
    prompt = f"the {best.name.lower()}."
    prompted = window.surprise(best.prose, prompt) - window.surprise(text, prompt)
    return best.text if (unprompted + prompted) / 2 <= MAX_REPAIR_NATS else text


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

    async def transcribe(
        self, speech: Samples, languages: Sequence[str], vocabulary: Sequence[str], /
    ) -> str:
        """Return the words in trimmed speech."""
        dropped = threading.Event()
        try:
            return await self._model.run(
                lambda model: model.transcribe(speech, languages, vocabulary, dropped)
            )
        finally:
            dropped.set()
