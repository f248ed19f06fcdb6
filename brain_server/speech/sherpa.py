"""SenseVoice, Parakeet and ReazonSpeech, through sherpa-onnx."""

import json
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import EngineError
from ..local_model import LOAD_WAIT_SECONDS, THREADS, LocalModel
from .audio import HEARING_RATE, Samples
from .config import SherpaEntry

# The library ships no types.
type OfflineRecognizer = Any

_SENSE_VOICE_LANGUAGES = ("zh", "en", "ja", "ko")
_TRIAL = (
    "import json, sys, sherpa_onnx;"
    "getattr(sherpa_onnx.OfflineRecognizer, sys.argv[1])(**json.loads(sys.argv[2]))"
)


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
    factory, options = _recipe(entry)
    options |= {"tokens": str(entry.folder / "tokens.txt"), "num_threads": THREADS}
    # Given another kind of model, the library ends the process: let it be a child.
    trial = subprocess.run(  # noqa: S603 - our own script
        [sys.executable, "-c", _TRIAL, factory, json.dumps(options)],
        capture_output=True,
        timeout=LOAD_WAIT_SECONDS,
        check=False,
    )
    if trial.returncode:
        raise EngineError(f"sherpa-onnx cannot read it as {entry.model}; check model")
    return getattr(import_module("sherpa_onnx").OfflineRecognizer, factory)(**options)


def _recipe(entry: SherpaEntry) -> tuple[str, dict[str, object]]:
    if entry.model == "sense-voice":
        [first, *others] = entry.languages
        fixed = first if first in _SENSE_VOICE_LANGUAGES and not others else "auto"
        model = _find(entry.folder, "model")
        return "from_sense_voice", {"model": model, "language": fixed, "use_itn": True}
    return "from_transducer", {
        **{
            part: _find(entry.folder, part) for part in ("encoder", "decoder", "joiner")
        },
        "model_type": entry.model.replace("-", "_"),
    }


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
