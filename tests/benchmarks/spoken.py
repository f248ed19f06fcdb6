"""Speaking to a virtual robot, and timing its answer."""

import asyncio
import time
from dataclasses import dataclass
from functools import cache

import numpy as np
from piper import PiperVoice

from brain_server.speech.audio import resample, to_pcm
from brain_server.speech.catalog import DEFAULT_VOICE
from brain_server.speech.piper import find_voice
from simulator.hardware import microphone, speaker
from tests.e2e.home import PATIENCE_SECONDS, finished_speaking, start_listening

AUDIBLE = 328  # -40 dBFS
SPEECH_PEAK = 0.5


@dataclass
class Answer:
    # From the last audible sample of the request to the first of the answer.
    seconds: float
    # The microphone closed, or the answer began, before the request was over.
    cut_in: bool
    underruns: int


def audible_samples(pcm):
    return np.flatnonzero(np.abs(np.frombuffer(pcm, np.int16).astype(int)) > AUDIBLE)


@cache
def _voice():
    return PiperVoice.load(find_voice(DEFAULT_VOICE))


def utter(text):
    """Return a new reading of the text, from its first audible sample to its last."""
    audio = np.concatenate([c.audio_float_array for c in _voice().synthesize(text)])
    rate = _voice().config.sample_rate
    pcm = to_pcm(resample(audio * SPEECH_PEAK, rate, microphone.SAMPLE_RATE))
    audible = audible_samples(pcm)
    return pcm[2 * audible[0] : 2 * audible[-1] + 2]


def room_tone(seconds, random):
    size = round(seconds * microphone.SAMPLE_RATE)
    return random.normal(0, microphone.NOISE_RMS, size).astype(np.int16).tobytes()


async def choose_voice(api, device, back_end):
    entity_id = device.entities["voice"]
    await api.call("select.select_option", entity_id=entity_id, option=back_end)


async def time_turn(robot, speech, lead_seconds=0):
    """Tap, wait, speak, and return once the robot has answered."""
    heard_at = []

    def listen(pcm):
        if not heard_at and len(audible := audible_samples(pcm)):
            heard_at.append(time.monotonic() + audible[0] / speaker.SAMPLE_RATE)

    await start_listening(robot)
    await asyncio.sleep(lead_seconds)
    robot.speaker.clear()
    robot.speaker.listeners.add(listen)
    ended_at = time.monotonic() + audible_samples(speech)[-1] / microphone.SAMPLE_RATE
    await robot.hear(speech)
    cut_in = bool(heard_at) or not robot.microphone_open
    await robot.until(lambda: heard_at, PATIENCE_SECONDS)
    await finished_speaking(robot)
    robot.speaker.listeners.remove(listen)
    return Answer(heard_at[0] - ended_at, cut_in, robot.speaker.underruns)
