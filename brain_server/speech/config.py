"""The config file's `[[stt]]` and `[[tts]]` entries, and its `[hearing]` table."""

import os
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import probatio
from probatio import All, In, Length, Match, Msg, Optional, Range, Required

from ..config_rules import EngineKind, role, table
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

_TEXT = Msg(All(str, Length(min=1)), "use a name in quotes")
_KEY = Msg(Match(r"[!-~]+\Z"), "use the key alone, in quotes and without spaces")
_HTTP_URL = Msg(
    Match(r"https?://[^\s/?#@]+(/[^\s?#]*)?\Z"),
    'use the address up to the route, such as "http://gpu-box:8000/v1"',
)
_TCP_URL = Msg(
    Match(r"tcp://[^\s/?#@]+:\d{1,5}/?\Z"),
    'use a host and a port, such as "tcp://gpu-box:10300"',
)
_LANGUAGES = Msg(
    All([In(WHISPER_LANGUAGES)], Length(min=1), lambda codes: tuple(codes)),  # noqa: PLW0108 - a bare type would be a type check
    'use a list of Whisper\'s language codes, such as ["en", "ja"]',
)
_ANY_LANGUAGE = {Optional("languages", default=list(WHISPER_LANGUAGES)): _LANGUAGES}
_KEYS = {Optional("api_key"): _KEY, Optional("api_key_env"): _TEXT}
_ELEVENLABS = {Optional("url", default="https://api.elevenlabs.io"): _HTTP_URL, **_KEYS}


def _needed(key: str, example: str) -> Required:
    return Required(key, msg=f'missing; write, for example, {key} = "{example}"')


def _one_of(choices: tuple[str, ...]) -> In:
    return In(choices, msg=f"use one of {', '.join(choices)}")


def _remote(engine: str, options: dict[Any, Any], timeout: float = 5) -> EngineKind:
    seconds = Msg(
        All(probatio.Any(int, float), Range(min=0.1, max=MAX_TIMEOUT_SECONDS)),
        f"use a number of seconds from 0.1 to {MAX_TIMEOUT_SECONDS}",
    )
    return EngineKind(
        partial(_remote_entry, engine),
        {**options, Optional("timeout", default=timeout): seconds},
    )


def _remote_entry(engine: str, api_key_env: str = "", **options: Any) -> RemoteEntry:  # noqa: ANN401 - validated
    if api_key_env:
        try:
            options["api_key"] = _KEY(os.environ.get(api_key_env, "").strip())
        except probatio.Invalid as error:
            reason = "that environment variable holds no key; set it, or use api_key"
            raise probatio.Invalid(reason, path=["api_key_env"]) from error
    if engine == "elevenlabs" and "api_key" not in options:
        raise probatio.Invalid("missing; set it or api_key_env", path=["api_key"])
    return RemoteEntry(engine, **options)


def _require_extra(module: str, extra: str) -> None:
    if not find_spec(module):
        reason = f'not installed; run pip install ".[{extra}]"'
        raise probatio.Invalid(reason, path=["engine"])


def _sherpa_entry(model: str, folder: str, languages: tuple[str, ...]) -> SherpaEntry:
    _require_extra("sherpa_onnx", "sherpa")
    path = Path(os.path.expanduser(folder))  # noqa: PTH111 - Path's raises for an unknown user
    if not (path / "tokens.txt").is_file():
        reason = "no tokens.txt there; name the folder of an unpacked model"
        raise probatio.Invalid(reason, path=["folder"])
    return SherpaEntry(model, path, languages)


def _open_jtalk_entry() -> OpenJTalkEntry:
    _require_extra("pyopenjtalk", "japanese")
    return OpenJTalkEntry()


_STT_ENGINES = {
    "whisper": EngineKind(
        WhisperEntry,
        {Optional("model", default="base"): _one_of(WHISPER_MODELS), **_ANY_LANGUAGE},
    ),
    "sherpa": EngineKind(
        _sherpa_entry,
        {
            Optional("model", default="sense-voice"): _one_of(SHERPA_MODELS),
            _needed("folder", "~/models/sense-voice"): _TEXT,
            Required("languages", msg='missing; list the model\'s, as ["zh", "ja"]'): (
                _LANGUAGES
            ),
        },
    ),
    "openai": _remote(
        "openai",
        {
            _needed("url", "http://gpu-box:8000/v1"): _HTTP_URL,
            _needed("model", "whisper-large-v3"): _TEXT,
            **_KEYS,
            **_ANY_LANGUAGE,
        },
    ),
    "wyoming": _remote(
        "wyoming",
        {
            _needed("url", "tcp://gpu-box:10300"): _TCP_URL,
            Optional("model"): _TEXT,
            **_ANY_LANGUAGE,
        },
    ),
    "elevenlabs": _remote(
        "elevenlabs",
        {Optional("model", default="scribe_v2"): _TEXT, **_ELEVENLABS, **_ANY_LANGUAGE},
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
            _needed("url", "http://gpu-box:8880/v1"): _HTTP_URL,
            _needed("model", "kokoro"): _TEXT,
            Optional("voice", default="alloy"): _TEXT,
            Optional("format", default="wav"): _one_of(AUDIO_FORMATS),
            **_KEYS,
            **_ANY_LANGUAGE,
        },
    ),
    "wyoming": _remote(
        "wyoming",
        {
            _needed("url", "tcp://gpu-box:10200"): _TCP_URL,
            Optional("voice"): _TEXT,
            **_ANY_LANGUAGE,
        },
    ),
    "elevenlabs": _remote(
        "elevenlabs",
        {
            Optional("model", default="eleven_flash_v2_5"): _TEXT,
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
            Optional("url", default="http://127.0.0.1:50021"): _HTTP_URL,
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
