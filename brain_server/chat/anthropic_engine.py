"""Anthropic's Messages API."""

from collections.abc import AsyncGenerator
from typing import Any, override

import anthropic
import httpx2

from ..errors import EngineError
from .config import EndpointEntry
from .engine import Call, Prompt
from .http_engine import HttpEngine, Round, refusal
from .tools import parse_arguments
from .usage import Tokens

_MAX_TOKENS = 4096
_PIECES = ("text", "thinking", "signature", "partial_json")


class AnthropicEngine(HttpEngine):
    """Speaks `/v1/messages`, and marks the system prompt and the history as cached."""

    def __init__(self, entry: EndpointEntry) -> None:
        super().__init__(entry, {"X-Api-Key": entry.api_key or ""})
        self._client = anthropic.AsyncAnthropic(
            base_url=entry.url.rstrip("/").removesuffix("/v1"),
            api_key="replaced",
            max_retries=0,
            timeout=None,
            http_client=self._http,
        )

    @override
    def _body(self, prompt: Prompt) -> dict[str, Any]:
        messages = prompt.earlier_messages()
        if messages:
            messages[-1]["content"] = _cached(messages[-1]["content"])
        content: list[dict[str, Any]] = [{"type": "text", "text": prompt.message}]
        if image := prompt.image:
            source = {
                "type": "base64",
                "media_type": image.media_type,
                "data": image.data,
            }
            content.insert(0, {"type": "image", "source": source})
        tools = [tool.as_json("input_schema") for tool in prompt.tools]
        return ({"tools": tools} if tools else {}) | {
            "max_tokens": _MAX_TOKENS,
            "system": _cached(prompt.system),
            "messages": [*messages, {"role": "user", "content": content}],
        }

    @override
    async def _ask(self, body: dict[str, Any], answer: Round) -> AsyncGenerator[str]:
        blocks: dict[int, dict[str, Any]] = {}
        usage: dict[str, Any] = {}
        cut_short = True
        try:
            async with await self._client.post(
                "/v1/messages",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[Any],
            ) as events:
                async for event in events:
                    # The counts come with the first event, and are updated by the last.
                    if counts := event.get("message", event).get("usage"):
                        usage |= {key: each for key, each in counts.items() if each}
                        answer.tokens = Tokens.from_anthropic(usage)
                    match event["type"]:
                        case "content_block_start":
                            blocks[event["index"]] = event["content_block"]
                        case "content_block_delta":
                            block, delta = blocks[event["index"]], event["delta"]
                            for key in delta.keys() & _PIECES:
                                block[key] = (block.get(key) or "") + delta[key]
                            yield delta.get("text", "")
                        case "message_delta":
                            cut_short = (
                                event["delta"].get("stop_reason") == "max_tokens"
                            )
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            raise EngineError("cannot be reached, or broke off") from error
        except anthropic.APIStatusError as error:
            raise refusal(error.status_code, error.message) from error
        _conclude(answer, list(blocks.values()), cut_short=cut_short)

    @override
    def _result_messages(self, results: dict[str, str]) -> list[dict[str, Any]]:
        content = [
            {"type": "tool_result", "tool_use_id": call_id, "content": result}
            for call_id, result in results.items()
        ]
        return [{"role": "user", "content": content}]


def _conclude(answer: Round, blocks: list[dict[str, Any]], *, cut_short: bool) -> None:
    for block in blocks:
        if block["type"] == "tool_use":
            text = block.pop("partial_json", "") or ("" if cut_short else "{}")
            block["input"] = parse_arguments(text) or {}
            answer.calls[block["id"]] = Call(block["name"], text)
    # Thinking goes back whole, with its signature. Blank text is refused.
    content = [block for block in blocks if block.get("text", "x").strip()]
    answer.message = {"role": "assistant", "content": content}


def _cached(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
