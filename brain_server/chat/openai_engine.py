"""Any server of OpenAI's chat completions: Ollama, vLLM, llama.cpp, OpenRouter."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from http import HTTPStatus
from typing import Any, override

import openai

from ..errors import EngineError
from .config import EndpointEntry
from .engine import Prompt, RefusalError
from .http_engine import HttpEngine, Round, refusal
from .openai_deltas import MessageDraft
from .usage import Tokens

_USAGE = {"stream_options": {"include_usage": True}}
_UNKNOWN_FIELD = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_CONTENT)


class OpenAiEngine(HttpEngine):
    """Speaks `/chat/completions`."""

    def __init__(self, entry: EndpointEntry) -> None:
        super().__init__(entry, {"Authorization": f"Bearer {entry.api_key}"})
        self._client = openai.AsyncOpenAI(
            base_url=entry.url,
            api_key="replaced",
            max_retries=0,
            timeout=None,
            http_client=self._http,
        )
        # Most servers count a stream's tokens only if asked, and some refuse to be.
        self._asks_for_usage = True

    @override
    def _body(self, prompt: Prompt) -> dict[str, Any]:
        content: object = prompt.message
        if image := prompt.image:
            url = f"data:{image.media_type};base64,{image.data}"
            content = [
                {"type": "text", "text": prompt.message},
                {"type": "image_url", "image_url": {"url": url}},
            ]
        messages = [
            {"role": "system", "content": prompt.system},
            *prompt.earlier_messages(),
            {"role": "user", "content": content},
        ]
        tools = [
            {"type": "function", "function": tool.as_json("parameters")}
            for tool in prompt.tools
        ]
        return ({"tools": tools} if tools else {}) | {"messages": messages}

    @override
    async def _ask(self, body: dict[str, Any], answer: Round) -> AsyncGenerator[str]:
        if self._asks_for_usage:
            try:
                async with aclosing(self._stream(_USAGE | body, answer)) as texts:
                    async for text in texts:
                        yield text
            except RefusalError as error:
                if error.status not in _UNKNOWN_FIELD:
                    raise
            else:
                self._asks_for_usage = answer.tokens is not None
                return
        async with aclosing(self._stream(body, answer)) as texts:
            async for text in texts:
                self._asks_for_usage = False
                yield text

    async def _stream(self, body: dict[str, Any], answer: Round) -> AsyncGenerator[str]:
        draft = MessageDraft(
            {tool["function"]["name"] for tool in body.get("tools", ())}
        )
        try:
            async with await self._client.post(
                "/chat/completions",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[Any],
            ) as chunks:
                async for chunk in chunks:
                    if usage := chunk.get("usage"):
                        answer.tokens = Tokens.from_openai(usage)
                    for choice in (chunk.get("choices") or ())[:1]:
                        if (text := draft.add(choice)) is not None:
                            yield text
        except openai.APIConnectionError as error:
            raise EngineError("cannot be reached, or broke off") from error
        except openai.APIError as error:
            status = getattr(error, "status_code", HTTPStatus.OK)
            raise refusal(status, error.message) from error
        answer.message, answer.calls = draft.finish()

    @override
    def _result_messages(self, results: dict[str, str]) -> list[dict[str, Any]]:
        return [
            {"role": "tool", "tool_call_id": call_id, "content": result}
            for call_id, result in results.items()
        ]
