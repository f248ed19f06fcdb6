"""From the config's entries to engines, with local ones behind every server."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

from .catalog import DEFAULT_VOICES, WHISPER_LANGUAGES, base_language
from .config import (
    HearingSettings,
    OpenJTalkEntry,
    PiperEntry,
    RemoteEntry,
    SherpaEntry,
    SttEntry,
    TtsEntry,
    WhisperEntry,
)
from .hearing import Hearing, Recognizer
from .openjtalk import OpenJTalkSpeaker
from .piper import PiperSpeaker
from .remote.engines import RemoteRecognizer, RemoteSpeaker
from .sherpa import SherpaRecognizer
from .speaking import Speaker, Speaking
from .whisper import WhisperRecognizer, whisper_model


def build_hearing(entries: Sequence[SttEntry], settings: HearingSettings) -> Hearing:
    """Add base for English and small for the rest, where no Whisper is listed."""
    local = [entry for entry in entries if isinstance(entry, WhisperEntry)]
    served = {code for entry in local for code in entry.languages}
    rest = tuple(code for code in WHISPER_LANGUAGES if code not in {*served, "en"})
    if "en" not in served:
        local.append(WhisperEntry("base", ("en",)))
    if rest:
        local.append(WhisperEntry("small", rest))
    if not any(set(settings.languages) <= set(entry.languages) for entry in local):
        local.append(WhisperEntry("small", settings.languages))
    shared_model = cache(whisper_model)

    def recognizer(entry: SttEntry) -> Recognizer:
        match entry:
            case WhisperEntry():
                return WhisperRecognizer(shared_model(entry.model), entry.languages)
            case SherpaEntry():
                return SherpaRecognizer(entry)
            case RemoteEntry():
                return RemoteRecognizer(entry)

    listed = dict.fromkeys([*entries, *local])
    return Hearing([recognizer(entry) for entry in listed], settings.languages)


def build_speaking(entries: Sequence[TtsEntry]) -> Speaking:
    """Add the default voice of each language that no local entry speaks."""
    defaults: list[TtsEntry] = [PiperEntry(name) for name in DEFAULT_VOICES]
    if find_spec("pyopenjtalk"):
        defaults.append(OpenJTalkEntry())
    served = set(map(_local_language, entries))
    missing = [entry for entry in defaults if _local_language(entry) not in served]
    return Speaking([_speaker(entry) for entry in dict.fromkeys([*entries, *missing])])


def _local_language(entry: TtsEntry) -> str | None:
    if isinstance(entry, PiperEntry):
        return base_language(entry.voice)
    return "ja" if isinstance(entry, OpenJTalkEntry) else None


def _speaker(entry: TtsEntry) -> Speaker:
    match entry:
        case PiperEntry():
            return PiperSpeaker(entry.voice)
        case OpenJTalkEntry():
            return OpenJTalkSpeaker()
        case RemoteEntry():
            return RemoteSpeaker(entry)
