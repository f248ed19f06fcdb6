"""Character sheets in several styles, each cell moved by a known amount."""

import cmath
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from avatar.formats import FACES

# A drawing is 100 units square.
PIXELS_PER_UNIT = 6
CELLS = {
    **{f"faces.{face}": (face, "open", "closed") for face in FACES},
    **{f"eyes.{eyes}": ("idle", eyes, "closed") for eyes in ("half", "closed")},
    **{f"mouths.{m}": ("idle", "open", m) for m in ("half", "open", "e", "u")},
}
# Eye size, the brows' slope and the mouth's curve.
MOODS = {
    "idle": (1, 0, 1),
    "happy": (0.7, -1, 4),
    "thinking": (0.85, 2, 0.2),
    "sad": (0.8, -3, -3),
    "surprised": (1.25, -0.5, 2),
    "embarrassed": (0.6, -2, -1),
}
OPENINGS = {"half": (4, 2), "open": (5, 4.5), "e": (7, 2.2), "u": (2.2, 3)}


@dataclass(frozen=True)
class Style:
    paper: str
    skin: str
    ink: str
    white: str | None
    spread: float
    eye: float
    eye_level: float = 50
    mouth_level: float = 69


STYLES = {
    "comic": Style("#ffffff", "#ffdcc0", "#302030", "#ffffff", 13, 5.5),
    "robot": Style("#d8e4f0", "#101828", "#50f0ff", None, 15, 5, 46, 65),
    "cat": Style("#90c8a0", "#e8a050", "#282018", "#e0f080", 16, 6, 48, 68),
    "painted": Style("#405070", "#7a4c34", "#180c08", "#e8e0d8", 11, 3.6, 47, 70),
    # Nothing but eyes and a mouth.
    "bare": Style("#000000", "#000000", "#ffffff", None, 21, 4, 42, 62),
}


class Canvas:
    def __init__(self, color):
        self.picture = Image.new("RGB", (100 * PIXELS_PER_UNIT,) * 2, color)
        self._draw = ImageDraw.Draw(self.picture)

    def oval(self, x, y, rx, ry, fill, outline=None):
        box = [v * PIXELS_PER_UNIT for v in (x - rx, y - ry, x + rx, y + ry)]
        self._draw.ellipse(box, fill, outline, 4)

    def shape(self, points, fill, outline=None):
        self._draw.polygon([v * PIXELS_PER_UNIT for v in points], fill, outline, 4)

    def bow(self, x, y, half, sag, color, slope=0):
        points = [
            (
                (x + half * t) * PIXELS_PER_UNIT,
                (y + sag * (1 - t * t) + slope * t / 2) * PIXELS_PER_UNIT,
            )
            for t in np.linspace(-1, 1, 12)
        ]
        self._draw.line(points, color, 7, "curve")


def draw_head(canvas, name, style):
    if name == "robot":
        canvas.shape([49, 8, 51, 8, 51, 22, 49, 22], "#607080")
        canvas.oval(50, 10, 4, 4, "#f05050")
        canvas.shape([20, 20, 80, 20, 86, 28, 84, 84, 16, 84, 14, 28], "#8898b0")
        canvas.shape([23, 27, 77, 27, 78, 78, 22, 78], style.skin)
    elif name == "cat":
        for side in (-1, 1):
            ear = [50 + side * 33, 42, 50 + side * 31, 10, 50 + side * 9, 26]
            canvas.shape(ear, "#c07830", style.ink)
        canvas.oval(50, 54, 37, 31, style.skin, style.ink)
        canvas.shape([47, 58, 53, 58, 50, 61], "#d05060")
        for x, slope in ((20, 3), (20, -5), (80, 5), (80, -3)):
            canvas.bow(x, 65, 9, 0, style.ink, slope)
    elif name != "bare":
        hair = "#c04860" if name == "comic" else "#201820"
        canvas.oval(50, 46, 36, 38, hair, style.ink)
        canvas.oval(50, 54, 27, 30, style.skin, style.ink)
        canvas.shape([22, 42, 30, 18, 68, 17, 79, 43, 62, 28, 55, 35, 42, 27], hair)
        canvas.bow(50, 59, 2, 1, style.ink)


@cache
def drawing(name, face, eyes, mouth):
    style, (size, slope, smile) = STYLES[name], MOODS[face]
    canvas = Canvas(style.paper)
    draw_head(canvas, name, style)
    for side in (-1, 1):
        x, y, r = 50 + side * style.spread, style.eye_level, style.eye
        if name != "bare" or face != "idle":
            canvas.bow(x, y - 11, 4.5, -1, style.ink, -side * slope)
        high = r * size * (0.5 if eyes == "half" else 1)
        if eyes == "closed":
            canvas.bow(x, y, r, 1.5, style.ink)
        elif style.white:
            canvas.oval(x, y, r * 1.15, high, style.white, style.ink)
            canvas.oval(x, y, r * 0.55, min(high, r * 0.7), style.ink)
        else:
            canvas.oval(x, y, r, high, style.ink)
    if mouth == "closed":
        canvas.bow(50, style.mouth_level, 6, smile, style.ink)
    else:
        canvas.oval(50, style.mouth_level + 1, *OPENINGS[mouth], "#b03848", style.ink)
    picture = canvas.picture.filter(
        ImageFilter.GaussianBlur(2 if name == "painted" else 1)
    )
    if name in {"painted", "cat"}:
        grain = np.random.default_rng(0).normal(1, 0.07, (60, 60)).astype(np.float32)
        light = np.asarray(Image.fromarray(grain).resize(picture.size))
        light = light * np.linspace(1.15, 0.8, picture.width, dtype=np.float32)
        shaded = np.asarray(picture) * light[..., None]
        picture = Image.fromarray(shaded.clip(0, 255).astype(np.uint8))
    return picture


@dataclass
class Sheet:
    picture: Image.Image
    style: Style
    cell: int
    columns: int
    gap: int
    # For each part, how its cell's pixels follow from the drawing's units.
    truth: dict[str, tuple[complex, complex]]

    def at(self, key, point):
        factor, origin = self.truth[key]
        return origin + factor * point

    def pupils(self, key="faces.idle"):
        spread, level = self.style.spread, self.style.eye_level
        return [self.at(key, complex(50 + side * spread, level)) for side in (-1, 1)]

    def layout(self, file, anchor_error=None):
        """Return a layout. With `anchor_error`, all parts get pupils that far off."""
        unit, style, rng = self.cell / 100, self.style, random.Random(1)

        def box(x, y, rx, ry):
            return [round(unit * v) for v in (x - rx, y - ry, x + rx, y + ry)]

        eyes = [
            box(
                50 + side * style.spread,
                style.eye_level,
                style.eye + 3.5,
                style.eye + 3,
            )
            for side in (-1, 1)
        ]
        text = (
            f"# Généré\n[sheet]\nfile = '{file}'\ncolumns = {self.columns}\n"
            f"rows = {-(-len(self.truth) // self.columns)}\ngap = {self.gap}\n"
            f"[windows]\neyes = {eyes}\n"
            f"mouth = {box(50, style.mouth_level + 1, 11, 8)}\n"
        )
        for number, key in enumerate(self.truth, 1):
            text += f"[{key}]\ncell = {number}\n"
            if number == 1 or anchor_error is not None:
                error = unit * (anchor_error or 0)
                pupils = (
                    z + cmath.rect(error, rng.uniform(0, 7)) for z in self.pupils(key)
                )
                text += f"pupils = {[[round(z.real), round(z.imag)] for z in pupils]}\n"
        return text

    def save(self, folder: Path, file="sheet.png", anchor_error=None, **options):
        """Write the sheet and its layout, and return the layout's path."""
        self.picture.save(folder / file, **{"compress_level": 1} | options)
        layout = folder / "layout.toml"
        layout.write_text(self.layout(file, anchor_error), encoding="utf-8")
        return layout


def make_sheet(
    name,
    *,
    cell=256,
    columns=4,
    gap=0,
    shift=0,
    drift=0,
    seed=0,
    zooms=None,
    keys=CELLS,
):
    """Cells move by up to `shift` and change size by up to `drift`, in per cent."""
    rng, pitch = random.Random(seed), cell + gap
    size = (columns * pitch - gap, -(-len(keys) // columns) * pitch - gap)
    sheet, truth = Image.new("RGB", size, "#707070"), {}
    for index, key in enumerate(keys):
        zoom, moved = 1, 0j
        if index:
            zoom = (zooms or {}).get(key, 1 + rng.uniform(-drift, drift) / 100)
            zoom *= cmath.rect(1, rng.uniform(-drift, drift) / 300)
            moved = complex(rng.uniform(-shift, shift), rng.uniform(-shift, shift))
        factor = zoom * cell / 100
        origin = (50 + 50j + moved) * cell / 100 - factor * (50 + 50j)
        truth[key] = (factor, origin)
        step = PIXELS_PER_UNIT / factor
        start = -origin * step
        picture = drawing(name, *CELLS[key]).transform(
            (cell, cell),
            Image.Transform.AFFINE,
            (step.real, -step.imag, start.real, step.imag, step.real, start.imag),
            Image.Resampling.BILINEAR,
            fillcolor=STYLES[name].paper,
        )
        sheet.paste(picture, (index % columns * pitch, index // columns * pitch))
    return Sheet(sheet, STYLES[name], cell, columns, gap, truth)


def alignment_errors(sheet, stage):
    """Return each part's worst error over the face, in pixels of the screen."""
    # A bare face has nothing outside its features that could be out of place.
    reach = (30, 70) if sheet.style is STYLES["bare"] else (15, 85)
    points = [complex(x, y) for x in reach for y in reach]
    return {
        part.key: max(
            abs(
                placed.to_plane(sheet.at(part.key, z))
                - stage.idle.to_plane(sheet.at("faces.idle", z))
            )
            for z in points
        )
        for part, placed in stage.placements.items()
    }
