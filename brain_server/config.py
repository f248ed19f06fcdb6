"""The TOML file: for each role, a list of engines to try in order."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import probatio

from .chat.config import CHAT_SCHEMA, ChatEntry, McpEntry
from .chat.engine import CONTEXT_TOKENS
from .config_rules import describe, read_text, table
from .errors import StartupError
from .memory import MEMORY_SCHEMA, MemorySettings
from .speech.config import SPEECH_SCHEMA, HearingSettings, SttEntry, TtsEntry
from .vision.config import SIGHT_SCHEMA, SightSettings

FILE_NAME = "config.toml"
_SCHEMA = table("the file", CHAT_SCHEMA | MEMORY_SCHEMA | SPEECH_SCHEMA | SIGHT_SCHEMA)


@dataclass(frozen=True)
class Config:
    """What the user listed. Languages that no entry serves keep their defaults."""

    stt: tuple[SttEntry, ...] = ()
    tts: tuple[TtsEntry, ...] = ()
    hearing: HearingSettings = field(default_factory=HearingSettings)
    chat: tuple[ChatEntry, ...] = ()
    memory: tuple[ChatEntry, ...] = ()
    remembering: MemorySettings = field(default_factory=MemorySettings)
    vision: tuple[ChatEntry, ...] = ()
    sight: SightSettings = field(default_factory=SightSettings)
    mcp: tuple[McpEntry, ...] = ()
    persona: Path | None = None
    place: str = ""
    time_zone: str | None = None
    context_tokens: int = CONTEXT_TOKENS
    child_safe: bool = False
    help_line: str = ""


def find_config(given: Path | None, data_dir: Path) -> Config:
    """Read the given file, or the folder's own if it has one."""
    path = given or data_dir / FILE_NAME
    return load_config(path) if given or path.exists() else Config()


def load_config(path: Path) -> Config:
    """Read a file, or raise `StartupError` with every mistake in it."""
    return check_config(read_toml(path), path)


def read_toml(path: Path) -> dict[str, Any]:
    """Return a file's unchecked settings, or raise `StartupError`."""
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise StartupError(f"{path} is not valid TOML: {error}") from error


def check_config(written: dict[str, Any], path: Path) -> Config:
    """Return the config that a file's settings describe, or raise `StartupError`."""
    try:
        settings = _SCHEMA(written)
    except probatio.MultipleInvalid as error:
        mistakes = "".join(f"\n  {describe(mistake)}" for mistake in error.errors)
        raise StartupError(f"Please correct {path}:{mistakes}") from error
    if "persona" in settings:
        settings["persona"] = path.parent / os.path.expanduser(settings["persona"])  # noqa: PTH111 - Path's raises for an unknown user
    return Config(**settings)
