"""The brain's speech over HTTP, beside plain faster-whisper on the same weights."""

import asyncio
import io
import os
import shutil
import time
from collections import Counter, defaultdict
from functools import partial

import aiohttp
from faster_whisper import WhisperModel

from brain_server.speech.audio import WAV_HEADER, from_pcm
from brain_server.speech.whisper import THREADS
from brain_server.speech.whisper_files import find_whisper
from custom_components.stackchan.brain import BrainClient
from tests.brain.household import HELD_OUT, commands, plain, through_a_robot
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
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
CONFIG = "".join(f'[[tts]]\nengine = "piper"\nvoice = "{name}"\n' for name in VOICES)
VOCABULARIES = {
    f"{len(names)} names": names
    for names in ([], HELD_OUT.names, HELD_OUT.large_vocabulary())
}


async def benchmark(folder):
    with run_brain(folder, CONFIG) as brain:
        brain.wait_until_ready()
        async with aiohttp.ClientSession(headers=brain.headers) as session:
            client = BrainClient(session, brain.url, brain.token)
            await measure_speaking(session, brain.url)
            await measure_names(client)
            if eval_data := os.environ.get("STACKCHAN_EVAL_DATA"):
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


async def measure_names(client):
    voices = [*VOICES, *(["espeak-ng"] if shutil.which("espeak-ng") else [])]
    names = HELD_OUT.names + HELD_OUT.strangers
    seconds, counts = defaultdict(list), defaultdict(Counter)
    for voice in voices:
        for seed, (name, text) in enumerate(
            zip(names, commands(names, voice), strict=True)
        ):
            data = pcm(through_a_robot(await speak(client, voice, text), seed))
            for label, vocabulary in VOCABULARIES.items():
                start = time.perf_counter()
                heard = await hear(client, vocabulary, data)
                seconds[label].append(time.perf_counter() - start)
                counts[label].update(judge(name, text, heard))

    print(
        f"Commands with {len(voices) * len(HELD_OUT.names)} known and "
        f"{len(voices) * len(HELD_OUT.strangers)} unknown names"
        f" ({', '.join(voices)}):"
    )
    for label, count in counts.items():
        outcomes = ", ".join(f"{outcome} {n}" for outcome, n in count.items())
        print(f"  {label}: {latency(seconds[label])}; {outcomes}")


def judge(name, text, heard):
    """Count a command as right only if every word is."""
    said, got = plain(text), plain(heard)

    def holds(other):
        return f" {' '.join(plain(other))} " in f" {' '.join(got)} "

    right, known = said == got, name in HELD_OUT.names
    others = set(VOCABULARIES["1000 names"]) - {name}
    return {
        "known right": int(right and known),
        "unknown right": int(right and not known),
        "another device": int(any(map(holds, others))),
        "on and off swapped": int(
            any(a in said and b in got for a, b in [("on", "off"), ("off", "on")])
        ),
    }


async def speak(client, voice, text):
    if voice in VOICES:
        parts = client.synthesize(stream(text), "en", voice)
        wav = b"".join([part async for part in parts])
    else:
        espeak = await asyncio.create_subprocess_exec(
            *(voice, "-v", "en-us", "-s", "150", "--stdout", text),
            stdout=asyncio.subprocess.PIPE,
        )
        wav, _ = await espeak.communicate()
    return decode(io.BytesIO(wav))


async def hear(client, vocabulary, data):
    return await client.transcribe(stream(data), "en", vocabulary)


async def measure_hearing(client, clips):
    model = WhisperModel(
        str(find_whisper("base")), "cpu", compute_type="int8", cpu_threads=THREADS
    )

    def transcribe_plainly(data):
        segments, _ = model.transcribe(from_pcm(data), "en", beam_size=5)
        return "".join(segment.text for segment in segments)

    contenders = [
        *(
            (f"brain, {label}", partial(hear, client, names))
            for label, names in VOCABULARIES.items()
        ),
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
