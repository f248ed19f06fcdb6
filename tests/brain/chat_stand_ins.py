"""Scripted language models on loopback, and a real `Chat` that talks to them.

A script is a list of steps. A dict is sent as one event, an int is the HTTP status,
bytes are sent as they are, and a function is awaited with the request.
"""

import asyncio
import json
from dataclasses import dataclass

from aiohttp import web
from aiohttp.test_utils import TestServer

from brain_server.chat import build_chat
from brain_server.chat.types import Cue, Situation, ToolSpec, Words
from brain_server.config import load_config

TOOLS = tuple(
    ToolSpec(name, name, {"type": "object", "properties": {"name": {"type": "string"}}})
    for name in ("TurnOn", "TurnOff")
)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def says(*chunks):
    return [*(delta(content=chunk) for chunk in chunks), delta("stop")]


def piece(name=None, arguments=None, **fields):
    """One tool-call delta."""
    return delta(
        tool_calls=[{"function": {"name": name, "arguments": arguments}} | fields]
    )


def calls(tool, **arguments):
    return [piece(tool, json.dumps(arguments), index=0, id="c1"), delta("tool_calls")]


def block(index, start, *deltas):
    """The events of one content block of Anthropic's."""
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def claude_says(text, index=0):
    return block(
        index, {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    )


async def hang(_request):
    await asyncio.Event().wait()


async def break_off(request):
    request.transport.close()


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict
    port: int

    @property
    def message(self):
        return self.body["messages"][-1]["content"]


class Model:
    """Plays one script for each request, and the last one from then on."""

    def __init__(self, scripts):
        self.scripts = list(scripts)
        self.requests = []
        app = web.Application(client_max_size=2**24)
        app.router.add_post("/{path:.*}", self._answer)
        self.server = TestServer(app)

    def entry(self, role="chat", **options):
        options = {"url": str(self.server.make_url("/v1")), "model": "m"} | options
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in options.items())
        return f"[[{role}]]\n{''.join(lines)}"

    async def _answer(self, request):
        port = request.transport.get_extra_info("peername")[1]
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Seen(request.path, headers, await request.json(), port))
        script = self.scripts.pop(0) if self.scripts[1:] else self.scripts[0]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        for step in script:
            if isinstance(step, int):
                reason = f"refused: {self.requests[-1].message}"
                return web.json_response({"error": {"message": reason}}, status=step)
            await response.prepare(request)
            if isinstance(step, dict):
                name = f"event: {step['type']}\n" if "type" in step else ""
                await response.write(f"{name}data: {json.dumps(step)}\n\n".encode())
            elif isinstance(step, bytes):
                await response.write(step)
            else:
                await step(request)
        await response.prepare(request)
        if request.path.endswith("/completions") and not request.transport.is_closing():
            await response.write(b"data: [DONE]\n\n")
        return response


class Bench:
    """Starts models and chats, and stops them after the test."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack

    async def model(self, *scripts):
        model = Model(scripts)
        await self.stack.enter_async_context(model.server)
        return model

    def build(self, config=""):
        (file := self.folder / "config.toml").write_text(config)
        return build_chat(load_config(file), self.folder)

    async def chat(self, config=""):
        return await self.stack.enter_async_context(self.build(config))


class Home:
    """Runs tools, and keeps the calls."""

    def __init__(self, result="done"):
        self.calls, self.result = [], result

    async def __call__(self, name, arguments):
        self.calls.append((name, arguments))
        return self.result


def start(chat, text="Hello", *, home=None, committed=None, robot="a", **situation):
    situation = Situation(robot=robot, tools=TOOLS if home else (), **situation)
    return chat.reply(text, situation, committed=committed, run_tool=home)


async def remember(chat, robot, text, reply):
    await chat.remember(Situation(robot=robot), text, reply)


async def items(chat, *text, **options):
    return [item async for item in start(chat, *text, **options)]


async def ask(chat, *text, **options):
    return text_of(await items(chat, *text, **options))


def text_of(items):
    return "".join(item.text for item in items if isinstance(item, Words))


def cues_of(items):
    return [item for item in items if isinstance(item, Cue)]


async def eventually(check):
    async with asyncio.timeout(60):
        while not check():  # noqa: ASYNC110 - the state is another process's or a log's
            await asyncio.sleep(0.02)
