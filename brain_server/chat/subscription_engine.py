"""A Claude subscription, through the Agent SDK and one Claude Code process a reply."""

import asyncio
import json
import tempfile
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import Any, cast, override

import claude_agent_sdk as sdk

from ..errors import EngineError
from .config import SubscriptionEntry
from .engine import MAX_ROUNDS, Call, ChatEngine, Prompt, RefusalError
from .types import ToolSpec
from .usage import Tokens

_SERVER = "robot"
# The SDK can add to the environment but not take from it; empty counts as unset.
_ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "",  # Either of these would bill an API account instead.
    "ANTHROPIC_AUTH_TOKEN": "",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "ENABLE_TOOL_SEARCH": "false",
}
_WAITING_EVENTS = 64

# None ends the reply.
type _Events = asyncio.Queue[str | Call | Exception | None]


class SubscriptionEngine(ChatEngine):
    """Claude Code with our prompt and our tools, and none of its own."""

    starts_early = False

    def __init__(self, entry: SubscriptionEntry) -> None:
        model = entry.model or "subscription"
        super().__init__(
            "the Claude subscription", model, entry.timeout, takes_tools=True
        )
        self._entry = entry
        self._runs: set[asyncio.Task[None]] = set()

    @override
    async def converse(self, prompt: Prompt) -> AsyncGenerator[str | Call]:
        events: _Events = asyncio.Queue(_WAITING_EVENTS)
        run = asyncio.create_task(self._run(prompt, events))
        self._runs.add(run)
        run.add_done_callback(self._runs.discard)
        try:
            while (event := await events.get()) is not None:
                if isinstance(event, Exception):
                    raise event
                yield event
        finally:
            # The process may take seconds to end, which the listener need not wait for.
            run.cancel()

    @override
    async def close(self) -> None:
        for run in self._runs:
            if not run.cancelling():
                run.cancel()
        await asyncio.gather(*self._runs, return_exceptions=True)

    async def _run(self, prompt: Prompt, events: _Events) -> None:
        try:
            # An empty folder has no project files to be read. The system prompt
            # describes the home, so it stays off the command line, which all can see.
            with tempfile.TemporaryDirectory() as folder:
                system = Path(folder, "system.txt")
                await asyncio.to_thread(system.write_text, prompt.system, "utf-8")
                await self._query(prompt, system, events)
        except sdk.ClaudeSDKError as error:
            await events.put(RefusalError("could not run Claude Code", str(error)))
        except Exception as error:  # noqa: BLE001 - raised again by the reader
            await events.put(error)

    async def _query(self, prompt: Prompt, system: Path, events: _Events) -> None:
        tools = [_relayed(tool, events) for tool in prompt.tools]
        options = sdk.ClaudeAgentOptions(
            model=self._entry.model,
            cli_path=self._entry.command,
            cwd=system.parent,
            env=_ENVIRONMENT,
            system_prompt={"type": "file", "path": str(system)},
            tools=[],
            setting_sources=[],
            strict_mcp_config=True,
            mcp_servers={_SERVER: sdk.create_sdk_mcp_server(_SERVER, tools=tools)},
            allowed_tools=[f"mcp__{_SERVER}"],
            permission_mode="dontAsk",
            verbatim_prompts=True,  # Else "@/etc/passwd" in a message reads that file.
            extra_args={"no-session-persistence": None},
            thinking={"type": "disabled"},
            max_turns=MAX_ROUNDS,
            include_partial_messages=True,
            stderr=lambda _line: None,  # It may quote the conversation.
        )
        query = sdk.query(prompt=_with_history(prompt), options=options)
        async with aclosing(cast("AsyncGenerator[sdk.Message]", query)) as messages:
            async for message in messages:
                if isinstance(message, sdk.ResultMessage) and message.usage:
                    self.spent(Tokens.from_anthropic(message.usage))
                match message:
                    case sdk.StreamEvent(
                        event={"type": "content_block_delta"} as event
                    ):
                        await events.put(event["delta"].get("text", ""))
                    case sdk.AssistantMessage(error=str(kind)):
                        await events.put(EngineError(f"answered with {kind}"))
                    case sdk.ResultMessage(is_error=True):
                        failure = RefusalError(
                            "ended in an error", message.result or ""
                        )
                        await events.put(failure)
                    case sdk.ResultMessage():
                        await events.put(None)
                        return
        await events.put(EngineError("ended without a result"))


def _relayed(tool: ToolSpec, events: _Events) -> sdk.SdkMcpTool[Any]:
    async def handle(arguments: dict[str, Any]) -> dict[str, Any]:
        await events.put(call := Call(tool.name, json.dumps(arguments)))
        return {"content": [{"type": "text", "text": await call.result}]}

    # Without both of these keys the SDK takes a schema for a list of parameters.
    schema = {"type": "object", "properties": {}} | tool.parameters
    return sdk.SdkMcpTool(tool.name, tool.description, schema, handle)


def _with_history(prompt: Prompt) -> str:
    if not prompt.history:
        return prompt.message
    earlier = json.dumps(prompt.earlier_messages(), ensure_ascii=False)
    return f"The conversation so far: {earlier}\n\n{prompt.message}"
