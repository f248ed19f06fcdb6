"""What a layout says about one face. Nothing here needs an image library.

A point is a complex number, x + yj, in pixels from a picture's top left corner.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .table import Box

EFFECTS = (
    "anger",
    "dots",
    "exclamation",
    "hearts",
    "notes",
    "question",
    "sleep",
    "sparkles",
    "sweat",
)
CORNERS = ("top-right", "top-left", "bottom-right", "bottom-left")
# A generator's cells drift by a few per cent. More than this is another drawing.
MAX_SCALE_DRIFT = 0.05

type Color = tuple[int, int, int]
type Pupils = tuple[complex, complex]


@dataclass(frozen=True)
class Grid:
    """Cells of one size, numbered from 1 in reading order."""

    columns: int = 1
    rows: int = 1
    area: Box | None = None
    gap: complex = 0j

    def cell(self, number: int, size: tuple[int, int]) -> Box:
        """Return where a cell lies in a sheet of this size."""
        area = self.area or Box(0, 0, *size)
        span = area.end - area.start + self.gap
        across, down = span.real / self.columns, span.imag / self.rows
        row, column = divmod(number - 1, self.columns)
        left, top = area.left + column * across, area.top + row * down
        return Box(left, top, left + across - self.gap.real, top + down - self.gap.imag)


@dataclass(frozen=True)
class Part:
    """One picture of the character: a file, a cell of the sheet, or a box in either."""

    key: str
    file: Path
    file_key: str
    cell: int | None = None
    box: Box | None = None
    pupils: Pupils | None = None
    align: bool = True
    # For eyes and mouths, the expression that this is an edit of.
    base: str = "idle"


@dataclass(frozen=True)
class Windows:
    """Where eyes or a mouth may move, in the idle picture's pixels."""

    key: str
    boxes: tuple[Box, ...]


@dataclass(frozen=True)
class Motion:
    """The pictures of an expression's eyes or mouth, and the windows that show them."""

    parts: Mapping[str, Part]
    windows: Windows
    # The shape that a face has anyway.
    rest: str


@dataclass(frozen=True)
class Expression:
    """One of the six faces."""

    part: Part
    eyes: Motion
    mouths: Motion
    blush: float
    effect: str | None
    corner: str


@dataclass(frozen=True)
class Layout:
    """All the numbers of one face."""

    grid: Grid
    pupils: Pupils
    expressions: Mapping[str, Expression]
    background: Color | None
    # These four are in the screen's pixels.
    pupil_distance: float | None
    pupil_center: complex | None
    feather: float
    seam: int
    cheeks: tuple[complex, complex] | None
    blush_color: Color
    blush_size: float

    @property
    def idle(self) -> Part:
        """The picture that all others are aligned with."""
        return self.expressions["idle"].part

    @property
    def parts(self) -> list[Part]:
        """Every picture once, the faces first."""
        faces = self.expressions.values()
        moving = (
            part
            for face in faces
            for motion in (face.eyes, face.mouths)
            for part in motion.parts.values()
        )
        return list(dict.fromkeys([*(face.part for face in faces), *moving]))

    def scale_warnings(self, pupil_distances: Mapping[Part, float]) -> list[str]:
        """Name the parts that are drawn at another size than the idle face."""
        usual = abs(self.pupils[1] - self.pupils[0])
        return [
            f"{part.key} mixes scales: it is {distance / usual:.0%} the size of"
            f" {self.idle.key} (pupils {distance:.1f} px apart against {usual:.1f})."
            " It is resized to fit, but its lines and proportions may not match"
            for part, distance in pupil_distances.items()
            if abs(distance / usual - 1) > MAX_SCALE_DRIFT
        ]
