"""Each member's usual expression: means and variances, with no timeline."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import store
from .face import Floats

CHANNELS = (
    "anger",
    "contempt",
    "disgust",
    "fear",
    "happiness",
    "neutral",
    "sadness",
    "surprise",
)
WARM_UP_FRAMES = 100
WINDOW_FRAMES = 2000
SAVE_EVERY_FRAMES = 25
# A channel that has hardly moved must not make a flicker look like a storm.
MIN_DEVIATION = 0.01


@dataclass
class _Baseline:
    frames: int = 0
    mean: Floats = field(default_factory=lambda: np.zeros(len(CHANNELS)))
    variance: Floats = field(default_factory=lambda: np.zeros(len(CHANNELS)))

    def z(self, scores: Floats) -> Floats:
        deviation: Floats = np.sqrt(self.variance).clip(MIN_DEVIATION)
        return (scores - self.mean) / deviation

    def absorb(self, scores: Floats) -> None:
        """Keep a plain average until the window is full, and then a moving one."""
        self.frames += 1
        weight = 1 / min(self.frames, WINDOW_FRAMES)
        surprise = scores - self.mean
        self.mean = self.mean + weight * surprise
        self.variance = (1 - weight) * (self.variance + weight * surprise**2)


class Baselines:
    """For one thread. Every method raises `VisionError` while the file is unusable."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._unsaved = 0

    @cached_property
    def _people(self) -> dict[str, _Baseline]:
        return store.read(self._file, _parse)

    def names(self) -> list[str]:
        """Return whose baselines there are."""
        return list(self._people)

    def observe(self, name: str, scores: Floats) -> dict[str, Any]:
        """Compare a reading with the person's baseline, which then takes it in."""
        baseline = self._people.setdefault(name, _Baseline())
        warm = baseline.frames >= WARM_UP_FRAMES
        z = _by_channel(baseline.z(scores)) if warm else None
        baseline.absorb(scores)
        self._unsaved += 1
        if self._unsaved >= SAVE_EVERY_FRAMES:
            self.save()
        return {"scores": _by_channel(scores), "z": z, "frames": baseline.frames}

    def remove(self, *names: str) -> None:
        """Start these people's baselines afresh."""
        for name in self._people.keys() & names:
            del self._people[name]
            self._unsaved += 1
        self.save()

    def save(self) -> None:
        """Write whatever has changed."""
        if not self._unsaved:
            return
        store.write(
            self._file,
            {
                name: {
                    "frames": baseline.frames,
                    "mean": baseline.mean.tolist(),
                    "variance": baseline.variance.tolist(),
                }
                for name, baseline in self._people.items()
            },
        )
        self._unsaved = 0


def _by_channel(values: Floats) -> dict[str, float]:
    return dict(zip(CHANNELS, values.round(3).tolist(), strict=True))


def _parse(stored: dict[str, dict[str, Any]]) -> dict[str, _Baseline]:
    def channels(values: list[float]) -> Floats:
        return abs(np.asarray_chkfinite(values, float).reshape(len(CHANNELS)))

    return {
        name: _Baseline(
            abs(int(kept["frames"])), channels(kept["mean"]), channels(kept["variance"])
        )
        for name, kept in stored.items()
    }
