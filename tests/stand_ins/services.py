"""OpenAI-compatible hearing, chat and speech, with set delays and set answers.

`PUT /script` sets what they do and clears `GET /requests`.
"""

import asyncio
import io
import json
import re
import socket
import time
import wave
from dataclasses import dataclass, field

import numpy as np
from aiohttp import web

RATE = 24_000
# A brisk voice, which leaves the least time to make the next phrase.
SECONDS_PER_CHARACTER = 0.06
TONE = (8000 * np.sin(2 * np.pi * 700 * np.arange(60 * RATE) / RATE)).astype("<i2")


@dataclass
class Script:
    stt_seconds: float = 0.2
    first_token_seconds: float = 0.3
    tokens_per_second: float = 40
    tts_seconds: float = 0.1
    transcript: str = "Could you help me plan the weekend?"
    reply: str = "Sure, I can help with that. Let us start with Saturday morning."
    # The name of a tool to call before replying.
    tool: str | None = None
    # The services, of "stt", "chat" and "tts", that answer with an error.
    failing: list[str] = field(default_factory=list)


class Services:
    def __init__(self):
        self.script = Script()
        self.requests = {"stt": [], "chat": [], "tts": []}

    async def set_script(self, request):
        self.script = Script(**await request.json())
        self.requests = {name: [] for name in self.requests}
        return web.Response()

    async def get_requests(self, request):
        return web.json_response(self.requests)

    async def transcribe(self, request):
        self.note("stt", len(await request.read()))
        await asyncio.sleep(self.script.stt_seconds)
        return web.json_response({"text": self.script.transcript})

    async def speak(self, request):
        body = await request.json()
        self.note("tts", body["input"])
        await asyncio.sleep(self.script.tts_seconds)
        pcm = TONE[: round(len(body["input"]) * SECONDS_PER_CHARACTER * RATE)]
        file = io.BytesIO()
        with wave.open(file, "wb") as wav:
            wav.setparams((1, 2, RATE, 0, "NONE", ""))
            wav.writeframes(pcm.tobytes())
        return web.Response(body=file.getvalue(), content_type="audio/wav")

    async def chat(self, request):
        script, messages = self.script, (await request.json())["messages"]
        self.note("chat", messages)
        due = time.monotonic() + script.first_token_seconds
        if script.tool and messages[-1]["role"] != "tool":
            function = {"name": script.tool, "arguments": '{"name": "lamp"}'}
            call = {"index": 0, "id": "a", "type": "function", "function": function}
            deltas, reason = [{"tool_calls": [call]}], "tool_calls"
        else:
            # Each word and each mark is a token.
            tokens = re.findall(r"\s*(?:\w+|\S)", script.reply)
            deltas, reason = [{"content": token} for token in tokens], "stop"
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for delta in deltas:
            await asyncio.sleep(due - time.monotonic())
            await response.write(_chunk(delta, None))
            due += 1 / script.tokens_per_second
        await response.write(_chunk({}, reason) + b"data: [DONE]\n\n")
        return response

    def note(self, service, what):
        self.requests[service].append(what)
        if service in self.script.failing:
            raise web.HTTPInternalServerError


def _chunk(delta, finish_reason):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    chunk = {"id": "c", "object": "chat.completion.chunk", "choices": [choice]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


def main():
    services, app = Services(), web.Application(client_max_size=8 << 20)
    app.add_routes(
        [
            web.put("/script", services.set_script),
            web.get("/requests", services.get_requests),
            web.post("/v1/audio/transcriptions", services.transcribe),
            web.post("/v1/audio/speech", services.speak),
            web.post("/v1/chat/completions", services.chat),
        ]
    )
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)  # noqa: T201 - read by the parent
    web.run_app(
        app, sock=listener, print=None, access_log=None, handler_cancellation=True
    )


if __name__ == "__main__":
    main()
