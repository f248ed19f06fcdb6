import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.turns.endpointer import PRE_ROLL_MS, Endpointer
from brain_server.turns.request import PATIENCE_MS
from brain_server.turns.silero import Silero

from .sounds import REQUEST, YES, door_slam, frames, in_a_room, length_ms, silence

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)
speech = st.sampled_from([REQUEST, YES])
phases = st.floats(0, 60)


def listen(sound):
    """Return the end-pointer as it is when the default patience runs out."""
    ear = Endpointer(Silero())
    for frame in frames(sound):
        ear.feed(frame)
        if ear.outlasts(PATIENCE_MS["default"]):
            break
    return ear


@seeded
@given(
    speech,
    speech,
    phases,
    st.just(700) | st.integers(400, 700),
    st.sampled_from([0, 12, 100, 400]),
)
def test_a_pause_in_mid_sentence_is_waited_out(first, second, phase, pause, noise):
    said = silence(phase), first, silence(pause), second
    ear = listen(in_a_room(*said, silence(2000), noise_rms=noise))
    assert 600 < ear.now_ms - length_ms(*said) < 1100


@seeded
@given(speech, phases, st.floats(0.7, 2))
def test_a_word_ends_as_promptly_as_a_sentence(said, phase, gain):
    ear = listen(in_a_room(silence(phase), gain * said, silence(2000)))
    assert 700 <= ear.now_ms - phase - length_ms(said) < 820


@seeded
@given(st.integers(1, 5000).map(lambda size: size + 50), phases)
def test_the_size_of_the_pieces_makes_no_difference(size, phase):
    sound = in_a_room(silence(700 + phase), YES, silence(300))
    whole, pieces = Endpointer(Silero()), Endpointer(Silero())
    whole.feed(sound)
    for piece in frames(sound, size):
        pieces.feed(piece)
    assert whole.start_ms
    assert (pieces.start_ms, pieces.end_ms) == (whole.start_ms, whole.end_ms)
    assert np.array_equal(pieces.recording(), whole.recording())


@pytest.mark.parametrize("noise", [10, 30, 60])
def test_soft_speech_after_long_noise_and_a_slam_is_kept_whole(noise):
    before = silence(13_000), door_slam(), silence(1500)
    soft = REQUEST * (300 / 32768 / REQUEST.std())
    ear = listen(in_a_room(*before, soft, silence(2000), noise_rms=noise))
    kept_from = ear.now_ms - length_ms(ear.recording())
    assert 200 < length_ms(*before) - kept_from <= PRE_ROLL_MS
    assert 600 < ear.now_ms - length_ms(*before, soft) < 1100


def test_noise_that_goes_on_cannot_keep_a_request_open():
    clatter = np.tile(np.concatenate([door_slam()[:400], silence(60)]), 40)
    ear = listen(in_a_room(YES, silence(500), clatter))
    assert ear.now_ms - length_ms(YES) < 1300
