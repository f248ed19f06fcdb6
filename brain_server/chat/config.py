"""The config file's entries for language models and MCP servers, and the persona."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import probatio
from probatio import All, Match, Msg, Optional, Required

from ..config_rules import (
    HTTP_URL,
    KEYS,
    TEXT,
    EngineKind,
    entries,
    needed,
    require_extra,
    role,
    seconds,
    table,
    with_key,
)

MAX_TIMEOUT_SECONDS = 120
MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS = 4096, 1_000_000
_ANTHROPIC_URL = "https://api.anthropic.com"


@dataclass(frozen=True)
class EndpointEntry:
    """A model behind an HTTP API. `extra` is added to every request's body."""

    url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 10
    tools: bool = True
    extra: dict[str, Any] = field(default_factory=dict)


class OpenAiEntry(EndpointEntry):
    """A server of OpenAI's chat completions."""


class AnthropicEntry(EndpointEntry):
    """A server of Anthropic's messages."""


@dataclass(frozen=True)
class SubscriptionEntry:
    """Claude Code, as the Agent SDK bundles it or as `command` names it."""

    model: str | None = None
    command: str | None = None
    timeout: float = 45


@dataclass(frozen=True)
class McpEntry:
    """An MCP server at a `url`, or started by a `command`, and its allowed tools."""

    url: str = ""
    api_key: str | None = field(default=None, repr=False)
    command: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    tools: list[str] | None = None


type ChatEntry = OpenAiEntry | AnthropicEntry | SubscriptionEntry


def _endpoint[E](kind: Callable[..., E], /, **options: Any) -> E:  # noqa: ANN401 - validated
    try:
        _ = urlsplit(options["url"]).port
    except ValueError as error:
        raise probatio.Invalid("correct the host or port", path=["url"]) from error
    return kind(**with_key(options, required=options["url"] == _ANTHROPIC_URL))


def _subscription(**options: Any) -> SubscriptionEntry:  # noqa: ANN401 - validated
    require_extra("claude_agent_sdk", "subscription")
    return SubscriptionEntry(**options)


def _mcp_entry(value: dict[str, Any]) -> McpEntry:
    if "url" in value:
        return _endpoint(McpEntry, **_REMOTE_MCP(value))
    return McpEntry(**_LOCAL_MCP(value))


def _json_table(value: object) -> object:
    try:
        return json.loads(json.dumps(probatio.Schema(dict)(value), allow_nan=False))
    except (TypeError, ValueError, probatio.Invalid) as error:
        fix = "use a table of JSON values, such as { temperature = 0.5 }"
        raise probatio.Invalid(fix) from error


def _time_zone(name: object) -> str:
    try:
        return ZoneInfo(str(name)).key
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise probatio.Invalid('use a zone\'s name, such as "Asia/Tokyo"') from error


_TIMEOUT = {"timeout": seconds(MAX_TIMEOUT_SECONDS)}
_BASE_URL = All(
    HTTP_URL,
    Msg(
        Match(r"(?!.*/(chat/completions|messages)/?\Z)"),
        'leave out the route, so that the address ends like "/v1"',
    ),
)


def _endpoints(options: dict[Any, Any]) -> dict[str, EngineKind]:
    shared = {**KEYS, **_TIMEOUT, **options, "extra": _json_table}
    openai = {
        needed("url", "http://127.0.0.1:11434/v1"): _BASE_URL,
        needed("model", "qwen3:8b"): TEXT,
    }
    anthropic = {
        Optional("url", default=_ANTHROPIC_URL): _BASE_URL,
        needed("model", "claude-haiku-4-5"): TEXT,
    }
    return {
        "openai": EngineKind(partial(_endpoint, OpenAiEntry), openai | shared),
        "anthropic": EngineKind(partial(_endpoint, AnthropicEntry), anthropic | shared),
    }


_CHAT_ENDPOINTS = _endpoints({"tools": Msg(bool, "use true or false")})
# What may be chosen over the network: never an engine that runs a program.
CHOSEN_ENTRY = probatio.Schema(role("chat", _CHAT_ENDPOINTS))
_ALLOWED_TOOLS = {"tools": Msg([str], 'use a list of names, such as ["search"]')}
_REMOTE_MCP = table(
    "[[mcp]] with a url",
    {
        "url": Msg(
            Match(r"https?://[^\s/]\S*\Z"),
            'use the server\'s address, such as "http://127.0.0.1:8000/mcp"',
        ),
        **KEYS,
        **_ALLOWED_TOOLS,
    },
)
_LOCAL_MCP = table(
    "[[mcp]] with a command",
    {
        Required("command", msg="missing; give a command to run, or a url"): Msg(
            TEXT, 'use the program alone, such as "uvx", and put the rest in args'
        ),
        "args": Msg([str], 'use a list of strings, such as ["mcp-server-time"]'),
        "env": Msg({str: str}, 'use a table of strings, such as { TZ = "UTC" }'),
        **_ALLOWED_TOOLS,
    },
)
_SUBSCRIPTION = EngineKind(_subscription, {"model": TEXT, "command": TEXT, **_TIMEOUT})

CHAT_SCHEMA: dict[Any, Any] = {
    "persona": Msg(Match(r"[^\0\n]+\Z"), 'use a file\'s name, such as "persona.md"'),
    "place": TEXT,
    "time_zone": _time_zone,
    "context_tokens": Msg(
        All(int, probatio.Range(MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS)),
        f"use a whole number from {MIN_CONTEXT_TOKENS} to {MAX_CONTEXT_TOKENS}",
    ),
    "child_safe": Msg(bool, "use true or false"),
    "help_line": Msg(
        Match(r"\S.{0,299}\Z"), 'use one short sentence, such as "Call 116 123."'
    ),
    "chat": role("chat", _CHAT_ENDPOINTS | {"subscription": _SUBSCRIPTION}),
    "memory": role("memory", _endpoints({}) | {"subscription": _SUBSCRIPTION}),
    "vision": role("vision", _endpoints({})),
    "mcp": entries("mcp", _mcp_entry),
}
