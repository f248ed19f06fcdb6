"""The plane that all parts meet on: the robot's screen, anchored at the pupils."""

import math
from dataclasses import dataclass
from typing import Any, Self

from .errors import AvatarError
from .formats import HEIGHT, WIDTH
from .layout import Layout, Pupils, Windows

SCREEN_CENTER = complex(WIDTH, HEIGHT) / 2
MIN_WINDOW_PIXELS = 3

# Rows and columns of the screen.
type Region = tuple[slice, slice]


@dataclass(frozen=True)
class Placement:
    """Takes a point of the plane to a picture: scaled, turned and shifted."""

    factor: complex
    origin: complex

    @classmethod
    def through(cls, on_plane: Pupils, in_picture: Pupils) -> Self:
        """Return the placement that takes one pair of points to another."""
        factor = (in_picture[1] - in_picture[0]) / (on_plane[1] - on_plane[0])
        return cls(factor, in_picture[0] - factor * on_plane[0])

    @property
    def scale(self) -> float:
        """A picture's pixels for each of the plane's."""
        return abs(self.factor)

    def to_picture[T: Any](self, points: T) -> T:
        """Return where a point of the plane, or an array of them, is in the picture."""
        placed: T = points * self.factor + self.origin
        return placed

    def to_plane[T: Any](self, points: T) -> T:
        """Return where a point of the picture, or an array of them, is on the plane."""
        placed: T = (points - self.origin) / self.factor
        return placed

    def moved(self, zoom: complex, shift: complex) -> Placement:
        """Return this placement after a zoom about the screen's centre and a shift."""
        origin = self.to_picture(SCREEN_CENTER * (1 - zoom) + shift)
        return Placement(self.factor * zoom, origin)

    def enlarged(self, times: float) -> Placement:
        """Return the same placement in a resized copy of the picture."""
        return Placement(self.factor * times, self.origin * times)

    def distance_to(self, other: Placement) -> float:
        """Return how far two placements disagree on the screen, at worst."""
        corners = (0j, complex(WIDTH, 0), complex(0, HEIGHT), complex(WIDTH, HEIGHT))
        return max(abs(other.to_plane(self.to_picture(z)) - z) for z in corners)


def frame_idle(layout: Layout, size: tuple[int, int]) -> Placement:
    """Put the idle picture's pupils where the layout says, or else fill the screen."""
    left, right = layout.pupils
    middle = (left + right) / 2
    scale = min(size[0] / WIDTH, size[1] / HEIGHT)
    if layout.pupil_distance is not None:
        scale = abs(right - left) / layout.pupil_distance
    if layout.pupil_center is not None:
        return Placement(scale, middle - scale * layout.pupil_center)

    def start(wanted: float, spare: float) -> float:
        return min(max(wanted, 0), spare) if spare > 0 else spare / 2

    corner = middle - scale * SCREEN_CENTER
    x = start(corner.real, size[0] - scale * WIDTH)
    y = start(corner.imag, size[1] - scale * HEIGHT)
    return Placement(scale, complex(x, y))


def regions(windows: Windows, idle: Placement) -> list[Region]:
    """Return the screen's pixels that lie wholly inside each window."""
    found = []
    for box in windows.boxes:
        start, end = idle.to_plane(box.start), idle.to_plane(box.end)
        rows = _inside(start.imag, end.imag, HEIGHT)
        columns = _inside(start.real, end.real, WIDTH)
        if min(span.stop - span.start for span in (rows, columns)) < MIN_WINDOW_PIXELS:
            raise AvatarError(
                f"{windows.key} {box} lies off the screen, or is too small to show"
            )
        found.append((rows, columns))
    return found


def _inside(start: float, end: float, length: int) -> slice:
    first, last = math.ceil(round(start, 6)), math.floor(round(end, 6))
    return slice(max(first, 0), min(last, length))
