"""What the benchmarks on a real Home Assistant share."""

import asyncio
import os
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np


def run(benchmark, *arguments):
    """Run a benchmark in a temporary folder. Exit with 1 if it misses its target."""
    print(
        f"{platform.platform()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    with tempfile.TemporaryDirectory(prefix="stackchan-bench-") as folder:
        met = asyncio.run(benchmark(Path(folder), *arguments))
    sys.exit(0 if met else 1)


def p50_p95_ms(seconds):
    return np.percentile(seconds, [50, 95]) * 1000


async def make_music(hass, seconds):
    """Put a stereo MP3 in the media folder, and return its media id."""
    siren = "0.4*sin(2*PI*900*t+200*sin(2*PI*0.3*t))"
    ffmpeg = await asyncio.create_subprocess_exec(
        *("ffmpeg", "-nostdin", "-loglevel", "error", "-f", "lavfi"),
        *("-i", f"aevalsrc={siren}:d={seconds}:s=44100", "-ac", "2"),
        hass.media / "music.mp3",
    )
    assert await ffmpeg.wait() == 0
    return "media-source://media_source/local/music.mp3"


async def play(api, robot, device, media_id):
    """Start a robot's media player, and wait for sound."""
    robot.speaker.clear()
    await api.call(
        "media_player.play_media",
        entity_id=device.entities["speaker"],
        media_content_id=media_id,
        media_content_type="music",
    )
    await robot.until(lambda: robot.speaker.frames_played, timeout=30)
