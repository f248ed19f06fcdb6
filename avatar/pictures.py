"""Opening pictures however they were saved, cutting parts out, and placing them."""

import io
import math
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from .errors import AvatarError
from .formats import HEIGHT, WIDTH
from .layout import Color, Layout, Part
from .plane import Placement
from .table import Box

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
MAX_MEGAPIXELS = 120
MIN_PART_PIXELS = 16
WHITE = (255, 255, 255)
OVERSAMPLING = 2


def open_picture(path: Path, background: Color | None = None) -> Image.Image:
    """Return a picture as a viewer shows it: upright, opaque and in 8-bit RGB."""
    too_large = AvatarError(f"{path} has more than {MAX_MEGAPIXELS} million pixels")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # We set our own limit.
            Image.open(path, formats=FORMATS) as picture,
        ):
            if picture.width * picture.height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
            return _opaque_rgb(picture, background or WHITE)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Image.UnidentifiedImageError as error:
        raise AvatarError(f"{path} is not a PNG, JPEG or WebP picture") from error
    except (OSError, SyntaxError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise AvatarError(f"cannot read {path}: {reason}") from error


def _opaque_rgb(picture: Image.Image, background: Color) -> Image.Image:
    if picture.mode.startswith("I"):  # Converting 16-bit grey would clip it.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    picture = picture.convert("RGBA")
    opaque = Image.new("RGB", picture.size, background)
    opaque.paste(picture, mask=picture)
    return opaque


def cut_parts(layout: Layout) -> dict[Part, Image.Image]:
    """Return every part's picture, opening each file once."""
    cut = {}
    for file in dict.fromkeys(part.file for part in layout.parts):
        parts = [part for part in layout.parts if part.file == file]
        try:
            whole = open_picture(file, layout.background)
        except AvatarError as error:
            raise AvatarError(f"{parts[0].file_key}: {error}") from error
        for part in parts:
            box, key = part.box or Box(0, 0, *whole.size), f"{part.key}.box"
            if part.cell is not None:
                if layout.grid.area:
                    check_inside("sheet.area", layout.grid.area, whole, file.name)
                box, key = layout.grid.cell(part.cell, whole.size), part.key
            if min(box.right - box.left, box.bottom - box.top) < MIN_PART_PIXELS:
                raise AvatarError(
                    f"{part.key} is under {MIN_PART_PIXELS} pixels across in"
                    f" {file.name}. Check its box, or sheet.columns, rows and gap"
                )
            check_inside(key, box, whole, file.name)
            cut[part] = picture = whole.crop(box)
            for pupil in part.pupils or ():
                point = Box(pupil.real, pupil.imag, pupil.real, pupil.imag)
                check_inside(f"{part.key}.pupils", point, picture, "its picture")
    return cut


def check_inside(key: str, box: Box, picture: Image.Image, name: str) -> None:
    """Refuse a box that reaches beyond a picture."""
    width, height = picture.size
    if min(box) < 0 or round(box.right) > width or round(box.bottom) > height:
        shown = f"[{box.left:g}, {box.top:g}]" if box.start == box.end else box
        raise AvatarError(
            f"{key} {shown} lies off {name}, which is {width} x {height} pixels"
        )


def border_color(picture: Image.Image) -> Color:
    """Return the usual colour of a picture's edge."""
    pixels = np.asarray(picture.resize((64, 64), Image.Resampling.NEAREST))
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    red, green, blue = np.median(edge, axis=0).astype(int).tolist()
    return red, green, blue


def shrink(picture: Image.Image, placement: Placement) -> tuple[Image.Image, Placement]:
    """Drop detail that the screen cannot show, so that later steps cost the same."""
    times = max(1, min(int(placement.scale / OVERSAMPLING), min(picture.size) // 8))
    return picture.reduce(times), placement.enlarged(1 / times)


def render(
    picture: Image.Image, placement: Placement, behind: Image.Image
) -> Image.Image:
    """Return the screen's view of a picture. What it leaves bare shows `behind`."""
    # Pillow's affine transform does not filter, so it must not shrink by much.
    times = min(max(1, math.ceil(placement.scale / 1.25)), 8)
    size = (WIDTH * times, HEIGHT * times)
    step, origin = placement.factor / times, placement.origin
    matrix = (step.real, -step.imag, origin.real, step.imag, step.real, origin.imag)
    view = picture.transform(
        size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
    )
    covered = Image.new("L", picture.size, 255).transform(
        size, Image.Transform.AFFINE, matrix
    )
    if covered.getextrema()[0] == 0:
        view = Image.composite(
            view, behind.resize(size, Image.Resampling.NEAREST), covered
        )
    return view.resize((WIDTH, HEIGHT), Image.Resampling.HAMMING)


def png(picture: Image.Image) -> bytes:
    """Return a picture as a PNG file."""
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()
