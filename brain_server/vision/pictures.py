"""Frames and phone photos, as upright RGB pixels of a workable size."""

import io
import math
import re
import warnings
from dataclasses import dataclass

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from .errors import Code, VisionError
from .face import Pixels

MAX_MEGAPIXELS = 70
MAX_SIDE = 20_000
WORKING_SIDE = 1600
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF")
_SIGNATURE = re.compile(
    rb"\xff\xd8|\x89PNG|RIFF....WEBP|....ftyp(hei|mif1|avif)", re.DOTALL
)
_STRIP_ROWS = 64

pillow_heif.register_heif_opener(thumbnails=False, decode_threads=1)
# Blocks this large go back to the system when freed; smaller ones stay with us.
Image.core.set_block_size(64 << 20)
# Our own limit is lower, and answers with a message.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Picture:
    """`width` and `height` are the upright original's, which may exceed the pixels'."""

    pixels: Pixels
    width: int
    height: int

    @property
    def shrinkage(self) -> float:
        """How many of the original's pixels lie along one of ours."""
        return max(self.width, self.height) / int(max(self.pixels.shape[:2]))


def decode(data: bytes, side: int = WORKING_SIDE) -> Picture:
    """Read an image file into at most `side` pixels a side, or raise `VisionError`."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            return _upright(image, side)
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except (OSError, EOFError, RuntimeError, SyntaxError, ValueError) as error:
        if _SIGNATURE.match(data):
            raise VisionError(
                Code.TRUNCATED_IMAGE,
                "The image file is truncated or damaged. Save or send it again",
            ) from error
        raise VisionError(
            Code.NOT_AN_IMAGE,
            "That is not a JPEG, PNG, HEIC, WebP or AVIF image. "
            "Send the file itself as the body",
        ) from error


def _upright(image: Image.Image, side: int) -> Picture:
    width, height = image.size
    if width * height > MAX_MEGAPIXELS * 1e6 or max(width, height) > MAX_SIDE:
        raise _too_large()
    # A JPEG can be decoded at a fraction of its size, and of the memory.
    step = math.ceil(max(image.size) / side)
    image.draft(None, (math.ceil(width / step), math.ceil(height / step)))
    small = _shrink(image, side)
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in range(2, 9):
        small.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(small, in_place=True)
    if orientation in range(5, 9):
        width, height = height, width
    return Picture(np.array(small), width, height)


def _shrink(image: Image.Image, side: int) -> Image.Image:
    """Convert and reduce in strips, so that a large photo is never held twice."""
    step = math.ceil(max(image.size) / side)
    small = Image.new(
        "RGB", (math.ceil(image.width / step), math.ceil(image.height / step))
    )
    for top in range(0, small.height, _STRIP_ROWS):
        bottom = min(image.height, (top + _STRIP_ROWS) * step)
        strip = image.crop((0, top * step, image.width, bottom))
        if strip.mode == "I;16":  # Converting would clip it, not scale it.
            strip = strip.point(lambda value: value / 256)
        small.paste(strip.convert("RGB").reduce(step), (0, top))
    return small


def _too_large() -> VisionError:
    return VisionError(
        Code.IMAGE_TOO_LARGE,
        f"The image is too large: the limit is {MAX_MEGAPIXELS} megapixels, "
        f"and {MAX_SIDE} pixels a side. Send a smaller copy",
    )
