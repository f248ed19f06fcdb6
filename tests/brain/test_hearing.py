"""Speech to text through the client, on the real models."""

import asyncio

import numpy as np
import pytest
from hassil import Intents, TextSlotList, recognize
from home_assistant_intents import get_intents

from brain_server.speech.whisper import repeats_itself
from custom_components.stackchan.brain import BrainError

from .process import RATE, decode, edit_distance, pcm, read_english_clips, stream, words

SILENCE = np.zeros(RATE)


def noise(seconds, rms=0.003):
    return np.random.default_rng(1).normal(0, rms, round(seconds * RATE))


def door_slam():
    return noise(0.4, 0.6) * np.exp(-np.linspace(0, 8, round(0.4 * RATE)))


@pytest.fixture
def hear(client):
    async def hear(*parts, language="en"):
        data = pcm(*parts)
        # An odd size, so that chunks end in mid-sample.
        chunks = (data[start : start + 2001] for start in range(0, len(data), 2001))
        return await client.transcribe(stream(*chunks), language)

    return hear


async def test_a_command_matches_home_assistants_intent(say, hear):
    text = await hear(SILENCE, await say("turn on the desk lamp"), noise(1))
    result = recognize(
        text,
        Intents.from_dict(get_intents("en")),
        slot_lists={
            "name": TextSlotList.from_tuples(
                [("Desk lamp", "Desk lamp", {"domain": "light"})]
            ),
            "area": TextSlotList.from_strings([]),
            "floor": TextSlotList.from_strings([]),
        },
    )
    assert result, text
    assert result.intent.name == "HassTurnOn"


@pytest.mark.parametrize("text", ["Yes.", "Stop.", "Thank you.", "Good night."])
async def test_a_short_answer_passes(say, hear, text):
    speech = await say(text)
    assert words(await hear(SILENCE, speech, noise(1))) == words(text)
    assert words(await hear(speech)) == words(text)


@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(0),
        np.zeros(1),
        SILENCE,
        np.concatenate([SILENCE, noise(1)]),
        noise(5, 0.1),
        np.concatenate([noise(1), door_slam(), noise(1)]),
        0.2 * np.sin(np.arange(2 * RATE) * 2 * np.pi * 100 / RATE),
    ],
    ids=["empty", "one sample", "silence", "room", "hiss", "slam", "hum"],
)
async def test_no_speech_gives_no_text(hear, sound):
    assert await hear(sound) == ""


async def test_soft_speech_after_noise_and_a_slam_is_whole(say, hear):
    text = "Please open the window in the kitchen."
    speech = await say(text)
    speech *= 300 / 32768 / speech.std()
    soft = speech + noise(len(speech) / RATE, 0.001)
    heard = await hear(noise(7, 0.001), door_slam(), noise(8, 0.001), soft)
    assert words(heard) == words(text)


async def test_a_pause_does_not_end_the_request(say, hear):
    heard = await hear(await say("Tell me about"), noise(0.6), await say("the weather"))
    assert words(heard) == words("tell me about the weather")


async def test_speech_longer_than_whispers_window_is_whole(say, hear):
    text = (
        "The garden needs water in the morning, and the cat wants to go outside. "
        "My brother is coming for dinner on Friday with his two children. "
        "We should buy some bread and a bottle of milk before the shop closes. "
        "Yesterday the train was late, so I walked home along the river. "
        "Our neighbours have painted their front door a very bright yellow. "
        "The library wants its books back before the end of next month. "
        "Somebody left a pair of gloves on the bench beside the old bridge. "
        "Next summer we might rent a small house somewhere in the mountains. "
        "Remember the umbrella."
    )
    speech = await say(text)
    assert len(speech) > 31 * RATE
    assert edit_distance(words(text), words(await hear(speech))) <= 4


async def test_requests_at_the_same_time_do_not_mix(say, hear):
    async def round_trip(text):
        return words(await hear(await say(text), language="en-GB"))

    texts = ["Open the garage door.", "What time is it?", "Play some music."]
    assert await asyncio.gather(*map(round_trip, texts)) == list(map(words, texts))


async def test_an_unknown_language_is_refused(hear):
    with pytest.raises(BrainError, match="No engine hears that language"):
        await hear(SILENCE, language="tlh")


async def test_an_endless_recording_is_refused(client):
    async def forever():
        while True:
            yield bytes(64_000)
            await asyncio.sleep(0.001)

    with pytest.raises(BrainError, match="60 seconds at most"):
        await client.transcribe(forever(), "en")


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("Stop. Stop.", True),
        ("Turn on the kitchen light. Turn on the kitchen", True),
        ("打开台灯打开台灯", True),
        ("Turn on the kitchen light and turn off the hall light.", False),
        ("雨が降っています。風も吹いています。", False),
    ],
)
def test_repeats_are_spotted_in_any_script(text, repeats):
    assert repeats_itself(text) is repeats


async def test_real_english_is_understood(eval_data, hear):
    errors = total = 0
    for samples, text in read_english_clips(eval_data)[::4]:
        errors += edit_distance(words(text), words(await hear(samples)))
        total += len(words(text))
    assert errors / total < 0.3


@pytest.mark.parametrize("language", ["zh", "ja"])
async def test_real_chinese_and_japanese_are_understood(eval_data, hear, language):
    clip = min((eval_data / "speech" / language).glob("*.wav"))
    expected = "".join(words(clip.with_suffix(".txt").read_text()))
    heard = "".join(words(await hear(decode(clip), language=language)))
    assert edit_distance(expected, heard) / len(expected) < 0.3
