"""A face set as one picture, from which the card cuts its frames."""

import base64
import io

from PIL import Image

from ..robot import Face
from ..robot.avatar_set import (
    EYE_SHAPES,
    FRAME_BYTES,
    FRAME_SIZE,
    FRAMES_PER_FACE,
    MOUTH_SHAPES,
    AvatarSet,
    SetMode,
)

EYES_SHUT, MOUTH_HALF_OPEN, MOUTH_OPEN = 2, 1, 2


def sheet_url(faces: AvatarSet) -> str:
    """Return a row for each face: at rest, blinking, and with two open mouths."""
    rows = [_row(faces.mode, face) for face in range(len(Face))]
    width, height = FRAME_SIZE
    sheet = Image.new("RGB", (width * len(rows[0]), height * len(rows)))
    for y, row in enumerate(rows):
        for x, index in enumerate(row):
            pixels = faces.data[index * FRAME_BYTES : (index + 1) * FRAME_BYTES]
            frame = Image.frombytes("RGB", FRAME_SIZE, pixels, "raw", "BGR;16")
            sheet.paste(frame, (x * width, y * height))
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _row(mode: SetMode, face: int) -> tuple[int, ...]:
    if mode is SetMode.MATRIX:
        rest = mouths = face * FRAMES_PER_FACE
        blink = rest + EYES_SHUT * MOUTH_SHAPES
    else:
        rest, blink, mouths = face, len(Face) + EYES_SHUT, len(Face) + EYE_SHAPES
    return rest, blink, mouths + MOUTH_HALF_OPEN, mouths + MOUTH_OPEN
