"""The turn's rules under any order of events, with instant stand-ins for the models."""

import asyncio
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.chat.types import Cue, Situation, Words
from brain_server.speech.audio import to_pcm
from brain_server.turns import draft, turn
from brain_server.turns.client import Client
from brain_server.turns.faculties import Faculties
from brain_server.turns.request import TurnRequest

from .sounds import RATE, frames, length_ms, silence


def hum(ms):
    return 0.3 * np.sin(np.arange(RATE * ms // 1000, dtype=np.float32) / 10)


@dataclass
class Models:
    """Hearing, chat and speaking in one. A transcript is the milliseconds of sound."""

    local: bool = False
    delay: int = 0
    deaf_to_ms: int = 0
    cue: Cue = field(default_factory=Cue)
    heard: list = field(default_factory=list)
    asked: list = field(default_factory=list)
    spoken: str = ""
    remembered: list = field(default_factory=list)

    def wake(self):
        pass

    def check_language(self, language):
        pass

    def is_local(self, language):
        return self.local

    async def transcribe(self, recording, language, vocabulary):
        loud_ms = round(np.count_nonzero(recording) * 1000 / RATE, -1)
        self.heard.append(loud_ms)
        await ticks(self.delay)
        return f"{loud_ms:.0f}" if loud_ms > self.deaf_to_ms else ""

    async def recall(self, text, situation):
        await ticks(1)

    async def reply(self, text, situation, recalled, *, committed, run_tool):
        self.asked.append(text)
        yield self.cue
        yield Words(f"Re {text}. ")
        await committed.wait()
        yield Words("More?")

    async def remember(self, situation, text, reply):
        self.remembered.append((text, reply))

    async def speak(self, text, language, voice, *, match_script):
        async for words in text:
            self.spoken += words
            yield hum(10)


async def ticks(count):
    for _ in range(count):
        await asyncio.sleep(0)


async def converse(
    models, sound, *, pace=9, claim=False, claim_delay=0, cancel_at=None, **situation
):
    """Return what a turn sends. `pace` is the loop's ticks per frame; 0 is a burst."""
    sent, loop = [], asyncio.get_running_loop()

    def later(count, message):
        if count:
            loop.call_soon(later, count - 1, message)
        else:
            client.receive(message)

    def send(message):
        sent.append({"type": "audio"} if isinstance(message, bytes) else message)
        match message:
            case {"type": "draft", "number": number} if claim_delay is not None:
                answer = {"type": "claim", "number": number, "handled": bool(claim)}
                answer["finished"] = claim == "finished"
                later(1 + claim_delay, answer)
            case {"type": "committed"} if claim:
                later(1, {"type": "say", "text": "Done."})

    client, tasks = Client(send), asyncio.all_tasks()
    faculties = Faculties(models, models, models, lambda: lambda part: part.any())
    request = TurnRequest(situation=Situation(robot="a", **situation))
    running = asyncio.create_task(turn.Turn(request, faculties, client).run())
    for number, frame in enumerate(frames(sound)):
        client.receive(to_pcm(frame))
        await ticks(pace)
        if number == cancel_at:
            running.cancel()
    await asyncio.wait([running], timeout=20)
    if not running.cancelled():
        running.result()
    assert asyncio.all_tasks() == tasks
    return sent


def kinds(sent):
    return [message["type"] for message in sent]


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    pieces=st.lists(
        st.tuples(st.integers(0, 700), st.sampled_from([100, 200, 500])),
        min_size=1,
        max_size=5,
    ),
    models=st.builds(Models, local=st.booleans(), delay=st.integers(0, 200)),
    pace=st.integers(0, 12),
    claim=st.booleans(),
    claim_delay=st.integers(0, 200),
    cancel_at=st.none() | st.integers(0, 60),
)
def test_only_the_whole_request_is_committed_answered_and_stored(
    pieces, models, pace, claim, claim_delay, cancel_at
):
    parts = [part for pause, ms in pieces for part in (silence(pause), hum(ms))]
    sound = np.concatenate([*parts, silence(900)])
    sent = asyncio.run(
        converse(
            models,
            sound,
            pace=pace,
            claim=claim,
            claim_delay=claim_delay,
            cancel_at=cancel_at,
        )
    )
    order, whole = kinds(sent), str(sum(ms for _, ms in pieces))
    reply = "".join(each["text"] for each in sent if each["type"] == "words")
    assert models.remembered == ([(whole, reply)] if reply else [])
    assert not (claim and models.asked)
    if cancel_at is None:
        assert order[-1] == "done"
        assert reply == ("Done." if claim else f"Re {whole}. More?")
    early = order[: order.index("committed")] if "committed" in order else order
    assert set(early) <= {"speech_started", "draft", "speech_ended"}
    if early != order:
        assert order.count("committed") == order.count("speech_ended") == 1
        last_draft = [each for each in sent if each["type"] == "draft"][-1]
        assert sent[len(early)] == last_draft | {"type": "committed", "text": whole}


@pytest.mark.parametrize(("local", "heard"), [(False, [300, 600]), (True, [600])])
async def test_a_local_model_is_spared_the_gaps_between_words(local, heard):
    models = Models(local=local)
    sound = np.concatenate([hum(300), silence(150), hum(300), silence(900)])
    await converse(models, sound)
    assert models.heard == heard


@pytest.mark.parametrize("pace", [0, 9])
async def test_listening_goes_on_after_a_sound_without_words(pace):
    models = Models(deaf_to_ms=100)
    sound = np.concatenate([hum(100), silence(2000), hum(500), silence(900)])
    order = kinds(await converse(models, sound, pace=pace))
    assert order.count("speech_started") == 2
    assert order.count("speech_ended") == 1
    assert models.remembered[0][0] == "500"


async def test_a_sound_without_words_does_not_hold_the_microphone_open():
    sound = np.concatenate([hum(100), silence(19_000), hum(500), silence(900)])
    sent = await converse(Models(deaf_to_ms=100), sound)
    assert kinds(sent) == ["speech_started", "done"]


async def test_a_late_empty_transcript_loses_nothing_that_was_said_meanwhile():
    models = Models(deaf_to_ms=100, delay=1000)
    await converse(
        models, np.concatenate([hum(100), silence(900), hum(500), silence(900)])
    )
    assert models.remembered[0][0] == "500"


async def test_silence_ends_the_turn_without_a_transcription():
    models = Models()
    assert kinds(await converse(models, silence(31_000), pace=0)) == ["done"]
    assert not models.heard


@pytest.mark.parametrize(("long_form", "seconds"), [(False, 30), (True, 50)])
async def test_a_request_has_a_longest_length(long_form, seconds):
    models = Models()
    talk = np.tile(np.concatenate([hum(900), silence(100)]), 55)
    await converse(models, talk, pace=0, long_form=long_form)
    assert models.heard == [pytest.approx(900 * seconds, abs=200)]


@pytest.mark.parametrize(
    ("claim", "pause_ms", "request_ms"),
    [("finished", 550, "600"), ("finished", 690, "300"), (True, 690, "600")],
)
async def test_only_a_finished_request_is_committed_sooner(claim, pause_ms, request_ms):
    sound = np.concatenate([hum(300), silence(pause_ms), hum(300), silence(900)])
    sent = await converse(Models(), sound, claim=claim)
    assert [each["text"] for each in sent if each["type"] == "committed"] == [
        request_ms
    ]


async def test_long_form_waits_out_long_pauses_and_speaks_one_sentence():
    models = Models()
    sound = np.concatenate([hum(300), silence(2800), hum(300), silence(3200)])
    await converse(models, sound, long_form=True)
    assert models.heard == [600]
    assert models.spoken.strip() == "Re 600."
    assert models.remembered == [("600", "Re 600. More?")]


async def test_a_silent_channel_is_not_synthesised():
    models = Models(cue=Cue(channel="silent"))
    sent = await converse(models, np.concatenate([hum(300), silence(900)]))
    assert kinds(sent)[-4:] == ["cue", "words", "words", "done"]
    assert not models.spoken


async def test_audio_that_stops_coming_ends_the_request(monkeypatch):
    monkeypatch.setattr(turn, "STALL_MS", 0)
    models, said = Models(), hum(300)
    await converse(models, said)
    assert models.heard == [length_ms(said)]


async def test_an_unanswered_draft_starts_the_model_but_shows_nothing(monkeypatch):
    monkeypatch.setattr(draft, "CLAIM_HEAD_START_SECONDS", 0)
    monkeypatch.setattr(draft, "CLAIM_SECONDS", 0.1)
    models, sound = Models(), np.concatenate([hum(300), silence(900)])
    with pytest.raises(TimeoutError):
        await converse(models, sound, claim_delay=None)
    assert models.asked == ["300"]
    assert not models.remembered


async def test_a_late_claim_discards_what_the_model_wrote(monkeypatch):
    monkeypatch.setattr(draft, "CLAIM_HEAD_START_SECONDS", 0)
    models, sound = Models(), np.concatenate([hum(300), silence(900)])
    sent = await converse(models, sound, claim=True, claim_delay=500)
    assert models.asked == ["300"]
    assert [each["text"] for each in sent if each["type"] == "words"] == ["Done."]
