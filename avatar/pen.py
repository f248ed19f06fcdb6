"""Smooth shapes, drawn large and shrunk. A point is a complex number, x + yj."""

import cmath
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PIL import Image, ImageChops, ImageDraw

type Path = Sequence[complex]

STEPS = 24


def arc(center: complex, rx: float, ry: float, start: float, end: float) -> Path:
    """Return part of an ellipse, clockwise in degrees from three o'clock."""
    turns = (
        cmath.rect(1, math.radians(start + (end - start) * step / (3 * STEPS)))
        for step in range(3 * STEPS + 1)
    )
    return [center + complex(rx * turn.real, ry * turn.imag) for turn in turns]


def oval(center: complex, rx: float, ry: float | None = None) -> Path:
    """Return an ellipse or a circle."""
    return arc(center, rx, ry or rx, 0, 360)


def curve(*points: complex) -> Path:
    """Return joined quadratic curves: an end, a control point, an end, and so on."""
    return [
        (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
        for start, control, end in zip(
            points[:-1:2], points[1::2], points[2::2], strict=True
        )
        for t in (step / STEPS for step in range(STEPS + 1))
    ]


def placed(path: Path, at: complex, factor: complex = 1) -> Path:
    """Return a path scaled, turned and moved."""
    return [at + point * factor for point in path]


class Pen:
    """Draws on a clear sheet."""

    def __init__(self, size: tuple[int, int], oversampling: int) -> None:
        self._times = oversampling
        self._sheet = Image.new("RGBA", (size[0] * self._times, size[1] * self._times))

    def fill(self, path: Path, color: str) -> None:
        """Fill a closed path."""
        ImageDraw.Draw(self._sheet).polygon(self._scaled(path), color)

    def stroke(self, path: Path, color: str, width: float, taper: float = 0) -> None:
        """Draw a line with round ends, which `taper` makes thinner than its middle."""
        last = max(len(path) - 1, 1)
        radii = [
            width / 2 * (1 - taper * (2 * index / last - 1) ** 2)
            for index in range(len(path))
        ]
        draw = ImageDraw.Draw(self._sheet)
        for center, radius in zip(self._scaled(path), radii, strict=True):
            draw.circle(center, radius * self._times, color)
        for (start, wide), (end, _) in itertools.pairwise(
            zip(path, radii, strict=True)
        ):
            side = 1j * cmath.rect(wide, cmath.phase(end - start))
            self.fill([start + side, end + side, end - side, start - side], color)

    @contextmanager
    def inside(self, path: Path) -> Iterator[None]:
        """Keep what is drawn meanwhile within a closed path."""
        under, self._sheet = self._sheet, Image.new("RGBA", self._sheet.size)
        yield
        stencil = Image.new("L", under.size)
        ImageDraw.Draw(stencil).polygon(self._scaled(path), 255)
        mask = ImageChops.darker(stencil, self._sheet.getchannel("A"))
        under.paste(self._sheet, mask=mask)
        self._sheet = under

    def picture(self, times: int = 1) -> Image.Image:
        """Return the drawing, at so many pixels for each unit."""
        return self._sheet.reduce(self._times // times)

    def _scaled(self, path: Path) -> list[tuple[float, float]]:
        return [(z.real * self._times, z.imag * self._times) for z in path]
