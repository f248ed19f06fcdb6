"""Eight expression scores, from EmotiEffLib's model."""

import cv2
import numpy as np

from .face import Floats
from .portrait import BOX, Portrait
from .runtime import one_thread_session
from .weights import EXPRESSIONS

_SIDE = 224
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


class ExpressionReader:
    """Runs the model itself: its library would download it without a checksum."""

    def __init__(self) -> None:
        self._network = one_thread_session(EXPRESSIONS.find())

    def __call__(self, portrait: Portrait) -> Floats:
        """Return each channel's share, in the order of `baselines.CHANNELS`."""
        x, y, width, height = BOX
        face = cv2.resize(portrait.pixels[y : y + height, x : x + width], (_SIDE,) * 2)
        planes = ((face / 255 - _IMAGENET_MEAN) / _IMAGENET_DEVIATION).transpose(
            2, 0, 1
        )
        ((logits,),) = self._network.run(
            None, {"input": planes[None].astype(np.float32)}
        )
        odds: Floats = np.exp(logits - logits.max(), dtype=float)
        return odds / float(odds.sum())
