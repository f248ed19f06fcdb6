"""From the config to a `Chat`. Each SDK is imported only if an entry needs it."""
# ruff: noqa: PLC0415

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..clock import Clock
from ..config_rules import read_text
from ..errors import StartupError
from ..life import Life
from ..memory import Memory
from .budget import PERSONA
from .choice import ModelChoice
from .config import (
    AnthropicEntry,
    ChatEntry,
    EndpointEntry,
    SubscriptionEntry,
)
from .engine import CONTEXT_TOKENS, ChatEngine
from .fallback import EngineList
from .prompts import DEFAULT_PERSONA
from .service import Chat
from .tokens import count_tokens
from .usage import OnUsage, Tokens, Usage

if TYPE_CHECKING:
    from ..config import Config


def build_chat(config: Config, data_dir: Path) -> Chat:
    """Return the chat, or raise `StartupError`. Call it before serving: it blocks."""
    return build_chat_and_choice(config, data_dir)[0]


def build_chat_and_choice(config: Config, data_dir: Path) -> tuple[Chat, ModelChoice]:
    """Return the chat, and the means to change its first model while it runs."""
    mcp_servers = []
    for number, entry in enumerate(config.mcp):
        from .mcp_server import McpServer

        mcp_servers.append(McpServer(entry, f"The MCP server mcp[{number}]"))

    def record(usage: Usage) -> None:
        memory.ledger.record(
            usage.role,
            usage.model,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cached_tokens=usage.cached_tokens,
        )

    roles = {
        role: build_engines(getattr(config, role), role, record, config.context_tokens)
        for role in ("chat", "memory", "vision")
    }
    choice = ModelChoice(
        data_dir, roles["chat"], partial(_metered, role="chat", on_usage=record)
    )
    clock = Clock(config.time_zone)
    memory = Memory(
        config.remembering, data_dir, model=roles["memory"] or None, now=clock.now
    )
    chat = Chat(
        config,
        persona=read_persona(config, data_dir),
        roles=roles,
        memory=memory,
        life=Life(memory, clock, data_dir),
        clock=clock,
        mcp_servers=mcp_servers,
    )
    return chat, choice


def build_engines(
    entries: Sequence[ChatEntry],
    role: str,
    on_usage: OnUsage,
    context_tokens: int = CONTEXT_TOKENS,
) -> EngineList:
    """Return a role's engines, each of which reports what its requests cost."""
    engines = [_metered(entry, role, on_usage) for entry in entries]
    return EngineList(engines, context_tokens, [*map(key_of, entries)])


def key_of(entry: ChatEntry | EndpointEntry) -> str | None:
    """Return an entry's secret, if it has one."""
    return entry.api_key if isinstance(entry, EndpointEntry) else None


def _metered(
    entry: ChatEntry | EndpointEntry, role: str, on_usage: OnUsage
) -> ChatEngine:
    def report(model: str, tokens: Tokens) -> None:
        on_usage(Usage(role, model, tokens.input, tokens.cached, tokens.output))

    engine = build_engine(entry)
    engine.spent = partial(report, engine.model)
    return engine


def build_engine(entry: ChatEntry | EndpointEntry) -> ChatEngine:
    """Return an entry's engine, which its caller must close."""
    match entry:
        case AnthropicEntry():
            from .anthropic_engine import AnthropicEngine

            return AnthropicEngine(entry)
        case EndpointEntry():
            from .openai_engine import OpenAiEngine

            return OpenAiEngine(entry)
        case SubscriptionEntry():
            from .subscription_engine import SubscriptionEngine

            return SubscriptionEngine(entry)


def read_persona(config: Config, data_dir: Path) -> str:
    """Return the character's description, or raise `StartupError`."""
    found = (data_dir / name for name in ("persona.md", "persona.txt"))
    if not (file := config.persona or next(filter(Path.exists, found), None)):
        return DEFAULT_PERSONA
    try:
        persona = read_text(file).strip()
    except StartupError as error:
        raise StartupError(f"persona: {error}") from error
    if (tokens := count_tokens(persona)) > config.context_tokens * PERSONA:
        raise StartupError(
            f"persona: shorten {file}, which takes over a third of the context, "
            f"or set context_tokens = {math.ceil(tokens / PERSONA)}"
        )
    return persona or DEFAULT_PERSONA
