"""SenseVoice, Parakeet and ReazonSpeech, through sherpa-onnx."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import EngineError
from ..local_model import THREADS, LocalModel
from .audio import HEARING_RATE, Samples
from .config import SherpaEntry

# The library ships no types.
type OfflineRecognizer = Any

_SENSE_VOICE_LANGUAGES = ("zh", "en", "ja", "ko")


class SherpaRecognizer(LocalModel[OfflineRecognizer]):
    """A model in a folder. One that knows several languages tells them apart itself."""

    def __init__(self, entry: SherpaEntry) -> None:
        super().__init__(entry.folder.name, partial(_load, entry))
        self.languages: Sequence[str] = entry.languages

    async def transcribe(
        self, speech: Samples, _languages: Sequence[str], _vocabulary: Sequence[str], /
    ) -> str:
        """Return the words in trimmed speech."""
        return await self.run(partial(_transcribe, speech))


def _load(entry: SherpaEntry) -> OfflineRecognizer:
    factory = import_module("sherpa_onnx").OfflineRecognizer
    shared = {"tokens": str(entry.folder / "tokens.txt"), "num_threads": THREADS}
    if entry.model == "sense-voice":
        [first, *others] = entry.languages
        fixed = first if first in _SENSE_VOICE_LANGUAGES and not others else "auto"
        return factory.from_sense_voice(
            _find(entry.folder, "model"), language=fixed, use_itn=True, **shared
        )
    return factory.from_transducer(
        *(_find(entry.folder, part) for part in ("encoder", "decoder", "joiner")),
        model_type=entry.model.replace("-", "_"),
        **shared,
    )


def _find(folder: Path, part: str) -> str:
    """Prefer the int8 file, where a model comes in two precisions."""
    for pattern in (f"{part}*.int8.onnx", f"{part}*.onnx"):
        if files := sorted(folder.glob(pattern)):
            return str(files[0])
    raise EngineError(f"there is no {part}*.onnx in {folder}; check model and folder")


def _transcribe(speech: Samples, recognizer: OfflineRecognizer) -> str:
    stream = recognizer.create_stream()
    stream.accept_waveform(HEARING_RATE, speech)
    recognizer.decode_stream(stream)
    return str(stream.result.text)
