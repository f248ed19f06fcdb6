"""From a layout to the frames of both sets."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .effects import blush, corner_mark
from .formats import EYES, FACES, HEIGHT, LAYERS, MOUTHS, WIDTH
from .layout import Expression, Layout, Motion, Part
from .masks import Pixels
from .paste import Patch, only_changes, window_patch
from .plane import regions
from .stage import Stage

# What shows in place of a shape that has no picture, best first.
EYES_IN_PLACE = {"half": ("closed",), "closed": ("half",)}
MOUTHS_IN_PLACE = {
    "half": ("e", "u", "open"),
    "open": ("half", "e", "u"),
    "e": ("half", "open", "u"),
    "u": ("half", "open", "e"),
}
# In pupil distances: from a pupil to its cheek, and a blush's radius.
CHEEK_OFFSET = 0.14 + 0.38j
BLUSH_RADIUS = 0.3
LEVELS = np.array([31, 63, 31], np.float32)


@dataclass(frozen=True)
class FaceSet:
    """RGB565 frames, indexed by face, eyes and mouth."""

    frames: NDArray[np.uint16]
    warnings: list[str]

    @property
    def matrix(self) -> bytes:
        """All 90 frames, as the firmware reads them."""
        return self.frames.astype("<u2").tobytes()

    @property
    def layered(self) -> bytes:
        """The six faces, and the idle face's eyes and mouths."""
        layers = [self.frames[index] for index in LAYERS.values()]
        return np.array(layers, "<u2").tobytes()


def compose(layout: Layout) -> FaceSet:
    """Build every frame."""
    stage = Stage(layout)
    frames = np.empty((len(FACES), len(EYES), len(MOUTHS), HEIGHT, WIDTH), np.uint16)
    for index, name in enumerate(FACES):
        face = layout.expressions[name]
        view = stage.view(face.part)
        eyes = [
            _patches(layout, stage, face, face.eyes, part)
            for part in _parts(face.eyes, EYES, EYES_IN_PLACE)
        ]
        mouths = [
            _patches(layout, stage, face, face.mouths, part)
            for part in _parts(face.mouths, MOUTHS, MOUTHS_IN_PLACE)
        ]
        painted = _effects(layout, stage, face)
        for row, column in np.ndindex(len(EYES), len(MOUTHS)):
            frame = view.copy()
            for patch in (*mouths[column], *eyes[row], *painted):
                patch.apply(frame)
            frames[index, row, column] = _rgb565(frame)
    return FaceSet(frames, stage.warnings)


def _parts(
    motion: Motion, shapes: tuple[str, ...], in_place: Mapping[str, tuple[str, ...]]
) -> list[Part | None]:
    """Return each shape's picture, or None where the face's own shows."""
    choices = ((shape, *in_place.get(shape, ())) for shape in shapes)
    return [next(filter(None, map(motion.parts.get, each)), None) for each in choices]


def _patches(
    layout: Layout, stage: Stage, face: Expression, motion: Motion, part: Part | None
) -> list[Patch]:
    if part is None:
        return []
    view, edit = stage.view(face.part), stage.view(part)
    patches = [
        window_patch(view, edit, region, layout.seam, layout.feather)
        for region in regions(motion.windows, stage.idle)
    ]
    if motion is face.mouths:
        return patches
    base = stage.view(stage.base_of(part))
    return [only_changes(patch, view, base, edit) for patch in patches]


def _effects(layout: Layout, stage: Stage, face: Expression) -> list[Patch]:
    patches = []
    if face.blush:
        left, right = stage.pupils
        span = right - left
        cheeks = (left - span * CHEEK_OFFSET.conjugate(), right + span * CHEEK_OFFSET)
        if given := layout.cheeks:
            cheeks = (stage.idle.to_plane(given[0]), stage.idle.to_plane(given[1]))
        radius = abs(span) * BLUSH_RADIUS * layout.blush_size
        patches.append(blush(cheeks, radius, layout.blush_color, face.blush))
    if face.effect:
        patches.append(corner_mark(face.effect, face.corner))
    return patches


def _rgb565(frame: Pixels) -> NDArray[np.uint16]:
    levels = np.rint(np.clip(frame, 0, 255) * (LEVELS / 255)).astype(np.uint16)
    words = levels[..., 0] << 11 | levels[..., 1] << 5 | levels[..., 2]
    return words.astype(np.uint16)
