"""Finding where a picture lies on the plane, by matching it with one that is placed.

The pupils give the first guess. Gauss-Newton steps on the reference's edges refine it,
from coarse to fine, with robust weights so that whatever was redrawn has no say.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from .formats import HEIGHT, WIDTH
from .masks import Pixels, blur, edges
from .plane import SCREEN_CENTER, Placement

type Points = NDArray[np.complex128]

# The plane's pixels for each pixel of a level.
LEVELS = (4, 2, 1)
MAX_EDGE_POINTS = 1500
MIN_EDGE_POINTS = 12
MIN_LASTING_POINTS = 60
MIN_SLOPE = 2.0
# Hair and shoulders just off the screen help too. The rim of a cell may be its frame.
REACH = 1.5
RIM = 0.03
NOISE = 4.0
MAX_STEPS = 15
SETTLED_PIXELS = 0.01
# Shares of the reference's edges that found no match.
GOOD_MISFIT = 0.12
HOPELESS_MISFIT = 0.55
# Closer than this, a guess is kept: resampling would only blur.
SAME_PIXELS = 0.08
ROUGH_PIXELS = 4.0
SEARCH_ZOOMS = 1.06 ** np.arange(-7, 8)
SEARCH_STEP = 3
SEARCH_CANVAS = (80, 60)


@dataclass(frozen=True)
class Fit:
    """Where a picture lies, and the share of the reference's edges that it lacks."""

    placement: Placement
    misfit: float


class _Level:
    """A picture, softened to a given size of detail."""

    def __init__(self, picture: Image.Image, detail: float) -> None:
        width, height = (max(4, round(side / max(detail, 1))) for side in picture.size)
        small = picture.resize((width, height), Image.Resampling.BILINEAR)
        self.pixels = np.asarray(
            small.filter(ImageFilter.GaussianBlur(0.8)), np.float32
        )
        self.step = complex(picture.width / width, picture.height / height)

    def sample(self, points: Points) -> tuple[Pixels, NDArray[np.bool_]]:
        """Return the colours at these points of the picture, and which are on it."""
        height, width, _ = self.pixels.shape
        x, y = points.real / self.step.real - 0.5, points.imag / self.step.imag - 0.5
        inside = (x >= 0) & (x < width - 1) & (y >= 0) & (y < height - 1)
        x, y = x * inside, y * inside
        column, row = x.astype(np.intp), y.astype(np.intp)
        right = (x - column).astype(np.float32)[:, None]
        down = (y - row).astype(np.float32)[:, None]
        corners = row * width + column + np.array([[0], [1], [width], [width + 1]])
        a, b, c, d = self.pixels.reshape(-1, 3).take(corners, axis=0)
        upper = a + (b - a) * right
        return upper + (c + (d - c) * right - upper) * down, inside


class _Edges:
    """The reference's clearest points at one level."""

    def __init__(self, level: _Level, placement: Placement, trust: Pixels) -> None:
        height, width, _ = level.pixels.shape
        rows, columns = np.mgrid[:height, :width] + 0.5
        points = placement.to_plane(
            columns * level.step.real + 1j * rows * level.step.imag
        ).ravel()
        rim = np.minimum(
            np.minimum(rows, height - rows) - RIM * height,
            np.minimum(columns, width - columns) - RIM * width,
        ).ravel()
        weights = trust[
            np.clip(points.imag, 0, HEIGHT - 1).astype(int),
            np.clip(points.real, 0, WIDTH - 1).astype(int),
        ]
        away = points - SCREEN_CENTER
        near = np.maximum(abs(away.real) / WIDTH, abs(away.imag) / HEIGHT) < REACH / 2
        steepness = edges(level.pixels).ravel()
        usable = near & (rim > 1) & (weights > 0) & (steepness > MIN_SLOPE)
        chosen = np.flatnonzero(usable)
        chosen = chosen[steepness[chosen] >= min(steepness[chosen].sum() / 1e4, 12)]
        chosen = chosen[:: len(chosen) // MAX_EDGE_POINTS + 1]

        down, across = (
            slope.reshape(-1, 3)[chosen]
            for slope in np.gradient(level.pixels, axis=(0, 1))
        )
        slope = across / level.step.real + 1j * down / level.step.imag
        slope *= placement.factor.conjugate()
        turning = slope * away[chosen, None].conjugate() / SCREEN_CENTER.real
        self._jacobian = np.stack(
            [turning.real, turning.imag, slope.real, slope.imag], axis=-1
        ).reshape(-1, 4)
        self._points = points[chosen]
        self._colors = level.pixels.reshape(-1, 3)[chosen]
        self._weights = weights[chosen]
        self._steepness = steepness[chosen]
        self.trusted = int((self._weights == 1).sum())

    def refine(self, level: _Level, placement: Placement, detail: float) -> Placement:
        """Return the nearest placement at which the level matches best."""
        for _ in range(MAX_STEPS):
            colors, inside = level.sample(placement.to_picture(self._points))
            if inside.sum() < MIN_EDGE_POINTS:
                break
            residual = colors - self._colors
            trusted = self._weights * inside
            error = np.sqrt((residual * residual).sum(axis=1))
            usual = np.median(error[trusted == trusted.max()])
            weights = trusted / (1 + (error / max(2 * usual, NOISE)) ** 2) ** 2
            residual -= weights @ residual / weights.sum()  # A tint is no movement.
            weighted = self._jacobian.T * np.repeat(weights, 3)
            hessian = weighted @ self._jacobian
            damping = np.eye(4) * (1e-3 * np.trace(hessian) + 1e-9)
            step = np.linalg.solve(hessian + damping, weighted @ residual.ravel())
            zoom = 1 / (1 + complex(*step[:2]) / SCREEN_CENTER.real)
            placement = placement.moved(zoom, -complex(*step[2:]) * zoom)
            if np.abs(step).max() < SETTLED_PIXELS * detail**2:
                break
        return placement

    def misfit(self, level: _Level, placement: Placement) -> float:
        """Return the share of these points that are off by about a pixel or more."""
        if len(self._points) < MIN_EDGE_POINTS:
            return 0.0
        colors, inside = level.sample(placement.to_picture(self._points))
        residual = colors - self._colors
        error = ((residual - np.median(residual, axis=0)) ** 2).max(axis=1)
        misses = error / (error + self._steepness**2 + NOISE**2)
        return float(np.average(np.where(inside, misses, 0.6), weights=self._weights))


class Reference:
    """A placed picture. `trust` weighs each pixel of the screen, from 0 to 1."""

    def __init__(
        self, picture: Image.Image, placement: Placement, trust: Pixels
    ) -> None:
        self._picture, self._placement, self._trust = picture, placement, trust
        self._edges = [
            _Edges(_Level(picture, placement.scale * detail), placement, trust)
            for detail in LEVELS
        ]
        self.is_bare = self._edges[-1].trusted < MIN_LASTING_POINTS

    def fit(
        self, picture: Image.Image, guess: Placement, *, measured: bool = False
    ) -> Fit:
        """Place another picture. If nothing matches, the guess stands."""
        best = self._refine(picture, guess)
        if best.misfit > GOOD_MISFIT:
            other = self._refine(picture, self._search(picture, guess))
            best = other if other.misfit < 0.9 * best.misfit else best
        # With few outlines that last, a fit is no better than well-measured pupils.
        rough = measured and self.is_bare
        unmoved = best.placement.distance_to(guess) < (
            ROUGH_PIXELS if rough else SAME_PIXELS
        )
        return (
            Fit(guess, best.misfit)
            if unmoved or best.misfit > HOPELESS_MISFIT
            else best
        )

    def misfit(self, picture: Image.Image, placement: Placement) -> float:
        """Judge a placement that was found some other way."""
        return self._edges[-1].misfit(_Level(picture, placement.scale), placement)

    def _refine(self, picture: Image.Image, guess: Placement) -> Fit:
        placement = guess
        for detail, points in zip(LEVELS, self._edges, strict=True):
            level = _Level(picture, placement.scale * detail)
            placement = points.refine(level, placement, detail)
            if not 1 / 2 < placement.scale / guess.scale < 2:  # noqa: PLR2004 - astray
                return Fit(guess, 1.0)
        return Fit(placement, points.misfit(level, placement))

    def _search(self, picture: Image.Image, guess: Placement) -> Placement:
        """Try every shift at several sizes, by correlating outlines."""
        shape = (SEARCH_CANVAS[1] * 3 // 2, SEARCH_CANVAS[0] * 3 // 2)
        own = _outlines(
            _outline_picture(self._picture, self._placement), self._placement
        )
        rows, columns = (
            np.clip(
                (np.arange(cells) - cells // 2) * SEARCH_STEP + side // 2, 0, side - 1
            )
            for cells, side in zip(own.shape, (HEIGHT, WIDTH), strict=True)
        )
        heeded = self._trust[np.ix_(rows, columns)] > 0
        wanted = np.fft.rfft2(own * heeded, shape).conjugate()
        outline = _outline_picture(picture, guess)
        best = (0.0, guess)
        for zoom in SEARCH_ZOOMS:
            zoomed = guess.moved(zoom, 0)
            lines = _outlines(outline, zoomed)
            match = np.fft.irfft2(np.fft.rfft2(lines, shape) * wanted, shape)
            peak = np.unravel_index(match.argmax(), shape)
            down, across = (
                (int(at) + length // 2) % length - length // 2
                for at, length in zip(peak, shape, strict=True)
            )
            if match[peak] > best[0]:
                shift = complex(across, down) * SEARCH_STEP
                best = (match[peak], zoomed.moved(1, shift))
        return best[1]


def _outline_picture(
    picture: Image.Image, placement: Placement
) -> tuple[Image.Image, complex]:
    level = _Level(picture, placement.scale * SEARCH_STEP)
    lines = np.sqrt(edges(level.pixels))
    return Image.fromarray(lines - blur(lines, 6)), level.step


def _outlines(outline: tuple[Image.Image, complex], placement: Placement) -> Pixels:
    """Return a coarse view of the screen and its surroundings, with unit energy."""
    lines, step = outline
    origin = placement.to_picture(
        SCREEN_CENTER - complex(*SEARCH_CANVAS) * SEARCH_STEP / 2
    )
    factor = placement.factor * SEARCH_STEP
    matrix = (
        *(value / step.real for value in (factor.real, -factor.imag, origin.real)),
        *(value / step.imag for value in (factor.imag, factor.real, origin.imag)),
    )
    view: Pixels = np.asarray(
        lines.transform(
            SEARCH_CANVAS, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
        )
    )
    return view / (float(np.linalg.norm(view)) + 1e-9)
