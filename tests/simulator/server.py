"""A server that does nothing but what a test tells it to."""

import asyncio
import hashlib
import itertools
import json

import av
import numpy as np
from aiohttp import WSMsgType, web

HELLO = {"type": "hello", "transport": "websocket", "session_id": "s1"}
FRAME_BYTES = 38_400


def tone(seconds, rate, hertz=700):
    phase = 2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate
    return (8000 * np.sin(phase)).astype(np.int16)


def opus_tone(frames, frame_ms=60):
    encoder = av.CodecContext.create("libopus", "w")
    encoder.sample_rate, encoder.layout, encoder.format = 24_000, "mono", "s16"
    encoder.options = {"frame_duration": str(frame_ms)}
    samples = tone(frames * frame_ms / 1000, 24_000)[np.newaxis]
    frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
    frame.sample_rate = 24_000
    return [bytes(packet) for packet in encoder.encode(frame)]


def loud_frames(packets):
    decoder = av.CodecContext.create("libopus", "r")
    decoder.layout = "mono"
    frames = [frame for each in packets for frame in decoder.decode(av.Packet(each))]
    return sum(1 for frame in frames if frame.to_ndarray().std() > 200)


def numbered_frames(count):
    """Return an avatar set whose frames are each filled with their index."""
    return b"".join(bytes([index]) * FRAME_BYTES for index in range(count))


class ScriptedServer:
    def __init__(self):
        self.hello = dict(HELLO)
        self.refusal = None
        self.ota_status = 200
        self.ota_reply = None
        self.ota_requests = []
        self.handshakes = []
        self.close_codes = []
        self.socket = None
        self.events = []  # JSON messages and Opus packets, in order of arrival
        self.on_message = None
        self.photos = []
        self.photo_gate = asyncio.Event()
        self.photo_gate.set()
        self.avatar = b""
        self.avatar_gate = asyncio.Event()
        self.avatar_gate.set()
        self.spoken = []
        self.misheard = []
        self.url = None
        self._ids = itertools.count(1)
        self._arrived = asyncio.Condition()
        self.app = web.Application()
        self.app.add_routes(
            [
                web.post("/ota", self._ota),
                web.get("/ws", self._session),
                web.post("/photo", self._photo),
                web.get("/avatar", self._avatar),
                web.post("/tts", self._tts),
                web.post("/stt", self._stt),
            ]
        )

    @property
    def websocket_url(self):
        return f"{self.url.replace('http', 'ws')}/ws"

    @property
    def audio(self):
        return [event for event in self.events if isinstance(event, bytes)]

    def received(self, **fields):
        return [
            event
            for event in self.events
            if isinstance(event, dict) and fields.items() <= event.items()
        ]

    async def expect(self, **fields):
        return (await self._wait_for(lambda: self.received(**fields)))[-1]

    async def send(self, kind, **fields):
        await self.socket.send_json({"type": kind, "session_id": "s1", **fields})

    async def post(self, method, params, request_id=None):
        request_id = request_id or next(self._ids)
        request = {"jsonrpc": "2.0", "id": request_id, "method": method}
        await self.send("mcp", payload=request | {"params": params})
        return request_id

    def replies(self, request_id):
        payloads = [message["payload"] for message in self.received(type="mcp")]
        return [payload for payload in payloads if payload["id"] == request_id]

    async def reply(self, request_id):
        return (await self._wait_for(lambda: self.replies(request_id)))[0]

    async def request(self, method, **params):
        return await self.reply(await self.post(method, params))

    async def start_call(self, tool, **arguments):
        params = {"name": f"self.{tool}", "arguments": arguments}
        return await self.post("tools/call", params)

    async def call(self, tool, **arguments):
        """Return the tool's parsed result, or the error object."""
        reply = await self.reply(await self.start_call(tool, **arguments))
        return reply.get("error") or json.loads(reply["result"]["content"][0]["text"])

    async def settle(self):
        """Wait until the main loop has done all that was sent so far."""
        await self.call("get_device_status")

    async def allow_photos(self):
        vision = {"url": f"{self.url}/photo", "token": "photo-token"}
        await self.request("initialize", capabilities={"vision": vision})

    async def start_speech(self, frames=0):
        await self.send("tts", state="start")
        await self.settle()
        await self.send_audio(opus_tone(frames) if frames else [])

    async def send_audio(self, packets):
        for packet in packets:
            await self.socket.send_bytes(packet)

    async def load_avatar(self, mode, data, /, **overrides):
        await self.request_avatar(mode, data, **overrides)
        return await self.expect(type="avatar_set_loaded")

    async def request_avatar(self, mode, data, /, **overrides):
        self.avatar = data
        self.events.clear()
        request = {
            "url": f"{self.url}/avatar",
            "token": "once",
            "mode": mode,
            "checksum": f"sha256:{hashlib.sha256(data).hexdigest()}",
            "expected_size": len(data),
        }
        await self.send("avatar_set_fetch", **request | overrides)

    async def _wait_for(self, condition):
        async with asyncio.timeout(15), self._arrived:
            return await self._arrived.wait_for(condition)

    async def _ota(self, request):
        self.ota_requests.append((request.headers, await request.json()))
        settings = {"url": self.websocket_url, "token": "from-ota", "version": 1}
        reply = {"websocket": settings} if self.ota_reply is None else self.ota_reply
        return web.json_response(reply, status=self.ota_status)

    async def _session(self, request):
        self.handshakes.append(request.headers)
        if self.refusal:
            return web.Response(status=self.refusal)
        socket = self.socket = web.WebSocketResponse(timeout=0.1, autoping=False)
        await socket.prepare(request)
        await socket.send_json(self.hello)
        async for message in socket:
            if message.type is WSMsgType.PONG:
                self.events.append({"type": "pong"})
            else:
                is_text = message.type is WSMsgType.TEXT
                self.events.append(message.json() if is_text else message.data)
            if self.on_message:
                await self.on_message(message)
            async with self._arrived:
                self._arrived.notify_all()
        self.close_codes.append(socket.close_code)
        return socket

    async def _photo(self, request):
        parts = await request.multipart()
        form = {part.name: bytes(await part.read()) async for part in parts}
        self.photos.append((request.headers, form))
        await self.photo_gate.wait()
        return web.json_response({"seen": True})

    async def _avatar(self, request):
        if request.headers["Authorization"] != "Bearer once":
            raise web.HTTPUnauthorized
        await self.avatar_gate.wait()
        response = web.Response(body=self.avatar)
        if "chunked" in request.query:
            response.enable_chunked_encoding()
        return response

    async def _stt(self, request):
        text = self.misheard.pop() if self.misheard else self.spoken[-1].upper()
        return web.json_response({"text": text})

    async def _tts(self, request):
        """Stand in for the brain: a streamed WAV of unknown length, 0.6 s long."""
        if request.headers["Authorization"] != "Bearer brain-token":
            raise web.HTTPUnauthorized
        self.spoken.append((await request.json())["text"])
        response = web.StreamResponse(headers={"Content-Type": "audio/wav"})
        await response.prepare(request)
        unknown = b"\xff" * 4
        layout = np.array([16, 0x1_0001, 22_050, 44_100, 0x10_0002], "<u4").tobytes()
        await response.write(b"RIFF%bWAVEfmt %bdata%b" % (unknown, layout, unknown))
        await response.write(tone(0.6, 22_050).tobytes())
        return response
