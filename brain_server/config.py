"""The TOML file: for each role, a list of engines to try in order."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import probatio

from .errors import StartupError
from .speech.catalog import (
    DEFAULT_VOICE,
    VOICE_NAME,
    WHISPER_LANGUAGES,
    WHISPER_MODELS,
)


@dataclass(frozen=True)
class WhisperEntry:
    """A local Whisper model and the languages that it is used for."""

    model: str
    languages: tuple[str, ...]


@dataclass(frozen=True)
class PiperEntry:
    """A local Piper voice."""

    voice: str


@dataclass(frozen=True)
class Config:
    """What the user listed. Languages that no entry serves keep their defaults."""

    stt: tuple[WhisperEntry, ...] = ()
    tts: tuple[PiperEntry, ...] = ()


def load_config(path: Path) -> Config:
    """Read a file, or raise `StartupError` with every mistake in it."""
    try:
        roles = _SCHEMA(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise StartupError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise StartupError(f"{path} is not UTF-8: save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise StartupError(f"{path} is not valid TOML: {error}") from error
    except probatio.MultipleInvalid as error:
        mistakes = "".join(f"\n  {_describe(mistake)}" for mistake in error.errors)
        raise StartupError(f"Please correct {path}:{mistakes}") from error
    return Config(
        stt=tuple(
            WhisperEntry(entry["model"], tuple(entry["languages"]))
            for entry in roles.get("stt", ())
        ),
        tts=tuple(PiperEntry(entry["voice"]) for entry in roles.get("tts", ())),
    )


def _describe(mistake: probatio.Invalid) -> str:
    key = "".join(
        f"[{step}]" if isinstance(step, int) else f".{step}" for step in mistake.path
    )
    return f"{key.removeprefix('.')}: {mistake.msg}"


def _refuse(reason: str) -> Callable[[object], NoReturn]:
    def refuse(_value: object) -> NoReturn:
        raise probatio.Invalid(reason)

    return refuse


def _role(name: str, engine: str, options: dict[Any, Any]) -> object:
    known = ", ".join(["engine", *map(str, options)])
    fix = f'write engine = "{engine}"'
    local_entry = probatio.Schema(
        {
            probatio.Required("engine", msg=f"missing; {fix}"): probatio.In(
                [engine], msg=f"no such engine; {fix}"
            ),
            **options,
            str: _refuse(f"no such key; the keys of [[{name}]] are {known}"),
        }
    )

    def entry(value: dict[str, object]) -> object:
        if "url" in value:
            raise probatio.Invalid(
                "remote engines are not available yet; remove this entry", path=["url"]
            )
        return local_entry(value)

    return probatio.All(
        probatio.Msg([dict], f"start each entry with [[{name}]], in double brackets"),
        [entry],
    )


_WHISPER_OPTIONS = {
    probatio.Optional("model", default="base"): probatio.In(
        WHISPER_MODELS, msg=f"use one of {', '.join(WHISPER_MODELS)}"
    ),
    probatio.Optional("languages", default=list(WHISPER_LANGUAGES)): probatio.Msg(
        probatio.All([probatio.In(WHISPER_LANGUAGES)], probatio.Length(min=1)),
        'use a list of Whisper\'s language codes, such as ["en", "ja"]',
    ),
}
_PIPER_OPTIONS = {
    probatio.Optional("voice", default=DEFAULT_VOICE): probatio.Msg(
        probatio.Match(VOICE_NAME), f'use a Piper voice name, such as "{DEFAULT_VOICE}"'
    ),
}
_SCHEMA = probatio.Schema(
    {
        "stt": _role("stt", "whisper", _WHISPER_OPTIONS),
        "tts": _role("tts", "piper", _PIPER_OPTIONS),
        **dict.fromkeys(
            ("chat", "memory", "vision"),
            _refuse("this role is not available yet; remove its entries"),
        ),
        str: _refuse("no such key; the file holds only [[stt]] and [[tts]] entries"),
    }
)
