"""A real brain process on loopback, and audio to send it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from brain_server.speech.catalog import DEFAULT_VOICE
from brain_server.speech.piper import find_voice
from brain_server.speech.whisper_files import find_whisper

ROOT = Path(__file__).parents[2]
COMMAND = (sys.executable, "-m", "brain_server", "serve")
RATE = 16000
# The first run downloads the models.
PATIENCE_SECONDS = 280
NO_EMBEDDINGS = "\n[remembering]\nembeddings = false\n"
FETCH_MODELS = f"""
from brain_server.speech import piper, whisper_files
piper.find_voice({DEFAULT_VOICE!r})
whisper_files.find_whisper("base")
"""


@dataclass
class Brain:
    process: subprocess.Popen
    folder: Path
    log_file: Path

    @property
    def url(self):
        return self.wait_for_log(r"Listening on (\S+)")[1]

    @property
    def token(self):
        return (self.folder / "token").read_text()

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    @property
    def log(self):
        return self.log_file.read_text()

    def wait_for_log(self, pattern):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (match := re.search(pattern, self.log)):
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return match

    def wait_until_ready(self):
        self.wait_for_log(r"(?s) is ready.* is ready|Not ready")
        assert "Not ready" not in self.log, self.log


def steady_models(folder):
    """Fill a folder with the default models, the voice's randomness off."""
    # Home Assistant's pytest plugin lets only another process download them.
    subprocess.run([sys.executable, "-c", FETCH_MODELS], cwd=ROOT, check=True)
    voice = find_voice(DEFAULT_VOICE)
    settings = json.loads(Path(f"{voice}.json").read_bytes())
    settings["inference"] |= {"noise_scale": 0, "noise_w": 0}
    (folder / f"{voice.name}.json").write_text(json.dumps(settings))
    shutil.copy(voice, folder)
    (folder / "whisper-base").symlink_to(find_whisper("base").resolve())
    return folder


@contextmanager
def run_brain(folder, config=None, port=0, **environment):
    """Start a brain that keeps its state in `folder`, and stop it with SIGTERM."""
    folder.mkdir(exist_ok=True)
    if config or not (folder / "config.toml").exists():
        # The embedding model is loaded only for a config with a [remembering] table.
        remembering = "" if "[remembering]" in (config or "") else NO_EMBEDDINGS
        (folder / "config.toml").write_text((config or "") + remembering)
    log_file = folder / "brain.log"
    with log_file.open("w") as log:
        process = subprocess.Popen(
            [*COMMAND, "--dir", folder, "--port", str(port)],
            cwd=ROOT,
            env=os.environ | {key: str(value) for key, value in environment.items()},
            stderr=log,
        )
    try:
        brain = Brain(process, folder, log_file)
        brain.wait_for_log("Listening on")
        yield brain
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


async def stream(*chunks):
    for chunk in chunks:
        yield chunk


def decode(file):
    """Return any audio file's sound as 16 kHz samples from -1 to 1."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(file) as container:
        frames = [
            part
            for frame in [*container.decode(audio=0), None]
            for part in resampler.resample(frame)
        ]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def pcm(*parts):
    return (np.clip(np.concatenate(parts), -1, 1) * 32767).astype("<i2").tobytes()


def words(text):
    return re.findall(r"[\w']+", text.lower())


def edit_distance(expected, heard):
    row = list(range(len(heard) + 1))
    for count, wanted in enumerate(expected, 1):
        above, row = row, [count]
        for index, got in enumerate(heard):
            row.append(
                min(above[index] + (wanted != got), above[index + 1] + 1, row[-1] + 1)
            )
    return row[-1]


def read_english_clips(eval_data):
    """Return (samples, transcript) for each clip of the evaluation data."""
    folder = Path(eval_data, "speech", "en")
    rows = (folder / "transcripts.tsv").read_text().splitlines()
    return [
        (decode(folder / f"{name}.flac"), text)
        for name, text in (row.split("\t") for row in rows)
    ]
