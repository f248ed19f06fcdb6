"""Write a first layout for a character sheet: `python -m avatar.init SHEET`."""

import argparse
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from .errors import AvatarError, reporting_errors, warn
from .find_grid import find_grid
from .formats import EYES, FACES, HEIGHT, MOUTHS, WIDTH
from .layout import EFFECTS
from .layout_file import MAX_CELLS_ACROSS, VERSION
from .output import write_all
from .pictures import open_picture, png
from .plane import Placement
from .survey import Survey, survey
from .table import Box

GUESSES_PIXELS = 1600
CELL, SCREEN, EYE, MOUTH, PUPIL = "#808080", "#ffb000", "#00b4ff", "#00c853", "#ff1744"
MARKS = {
    "happy": 'blush = 0.4\neffect = "sparkles"\n',
    "thinking": 'effect = "question"\n',
    "surprised": 'effect = "exclamation"\n',
    "embarrassed": 'blush = 0.9\neffect = "sweat"\n',
}
TEMPLATE = """\
# A first guess. Compare it with {guesses}, and correct what is wrong.
# Points are [x, y] and boxes are [left, top, right, bottom].
version = {version}

# Cells are numbered from 1, in reading order.
[sheet]
file = {file}
columns = {grid.columns}
rows = {grid.rows}
area = {grid.area}  # in the sheet's pixels
gap = {gap}

# Where the pupils go on the 160 x 120 screen (orange). A larger distance zooms in.
[screen]
pupil_distance = {distance:.1f}
pupil_center = {center}

# Only what is inside these can move (blue and green). In the idle cell's pixels.
[windows]
eyes = [{eyes}]
mouth = {mouth}

# The cells that are edits of the idle face. Every expression borrows them.
[eyes]
{eye_cells}
[mouths]
{mouth_cells}
# An expression with no cell shows the idle face. Each may have a blush from 0 to 1, and
# an effect: {effects}.
[faces.idle]
cell = 1
pupils = [{pupils}]  # red
"""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(
        prog="python -m avatar.init",
        description="Guess a layout for a character sheet, and draw the guesses on it.",
    )
    parser.add_argument("sheet", type=Path, metavar="SHEET")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="by default, the sheet's folder"
    )
    parser.add_argument(
        "--grid", type=_counts, metavar="COLUMNSxROWS", help="if it is guessed wrong"
    )
    parser.add_argument("--force", action="store_true", help="replace layout.toml")
    options = parser.parse_args(arguments)
    folder = options.out or options.sheet.parent
    layout, guesses = folder / "layout.toml", folder / "layout-guesses.png"
    with reporting_errors():
        if layout.exists() and not options.force:
            raise AvatarError(f"{layout} exists. Give --out DIR, or --force")
        sheet = open_picture(options.sheet)
        try:
            found = survey(sheet, find_grid(sheet, options.grid))
        except AvatarError as error:
            raise AvatarError(f"{options.sheet}: {error}. Try --grid") from error
        file = Path(os.path.relpath(options.sheet.resolve(), folder.resolve()))
        files = {
            layout.name: _layout_text(found, file, guesses.name).encode(),
            guesses.name: png(_draw_guesses(sheet, found)),
        }
        write_all(folder, files)
    for kind, motion in (("eyes", "blink"), ("mouths", "talk")):
        if not any(key.startswith(kind) for key in found.cells):
            warn(f"no cell is an edit of only the {kind}: it will not {motion}")
    sys.stdout.write(
        f"Found {found.grid.columns} x {found.grid.rows} cells."
        f" Wrote {layout}; check it against {guesses}\n"
    )


def _counts(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"([1-9]\d?)\D+([1-9]\d?)", text):
        columns, rows = map(int, match.groups())
        if max(columns, rows) <= MAX_CELLS_ACROSS:
            return columns, rows
    raise argparse.ArgumentTypeError(f"give it as 4x3, up to {MAX_CELLS_ACROSS} each")


def _point(point: complex) -> str:
    return f"[{round(point.real, 1):g}, {round(point.imag, 1):g}]"


def _layout_text(found: Survey, file: Path, guesses: str) -> str:
    def listed(kind: str, shapes: tuple[str, ...]) -> str:
        return "".join(
            f"{shape} = {cell}\n"
            if (cell := found.cells.get(f"{kind}.{shape}"))
            else f"# {shape} = a cell's number\n"
            for shape in shapes[1:]
        )

    text = TEMPLATE.format(
        guesses=guesses,
        version=VERSION,
        file=json.dumps(file.as_posix(), ensure_ascii=False),
        grid=found.grid,
        gap=_point(found.grid.gap),
        distance=found.pupil_distance,
        center=_point(found.pupil_center),
        eyes=", ".join(map(str, found.eyes)),
        mouth=found.mouth,
        eye_cells=listed("eyes", EYES),
        mouth_cells=listed("mouths", MOUTHS),
        effects=", ".join(EFFECTS),
        pupils=", ".join(map(_point, found.pupils)),
    )
    for face in FACES[1:]:
        table = f"faces.{face}"
        text += f"\n[{table}]\n"
        for key, cell in found.cells.items():
            if key.startswith(table):
                text += f"{key.removeprefix(table).lstrip('.') or 'cell'} = {cell}\n"
        if face in found.shut_eyed:
            text += "blink = false  # Its eyes look shut already.\n"
        text += MARKS.get(face, "")
    return text


def _draw_guesses(sheet: Image.Image, found: Survey) -> Image.Image:
    zoom = GUESSES_PIXELS / max(sheet.size)
    picture = sheet.resize((round(sheet.width * zoom), round(sheet.height * zoom)))
    draw = ImageDraw.Draw(picture)
    font = ImageFont.load_default(max(10, min(26, 110 // found.grid.columns)))
    names = {cell: key.removeprefix("faces.") for key, cell in found.cells.items()}
    scale = abs(found.pupils[1] - found.pupils[0]) / found.pupil_distance
    start = sum(found.pupils) / 2 - found.pupil_center * scale
    screen = Box(
        start.real, start.imag, start.real + WIDTH * scale, start.imag + HEIGHT * scale
    )
    boxes = [
        (screen, SCREEN),
        (found.mouth, MOUTH),
        *((eye, EYE) for eye in found.eyes),
    ]
    for number, moved in found.placements.items():
        cell = found.grid.cell(number, sheet.size)
        onto = Placement(moved.factor, moved.origin + cell.start).enlarged(zoom)
        draw.rectangle([edge * zoom for edge in cell], outline=CELL, width=2)
        for box, color in boxes:
            corners = (
                box.start,
                complex(box.right, box.top),
                box.end,
                complex(box.left, box.bottom),
            )
            outline = [(z.real, z.imag) for z in map(onto.to_picture, corners)]
            draw.polygon(outline, outline=color, width=2)
        for pupil in map(onto.to_picture, found.pupils):
            draw.circle((pupil.real, pupil.imag), 5, PUPIL, "white")
        label = f"{number} {names.get(number, 'unused')}"
        corner = (cell.left * zoom + 8, cell.top * zoom + 6)
        draw.text(corner, label, "white", font, stroke_width=3, stroke_fill="black")
    return picture


if __name__ == "__main__":
    main()
