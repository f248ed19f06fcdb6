"""Pictures as the robot's JPEG encoder makes them."""

from fractions import Fraction
from functools import cache

import av
import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 320, 240


def encode_jpeg(picture: av.VideoFrame) -> bytes:
    """Scale a picture to the screen's size and compress it."""
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuvj420p"
    encoder.time_base = Fraction(1)
    encoder.thread_count = 1
    return b"".join(map(bytes, [*encoder.encode(picture), *encoder.encode(None)]))


def bare_wall() -> NDArray[np.uint8]:
    """Return the pixels of a wall that is lit from above."""
    wall = np.linspace((214, 206, 190), (120, 112, 104), HEIGHT).astype(np.uint8)
    return np.repeat(wall[:, np.newaxis], WIDTH, axis=1)


@cache
def sample_photo() -> bytes:
    """Return what the camera sees of an empty room."""
    return encode_jpeg(av.VideoFrame.from_ndarray(bare_wall(), format="rgb24"))
