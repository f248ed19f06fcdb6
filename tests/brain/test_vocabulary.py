"""Household names: which repairs are allowed, and the form that carries the names."""

import json

import aiohttp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.api.stt import MAX_NAME_CHARACTERS, MAX_NAMES, MAX_VOCABULARY_BYTES
from brain_server.speech.vocabulary import MAX_REPAIRS, propose_repairs

from .household import TUNING, through_a_robot
from .process import RATE, pcm, stream, words

NAMES = ["Desk lamp", "Desk fan", "Lamp 2", "Porch", "Porch sconce", "Lights off"]


def proposals(heard, vocabulary=NAMES):
    return [repair.text for repair in propose_repairs(heard, vocabulary)]


@pytest.mark.parametrize(
    ("heard", "repaired"),
    [
        ("Turn off the desk clamp!", "Turn off the Desk lamp!"),
        ("Is porch scams on?", "Is Porch sconce on?"),
        ("Ramp 2 off.", "Lamp 2 off."),
    ],
)
def test_a_near_miss_is_proposed_first(heard, repaired):
    assert proposals(heard)[0] == repaired


def test_near_misses_are_picked_from_a_large_vocabulary():
    proposed = proposals("Turn off the porch scunts.", TUNING.large_vocabulary())
    assert len(proposed) == MAX_REPAIRS
    assert "Turn off the Porch sconce." in proposed


@pytest.mark.parametrize("heard", ["", "Yes.", "Turn on the desk fan."])
def test_nothing_is_proposed_when_nothing_is_in_doubt(heard):
    assert proposals(heard) == []


def test_a_plain_command_with_a_known_name_is_not_scored():
    vocabulary = TUNING.large_vocabulary()
    assert proposals("Please set the kettle to 40%.", vocabulary) == []
    assert proposals("Please set the kettel to 40%.", vocabulary)


WORDS = ["on", "off", "desk", "fan", "lamp", "lights", "pond", "2", "3", "İß", "'", ","]
sentences = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(sentences, st.lists(sentences | st.text(max_size=5), max_size=5))
def test_no_repair_removes_a_decisive_word_or_a_name(heard, more):
    for repaired in proposals(heard, NAMES + more):
        assert {"on", "off", "2", "3"} & set(words(heard)) <= set(words(repaired))
    for repaired in proposals(heard):
        assert "desk fan" in repaired or "desk fan" not in heard


@pytest.fixture
def hear(client):
    async def hear(sound, vocabulary):
        return words(await client.transcribe(stream(pcm(sound)), "en", vocabulary))

    return hear


@pytest.mark.parametrize("text", ["Turn on the desk lamp.", "Turn off the Nanoleaf."])
async def test_a_name_is_heard_through_a_robot(say, hear, text):
    sound = through_a_robot(await say(text), 0)
    assert await hear(sound, TUNING.names) == words(text)
    assert await hear(sound, TUNING.large_vocabulary()) == words(text)


@pytest.mark.parametrize("text", ["Turn off the desk light.", "What time is it?"])
async def test_other_words_stay(say, hear, text):
    assert await hear(await say(text), TUNING.names) == words(text)


@pytest.mark.parametrize("level", [0, 0.003, 0.1])
async def test_noise_becomes_no_name(hear, level):
    noise = np.random.default_rng(0).normal(0, level, 2 * RATE)
    assert await hear(noise, TUNING.names) == []


async def test_odd_names_do_no_harm(say, hear):
    odd = ["", "?", "time <|endoftext|>", "time \ud800", "x" * 999]
    odd += [f"what time {n} " + "𠮷" * 40 for n in range(MAX_NAMES)]
    assert await hear(await say("What time is it?"), odd) == words("What time is it?")


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"vocabulary": "[]", "audio": b""}, 200),
        ({"vocabulary": "[]"}, 400),
        ({"audio": b"", "vocabulary": "[]"}, 400),
        ({"vocabulary": b"\xff", "audio": b""}, 400),
        ({"vocabulary": "[" * 200_000, "audio": b""}, 400),
        ({"vocabulary": '"lamp"', "audio": b""}, 400),
        ({"vocabulary": "[1]", "audio": b""}, 400),
        ({"vocabulary": json.dumps(["a"] * (MAX_NAMES + 1))}, 413),
        ({"vocabulary": json.dumps(["a" * (MAX_NAME_CHARACTERS + 1)])}, 413),
        ({"vocabulary": " " * (MAX_VOCABULARY_BYTES + 1)}, 413),
    ],
)
async def test_the_form_is_checked(http, fields, status):
    form = aiohttp.FormData(default_to_multipart=True)
    for name, value in fields.items():
        form.add_field(
            name, stream(value.encode() if isinstance(value, str) else value)
        )
    response = await http.post("/stt", data=form)
    assert response.status == status
    assert ("error" in await response.json()) is (status != 200)


FIELD = b'--b\r\nContent-Disposition: form-data; name="vocabulary"\r\n'


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"--b\r\nno header\r\n\r\n",
        FIELD + b"\r\n[]",
        FIELD + b"Content-Length: 1\r\n\r\n[]",
    ],
)
@pytest.mark.parametrize("boundary", ["", "; boundary=b"])
async def test_a_broken_form_is_refused(http, body, boundary):
    headers = {"Content-Type": f"multipart/form-data{boundary}"}
    assert (await http.post("/stt", data=body, headers=headers)).status == 400
