"""The recognisers. Each turns a portrait into features of length 1."""

import cv2
import dlib
import numpy as np

from . import dlib_network
from .face import Floats
from .portrait import Portrait
from .runtime import one_thread_session
from .weights import ARCFACE, DLIB_LANDMARKS, DLIB_RESNET, dlib_file


class Dlib:
    """dlib's ResNet, which is in the public domain."""

    # Eyebrows to chin in a portrait: the box that dlib's landmarks expect.
    SQUARE = dlib.rectangle(84, 92, 216, 224)
    # Softening hides noise, and makes a phone's photo more like the robot's.
    SOFTENING = 1.3

    def __init__(self) -> None:
        self._landmarks = dlib.shape_predictor(str(dlib_file(DLIB_LANDMARKS)))
        self._network = one_thread_session(
            dlib_network.convert(dlib_file(DLIB_RESNET).read_bytes())
        )

    def __call__(self, portrait: Portrait) -> Floats:
        """Average the face and its mirror image, since some cameras mirror."""
        chips = [
            cv2.GaussianBlur(
                dlib.get_face_chip(view, self._landmarks(view, self.SQUARE)),
                (0, 0),
                self.SOFTENING,
            )
            for view in (portrait.pixels, cv2.flip(portrait.pixels, 1))
        ]
        batch = dlib_network.as_input(np.array(chips))
        return _unit(self._network.run(None, {"chips": batch})[0].mean(axis=0))


class InsightFace:
    """The ArcFace model of InsightFace's buffalo_l pack, through its own library."""

    def __init__(self) -> None:
        from insightface.model_zoo import ArcFaceONNX  # noqa: PLC0415 - an extra
        from insightface.utils.face_align import norm_crop  # noqa: PLC0415

        file = ARCFACE.find()
        self._model = ArcFaceONNX(str(file), one_thread_session(file))
        self._crop = norm_crop

    def __call__(self, portrait: Portrait) -> Floats:
        """Describe the face."""
        bgr = cv2.cvtColor(portrait.pixels, cv2.COLOR_RGB2BGR)
        return _unit(self._model.get_feat(self._crop(bgr, portrait.points)).ravel())


def _unit(features: Floats) -> Floats:
    return features / np.linalg.norm(features)
