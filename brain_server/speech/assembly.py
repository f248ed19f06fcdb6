"""From the config's entries to engines, with defaults for the other languages."""

from collections.abc import Sequence
from importlib.util import find_spec

from ..config import PiperEntry, WhisperEntry
from .catalog import DEFAULT_VOICES, JAPANESE_VOICE, WHISPER_LANGUAGES, base_language
from .hearing import Hearing
from .piper import PiperSpeaker
from .speaking import Speaking
from .whisper import WhisperRecognizer, whisper_model


def build_hearing(entries: Sequence[WhisperEntry]) -> Hearing:
    """Add base for English and small for the rest, where no entry serves them."""
    served = {code for entry in entries for code in entry.languages}
    rest = tuple(code for code in WHISPER_LANGUAGES if code not in {*served, "en"})
    listed = list(entries)
    if "en" not in served:
        listed.append(WhisperEntry("base", ("en",)))
    if rest:
        listed.append(WhisperEntry("small", rest))
    # Entries that name the same model share its memory.
    models = {size: whisper_model(size) for size in {entry.model for entry in listed}}
    return Hearing(
        [WhisperRecognizer(models[entry.model], entry.languages) for entry in listed]
    )


def build_speaking(entries: Sequence[PiperEntry]) -> Speaking:
    """Add the default voice of each language that no entry speaks."""
    defaults = list(DEFAULT_VOICES)
    if find_spec("pyopenjtalk"):  # Piper reads Japanese only with this extra.
        defaults.append(JAPANESE_VOICE)
    names = list(dict.fromkeys(entry.voice for entry in entries))
    served = set(map(base_language, names))
    names += [name for name in defaults if base_language(name) not in served]
    return Speaking([PiperSpeaker(name) for name in names])
