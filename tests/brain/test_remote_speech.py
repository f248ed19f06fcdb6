"""Hearing and speaking through servers, and what happens when those fail."""

import asyncio
import io
import threading
import wave
from contextlib import aclosing

import ctranslate2
import numpy as np
import pytest
from aiohttp import web

from brain_server.engines import State
from brain_server.errors import EngineError
from brain_server.local_model import LocalModel
from brain_server.speech import hearing as hearing_module
from brain_server.speech.remote import endpoint
from brain_server.speech.whisper import Whisper
from custom_components.stackchan.brain import BrainClient

from .process import RATE, decode, pcm, run_brain, stream, words
from .speech_servers import (
    HttpServer,
    WyomingServer,
    compressed,
    is_the_tone,
    recording,
    roles,
    speak,
    tone,
    until,
    wav,
)

OPENAI = """
    [[stt]]
    url = "{0}/v1"
    model = "whisper-large-v3"
    {1}
    [[tts]]
    url = "{0}/v1"
    model = "kokoro"
    voice = "af_heart"
    {1}
"""


@pytest.fixture(autouse=True)
def steady_voice(models, monkeypatch):
    monkeypatch.setenv("STACKCHAN_MODELS", str(models))


@pytest.fixture
def new_server(aiohttp_raw_server):
    async def start():
        server = HttpServer()
        listener = await aiohttp_raw_server(server.answer)
        server.url = f"http://127.0.0.1:{listener.port}"
        return server

    return start


@pytest.fixture
async def server(new_server):
    return await new_server()


@pytest.fixture
async def wyoming():
    server = WyomingServer()
    async with await asyncio.start_server(server.answer, "127.0.0.1", 0) as listener:
        server.url = f"tcp://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        yield server


@pytest.fixture
async def speech():
    return await recording("Good morning.")


async def hang(_request):
    await asyncio.Future()


async def hang_up(request):
    request.transport.close()
    await asyncio.Future()


def respond(**response):
    async def fault(_request):
        return web.Response(**response)

    return fault


async def test_a_brain_with_servers_is_ready_without_any_model(
    server, speech, session, tmp_path
):
    nothing = {"STACKCHAN_MODELS": tmp_path, "XDG_CACHE_HOME": tmp_path}
    config = OPENAI.format(server.url, "")
    with run_brain(tmp_path, config, HF_HUB_OFFLINE=1, **nothing) as brain:
        await asyncio.to_thread(brain.wait_until_ready)
        assert (await (await session.get(f"{brain.url}/health")).json())["ready"]
        client = BrainClient(session, brain.url, brain.token)
        assert await client.transcribe(stream(pcm(speech)), "en") == "Hello."
        spoken = client.synthesize(stream("你好"), "zh-CN", "openai:af_heart")
        assert decode(io.BytesIO(b"".join([part async for part in spoken]))).any()
        info = await (
            await session.get(f"{brain.url}/info", headers=brain.headers)
        ).json()
    assert [model["state"] for model in info["models"]] == ["ready", "ready"]
    offered = {(voice["id"], voice["language"]) for voice in info["voices"]}
    assert {("openai:af_heart", "en"), ("openai:af_heart", "ja")} <= offered
    assert "Fetching" not in brain.log
    assert "Unclosed" not in brain.log


async def test_openai_requests_are_minimal_and_use_open_connections(
    server, speech, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another")
    async with roles(OPENAI.format(server.url, "")) as (hearing, speaking):
        await hearing.warm_up()
        speaking.wake()
        await until(lambda: len(server.visitors) == 2)
        assert not hearing.is_local("ja")
        assert await hearing.transcribe(speech, "en-GB", ["Lamp"]) == "Hello."
        assert is_the_tone(await speak(speaking, "Hi."))
    heard, said = server.requests
    with wave.open(io.BytesIO(heard.fields.pop("file"))) as file:
        assert (file.getframerate(), file.getnframes()) == (RATE, len(speech))
    assert heard.path == "/v1/audio/transcriptions"
    assert heard.fields == {"model": "whisper-large-v3", "language": "en"}
    assert said.path == "/v1/audio/speech"
    assert said.fields == {
        "model": "kokoro",
        "voice": "af_heart",
        "input": "Hi.",
        "response_format": "wav",
    }
    assert [heard.port, said.port] == server.visitors
    assert "Authorization" not in {*heard.headers, *said.headers}


@pytest.mark.parametrize(
    ("asked", "content_type", "audio"),
    [
        ("wav", "audio/wav", wav(8000)),
        ("wav", "audio/wav", wav(44100, channels=2)),
        ("wav", "audio/wav", wav(24000, length=0)),
        ("wav", "audio/wav", wav(22050, length=0xFFFFFFFF)),
        ("wav", "audio/wav", compressed("wav", "pcm_f32le")),
        ("wav", "audio/wav", compressed("mp3", "mp3")),
        ("wav", "audio/pcm", pcm(tone(24000))),
        ("opus", "audio/ogg", compressed("ogg", "libopus")),
        ("flac", "audio/flac", compressed("flac", "flac")),
        ("pcm", "application/octet-stream", pcm(tone(24000)) + b"\0"),
        ("pcm", "audio/pcm;rate=16000", pcm(tone(16000))),
        ("pcm", "application/octet-stream", wav(16000)),
        ("pcm", "audio/mpeg", compressed("mp3", "mp3")),
    ],
    ids=range(13),
)
async def test_any_audio_plays_whole_at_its_pitch(server, asked, content_type, audio):
    server.audio, server.content_type = audio, content_type
    config = f'tts = [{{url = "{server.url}", model = "m", format = "{asked}"}}]'
    async with roles(config) as (_, speaking):
        assert is_the_tone(await speak(speaking, "Hi."))


async def test_elevenlabs(server, speech):
    server.audio, server.content_type = pcm(tone(22050)), "audio/pcm"
    entry = f'engine = "elevenlabs", url = "{server.url}", api_key = "k"'
    config = f'stt = [{{{entry}}}]\ntts = [{{{entry}, voice = "Ab1"}}]'
    async with roles(config) as (hearing, speaking):
        assert await hearing.transcribe(speech, "en", ()) == "Hello."
        assert is_the_tone(await speak(speaking, "Hi."))
    heard, said = server.requests
    assert heard.path == "/v1/speech-to-text"
    assert len(heard.fields["file"]) == 2 * len(speech)
    assert heard.fields["file_format"] == "pcm_s16le_16"
    assert said.path == "/v1/text-to-speech/Ab1"
    assert said.query == {"output_format": "pcm_22050"}
    assert said.fields == {"text": "Hi.", "model_id": "eleven_flash_v2_5"}
    assert heard.headers["xi-api-key"] == said.headers["xi-api-key"] == "k"


async def test_voicevox_speaks_only_japanese(server):
    config = f'tts = [{{engine = "voicevox", url = "{server.url}", voice = 8}}]'
    async with roles(config) as (_, speaking):
        assert is_the_tone(await speak(speaking, "はい&。", match_script=True))
        assert not is_the_tone(await speak(speaking, "Yes.", "ja", match_script=True))
    query, synthesis = server.requests
    assert query.query == {"speaker": "8", "text": "はい&。"}
    assert (synthesis.path, synthesis.query) == ("/synthesis", {"speaker": "8"})
    assert synthesis.fields == {"kana": "はい&。"}


async def test_wyoming(wyoming, speech):
    entry = f'engine = "wyoming", url = "{wyoming.url}"'
    config = f'stt = [{{{entry}}}]\ntts = [{{{entry}, voice = "amy"}}]'
    async with roles(config) as (hearing, speaking):
        await hearing.warm_up()
        assert hearing.ready
        assert await hearing.transcribe(speech, "de", ()) == "Hello."
        assert is_the_tone(await speak(speaking, "Hi."))
        wyoming.is_failing = True
        assert not is_the_tone(await speak(speaking, "Hi."))
    data = {event.type: event.data for event in wyoming.events}
    assert data["transcribe"]["language"] == "de"
    assert data["synthesize"]["voice"] == {"name": "amy"}
    assert sum(len(event.payload or b"") for event in wyoming.events) == 2 * len(speech)


@pytest.mark.parametrize(
    "fault",
    [
        hang_up,
        respond(status=401, text="lamp"),
        respond(text="<html>lamp"),
        respond(text='{"text": null}'),
        respond(body=b""),
        respond(body=wav(16000)[:44]),
        respond(body=bytes(17 << 20)),
        respond(text="#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nlamp.wav\n"),
    ],
    ids=range(8),
)
async def test_a_bad_answer_goes_to_the_next_entry_without_its_key(
    server, new_server, speech, fault, caplog
):
    server.fault, spare = fault, await new_server()
    config = OPENAI.format(server.url, 'api_key = "k"') + OPENAI.format(spare.url, "")
    async with roles(config) as (hearing, speaking):
        assert await hearing.transcribe(speech, "en", ()) == "Hello."
        assert is_the_tone(await speak(speaking, "The lamp."))
        assert hearing.engines[0].status.state is State.FAILED
    assert server.requests[0].headers["Authorization"] == "Bearer k"
    assert not any("Authorization" in request.headers for request in spare.requests)
    assert server.url.removeprefix("http://") in caplog.text
    assert "lamp" not in caplog.text


async def test_a_redirect_is_not_followed(server, new_server):
    other = await new_server()
    server.fault = respond(status=307, headers={"Location": other.url})
    async with roles(OPENAI.format(server.url, "")) as (_, speaking):
        with pytest.raises(EngineError, match="status 307"):
            await speak(speaking, "Hi.", "yo")  # a language with no local voice
    assert not other.requests


async def test_a_connection_that_closes_under_a_request_is_reopened(server, speech):
    async def once(request):
        server.fault = None
        await hang_up(request)

    server.fault = once
    async with roles(OPENAI.format(server.url, "")) as (hearing, _):
        assert await hearing.transcribe(speech, "en", ()) == "Hello."


async def test_a_hung_server_costs_one_request_and_is_used_again_when_well(
    server, speech, monkeypatch
):
    monkeypatch.setattr(endpoint, "FIRST_REST_SECONDS", 0.01)
    monkeypatch.setattr(endpoint, "MAX_REST_SECONDS", 0.01)
    server.fault = hang
    async with roles(OPENAI.format(server.url, "timeout = 0.5")) as (hearing, _):
        for _ in range(2):
            assert words(await hearing.transcribe(speech, "en", ())) == words(
                "good morning"
            )
            await until(lambda: len(server.requests) > 2)
        with_speech = [
            each for each in server.requests if any(each.fields["file"][44:])
        ]
        assert len(with_speech) == 1
        assert hearing.is_local("en")
        server.fault = None
        await until(lambda: not hearing.is_local("en"))
        assert hearing.engines[0].status.state is State.READY


async def test_a_server_that_is_down_at_the_start_is_replaced(unused_tcp_port):
    config = OPENAI.format(f"http://127.0.0.1:{unused_tcp_port}", "")
    async with roles(config) as (_, speaking):
        await speaking.warm_up()
        assert speaking.ready
        assert "cannot be reached" in speaking.engines[0].status.error
        assert (await speak(speaking, "Hi.")).any()


async def test_noise_never_reaches_a_server_and_sign_offs_never_leave_it(
    server, speech
):
    server.texts = ["ご視聴ありがとうございました", "Thank you."]
    hiss = np.random.default_rng(1).normal(0, 0.1, 3 * RATE).astype("f4")
    async with roles(OPENAI.format(server.url, "")) as (hearing, _):
        for sound in (hiss, hiss * 0, hiss[:1], tone(RATE).astype("f4")):
            assert await hearing.transcribe(sound, "en", ()) == ""
        assert not server.requests
        assert await hearing.transcribe(speech, "ja", ()) == ""
        assert await hearing.transcribe(speech, "en", ()) == "Thank you."


async def test_a_courtesy_needs_a_clear_voice(server, speech, monkeypatch):
    monkeypatch.setattr(hearing_module, "is_clear_speech", lambda _: False)
    server.texts = ["Thank you.", "Lights off."]
    async with roles(OPENAI.format(server.url, "")) as (hearing, _):
        assert await hearing.transcribe(speech, "en", ()) == ""
        assert await hearing.transcribe(speech, "en", ()) == "Lights off."


async def test_a_server_detects_among_the_expected_languages(server, speech):
    server.texts = ["電気をつけて", "打開檯燈", "Привет", "はい"]
    config = OPENAI.format(server.url, "") + '[hearing]\nlanguages = ["en", "ja", "zh"]'
    async with roles(config) as (hearing, _):
        heard = [
            await hearing.transcribe(speech, tag, ()) for tag in ("zh", "zh", "ja")
        ]
    assert heard == ["電気をつけて", "打开台灯", "はい"]
    asked = [request.fields.get("language") for request in server.requests]
    assert asked == [None, None, None, "ja"]


async def test_whisper_detects_among_the_expected_languages():
    config = 'stt = [{engine = "whisper"}]\nhearing = {languages = ["ja", "en"]}'
    async with roles(config) as (hearing, _):
        heard = await hearing.transcribe(await recording("What time is it?"), "ja", ())
    assert words(heard) == words("what time is it")


@pytest.mark.skipif(ctranslate2.get_cuda_device_count(), reason="CUDA works here")
def test_whisper_survives_a_broken_gpu_and_leaves_a_dropped_draft(
    speech, monkeypatch, caplog
):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    whisper, dropped = Whisper("base"), threading.Event()
    assert "Whisper uses the CPU" in caplog.text
    assert words(whisper.transcribe(speech, ["en"], (), dropped)) == ["good", "morning"]
    dropped.set()
    assert whisper.transcribe(speech, ["en"], (), dropped) == ""


async def test_the_next_phrase_is_made_ahead_and_closing_stops_the_rest(server):
    async with roles(OPENAI.format(server.url, "")) as (_, speaking):
        text = stream("One. Two. Three. Four.")
        async with aclosing(speaking.speak(text, "en", None)) as phrases:
            await anext(phrases)
            await until(lambda: len(server.requests) == 2)
        await text.aclose()
    assert [request.fields["input"] for request in server.requests] == ["One.", "Two."]


async def test_a_reply_keeps_to_the_voices_of_its_languages(server):
    config = "".join(
        f'[[tts]]\nurl = "{server.url}"\nmodel = "m"\nvoice = "{code}"\n'
        f'languages = ["{code}"]\n'
        for code in ("en", "zh", "ja")
    )
    async with roles(config) as (_, speaking):
        await speak(
            speaking, "Hi. はい。了解。这是灯。", "en", "openai:en", match_script=True
        )
        with pytest.raises(EngineError, match="No voice speaks the reply's language"):
            await speak(speaking, "สวัสดีครับ", match_script=True)
    voices = [request.fields["voice"] for request in server.requests]
    assert voices == ["en", "ja", "ja", "zh"]


async def test_open_jtalk_is_the_japanese_voice_and_starts_at_once():
    pytest.importorskip("pyopenjtalk")
    async with roles("") as (_, speaking):
        audio = await speak(speaking, "電気をつけました。ー。", match_script=True)
    assert np.abs(audio[:1000]).max() > 0.01
    assert 0.8 < np.abs(audio).max() < 1
    assert 1 < len(audio) / 22050 < 2


async def test_work_that_is_cancelled_while_it_waits_never_runs():
    model, ran, release = LocalModel("model", object), [], threading.Event()
    await model.warm_up()
    busy = asyncio.create_task(model.run(lambda _: (ran.append(1), release.wait(20))))
    dropped = asyncio.create_task(model.run(lambda _: ran.append(2)))
    await until(lambda: ran)
    dropped.cancel()
    await asyncio.wait([dropped])
    release.set()
    await busy
    await model.run(lambda _: ran.append(3))
    assert ran == [1, 3]
