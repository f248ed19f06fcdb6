"""The Wyoming Whisper and Piper servers, as they come, on the brain's weights."""

import asyncio
import os
from contextlib import suppress

from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient

from brain_server.speech.catalog import DEFAULT_VOICE
from brain_server.speech.piper import find_voice
from brain_server.speech.whisper_files import find_whisper
from demo.api import FLOWS
from demo.assist import AGENT
from demo.child import Child
from demo.ports import HOST, free_port
from demo.waiting import wait_for
from tests.brain.process import PATIENCE_SECONDS, RATE


class WyomingServer(Child):
    def __init__(self, module, folder, *options):
        super().__init__(module, folder / "logs" / f"{module}.log")
        self.port = free_port()
        self._options = (f"--uri=tcp://{HOST}:{self.port}", *options)

    async def start(self):
        async def listening():
            with suppress(ConnectionError):
                (await asyncio.open_connection(HOST, self.port))[1].close()
                return True

        python = os.environ["STACKCHAN_PEERS_PYTHON"]
        await self._spawn(python, "-I", "-m", self.name, *self._options)
        await self._wait_for(listening, f"{self.name} to listen", PATIENCE_SECONDS)


def whisper_server(folder):
    return WyomingServer(
        "wyoming_faster_whisper",
        folder,
        *(f"--model={find_whisper('base')}", "--language=en", f"--data-dir={folder}"),
    )


def piper_server(folder):
    voices = folder / "voices"
    voices.mkdir()
    for suffix in ("", ".json"):
        source = f"{find_voice(DEFAULT_VOICE)}{suffix}"
        (voices / f"{DEFAULT_VOICE}.onnx{suffix}").symlink_to(source)
    return WyomingServer(
        "wyoming_piper", folder, f"--voice={DEFAULT_VOICE}", f"--data-dir={voices}"
    )


async def prefer_stock_pipeline(api, whisper, piper):
    """Add both servers to Home Assistant, and make them Assist's ears and voice."""
    for server in (whisper, piper):
        form = await api.request("POST", FLOWS, {"handler": "wyoming"})
        result = await api.submit(form, host=HOST, port=server.port)
        assert result["type"] == "create_entry", result

    async def engines():
        found = {
            entity["entity_id"].partition(".")[0]: entity["entity_id"]
            for entity in await api.command("config/entity_registry/list")
            if entity["platform"] == "wyoming"
        }
        return found.keys() >= {"stt", "tts"} and found

    found = await wait_for(engines, "the Wyoming entities")
    pipeline = await api.command(
        "assist_pipeline/pipeline/create",
        name="Stock",
        language="en",
        conversation_engine=AGENT,
        conversation_language="en",
        stt_engine=found["stt"],
        stt_language="en",
        tts_engine=found["tts"],
        tts_language="en_US",
        tts_voice=DEFAULT_VOICE,
        wake_word_entity=None,
        wake_word_id=None,
    )
    await api.command(
        "assist_pipeline/pipeline/set_preferred", pipeline_id=pipeline["id"]
    )


async def transcribe(whisper, pcm):
    shape = {"rate": RATE, "width": 2, "channels": 1}
    async with (
        asyncio.timeout(PATIENCE_SECONDS),
        AsyncTcpClient(HOST, whisper.port) as client,
    ):
        for message in (
            Transcribe(language="en"),
            AudioStart(**shape),
            AudioChunk(audio=pcm, **shape),
            AudioStop(),
        ):
            await client.write_event(message.event())
        while not Transcript.is_type((event := await client.read_event()).type):
            pass
        return Transcript.from_event(event).text
