"""Seeded property tests of the parsers and state machines that need no robot."""

import asyncio
import itertools
import json
import math
import random
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.stackchan.body import Priority, Sound, SoundError, captions
from custom_components.stackchan.body.arbiter import Arbiter
from custom_components.stackchan.robot import Pose, Status
from custom_components.stackchan.robot.caption_tool import CaptionTool
from custom_components.stackchan.robot.opus import Decoder
from custom_components.stackchan.robot.protocol import parse_message

from .stand_ins import REQUEST, samples_of, tone, wav

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
WORDS = st.sampled_from(
    [
        *(
            "type",
            "state",
            "listen",
            "detect",
            "text",
            "mcp",
            "payload",
            "id",
            "result",
            "error",
        ),
        *(
            "battery",
            "level",
            "network",
            "signal",
            "properties",
            "required",
            "string",
            "integer",
        ),
        *("duration_ms", "minimum"),
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4)
    ),
)


@seeded
@given(JSON)
def test_no_json_breaks_a_parser(data):
    message = parse_message(json.dumps(data))
    assert message is None or isinstance(data, dict)
    assert Status.from_report(data).battery in {None, *range(101)}
    if tool := CaptionTool.find({"show_caption": {"properties": data}}):
        assert "Hi" in tool.arguments("Hi", 3).values()


@seeded
@given(st.lists(st.binary(max_size=40), max_size=5))
def test_no_packet_breaks_the_decoder(packets):
    decoder = Decoder()
    for packet in packets:
        decoder.decode(packet)
    silence = b"\x18"
    assert len(b"".join(decoder.decode(silence) for _ in range(3))) > 3000


@seeded
@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_every_pose_is_safe(yaw, pitch):
    pose = Pose.nearest(yaw, pitch)
    assert -90 <= pose.yaw <= 90
    assert 5 <= pose.pitch <= 85


@seeded
@given(
    st.lists(
        st.sampled_from(
            ["word ", "End. ", "3.14", "你好", "。", "\n", "x" * 90, "日本語" * 30]
        ),
        max_size=20,
    )
)
def test_pages_hold_the_whole_text_and_fit(parts):
    text = "".join(parts)
    pages = [page.text for page, _ in captions.paginate(text)]
    assert "".join("".join(pages).split()) == "".join(text.split())
    assert all(0 < len(page.encode("gbk")) <= captions.PAGE_COLUMNS for page in pages)


@pytest.mark.parametrize(
    ("properties", "arguments"),
    [
        ({"text": {"type": "string"}}, {"text": "Hi"}),
        (
            {
                "font": {"type": "string"},
                "caption": {"type": "string"},
                "size": {"type": "integer"},
                "duration_ms": {"type": "integer", "maximum": 2000},
            },
            {"caption": "Hi", "duration_ms": 2000},
        ),
        (
            {"text": {"type": "string"}, "seconds": {"type": "integer"}},
            {"text": "Hi", "seconds": 3},
        ),
    ],
)
def test_a_caption_tool_is_called_as_its_schema_says(properties, arguments):
    tools = {
        "clear_caption": {},
        "show_caption": {"properties": properties, "required": ["caption"]},
    }
    assert CaptionTool.find(tools).arguments("Hi", 3) == arguments


@pytest.mark.parametrize("seed", range(5))
async def test_an_arbiter_always_ends_on_the_winning_claim(seed):
    chance = random.Random(seed)
    sent, claims = [], {}

    class Connected:
        closed = asyncio.Event()

    async def send(robot, value):
        sent.append(value)
        await asyncio.sleep(chance.choice([0, 0.002]))

    arbiter = Arbiter("rest", send)
    driving = asyncio.create_task(arbiter.drive(Connected))
    for step in range(100):
        owner = chance.choice("abcd")
        claims.pop(owner, None)
        if chance.random() < 0.6:
            claims[owner] = (chance.choice(list(Priority)), step)
            arbiter.hold(owner, *claims[owner])
        else:
            arbiter.release(owner)
        if chance.random() < 0.2:
            arbiter.hold("flash", Priority.NOTICE, "flash", 0.001)
        if chance.random() < 0.5:
            await arbiter.played_out()
            arbiter.reconsider()
            await arbiter.settled()
            assert sent[-1] == max(claims.values(), default=(0, "rest"))[1]
    driving.cancel()
    assert all(one != other for one, other in itertools.pairwise(sent))


async def shaped(data, chunk_size=None):
    async def source():
        size = chunk_size or len(data) or 1
        for start in range(0, len(data), size):
            yield data[start : start + size]

    sound, frames = Sound(source()), []
    while await sound.ready():
        frames.append(sound.take())
    return np.concatenate(frames) * 32768 if frames else np.zeros(0)


@pytest.mark.parametrize("seed", range(12))
async def test_any_wav_stream_plays_whole_at_the_right_pitch(seed):
    chance = random.Random(seed)
    rate, channels = chance.choice([8000, 16000, 22050, 48000]), chance.choice([1, 2])
    wave = np.repeat(samples_of(tone(0.5, rate)), channels)
    tag, bits, data = chance.choice(
        [
            (1, 16, wave.astype("<i2")),
            (1, 32, (wave * 65536).astype("<i4")),
            (3, 32, (wave / 32768).astype("<f4")),
        ]
    )
    length = struct.pack("<I", chance.choice([0, 0xFFFFFFFF, data.nbytes]))
    form = struct.pack("<IHHIIHH", 16, tag, channels, rate, 0, 0, bits)
    header = (
        b"RIFF"
        + length
        + b"WAVE"
        + b"LIST\3\0\0\0abc\0"
        + b"fmt "
        + form
        + b"data"
        + length
    )
    played = await shaped(header + data.tobytes(), chance.choice([7, 44, 1001, None]))

    assert 0.506 <= len(played) / 24000 <= 0.58
    assert abs(np.fft.rfft(played)).argmax() * 24000 / len(played) == pytest.approx(
        1000, abs=3
    )


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"ID3" + bytes(99),
        wav(b"")[:30],
        wav(b"", rate=5),
        b"RIFF\0\0\0\0WAVEdata\0\0\0\0",
        b"RIFF\0\0\0\0WAVEjunk\xff\xff\xff\0" + bytes(70_000),
    ],
    ids=len,
)
async def test_what_is_not_wav_is_an_error(data):
    with pytest.raises(SoundError):
        await shaped(data)


def band_level(samples, low, high):
    spectrum = abs(np.fft.rfft(samples)) ** 2
    hertz = np.fft.rfftfreq(len(samples), 1 / 24000)
    return math.sqrt(2 * spectrum[(low <= hertz) & (hertz < high)].sum()) / len(samples)


async def test_soft_and_loud_speech_come_out_alike_and_unclipped():
    speech = samples_of(REQUEST * 3)
    levels = []
    for peak in (3000, 10_000, 32_000):
        played = await shaped(
            wav((speech * peak / abs(speech).max()).astype("<i2").tobytes(), 16000)
        )
        assert abs(played).max() < 29_000
        levels.append(band_level(played, 500, 4000))
    assert max(levels) / min(levels) < 1.15
    assert 2000 < levels[0] < 3500


async def test_bass_is_removed_and_silence_stays_silent():
    both = samples_of(tone(1, hertz=100)) + samples_of(tone(1))
    played = await shaped(wav(both.astype("<i2").tobytes()))
    assert band_level(played, 50, 150) < band_level(played, 900, 1100) / 10
    assert not (await shaped(wav(bytes(20_000)))).any()


def leaves(tree, path=()):
    if isinstance(tree, str):
        yield path, sorted(part.partition("}")[0] for part in tree.split("{")[1:])
    else:
        for key, branch in tree.items():
            yield from leaves(branch, (*path, key))


@pytest.mark.parametrize("language", ["ja", "zh-Hans"])
def test_each_translation_has_every_text_and_placeholder(language):
    folder = Path(__file__).parents[2] / "custom_components/stackchan/translations"
    english, other = (
        dict(leaves(json.loads((folder / f"{name}.json").read_text())))
        for name in ("en", language)
    )
    assert other == english
