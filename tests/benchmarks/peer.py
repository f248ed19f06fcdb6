"""Spoken home commands and word errors: the brain beside stock Assist with Wyoming."""

import argparse
import asyncio
import os
from collections import Counter
from functools import partial

import numpy as np

from custom_components.stackchan.brain import Committed, Draft, TurnRequest
from custom_components.stackchan.robot.opus import Decoder
from simulator import Firmware
from simulator.hardware.microphone import FRAME_SAMPLES, Encoder
from tests.brain.process import RATE, edit_distance, pcm, read_english_clips, words
from tests.e2e.home import paired_robot, talking_home
from tests.stand_ins.linked import linked

from . import wyoming_servers
from .common import p50_p95_ms, run
from .spoken import choose_voice, room_tone, utter
from .turn import COMMANDS, time_command

MAX_RATIO = 0.4
MAX_EXTRA_ERROR_POINTS = 3
NOISE_DB = 15


async def compare_latency(api, rounds, random):
    """Both hear the same readings. Assist keeps its cache of spoken replies."""
    delays = {"brain": [], "assist": []}
    order = list(delays)
    async with paired_robot(api, Firmware.MCP, 1) as (robot, device):
        for number, command in enumerate([COMMANDS[0], *COMMANDS * rounds]):
            lead = room_tone(random.uniform(0.3, 0.36), random)
            speech = lead + await asyncio.to_thread(utter, command[0])
            for back_end in order:
                await choose_voice(api, device, back_end)
                print(f"{back_end if number else 'warm-up':8}", end="")
                delay = await time_command(api, robot, device, command, speech)
                if number and delay:
                    delays[back_end].append(delay)
            order.reverse()  # Neither always goes first.
    if not all(delays.values()):
        return False
    for back_end, seconds in delays.items():
        p50, p95 = p50_p95_ms(seconds)
        print(
            f"{back_end}: {len(seconds)} of {len(COMMANDS) * rounds} right; "
            f"over those, p50 {p50:.0f} ms, p95 {p95:.0f} ms"
        )
    ratio = np.median(delays["brain"]) / np.median(delays["assist"])
    print(f"Ratio of the medians: {ratio:.2f}; the target is {MAX_RATIO}")
    return ratio <= MAX_RATIO


def with_pink_noise(samples, random):
    spectrum = np.fft.rfft(random.normal(size=len(samples)))
    hertz = np.fft.rfftfreq(len(samples), 1 / RATE)
    noise = np.fft.irfft(spectrum / np.sqrt(hertz.clip(20)), len(samples))
    return samples + noise * samples.std() / noise.std() * 10 ** (-NOISE_DB / 20)


def through_opus(samples):
    padded = pcm(samples, np.zeros(FRAME_SAMPLES + -len(samples) % FRAME_SAMPLES))
    encoder, decoder = Encoder(), Decoder()
    return b"".join(
        decoder.decode(packet)
        for frame in np.frombuffer(padded, np.int16).reshape(-1, FRAME_SAMPLES)
        for packet in encoder.encode(frame)
    )


async def hear_in_a_turn(link, audio):
    """Transcribe as a turn does. Readers pause for long, so the patience is relaxed."""
    request = TurnRequest(robot="wer", language="en", aloud=False, patience="relaxed")
    async with link.turn(request) as turn:
        turn.send_audio(audio)
        turn.end_audio()
        async for event in turn:
            match event:
                case Draft(number):
                    turn.claim(number, handled=True)
                case Committed(_, text):
                    return text
    return ""


async def compare_errors(listeners, clips, random):
    total, met = sum(len(words(text)) for _, text in clips), True
    for noisy in (False, True):
        errors = Counter()
        for samples, text in clips:
            audio = through_opus(with_pink_noise(samples, random) if noisy else samples)
            for name, listen in listeners.items():
                errors[name] += edit_distance(words(text), words(await listen(audio)))
        rates = {name: 100 * count / total for name, count in errors.items()}
        print(
            f"Word error rate, {f'pink noise at {NOISE_DB} dB' if noisy else 'clean'}, "
            f"{len(clips)} clips, {total} words:",
            ", ".join(f"{name} {rate:.1f} %" for name, rate in rates.items()),
        )
        met &= rates["brain"] - rates["wyoming"] <= MAX_EXTRA_ERROR_POINTS
    return met


async def benchmark(folder, rounds, clip_count):
    met = True
    async with (
        talking_home(folder) as (hass, brain),
        wyoming_servers.whisper_server(folder) as whisper,
        wyoming_servers.piper_server(folder) as piper,
    ):
        await asyncio.gather(whisper.start(), piper.start())
        if rounds:
            await wyoming_servers.prefer_stock_pipeline(hass.api, whisper, piper)
            met &= await compare_latency(hass.api, rounds, np.random.default_rng(0))
        if not (eval_data := os.environ.get("STACKCHAN_EVAL_DATA")):
            print("Word error rates skipped: STACKCHAN_EVAL_DATA is not set.")
        elif clips := read_english_clips(eval_data)[:clip_count]:
            async with linked(brain) as link:
                listeners = {
                    "brain": partial(hear_in_a_turn, link),
                    "wyoming": partial(wyoming_servers.transcribe, whisper),
                }
                met &= await compare_errors(listeners, clips, np.random.default_rng(0))
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=2, help="times to say each command"
    )
    parser.add_argument("--clips", type=int, help="recordings to use (default: all)")
    arguments = parser.parse_args()
    run(benchmark, arguments.rounds, arguments.clips)
