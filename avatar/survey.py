"""Guessing a whole layout from a sheet."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from .align import Reference
from .errors import AvatarError
from .find_features import Features, Kind, change_between, find_pupils
from .formats import FACES, HEIGHT, MOUTHS, WIDTH
from .layout import Grid, Pupils, Windows
from .masks import Pixels, edges, mask_of
from .pictures import MIN_PART_PIXELS, border_color, render, shrink
from .plane import SCREEN_CENTER, Placement, regions
from .table import Box

MIN_OUTLINE_PIXELS = 20
OUTLINE_SLOPE = 10
RIM_PIXELS = 8
RIM = 0.07
# In pixels of the screen.
USUAL_PUPIL_DISTANCE = 52
SCREEN_MARGIN = 10
ROW_OF_ONE_FACE = [Kind.SAME, *[Kind.EYES] * 2, *[Kind.MOUTH] * 4]
MOUTHS_BY_COUNT = ((), ("open",), ("half", "open"), ("half", "open", "u"), MOUTHS[1:])


@dataclass(frozen=True)
class Survey:
    """The guesses. Points and windows are in the first cell's pixels."""

    grid: Grid
    pupils: Pupils
    eyes: list[Box]
    mouth: Box
    pupil_distance: float
    pupil_center: complex
    # Each part's cell, by its key in a layout.
    cells: dict[str, int]
    # The expressions whose eyes are shut already, so that a blink would open them.
    shut_eyed: set[str]
    # How each cell lies on the first.
    placements: dict[int, Placement]


def survey(sheet: Image.Image, grid: Grid) -> Survey:
    """Compare every cell with the first, which is taken for the idle face."""
    pictures = {
        number: sheet.crop(grid.cell(number, sheet.size))
        for number in range(1, grid.columns * grid.rows + 1)
    }
    size = pictures[1].size
    if min(size) < MIN_PART_PIXELS:
        raise AvatarError(f"its cells would be only {size[0]} x {size[1]} pixels")
    scale = max(size[0] / WIDTH, size[1] / HEIGHT * 0.8)
    whole = Placement(scale, complex(*size) / 2 - scale * SCREEN_CENTER)
    views, placements = _align(pictures, whole)
    # The rim holds frames, labels, and whatever a cell's drift has cut off.
    rim = Box(*(share * side for share in (RIM, 1 - RIM) for side in size))
    inner = mask_of(regions(Windows("a cell", (rim,)), whole))
    changes = {n: change_between(views[1], view) * inner for n, view in views.items()}
    features = Features(find_pupils(views[1], [*changes.values()]), (HEIGHT, WIDTH))
    cells = _assign(
        grid, {n: features.kind_of(each) for n, each in changes.items()}, changes
    )

    def changes_of(prefix: str) -> list[Pixels]:
        return [changes[n] for key, n in cells.items() if key.startswith(prefix)]

    def in_cell(box: Box) -> Box:
        start, end = whole.to_picture(box.start), whole.to_picture(box.end)
        return Box(
            max(round(start.real), 0),
            max(round(start.imag), 0),
            min(round(end.real), size[0]),
            min(round(end.imag), size[1]),
        )

    faces = [
        changes[n]
        for key, n in cells.items()
        if key.count(".") == 1 and key.startswith("faces")
    ]
    eye_windows = features.eye_windows(changes_of("eyes"), faces)
    eyes = [*map(in_cell, eye_windows)]
    mouth = in_cell(features.mouth_window(changes_of("mouths"), faces))
    left, right = map(whole.to_picture, features.pupils)
    distance, center = _framing((left, right), [*eyes, mouth], size)
    shut_eyed = _shut_eyed(cells, views, eye_windows)
    return Survey(
        grid, (left, right), eyes, mouth, distance, center, cells, shut_eyed, placements
    )


def _align(
    pictures: dict[int, Image.Image], whole: Placement
) -> tuple[dict[int, Pixels], dict[int, Placement]]:
    """Return each cell that is not blank, laid over the first, and its movement."""
    first, start = shrink(pictures[1], whole)
    reference = Reference(first, start, np.ones((HEIGHT, WIDTH), np.float32))
    behind = render(
        first, start, Image.new("RGB", (WIDTH, HEIGHT), border_color(first))
    )
    views, placements = {}, {}
    for number, picture in pictures.items():
        inner = np.asarray(picture.resize((WIDTH, HEIGHT)), np.float32)
        outlines = edges(inner)[RIM_PIXELS:-RIM_PIXELS, RIM_PIXELS:-RIM_PIXELS]
        if (outlines > OUTLINE_SLOPE).sum() < MIN_OUTLINE_PIXELS:
            if number == 1:
                raise AvatarError("its first cell is blank, but must be the idle face")
            continue
        smaller, guess = shrink(picture, whole)
        placed = reference.fit(smaller, guess).placement
        views[number] = np.asarray(render(smaller, placed, behind), np.float32)
        enlarged = placed.enlarged(whole.scale / guess.scale)
        placements[number] = Placement.through(
            (whole.to_picture(0j), whole.to_picture(1)),
            (enlarged.to_picture(0j), enlarged.to_picture(1)),
        )
    return views, placements


def _assign(
    grid: Grid, kinds: dict[int, Kind], changes: dict[int, Pixels]
) -> dict[str, int]:
    """Name the cells, taking expressions and mouths in the firmware's order."""
    rows = [
        kinds.get(number) for number in range(1, grid.columns + 1)
    ] == ROW_OF_ONE_FACE
    considered = [n for n in kinds if n > 1 and not (rows and n > grid.columns)]
    # An expression may differ in its mouth alone, but expressions come first.
    eyes = [n for n in considered if kinds[n] is Kind.EYES][-2:]
    mouths = [n for n in considered if kinds[n] is Kind.MOUTH][-4:]
    others = [
        n for n in considered if n not in eyes + mouths and kinds[n] is not Kind.SAME
    ]
    eyes.sort(key=lambda number: -changes[number].sum())
    moving = {
        **{
            f"eyes.{shape}": n
            for shape, n in zip(("closed", "half"), eyes, strict=False)
        },
        **{
            f"mouths.{shape}": n
            for shape, n in zip(MOUTHS_BY_COUNT[len(mouths)], mouths, strict=True)
        },
    }
    if rows:
        others = [n for n in kinds if n > 1 and n % grid.columns == 1]
    cells = {"faces.idle": 1} | moving
    for face, number in zip(FACES[1:], others, strict=False):
        cells[f"faces.{face}"] = number
        if rows:
            own = {f"faces.{face}.{key}": n + number - 1 for key, n in moving.items()}
            cells |= {key: n for key, n in own.items() if n in kinds}
    return cells


def _shut_eyed(
    cells: dict[str, int], views: dict[int, Pixels], windows: list[Box]
) -> set[str]:
    """Return the expressions that borrow a blink, and look most like its end."""
    eyes = mask_of(regions(Windows("the eyes", tuple(windows)), Placement(1, 0j)))
    blink = [key for key in ("faces.idle", "eyes.half", "eyes.closed") if key in cells]

    def nearest(view: Pixels) -> str:
        return min(
            blink, key=lambda key: change_between(views[cells[key]], view)[eyes].sum()
        )

    return {
        face
        for face in FACES
        if (cell := cells.get(f"faces.{face}"))
        and f"faces.{face}.eyes.closed" not in cells
        and nearest(views[cell]) == "eyes.closed"
    }


def _framing(
    pupils: Pupils, windows: list[Box], size: tuple[int, int]
) -> tuple[float, complex]:
    """Return the pupils' distance and centre for a close view that fills the screen."""
    apart, middle = abs(pupils[1] - pupils[0]), sum(pupils) / 2
    top = min(box.top for box in windows)
    bottom = max(box.bottom for box in windows)
    scale = max(
        apart / USUAL_PUPIL_DISTANCE, (bottom - top) / (HEIGHT - 2 * SCREEN_MARGIN)
    )
    scale = min(scale, (1 - RIM) * min(size[0] / WIDTH, size[1] / HEIGHT))
    # A little above the middle of the features, for brows and hair.
    wanted = complex(middle.real, (top + bottom) / 2 - scale * SCREEN_MARGIN / 2)
    corner = wanted - scale * SCREEN_CENTER
    x = np.clip(corner.real, 0, size[0] - scale * WIDTH)
    y = np.clip(corner.imag, 0, size[1] - scale * HEIGHT)
    return min(max(apart / scale, 8), WIDTH), (middle - complex(x, y)) / scale
