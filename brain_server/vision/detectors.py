"""The face detectors. Each takes RGB pixels, and serves one thread at a time."""

import math
from itertools import product

import cv2
import dlib
import numpy as np

from .face import Face, Floats, Pixels, merge
from .weights import BLAZEFACE, DLIB_LANDMARKS, YUNET, dlib_file

# Below this, curtains and air conditioners pass for faces.
MIN_SCORE = 0.6
_OVERLAP = 0.3

# Frames are small: more threads would only spin, on cores that speech needs.
cv2.setNumThreads(1)
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)


class BlazeFace:
    """MediaPipe's short-range detector.

    It runs in OpenCV because MediaPipe's own library reports its use to Google.
    """

    SIDE = 128
    # Cells across the picture, and anchors in each.
    GRIDS = ((16, 2), (8, 6))

    def __init__(self) -> None:
        self._net = cv2.dnn.readNetFromTFLite(str(BLAZEFACE.find()))
        self._anchors = np.array(
            [
                ((column + 0.5) / cells, (row + 0.5) / cells)
                for cells, anchors in self.GRIDS
                for row, column, _ in np.ndindex(cells, cells, anchors)
            ]
        )
        self(np.zeros((self.SIDE, self.SIDE, 3), np.uint8))  # A wrong file fails here.

    def __call__(self, pixels: Pixels) -> list[Face]:
        """Find the faces that are near enough for so small a model."""
        height, width, _ = pixels.shape
        side = max(height, width)
        corner = np.array([(side - width) // 2, (side - height) // 2])
        square = np.zeros((side, side, 3), np.uint8)
        square[corner[1] :, corner[0] :][:height, :width] = pixels
        small = cv2.resize(square, (self.SIDE,) * 2, interpolation=cv2.INTER_AREA)
        self._net.setInput(cv2.dnn.blobFromImage(small, 1 / 127.5, mean=(127.5,) * 3))
        offsets, logits = self._net.forward(["regressors", "classificators"])
        scores = 1 / (1 + np.exp(-np.clip(logits.ravel(), -50, 50)))
        # For each anchor: the centre, the size, and then six points.
        pairs = offsets.reshape(-1, 8, 2) / self.SIDE * side
        sizes = pairs[:, 1]
        places = pairs + self._anchors[:, None] * side - corner
        boxes = np.hstack([places[:, 0] - sizes / 2, sizes])
        return [
            Face.from_square(boxes[best], float(scores[best]), places[best, 2:6])
            for best in cv2.dnn.NMSBoxes(
                boxes.tolist(), scores.tolist(), MIN_SCORE, _OVERLAP
            )
        ]

    def closely(self, pixels: Pixels) -> list[Face]:
        """Find small faces too, in overlapping tiles, for when YuNet is missing."""
        height, width, _ = pixels.shape
        tile = (max(height, width) + 1) // 2
        small = []
        for top, left in product(_starts(height, tile), _starts(width, tile)):
            found = self(pixels[top : top + tile, left : left + tile])
            small += [face.moved(left, top) for face in found if face.width < tile / 3]
        return merge(self(pixels), sorted(small, key=lambda face: -face.score))


def _starts(length: int, tile: int) -> list[int]:
    spare = max(0, length - tile)
    count = 1 + math.ceil(spare / (0.75 * tile))
    return [round(start) for start in np.linspace(0, spare, count)]


class YuNet:
    """The second look: slower, but it finds small and turned faces."""

    # Its score sinks below this with blur and noise, as a member's likeness does.
    CLEAR_SCORE = 0.93

    def __init__(self) -> None:
        self._net = cv2.FaceDetectorYN.create(
            str(YUNET.find()), "", (320, 240), MIN_SCORE, _OVERLAP
        )

    def __call__(self, pixels: Pixels) -> list[Face]:
        """Find faces from about 16 pixels wide."""
        height, width, _ = pixels.shape
        self._net.setInputSize((width, height))
        _, rows = self._net.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
        found: Floats = np.array([] if rows is None else rows, np.float64)
        return [
            Face(box, score, points.reshape(5, 2), max(0, self.CLEAR_SCORE - score))
            for box, points, score in ((r[:4], r[4:14], float(r[14])) for r in found)
        ]


class Hog:
    """dlib's frontal detector, which needs no download: the last resort."""

    # Its window is 80 pixels wide, so frames are enlarged to these sizes.
    SIDE = 560
    CLOSE_SIDE = 1000
    # How far the mouth lies from the eyes, if the base of the nose lies at 1.
    MOUTH = 1.42

    def __init__(self) -> None:
        self._detector = dlib.get_frontal_face_detector()
        self._landmarks = dlib.shape_predictor(str(dlib_file(DLIB_LANDMARKS)))

    def __call__(self, pixels: Pixels) -> list[Face]:
        """Find faces that look at the camera, from about 40 pixels wide."""
        return self._find(pixels, self.SIDE / max(pixels.shape))

    def closely(self, pixels: Pixels) -> list[Face]:
        """Find smaller faces too, in three times the time."""
        return self._find(pixels, self.CLOSE_SIDE / max(pixels.shape))

    def _find(self, pixels: Pixels, scale: float) -> list[Face]:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        height, width = (max(1, round(side * scale)) for side in grey.shape)
        grey = cv2.resize(grey, (width, height))
        faces = []
        for box, margin, _ in zip(*self._detector.run(grey), strict=True):
            marks = np.array([(p.x, p.y) for p in self._landmarks(grey, box).parts()])
            left, right, nose = marks[2:4].mean(0), marks[:2].mean(0), marks[4]
            between = (left + right) / 2
            down = nose - between
            points = [left, right, between + 0.8 * down, between + self.MOUTH * down]
            face = Face.from_square(
                np.array([box.left(), box.top(), box.width(), box.height()], float),
                # Its own threshold, a margin of 0, becomes ours.
                float(MIN_SCORE + (1 - MIN_SCORE) * np.tanh(4 * margin)),
                np.array(points),
            )
            faces.append(face.scaled(1 / scale))
        return faces
