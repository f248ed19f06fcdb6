"""From a photo as a user has it, to the portrait that is enrolled."""

import numpy as np

from .errors import Code, VisionError
from .face import Face, Pixels
from .finder import Finder
from .pictures import decode
from .portrait import Flaw, Portrait, portray

# A face that is lost in a large photo is looked at again in this many pixels.
CLOSE_SIDE = 4096
# A face on its side is found too, but with a lower score than this.
UPRIGHT_SCORE = 0.9
BENEFIT_OF_THE_DOUBT = 0.02
# Beside the person being enrolled, a face this much smaller is a passer-by.
BYSTANDER_SHARE = 0.25

_REFUSALS = {
    Flaw.SMALL: (
        Code.FACE_TOO_SMALL,
        "The face is too small. Come closer, or crop the photo",
    ),
    Flaw.CUT_OFF: (Code.FACE_CUT_OFF, "The face is cut off by the photo's edge"),
    Flaw.DARK: (Code.FACE_DARK, "The face is too dark. Turn on a light"),
    Flaw.TURNED: (Code.FACE_TURNED, "The face is turned away. Look at the camera"),
    Flaw.BLURRED: (Code.FACE_BLURRED, "The face is blurred. Hold still"),
    Flaw.LOW_SCORE: (Code.FACE_UNCLEAR, "The face is unclear, or partly covered"),
}


def sole_portrait(data: bytes, finder: Finder) -> Portrait:
    """Return the one good face in a photo, or raise `VisionError`."""
    picture = decode(data)
    turns, faces = _right_way_up(picture.pixels, finder)
    pixels, face = _turned(picture.pixels, turns), _sole(faces)
    portrait = portray(pixels, face)
    if portrait is Flaw.SMALL and picture.shrinkage > 1:
        large = _turned(decode(data, CLOSE_SIDE).pixels, turns)
        pixels = _around(large, face.scaled(len(large) / len(pixels)))
        portrait = portray(pixels, _sole(finder.find(pixels, everyone=True)))
    if isinstance(portrait, Flaw):
        raise VisionError(*_REFUSALS[portrait])
    return portrait


def _right_way_up(pixels: Pixels, finder: Finder) -> tuple[int, list[Face]]:
    """Return the quarter turns that a photo without its EXIF needs, and its faces."""
    found = [finder.find(_turned(pixels, turns), everyone=True) for turns in range(4)]
    scores = [max((face.score for face in faces), default=0) for faces in found]
    scores[0] += BENEFIT_OF_THE_DOUBT
    turns = scores.index(max(scores)) if max(scores) >= UPRIGHT_SCORE else 0
    return turns, found[turns]


def _turned(pixels: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, turns))


def _around(pixels: Pixels, face: Face) -> Pixels:
    corner, size = face.box.reshape(2, 2)
    edges = np.array([corner - size, corner + 2 * size]).clip(0).astype(int)
    (left, top), (right, bottom) = edges
    return np.ascontiguousarray(pixels[top:bottom, left:right])


def _sole(faces: list[Face]) -> Face:
    if not faces:
        raise VisionError(
            Code.NO_FACE, "No face was found. Use a photo that shows one from the front"
        )
    count = sum(face.width >= BYSTANDER_SHARE * faces[0].width for face in faces)
    if count > 1:
        raise VisionError(
            Code.SEVERAL_FACES,
            f"There is more than one face ({count} faces). Crop to one person",
        )
    return faces[0]
