"""The config file's `[[stt]]` and `[[tts]]` entries, and its `[hearing]` table."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import probatio
from probatio import All, In, Length, Match, Msg, Optional, Required

from ..config_rules import (
    HTTP_URL,
    KEYS,
    TEXT,
    EngineKind,
    needed,
    one_of,
    require_extra,
    role,
    seconds,
    table,
    with_key,
)
from .catalog import DEFAULT_VOICE, VOICE_NAME, WHISPER_LANGUAGES, WHISPER_MODELS

SHERPA_MODELS = ("sense-voice", "transducer", "nemo-transducer")
AUDIO_FORMATS = ("wav", "pcm", "mp3", "flac", "opus")
MAX_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class WhisperEntry:
    """A local Whisper model and the languages that it is used for."""

    model: str
    languages: tuple[str, ...]


@dataclass(frozen=True)
class SherpaEntry:
    """A local sherpa-onnx model that the user has downloaded."""

    model: str
    folder: Path
    languages: tuple[str, ...]


@dataclass(frozen=True)
class PiperEntry:
    """A local Piper voice."""

    voice: str


@dataclass(frozen=True)
class OpenJTalkEntry:
    """The local Japanese voice."""


@dataclass(frozen=True)
class RemoteEntry:
    """A speech server. `engine` names its protocol."""

    engine: str
    url: str
    timeout: float
    languages: tuple[str, ...] = ("ja",)
    model: str | None = None
    voice: str | None = None
    format: str | None = None
    api_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class HearingSettings:
    """The languages spoken in the house; without any, each request's own."""

    languages: tuple[str, ...] = ()


type SttEntry = WhisperEntry | SherpaEntry | RemoteEntry
type TtsEntry = PiperEntry | OpenJTalkEntry | RemoteEntry

_TCP_URL = Msg(
    Match(r"tcp://[^\s/?#@]+:\d{1,5}/?\Z"),
    'use a host and a port, such as "tcp://gpu-box:10300"',
)
_LANGUAGES = Msg(
    All([In(WHISPER_LANGUAGES)], Length(min=1), probatio.Coerce(tuple)),
    'use a list of Whisper\'s language codes, such as ["en", "ja"]',
)
_ANY_LANGUAGE = {Optional("languages", default=list(WHISPER_LANGUAGES)): _LANGUAGES}
_ELEVENLABS: dict[Any, Any] = {
    Optional("url", default="https://api.elevenlabs.io"): HTTP_URL,
    **KEYS,
}


def _remote(engine: str, options: dict[Any, Any], timeout: float = 5) -> EngineKind:
    return EngineKind(
        partial(_remote_entry, engine),
        {**options, Optional("timeout", default=timeout): seconds(MAX_TIMEOUT_SECONDS)},
    )


def _remote_entry(engine: str, **options: object) -> RemoteEntry:
    return RemoteEntry(engine, **with_key(options, required=engine == "elevenlabs"))


def _sherpa_entry(model: str, folder: str, languages: tuple[str, ...]) -> SherpaEntry:
    require_extra("sherpa_onnx", "sherpa")
    path = Path(os.path.expanduser(folder))  # noqa: PTH111 - Path's raises for an unknown user
    if not (path / "tokens.txt").is_file():
        reason = "no tokens.txt there; name the folder of an unpacked model"
        raise probatio.Invalid(reason, path=["folder"])
    return SherpaEntry(model, path, languages)


def _open_jtalk_entry() -> OpenJTalkEntry:
    require_extra("pyopenjtalk", "japanese")
    return OpenJTalkEntry()


_STT_ENGINES = {
    "whisper": EngineKind(
        WhisperEntry,
        {Optional("model", default="base"): one_of(WHISPER_MODELS), **_ANY_LANGUAGE},
    ),
    "sherpa": EngineKind(
        _sherpa_entry,
        {
            Optional("model", default="sense-voice"): one_of(SHERPA_MODELS),
            needed("folder", "~/models/sense-voice"): TEXT,
            Required("languages", msg='missing; list the model\'s, as ["zh", "ja"]'): (
                _LANGUAGES
            ),
        },
    ),
    "openai": _remote(
        "openai",
        {
            needed("url", "http://gpu-box:8000/v1"): HTTP_URL,
            needed("model", "whisper-large-v3"): TEXT,
            **KEYS,
            **_ANY_LANGUAGE,
        },
    ),
    "wyoming": _remote(
        "wyoming",
        {
            needed("url", "tcp://gpu-box:10300"): _TCP_URL,
            Optional("model"): TEXT,
            **_ANY_LANGUAGE,
        },
    ),
    "elevenlabs": _remote(
        "elevenlabs",
        {Optional("model", default="scribe_v2"): TEXT, **_ELEVENLABS, **_ANY_LANGUAGE},
    ),
}
_TTS_ENGINES = {
    "piper": EngineKind(
        PiperEntry,
        {
            Optional("voice", default=DEFAULT_VOICE): Msg(
                Match(VOICE_NAME), f'use a Piper voice name, such as "{DEFAULT_VOICE}"'
            )
        },
    ),
    "openjtalk": EngineKind(_open_jtalk_entry, {}),
    "openai": _remote(
        "openai",
        {
            needed("url", "http://gpu-box:8880/v1"): HTTP_URL,
            needed("model", "kokoro"): TEXT,
            Optional("voice", default="alloy"): TEXT,
            Optional("format", default="wav"): one_of(AUDIO_FORMATS),
            **KEYS,
            **_ANY_LANGUAGE,
        },
    ),
    "wyoming": _remote(
        "wyoming",
        {
            needed("url", "tcp://gpu-box:10200"): _TCP_URL,
            Optional("voice"): TEXT,
            **_ANY_LANGUAGE,
        },
    ),
    "elevenlabs": _remote(
        "elevenlabs",
        {
            Optional("model", default="eleven_flash_v2_5"): TEXT,
            Required("voice", msg="missing; copy a voice's ID from ElevenLabs"): Msg(
                Match(r"\w+\Z"), "use the voice's ID, which is letters and digits"
            ),
            **_ELEVENLABS,
            **_ANY_LANGUAGE,
        },
    ),
    "voicevox": _remote(
        "voicevox",
        {
            Optional("url", default="http://127.0.0.1:50021"): HTTP_URL,
            Optional("voice", default=3): Msg(
                All(probatio.Coerce(str), Match(r"[0-9]+\Z")),
                "use the number of a style from VOICEVOX's /speakers, such as 3",
            ),
        },
        timeout=15,  # It takes seconds for a sentence on a small CPU.
    ),
}

SPEECH_SCHEMA: dict[Any, Any] = {
    "stt": role("stt", _STT_ENGINES),
    "tts": role("tts", _TTS_ENGINES),
    "hearing": All(
        Msg(dict, "write it as [hearing], in single brackets"),
        table("[hearing]", {"languages": _LANGUAGES}),
        lambda options: HearingSettings(**options),
    ),
}
