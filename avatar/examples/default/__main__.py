"""Redraw the default face, and ship it: `python -m avatar.examples.default`."""

import lzma
from pathlib import Path

from PIL import Image

from avatar.compose import compose
from avatar.formats import EYES, FACES, HEIGHT, MOUTHS, WIDTH
from avatar.layout_file import read_layout

from .drawing import draw

HERE = Path(__file__).parent
SHIPPED = HERE.parents[2] / "custom_components/stackchan/avatars/default.bin.xz"
COLUMNS = [
    *((eyes, "closed") for eyes in EYES),
    *(("open", mouth) for mouth in MOUTHS[1:]),
]


def main() -> None:
    """Write the sheet, and the matrix that the integration carries."""
    across, down = 2 * WIDTH, 2 * HEIGHT
    sheet = Image.new("RGB", (across * len(COLUMNS), down * len(FACES)))
    for row, face in enumerate(FACES):
        for column, (eyes, mouth) in enumerate(COLUMNS):
            sheet.paste(draw(face, eyes, mouth), (column * across, row * down))
    sheet.save(HERE / "sheet.png", optimize=True)
    SHIPPED.write_bytes(
        lzma.compress(compose(read_layout(HERE / "layout.toml")).matrix)
    )


if __name__ == "__main__":
    main()
