"""A face set upright at one size, and whether it is good enough for a verdict."""

from dataclasses import dataclass
from enum import StrEnum, auto

import cv2
import numpy as np

from .face import Face, Floats, Pixels

SIDE = 300
# Where an average face has its points and its box in a portrait.
POINTS = np.array([(119, 127), (181, 127), (151, 163), (121, 189), (177, 189)], float)
BOX = (80, 57, 134, 180)
_FEATURES = np.s_[105:210, 100:200]

MIN_WIDTH = 48
MIN_SCORE = 0.75
MIN_INSIDE = 0.8
MIN_BRIGHTNESS = 35
MIN_SHARPNESS = 0.55
# How far the nose may lie from the middle, in distances between the eyes.
MAX_TURN = 0.35


class Flaw(StrEnum):
    """Why a face gets no verdict."""

    SMALL = auto()
    CUT_OFF = auto()
    DARK = auto()
    TURNED = auto()
    BLURRED = auto()
    LOW_SCORE = auto()


@dataclass(frozen=True, eq=False)
class Portrait:
    """Square pixels, and the face's own points in them."""

    pixels: Pixels
    points: Floats


def portray(pixels: Pixels, face: Face) -> Portrait | Flaw:
    """Cut a face out of its picture, or say what is wrong with it."""
    if face.width < MIN_WIDTH:
        return Flaw.SMALL
    if _share_inside(pixels, face) < MIN_INSIDE:
        return Flaw.CUT_OFF
    portrait = _align(pixels, face)
    grey = cv2.cvtColor(portrait.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    flaws = {
        # The highlights, since the mean would take dark skin for a dark room.
        Flaw.DARK: np.percentile(grey[_FEATURES], 95) < MIN_BRIGHTNESS,
        Flaw.TURNED: _turn(portrait.points) > MAX_TURN,
        Flaw.BLURRED: _sharpness(grey) < MIN_SHARPNESS,
        Flaw.LOW_SCORE: face.score < MIN_SCORE,
    }
    return next((flaw for flaw, found in flaws.items() if found), portrait)


def _share_inside(pixels: Pixels, face: Face) -> float:
    corner, size = face.box[:2], face.box[2:]
    seen = np.minimum(corner + size, pixels.shape[1::-1]) - np.maximum(corner, 0)
    return float(np.prod(seen.clip(0) / size))


def _align(pixels: Pixels, face: Face) -> Portrait:
    if (scale := BOX[2] / face.width) < 1:  # Warping alone would alias.
        pixels = np.asarray(
            cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA),
            np.uint8,
        )
        face = face.scaled(scale)
    # Among complex numbers, the best turn, zoom and shift is a straight-line fit.
    zoom, shift = np.polyfit(face.points @ [1, 1j], POINTS @ [1, 1j], 1)
    matrix = np.array(
        [(zoom.real, -zoom.imag, shift.real), (zoom.imag, zoom.real, shift.imag)]
    )
    upright = cv2.warpAffine(
        pixels,
        matrix,
        (SIDE, SIDE),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    points = face.points @ matrix[:, :2].T + matrix[:, 2]
    return Portrait(np.asarray(upright, np.uint8), points)


def _turn(points: Floats) -> float:
    left, right, nose = points[:3, 0]
    middle = np.delete(points[:, 0], 2).mean()
    return float(abs(nose - middle) / max(right - left, 1))


def _sharpness(grey: Floats) -> float:
    """Compare the contrast of eyelids and lips with that of the larger shapes.

    The finest detail is left out, since in a dim room it is mostly noise.
    """
    fine, middle, coarse = (
        cv2.GaussianBlur(grey, (0, 0), sigma)[_FEATURES] for sigma in (3, 6, 12)
    )
    return float((fine - middle).std() / max((middle - coarse).std(), 1e-6))
