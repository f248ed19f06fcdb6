"""Downloads, the cache and fallback, against a hub on loopback."""

import asyncio
import hashlib
import io
import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from aiohttp import web

from brain_server.speech.catalog import DEFAULT_VOICE
from custom_components.stackchan.brain import BrainClient, BrainError

from .process import decode, pcm, run_brain, stream, words


@dataclass
class Hub:
    """Serves the files in a folder, whatever the repository."""

    folder: Path
    is_down: bool = False
    requests: list = field(default_factory=list)
    downloading: asyncio.Event = field(default_factory=asyncio.Event)
    may_finish: asyncio.Event = field(default_factory=asyncio.Event)

    async def answer(self, request):
        self.requests.append(request.path)
        file = self.folder / request.url.name
        if self.is_down or not file.is_file():
            raise web.HTTPNotFound
        body = file.read_bytes()
        if request.method == "GET" and file.suffix == ".onnx":
            self.downloading.set()
            await self.may_finish.wait()
        etag = hashlib.sha256(body).hexdigest()
        return web.Response(
            body=body, headers={"ETag": etag, "X-Repo-Commit": "0" * 40}
        )


@pytest.fixture
def hub(models):
    return Hub(models)


@pytest.fixture
def own_models(tmp_path, models):
    folder = tmp_path / "own"
    folder.mkdir()
    (folder / "whisper-base").symlink_to(models / "whisper-base")
    return folder


@pytest.fixture
async def start(aiohttp_raw_server, hub, own_models, tmp_path):
    """Start a brain with an empty cache, which has Whisper but no voice."""
    server = await aiohttp_raw_server(hub.answer)
    return lambda config=None: run_brain(
        tmp_path / "brain",
        config,
        HF_ENDPOINT=server.make_url(""),
        HF_HUB_OFFLINE=0,
        HF_HOME=tmp_path / "hub",
        XDG_CACHE_HOME=tmp_path / "cache",
        STACKCHAN_MODELS=own_models,
    )


async def get(session, brain, route):
    return await (await session.get(brain.url + route, headers=brain.headers)).json()


async def speak(client, text, language="en"):
    wav = [part async for part in client.synthesize(stream(text), language, None)]
    return decode(io.BytesIO(b"".join(wav)))


async def test_a_failed_download_is_reported_retried_and_then_cached(
    start, hub, session
):
    hub.is_down = True
    with start() as brain:
        client = BrainClient(session, brain.url, brain.token)
        with pytest.raises(BrainError, match=r"downloading .* failed"):
            await speak(client, "Hello.")
        _, voice = (await get(session, brain, "/info"))["models"]
        assert voice["state"] == "failed"
        assert "STACKCHAN_MODELS" in voice["error"]

        hub.is_down = False
        waiting = asyncio.create_task(speak(client, "Hello."))
        await hub.downloading.wait()
        assert (await get(session, brain, "/health"))["ready"] is False
        hub.may_finish.set()
        assert (await waiting).any()
        assert "Downloading" in brain.log

    hub.requests.clear()
    with start() as brain:
        await asyncio.to_thread(brain.wait_until_ready)
        assert (await get(session, brain, "/health"))["ready"] is True
    assert hub.requests == []


async def test_stopping_in_mid_download_is_clean(start, hub, tmp_path):
    with start() as brain:
        await hub.downloading.wait()
    hub.may_finish.set()
    assert brain.process.returncode == 0
    assert "Traceback" not in brain.log
    assert not list(tmp_path.glob("cache/*/*/*.onnx"))


def test_stopping_while_models_load_is_clean(tmp_path, models):
    with run_brain(tmp_path, STACKCHAN_MODELS=models) as brain:
        pass
    assert brain.process.returncode == 0


async def test_the_next_entry_stands_in_for_a_broken_one(
    start, own_models, models, session
):
    (own_models / "whisper-tiny").mkdir()
    settings = json.loads((models / f"{DEFAULT_VOICE}.onnx.json").read_bytes())
    for name, rate in [("en_GB-spare-medium", 22050), ("de_DE-slow-low", 16000)]:
        settings["audio"]["sample_rate"] = rate
        (own_models / f"{name}.onnx").symlink_to(models / f"{DEFAULT_VOICE}.onnx")
        (own_models / f"{name}.onnx.json").write_text(json.dumps(settings))
    config = """
        stt = [{engine = "whisper", model = "tiny"}, {engine = "whisper"}]
        tts = [
            {engine = "piper", voice = "en_US-missing-low"},
            {engine = "piper", voice = "de_DE-slow-low"},
            {engine = "piper", voice = "en_GB-spare-medium"},
        ]
    """
    with start(config) as brain:
        client = BrainClient(session, brain.url, brain.token)
        speech = await speak(client, "Good morning.")
        heard = await client.transcribe(stream(pcm(speech)), "en")
        assert words(heard) == ["good", "morning"]
        assert (await get(session, brain, "/health"))["ready"] is True

        # The same samples, declared at a lower rate, must last longer.
        slow = await speak(client, "Good morning.", "de")
        assert 1.15 < len(slow) / len(speech) < 22050 / 16000
