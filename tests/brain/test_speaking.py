"""Text to speech through the client and over plain HTTP, on the real voice."""

import asyncio
import io
import struct
from contextlib import aclosing

import numpy as np
import pytest

from custom_components.stackchan.brain import BrainError

from .process import RATE, decode, pcm, stream, words


def pause_lengths(samples):
    """Return the seconds of each silence that is longer than a consonant."""
    gaps = np.diff(np.flatnonzero(np.abs(samples) > 0.01)) / RATE
    return gaps[gaps > 0.2]


async def test_post_and_socket_give_the_same_endless_wav(http, client):
    response = await http.post("/tts", json={"text": "Hello there. How are you?"})
    wav = await response.read()
    assert response.content_type == "audio/wav"
    assert struct.unpack("<4sI4s4sIHHIIHH4sI", wav[:44]) == (
        *(b"RIFF", 0xFFFFFFFF, b"WAVE", b"fmt ", 16, 1, 1, 22050, 44100, 2, 16),
        *(b"data", 0xFFFFFFFF),
    )
    text = stream(*"Hello there. How are you?")
    assert b"".join([part async for part in client.synthesize(text, "en", None)]) == wav


async def test_only_the_words_are_spoken(say, client):
    speech = await say("<think>Be brief.</think>*sighs* It is **Tue", "sday** today 😀")
    heard = await client.transcribe(stream(pcm(speech)), "en")
    assert words(heard) == words("it is Tuesday today")


async def test_pauses_are_even_and_only_between_sentences(say):
    speech = await say("Hello. Ask Dr. Smith about J.K. Rowling. Why not? All right.")
    assert pause_lengths(speech) == pytest.approx([0.32] * 3, abs=0.05)
    assert np.abs(speech[: RATE // 20]).max() > 0.01


@pytest.mark.parametrize("text", ["", "😀", "<think>Hm."])
async def test_nothing_to_say_is_a_playable_silence(say, text):
    speech = await say(text)
    assert speech.size
    assert not speech.any()


async def test_audio_starts_before_the_text_ends_and_closing_cleans_up(client):
    released = asyncio.Event()

    async def unfinished():
        try:
            yield "Sure, I can"
            await asyncio.Future()
        finally:
            released.set()

    async with aclosing(client.synthesize(unfinished(), "en", None)) as wav:
        assert decode(io.BytesIO(await anext(wav))).any()
    assert released.is_set()


async def test_cancelling_leaves_no_task_behind(client):
    started = asyncio.Event()

    async def silent_writer():
        started.set()
        yield await asyncio.Future()

    before = asyncio.all_tasks()
    listener = asyncio.ensure_future(
        anext(client.synthesize(silent_writer(), "en", None))
    )
    await started.wait()
    listener.cancel()
    await asyncio.wait([listener])
    assert listener.cancelled()
    assert asyncio.all_tasks() == before


async def test_a_failing_text_source_is_raised(client):
    async def failing():
        yield "Well"
        raise LookupError

    with pytest.raises(LookupError):
        await anext(client.synthesize(failing(), "en", None))


@pytest.mark.parametrize(
    ("text", "language", "voice", "reason"),
    [
        ("Hi.", "tlh", None, "No voice speaks that language"),
        ("Hi.", "en", "../nobody", "No such voice"),
        ("a" * 20_001, "en", None, "20000 characters at most"),
    ],
    ids=["language", "voice", "length"],
)
async def test_a_refusal_reaches_the_client(client, text, language, voice, reason):
    with pytest.raises(BrainError, match=reason):
        await anext(client.synthesize(stream(text), language, voice))


@pytest.mark.parametrize("message", ["{", "[]", '{"type": "text", "text": 1}'])
async def test_a_bad_socket_message_is_explained(http, message):
    async with http.ws_connect("/tts/stream") as socket:
        await socket.send_str(message)
        answer = await socket.receive_json()
    assert answer["type"] == "error"
    assert answer["error"].startswith("Send ")
