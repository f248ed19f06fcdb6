"""The tools of one MCP server that the user lists."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.oauth import BearerAuth
from mcp.types import TextContent, Tool

from .config import McpEntry
from .types import ToolRunner, ToolSpec

_LOGGER = logging.getLogger(__name__)

# `npx` and `uvx` download the server on first use.
CONNECT_SECONDS = 60
LIST_SECONDS = 10
REFRESH_SECONDS = 60
FIRST_RETRY_SECONDS = 1
MAX_TOOLS = 64
_MAX_NAME_LENGTH = 48


class McpServer:
    """Offers tools only while it is connected, so no reply waits for a connection."""

    def __init__(self, entry: McpEntry, label: str) -> None:
        self._entry, self._label = entry, label
        self.tools: list[tuple[ToolSpec, ToolRunner]] = []
        self._in_doubt = asyncio.Event()
        self._outage_logged = False
        self._retry_seconds = FIRST_RETRY_SECONDS

    async def run(self) -> None:
        """Stay connected until cancelled."""
        # What a server prints may quote the conversation, so it stays out of our log.
        with Path(os.devnull).open("w") as discard:  # noqa: ASYNC230 - not a disk file
            while True:
                try:
                    await self._serve(discard)
                except* Exception as errors:  # noqa: BLE001 - any fault is an outage
                    self._log_outage(errors)
                await asyncio.sleep(self._retry_seconds)
                self._retry_seconds = min(2 * self._retry_seconds, REFRESH_SECONDS)

    def _log_outage(self, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if not self._outage_logged:
            self._outage_logged = True
            _LOGGER.warning(
                "%s is not answering (%s); trying again in the background",
                self._label,
                type(error).__name__,
            )

    def _client(self, errors: TextIO) -> Client:
        entry = self._entry
        if entry.url:
            auth = BearerAuth(entry.api_key) if entry.api_key else None
            return Client(entry.url, auth=auth)
        program = StdioServerParameters(
            command=entry.command, args=entry.args, env=entry.env
        )
        return Client(stdio_client(program, errors))

    async def _serve(self, errors: TextIO) -> None:
        async with (
            asyncio.timeout(CONNECT_SECONDS) as connecting,
            self._client(errors) as client,
        ):
            connecting.reschedule(None)
            try:
                await self._refresh(client)
                _LOGGER.info("%s offers %d tools", self._label, len(self.tools))
                self._outage_logged = False
                while True:
                    try:
                        await asyncio.wait_for(self._in_doubt.wait(), REFRESH_SECONDS)
                    except TimeoutError:
                        self._retry_seconds = FIRST_RETRY_SECONDS
                    await self._refresh(client)
            finally:
                self.tools = []

    async def _refresh(self, client: Client) -> None:
        self._in_doubt.clear()
        listed: list[Tool] = []
        cursor = None
        async with asyncio.timeout(LIST_SECONDS):
            while len(listed) < MAX_TOOLS:
                page = await client.list_tools(cursor=cursor, cache_mode="refresh")
                listed += self._allowed(page.tools)
                if not (cursor := page.next_cursor):
                    break
        self.tools = [self._offer(client, tool) for tool in listed[:MAX_TOOLS]]

    def _allowed(self, tools: list[Tool]) -> Iterator[Tool]:
        wanted = self._entry.tools
        return (tool for tool in tools if wanted is None or tool.name in wanted)

    def _offer(self, client: Client, tool: Tool) -> tuple[ToolSpec, ToolRunner]:
        async def run(_name: str, arguments: dict[str, Any]) -> object:
            try:
                result = await client.call_tool(tool.name, arguments)
            except BaseException:
                self._in_doubt.set()
                raise
            texts = [
                part.text for part in result.content if isinstance(part, TextContent)
            ]
            value = "\n".join(texts) or result.structured_content
            return {"error": value} if result.is_error else value

        # MCP allows names that the vendors refuse.
        name = re.sub(r"[^A-Za-z0-9_-]", "_", tool.name)[:_MAX_NAME_LENGTH]
        return ToolSpec(name, tool.description or "", tool.input_schema), run
