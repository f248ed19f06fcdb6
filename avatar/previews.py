"""Pictures of a built set, in the colours that the robot will show."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from .formats import EYES, FACES, HEIGHT, MOUTHS, WIDTH

type Frames = NDArray[np.uint16]

GAP = 4
LABEL_WIDTH, LABEL_HEIGHT = 96, 22
PAPER, INK = "#22202a", "#f0edf5"
# Eyes, mouth and milliseconds: a blink as the firmware times it, and a few syllables.
PERFORMANCE = (
    ("open", "closed", 700),
    *((eyes, "closed", 100) for eyes in ("half", "closed", "half")),
    ("open", "closed", 400),
    *(("open", mouth, 150) for mouth in ("half", "open", "e", "half", "u", "open")),
    ("open", "closed", 300),
)


def picture_of(frame: Frames) -> Image.Image:
    """Return one frame in RGB."""
    data = frame.astype("<u2").tobytes()
    return Image.frombytes("RGB", (WIDTH, HEIGHT), data, "raw", "BGR;16")


def contact_sheet(frames: Frames) -> Image.Image:
    """Return all 90 frames, with a row for each expression."""
    across, down = WIDTH + GAP, HEIGHT + GAP
    columns = list(np.ndindex(len(EYES), len(MOUTHS)))
    size = (LABEL_WIDTH + across * len(columns), LABEL_HEIGHT + down * len(FACES))
    sheet = Image.new("RGB", size, PAPER)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for row, face in enumerate(FACES):
        draw.text((8, LABEL_HEIGHT + row * down + HEIGHT // 2), face, INK, font, "lm")
    for column, (eyes, mouth) in enumerate(columns):
        left = LABEL_WIDTH + column * across
        draw.text((left, 3), f"eyes {EYES[eyes]}, mouth {MOUTHS[mouth]}", INK, font)
        for row, face_frames in enumerate(frames):
            corner = (left, LABEL_HEIGHT + row * down)
            sheet.paste(picture_of(face_frames[eyes, mouth]), corner)
    return sheet


def animation(frames: Frames) -> bytes:
    """Return a GIF of each expression blinking and talking, at the screen's size."""
    pictures: list[Image.Image] = []
    for face in frames:
        # One palette for an expression, or its still parts would shimmer.
        strip = Image.new("RGB", (WIDTH, HEIGHT * len(PERFORMANCE)))
        for step, (eyes, mouth, _) in enumerate(PERFORMANCE):
            frame = face[EYES.index(eyes), MOUTHS.index(mouth)]
            strip.paste(picture_of(frame), (0, step * HEIGHT))
        strip = strip.quantize(method=Image.Quantize.FASTOCTREE)
        pictures += (
            strip.crop((0, top, WIDTH, top + HEIGHT)).resize((2 * WIDTH, 2 * HEIGHT))
            for top in range(0, strip.height, HEIGHT)
        )
    file = io.BytesIO()
    pictures[0].save(
        file,
        "GIF",
        save_all=True,
        append_images=pictures[1:],
        duration=[milliseconds for *_, milliseconds in PERFORMANCE] * len(frames),
        loop=0,
        optimize=False,
    )
    return file.getvalue()
