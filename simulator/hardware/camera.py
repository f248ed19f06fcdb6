"""Pictures as the robot's JPEG encoder makes them."""

from fractions import Fraction
from functools import cache

import av
import numpy as np

WIDTH, HEIGHT = 320, 240


def encode_jpeg(picture: av.VideoFrame) -> bytes:
    """Scale a picture to the screen's size and compress it."""
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuvj420p"
    encoder.time_base = Fraction(1)
    encoder.thread_count = 1
    return b"".join(map(bytes, [*encoder.encode(picture), *encoder.encode(None)]))


@cache
def sample_photo() -> bytes:
    """Return what the camera sees by default: a bare wall, lit from above."""
    wall = np.linspace((214, 206, 190), (120, 112, 104), HEIGHT).astype(np.uint8)
    pixels = np.repeat(wall[:, np.newaxis], WIDTH, axis=1)
    return encode_jpeg(av.VideoFrame.from_ndarray(pixels, format="rgb24"))
