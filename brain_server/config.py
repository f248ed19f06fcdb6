"""The TOML file: for each role, a list of engines to try in order."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import probatio

from .chat.config import CHAT_SCHEMA, ChatEntry, McpEntry
from .chat.engine import CONTEXT_TOKENS
from .config_rules import describe, read_text, table
from .errors import StartupError
from .memory import MEMORY_SCHEMA, MemorySettings
from .speech.config import SPEECH_SCHEMA, HearingSettings, SttEntry, TtsEntry
from .vision.config import SIGHT_SCHEMA, SightSettings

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


def load_config(path: Path) -> Config:
    """Read a file, or raise `StartupError` with every mistake in it."""
    try:
        settings = _SCHEMA(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise StartupError(f"{path} is not valid TOML: {error}") from error
    except probatio.MultipleInvalid as error:
        mistakes = "".join(f"\n  {describe(mistake)}" for mistake in error.errors)
        raise StartupError(f"Please correct {path}:{mistakes}") from error
    if "persona" in settings:
        settings["persona"] = path.parent / os.path.expanduser(settings["persona"])  # noqa: PTH111 - Path's raises for an unknown user
    return Config(**settings)
