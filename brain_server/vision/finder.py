"""Detection: a glance, and a second look when that may have missed someone."""

from dataclasses import dataclass

import cv2

from .face import Face, Look, Pixels, merge

FRAME_SIDE = 320
# Detectors know faces of a limited range of sizes, so a large photo is seen twice.
PHOTO_SIDE = 800
SURE_SCORE = 0.85


@dataclass(frozen=True)
class Finder:
    """The detectors at hand."""

    glance: Look | None
    second_look: Look

    def find(self, pixels: Pixels, *, everyone: bool) -> list[Face]:
        """Return faces, largest first. Without `everyone`, a near face is enough."""
        faces = self._find_at(FRAME_SIDE, pixels, everyone=everyone)
        if max(pixels.shape) > FRAME_SIDE and (everyone or not faces):
            small = self._find_at(PHOTO_SIDE, pixels, everyone=everyone)
            faces = merge(sorted(faces + small, key=lambda face: -face.score))
        return sorted(faces, key=lambda face: -face.width)

    def _find_at(self, side: int, pixels: Pixels, *, everyone: bool) -> list[Face]:
        shrinkage = max(1, max(pixels.shape) / side)
        height, width = (max(1, round(n / shrinkage)) for n in pixels.shape[:2])
        view: Pixels = cv2.resize(  # type: ignore[assignment]
            pixels, (width, height), interpolation=cv2.INTER_AREA
        )
        glimpsed = self.glance(view) if self.glance else []
        faces = [face for face in glimpsed if face.score >= SURE_SCORE]
        if everyone or not faces:
            faces = merge(self.second_look(view), faces)
        return [face.scaled(shrinkage) for face in faces]
