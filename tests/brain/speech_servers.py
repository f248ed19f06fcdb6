"""Speech servers on loopback, and the brain's two roles built from a config."""

import asyncio
import io
import tomllib
import wave
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache

import av
import numpy as np
import probatio
from aiohttp import web
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import async_read_event, async_write_event
from wyoming.info import Info

from brain_server.speech.assembly import build_hearing, build_speaking
from brain_server.speech.audio import SPEAKING_RATE, resample
from brain_server.speech.config import SPEECH_SCHEMA, HearingSettings, PiperEntry

from .process import RATE, pcm, stream

PITCH = 440
TONE_SECONDS = 0.5


def tone(rate):
    return 0.5 * np.sin(
        np.arange(round(TONE_SECONDS * rate)) * 2 * np.pi * PITCH / rate
    )


def wav(rate, channels=1, length=None):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, rate, 0, "NONE", ""))
        writer.writeframes(pcm(np.repeat(tone(rate), channels)))
    data = bytearray(file.getvalue())
    if length is not None:
        data[4:8] = data[40:44] = length.to_bytes(4, "little")
    return bytes(data)


def compressed(container, codec, rate=48000):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        track = output.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(rate)[None].astype("f4"), "flt", "mono")
        frame.sample_rate = rate
        output.mux([*track.encode(frame), *track.encode(None)])
    return file.getvalue()


def is_the_tone(audio):
    pitch = np.abs(np.fft.rfft(audio, 2 * SPEAKING_RATE)).argmax() / 2
    seconds = np.ptp(np.flatnonzero(np.abs(audio) > 0.2)) / SPEAKING_RATE
    return abs(pitch - PITCH) < 3 and abs(seconds - TONE_SECONDS) < 0.02


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    fields: dict
    port: int


@dataclass
class HttpServer:
    """Answers the routes of OpenAI, ElevenLabs and VOICEVOX."""

    url: str = ""
    texts: list = field(default_factory=lambda: ["Hello."])
    audio: bytes = wav(24000)
    content_type: str = "audio/wav"
    fault: object = None
    requests: list = field(default_factory=list)
    visitors: list = field(default_factory=list)

    async def answer(self, request):
        port = request.transport.get_extra_info("peername")[1]
        if request.method == "GET":
            self.visitors.append(port)
            return web.Response(status=404)
        if request.content_type == "application/json":
            fields = await request.json()
        elif "file" in (fields := dict(await request.post())):
            with fields["file"].file as file:
                fields["file"] = file.read()
        self.requests.append(
            Request(request.path, dict(request.query), request.headers, fields, port)
        )
        if self.fault:
            return await self.fault(request)
        if "file" in fields:
            text = self.texts.pop(0) if len(self.texts) > 1 else self.texts[0]
            return web.json_response({"text": text})
        if request.path == "/audio_query":
            return web.json_response({"kana": request.query["text"]})
        return web.Response(
            body=self.audio, headers={"Content-Type": self.content_type}
        )


@dataclass
class WyomingServer:
    url: str = ""
    is_failing: bool = False
    events: list = field(default_factory=list)

    async def answer(self, reader, writer):
        while event := await async_read_event(reader):
            self.events.append(event)
            for message in self._replies(event.type):
                await async_write_event(message.event(), writer)
        writer.close()

    def _replies(self, kind):
        if self.is_failing:
            return [Error("Cannot say lamp")]
        data, stereo = pcm(np.repeat(tone(16000), 2)), (16000, 2, 2)
        chunks = [AudioChunk(*stereo, part) for part in (data[:4000], data[4000:])]
        return {
            "describe": [Info()],
            "audio-stop": [Transcript(" Hello.")],
            "synthesize": [AudioStart(*stereo), *chunks, AudioStop()],
        }.get(kind, [])


@asynccontextmanager
async def roles(config):
    parsed = probatio.Schema(SPEECH_SCHEMA)(tomllib.loads(config))
    settings = parsed.get("hearing", HearingSettings())
    async with (
        build_hearing(parsed.get("stt", ()), settings) as hearing,
        build_speaking(parsed.get("tts", ())) as speaking,
    ):
        yield hearing, speaking


async def speak(speaking, text, language="en", voice=None, **options):
    phrases = speaking.speak(stream(text), language, voice, **options)
    return np.concatenate([audio async for audio in phrases])


@cache
def _local_voice():
    return build_speaking([PiperEntry("en_US-ljspeech-medium")])


async def recording(text):
    """Return a text in the default voice, as a microphone would deliver it."""
    return resample(await speak(_local_voice(), text), SPEAKING_RATE, RATE)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
