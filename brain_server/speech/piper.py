"""Piper voices on the CPU."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice

from ..local_model import LocalModel
from ..model_store import download, find_model
from .audio import SPEAKING_RATE, Samples, at_full_level, resample
from .speaking import Voice

REPOSITORY = "rhasspy/piper-voices"


class PiperSpeaker(LocalModel[PiperVoice]):
    """One voice, named like `en_US-ljspeech-medium`."""

    def __init__(self, name: str) -> None:
        super().__init__(name, partial(_load, name))
        locale, speaker, quality = name.split("-")
        title = f"{speaker} ({quality})".replace("_", " ")
        self.voice = Voice(name, title, (locale.replace("_", "-"),))

    async def synthesize(self, text: str) -> Samples:
        """Speak one phrase."""
        return await self.run(partial(_synthesize, text))


def find_voice(name: str) -> Path:
    """Return a voice's model file, downloading it on first use."""
    return find_model(f"{name}.onnx", partial(_fetch, name))


def _load(name: str) -> PiperVoice:
    model = find_voice(name)
    options = onnxruntime.SessionOptions()
    # Threads that spin between phrases would take the cores from Whisper.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    voice = PiperVoice(
        onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]),
        PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes())),
        download_dir=model.parent,
    )
    _synthesize("1, 2, 3.", voice)  # The first call is slow; digits suit any language.
    return voice


def _fetch(name: str, scratch: Path) -> list[Path]:
    stem = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}"
    return [
        download(REPOSITORY, f"{stem}{suffix}", scratch)
        for suffix in (".onnx.json", ".onnx")
    ]


def _synthesize(text: str, voice: PiperVoice) -> Samples:
    phonemes: list[str] = []
    for part in voice.phonemize(text):
        # A phrase is one sentence at most, but eSpeak ends one at "Dr." and "J.K.".
        if phonemes[-1:] == ["."]:
            phonemes[-1] = " "
        phonemes += part
    if not phonemes:
        return np.zeros(0, np.float32)
    audio = np.asarray(voice.phoneme_ids_to_audio(voice.phonemes_to_ids(phonemes)))
    return resample(at_full_level(audio), voice.config.sample_rate, SPEAKING_RATE)
