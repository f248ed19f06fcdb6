"""The model files. Those on disk are opened, and none is fetched."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

from ..config import Config
from ..extras import install_command
from ..memory import encoder_files
from ..model_store import cache_folder, on_disk
from ..speech.assembly import build_hearing
from ..speech.catalog import DEFAULT_VOICE
from ..speech.config import PiperEntry, SherpaEntry, WhisperEntry
from ..vision import weights
from ..vision.errors import VisionError
from ..vision.household import Household
from ..vision.models import LIBRARIES
from ..vision.runtime import one_thread_session
from .files import why_not_writable
from .finding import Finding, fault, fine, note

# Whisper small, before and after its conversion.
DOWNLOAD_BYTES = 1300 << 20
_LATER = "The brain downloads it at first use. Offline, put it in STACKCHAN_MODELS."


def check_models(config: Config) -> Iterator[Finding]:
    """Open the speech and memory models that this config starts with, or lists."""
    if (own := os.environ.get("STACKCHAN_MODELS")) and not Path(own).is_dir():
        fix = "Correct STACKCHAN_MODELS, or unset it."
        yield fault("Models", f"There is no folder {own}", fix)
    hearing = build_hearing(config.stt, config.hearing)
    local = (
        engine.status.name
        for engine in hearing.engines
        if engine.status.name.startswith("whisper-")
        and " " not in engine.status.name
        and {hearing.default_language, *config.hearing.languages}
        <= set(engine.languages)
    )
    listed = [f"whisper-{e.model}" for e in config.stt if isinstance(e, WhisperEntry)]
    voices = [entry.voice for entry in config.tts if isinstance(entry, PiperEntry)]
    wanted: dict[str, Callable[[Path], object]] = {
        **dict.fromkeys([next(local), *listed], _open_whisper),
        **{f"{voice}.onnx": _open_voice for voice in voices or [DEFAULT_VOICE]},
    }
    if config.remembering.embeddings:
        wanted[encoder_files.NAME] = lambda path: ctranslate2.Encoder(str(path))
    for name, open_model in wanted.items():
        yield _check_file(name, open_model, _LATER)
    missing = not all(map(on_disk, wanted))
    if missing and (problem := why_not_writable(cache_folder(), DOWNLOAD_BYTES)):
        fix = "Make room for downloads, or name another place in XDG_CACHE_HOME."
        yield fault("Models", problem, fix)
    for entry in config.stt:
        if isinstance(entry, SherpaEntry) and not any(entry.folder.glob("*.onnx")):
            fix = "Unpack the model there, or correct folder."
            yield fault("Models", f"{entry.folder} has no .onnx file", fix)
    if not find_spec("pyopenjtalk"):
        fix = f"To add it, run {install_command('japanese')}"
        yield note("Models", "The Japanese voice is not installed", fix)


def check_faces(config: Config, folder: Path) -> Iterator[Finding]:
    """Check sight's libraries and weights. It is a fault only if sight is in use."""
    recogniser = config.sight.recogniser
    try:
        enrolled = Household(folder / "household.json").photos(recogniser)
    except VisionError as error:
        yield fault("Sight", str(error))
        enrolled = {}
    extra = "insightface" if recogniser == "insightface" else "sight"
    if not all(map(find_spec, LIBRARIES["sight"] + LIBRARIES[extra])):
        level = fault if enrolled or extra != "sight" else note
        fix = f"To add them, run {install_command(extra)}"
        yield level("Sight", "Its libraries are not installed", fix)
        return
    yield fine(
        "Sight", f"Its libraries are installed; people enrolled: {len(enrolled)}"
    )
    files = [weights.BLAZEFACE, weights.YUNET, weights.EXPRESSIONS]
    for each in [*files, weights.ARCFACE] if extra == "insightface" else files:
        how = f"{_LATER}\nIt comes from {each.url}"
        yield _check_file(each.name, partial(_open_weights, each), how)


def _check_file(name: str, open_model: Callable[[Path], object], how: str) -> Finding:
    if not (path := on_disk(name)):
        return note("Model", f"{name} is not on disk", how)
    try:
        open_model(path)
    except Exception as error:  # noqa: BLE001 - native libraries raise anything
        cause = str(error).strip().partition("\n")[0]
        fix = f"Delete {path}, and the brain downloads it again."
        return fault("Model", f"{name} cannot be loaded ({cause})", fix)
    return fine("Model", str(path))


def _open_whisper(folder: Path) -> None:
    Tokenizer.from_file(str(folder / "tokenizer.json"))
    ctranslate2.models.Whisper(str(folder), compute_type="int8")


def _open_voice(file: Path) -> None:
    json.loads(Path(f"{file}.json").read_bytes())
    one_thread_session(file)


def _open_weights(published: weights.Weights, file: Path) -> None:
    if published.in_archive:  # The checksum is the archive's.
        one_thread_session(file)
    elif hashlib.sha256(file.read_bytes()).hexdigest() != published.sha256:
        raise ValueError("it is not the published file")
