"""Recorded speech, and the rooms that it is said in."""

from pathlib import Path

import numpy as np

from tests.brain.process import RATE, decode

FRAME = RATE * 60 // 1000


def _recording(name):
    samples = decode(Path(__file__).parents[1] / "integration" / "speech" / name)
    audible = np.flatnonzero(np.abs(samples) > np.abs(samples).max() / 50)
    return samples[audible[0] : audible[-1] + 1]


REQUEST, YES = _recording("request.opus"), _recording("yes.opus")


def silence(ms):
    return np.zeros(round(ms * RATE / 1000), np.float32)


def length_ms(*parts):
    return sum(map(len, parts)) * 1000 / RATE


def in_a_room(*parts, noise_rms=12, seed=0):
    sound = np.concatenate(parts)
    noise = np.random.default_rng(seed).normal(0, noise_rms / 32768, len(sound))
    return (sound + noise).astype(np.float32)


def door_slam():
    seconds = np.arange(RATE // 2) / RATE
    crack = np.random.default_rng(1).normal(0, 0.3, len(seconds))
    thud = 0.5 * np.sin(2 * np.pi * 70 * seconds)
    return ((crack + thud) * np.exp(-14 * seconds)).astype(np.float32)


def frames(sound, size=FRAME):
    return [sound[start : start + size] for start in range(0, len(sound), size)]
