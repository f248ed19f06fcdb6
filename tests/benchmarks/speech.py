"""The brain's speech over HTTP, beside plain faster-whisper on the same weights."""

import asyncio
import io
import os
import time
from collections import defaultdict

import aiohttp
from faster_whisper import WhisperModel

from brain_server.speech.audio import WAV_HEADER, from_pcm
from brain_server.speech.whisper import THREADS
from brain_server.speech.whisper_files import find_whisper
from custom_components.stackchan.brain import BrainClient
from tests.brain.process import (
    RATE,
    decode,
    edit_distance,
    pcm,
    read_english_clips,
    run_brain,
    stream,
    words,
)

from .common import p50_p95_ms, run

TTS_RUNS = 10
TEXTS = {
    "short": "Turned on the light.",
    "long": (
        "Tomorrow starts cloudy and turns bright around noon. The wind picks up in "
        "the afternoon, so bring the washing in before you leave. Rain is likely "
        "after dark, and it should be gone by the time you wake up on Sunday."
    ),
}


async def benchmark(folder):
    with run_brain(folder) as brain:
        brain.wait_until_ready()
        async with aiohttp.ClientSession(headers=brain.headers) as session:
            await measure_speaking(session, brain.url)
            if eval_data := os.environ.get("STACKCHAN_EVAL_DATA"):
                client = BrainClient(session, brain.url, brain.token)
                await measure_hearing(client, read_english_clips(eval_data))
            else:
                print("Transcription skipped: STACKCHAN_EVAL_DATA is not set.")
    return True


async def measure_speaking(session, url):
    for name, text in TEXTS.items():
        first, whole = [], []
        for _ in range(TTS_RUNS):
            start = time.perf_counter()
            async with session.post(f"{url}/tts", json={"text": text}) as response:
                response.raise_for_status()
                head = await response.content.readexactly(len(WAV_HEADER) + 2)
                first.append(time.perf_counter() - start)
                wav = head + await response.read()
                whole.append(time.perf_counter() - start)
        seconds = len(decode(io.BytesIO(wav))) / RATE
        print(
            f"Speaking, {name} text ({len(words(text))} words, {seconds:.1f} s): "
            f"first audio {latency(first)}; all audio {latency(whole)}"
        )


async def measure_hearing(client, clips):
    model = WhisperModel(
        str(find_whisper("base")), "cpu", compute_type="int8", cpu_threads=THREADS
    )

    def transcribe_plainly(data):
        segments, _ = model.transcribe(from_pcm(data), "en", beam_size=5)
        return "".join(segment.text for segment in segments)

    contenders = [
        ("brain, over HTTP", lambda data: client.transcribe(stream(data), "en")),
        (
            "faster-whisper, beam 5",
            lambda data: asyncio.to_thread(transcribe_plainly, data),
        ),
    ]
    for _, transcribe in contenders:
        await transcribe(pcm(clips[0][0]))

    seconds, errors = defaultdict(list), defaultdict(int)
    for samples, text in clips:
        data = pcm(samples)
        for name, transcribe in contenders:
            start = time.perf_counter()
            heard = await transcribe(data)
            seconds[name].append(time.perf_counter() - start)
            errors[name] += edit_distance(words(text), words(heard))
        contenders.reverse()  # Neither always goes first.

    total = sum(len(words(text)) for _, text in clips)
    print(f"Hearing, {len(clips)} clips, {total} words, ignoring case and punctuation:")
    for name, times in seconds.items():
        print(f"  {name}: {latency(times)}, word error rate {errors[name] / total:.1%}")


def latency(seconds):
    p50, p95 = p50_p95_ms(seconds)
    return f"p50 {p50:.0f} ms, p95 {p95:.0f} ms"


if __name__ == "__main__":
    run(benchmark)
