"""From the config to a `Chat`. Each SDK is imported only if an entry needs it."""
# ruff: noqa: PLC0415

from pathlib import Path
from typing import TYPE_CHECKING

from ..config_rules import read_text
from ..errors import StartupError
from .built_in_engine import BuiltInEngine
from .config import AnthropicEntry, ChatEntry, OpenAiEntry, SubscriptionEntry
from .engine import ChatEngine
from .fallback import EngineList
from .history import History
from .prompts import DEFAULT_PERSONA
from .service import Chat

if TYPE_CHECKING:
    from ..config import Config

MAX_PERSONA_CHARACTERS = 50_000


def build_chat(config: Config, data_dir: Path) -> Chat:
    """Return the chat, or raise `StartupError`. Call it before serving: it blocks."""
    mcp_servers = []
    for number, entry in enumerate(config.mcp):
        from .mcp_server import McpServer

        mcp_servers.append(McpServer(entry, f"The MCP server mcp[{number}]"))
    return Chat(
        persona=_read_persona(config.persona, data_dir),
        engines=EngineList([*map(_engine, config.chat)] or [BuiltInEngine()]),
        vision=EngineList([*map(_engine, config.vision)]),
        history=History(data_dir / "history.sqlite3"),
        mcp_servers=mcp_servers,
        place=config.place,
        time_zone=config.time_zone,
    )


def _engine(entry: ChatEntry) -> ChatEngine:
    match entry:
        case OpenAiEntry():
            from .openai_engine import OpenAiEngine

            return OpenAiEngine(entry)
        case AnthropicEntry():
            from .anthropic_engine import AnthropicEngine

            return AnthropicEngine(entry)
        case SubscriptionEntry():
            from .subscription_engine import SubscriptionEngine

            return SubscriptionEngine(entry)


def _read_persona(named: Path | None, data_dir: Path) -> str:
    found = (data_dir / name for name in ("persona.md", "persona.txt"))
    if not (file := named or next(filter(Path.exists, found), None)):
        return DEFAULT_PERSONA
    try:
        persona = read_text(file).strip()
    except StartupError as error:
        raise StartupError(f"persona: {error}") from error
    if len(persona) > MAX_PERSONA_CHARACTERS:
        raise StartupError(
            f"persona: shorten {file} to {MAX_PERSONA_CHARACTERS} characters at most"
        )
    return persona or DEFAULT_PERSONA
