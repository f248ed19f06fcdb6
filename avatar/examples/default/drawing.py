"""The default character, in the screen's own 160 x 120 units."""

from dataclasses import dataclass

from PIL import Image

from avatar.formats import HEIGHT, WIDTH
from avatar.pen import Path, Pen, arc, curve, oval, placed

SKIN, SHADE, CHEEK, FLUSH = "#fff3e7", "#f7dbce", "#ffc3bd", "#f7868c"
HAIR, HAIR_DARK, HAIR_LIGHT = "#63cbc6", "#399ea5", "#b5efe7"
INK, BROW = "#39284a", "#4a8694"
IRIS, IRIS_GLOW, TEAR = "#3f6fb5", "#7fdbef", "#8cd3ff"
MOUTH, TONGUE, STAR = "#8c2c4a", "#ff8e9c", "#ffd75a"
MIDDLE = WIDTH / 2
EYE_SPREAD, EYE_LEVEL = 34, 68
LIPS = complex(MIDDLE, 93)
FRINGE = curve(
    *(-2 + 74j, 9 + 58j, 11 + 30j, 14 + 31j, 17 + 35j, 24 + 30j, 30 + 17j),
    *(38 + 29j, 57 + 31j, 54 + 25j, 55 + 17j, 66 + 35j, 88 + 36j),
    *(84 + 28j, 87 + 17j, 97 + 29j, 114 + 30j, 114 + 24j, 118 + 16j),
    *(128 + 30j, 143 + 35j, 146 + 31j, 149 + 30j, 151 + 58j, 162 + 74j),
)


@dataclass(frozen=True)
class Look:
    """How one expression differs from the others."""

    # The left and right brows' heights at their outer end, middle and inner end.
    brows: tuple[tuple[float, float, float], tuple[float, float, float]]
    gaze: complex = 0j
    # The share of the eye under its lid, and how much lower the lid's outer end is.
    lid: float = 0
    droop: float = 0
    # Positive for a smile.
    smile: float = 1
    mouth_size: float = 1
    mouth_shift: complex = 0j


LOOKS = {
    "idle": Look(((43, 38, 41),) * 2),
    "happy": Look(((47, 40, 44),) * 2, mouth_size=1.2),
    "thinking": Look(
        ((44, 41, 42), (42, 33, 37)), 3.5 - 4j, smile=0, mouth_size=0.8, mouth_shift=4
    ),
    "sad": Look(((47, 46, 39),) * 2, 1.5j, 0.17, 4.5, -1, 0.85, 2j),
    "surprised": Look(((41, 33, 38),) * 2, smile=0, mouth_size=0.95, mouth_shift=2j),
    "embarrassed": Look(((45, 44, 39),) * 2, smile=0.3, mouth_size=0.9),
}
# Half the width, and the height.
OPENINGS = {"half": (7, 7), "open": (9.5, 15), "e": (12, 8), "u": (4.2, 9)}


def draw(face: str, eyes: str, mouth: str) -> Image.Image:
    """Return one cell of the sheet, at twice the size of a frame."""
    pen = Pen((WIDTH, HEIGHT), 8)
    pen.fill([0, WIDTH, complex(WIDTH, HEIGHT), HEIGHT * 1j], SKIN)
    _hair(pen)
    for side in (-1, 1):
        _cheek(pen, face, side)
        _brow(pen, LOOKS[face], side)
        _eye(pen, face, eyes, side)
    _mouth(pen, face, mouth)
    return pen.picture(2).convert("RGB")


def _mirrored(path: Path, at: complex, side: int) -> Path:
    """Place a path whose x runs outwards from the nose."""
    return [at + complex(z.real * side, z.imag) for z in path]


def _hair(pen: Pen) -> None:
    top = [WIDTH + 2 - 9j, -2 - 9j]
    pen.fill(placed([*FRINGE, *top], 3.5j), SHADE)
    pen.fill([*FRINGE, *top], HAIR)
    pen.stroke(FRINGE, HAIR_DARK, 1.6)
    for strand in (
        (30 + 17j, 32 + 10j, 37 + 5j),
        (55 + 17j, 56 + 10j, 60 + 4j),
        (87 + 17j, 87 + 10j, 85 + 4j),
        (118 + 16j, 116 + 9j, 111 + 4j),
    ):
        pen.stroke(curve(*strand), HAIR_DARK, 1.6, 0.4)
    for shine in (
        (39 + 14j, 44 + 12j, 50 + 11.5j),
        (63 + 11j, 71 + 9.5j, 80 + 10j),
        (94 + 10.5j, 101 + 11j, 108 + 13j),
    ):
        pen.stroke(curve(*shine), HAIR_LIGHT, 3.6, 0.45)
    star = [(0.5 if n % 2 else 1) * -1j * 1j ** (n * 0.4) for n in range(11)]
    clip = placed(star, 16 + 16j, 7.5 - 2j)
    pen.stroke(clip, "#e79e39", 4)
    pen.stroke(clip, STAR, 1.6)
    pen.fill(clip, STAR)


def _cheek(pen: Pen, face: str, side: int) -> None:
    center = complex(MIDDLE + side * 52, 94)
    pen.fill(oval(center, 13, 7), CHEEK)
    if face in {"embarrassed", "happy"}:
        for x in (-6, 0, 6):
            pen.stroke(placed([1.3 - 2.6j, -1.3 + 2.6j], center + x), FLUSH, 1.7)


def _brow(pen: Pen, look: Look, side: int) -> None:
    outer, middle, inner = look.brows[side > 0]
    path = curve(complex(9, outer), complex(0, middle), complex(-9, inner))
    pen.stroke(_mirrored(path, MIDDLE + side * (EYE_SPREAD + 1), side), BROW, 2.8, 0.35)


def _eye(pen: Pen, face: str, eyes: str, side: int) -> None:
    center = complex(MIDDLE + side * EYE_SPREAD, EYE_LEVEL)

    def line(path: Path, width: float = 4.2, taper: float = 0.35) -> None:
        pen.stroke(_mirrored(path, center, side), INK, width, taper)

    if face in {"embarrassed", "happy"} and eyes == "closed":
        line([12 - 6j, -10 + 3j, 12 + 11j], 4.4, 0)
    elif face == "happy":
        smile = arc(7j, 14, 15 if eyes == "open" else 8, 180, 360)
        line(smile, 5.6, 0.3)
        line([smile[-16], smile[-16] + 5.5 - 3j], 2.6, 0)
    elif eyes == "closed":
        droop = LOOKS[face].droop * 0.5j
        line(curve(-14 + 4j - droop, 15j, 15 + 4j + droop))
        line([14 + 4.5j + droop, 18 + 2j + droop], 2.2, 0)
    else:
        _open_eye(pen, face, center, side, half=eyes == "half")
    if face == "sad":
        tear = center + complex(side * 12, 16)
        pen.fill(oval(tear, 4.6, 4.2), TEAR)
        pen.fill(oval(tear - 1.3 - 1.3j, 1.4), "white")


def _open_eye(pen: Pen, face: str, center: complex, side: int, *, half: bool) -> None:
    look = LOOKS[face]
    rx, ry = (16.5, 19.5) if face == "surprised" else (15, 18)
    share = 0.46 if half else look.lid

    def lid(x: float) -> float:
        return ry * (2 * share - 1) + (look.droop * side * x + x * x / 3.5) / rx - 1

    outline = [
        center + complex(z.real, max(z.imag, lid(z.real)) if share else z.imag)
        for z in oval(0j, rx, ry)
    ]
    with pen.inside(outline):
        _eyeball(pen, face, center, rx, ry)
    pen.stroke(outline, INK, 1.5)
    upper = outline[len(outline) // 2 :]
    pen.stroke(upper, INK, 3.8, 0.5)
    corner = upper[-10] if side > 0 else upper[9]
    pen.stroke(_mirrored(curve(-1, 3, 5 - 2.5j), corner, side), INK, 2.6, 0.3)


def _eyeball(pen: Pen, face: str, center: complex, rx: float, ry: float) -> None:
    size = {"surprised": 0.68, "thinking": 0.8, "embarrassed": 0.84}.get(face, 1)
    at = center + LOOKS[face].gaze + (-3.5 + 2j if face == "embarrassed" else 0)

    def spot(where: complex, wide: float, high: float, color: str) -> None:
        pen.fill(oval(at + where * size, wide * size, high * size), color)

    pen.fill(oval(center, rx + 1, ry + 1), "white")
    spot(0, rx + 0.5, ry + 0.5, INK)
    with pen.inside(oval(at, (rx - 1.8) * size, (ry - 1.8) * size)):
        spot(9j, 15, 13, IRIS)
        spot(16j, 11, 8, IRIS_GLOW)
        spot(-1.5j, 8.5, 10.5, INK)
    spot(-5 - 7j if face != "sad" else -5 - 3j, 5.2, 5.6, "white")
    spot(6.5 + 5j, 2.4, 2.4, "white")
    if face == "sad":
        pen.stroke(arc(at, 11.5, 13, 45, 135), "white", 2.4, 0.6)


def _mouth(pen: Pen, face: str, mouth: str) -> None:
    look = LOOKS[face]
    at = LIPS + look.mouth_shift
    if mouth == "closed":
        _resting_mouth(pen, face, at)
        return
    wide, high = (side * look.mouth_size for side in OPENINGS[mouth])
    smile = 0 if mouth == "u" else look.smile
    # A smile flattens the upper lip, and a frown the lower.
    upper = high * (0.5 - 0.42 * smile)
    waist = at + 1j * (upper - 1 - high / 5)
    outline = [
        *arc(waist, wide, upper, 180, 360),
        *arc(waist, wide, high - upper, 0, 180),
    ]
    with pen.inside(outline):
        pen.fill(outline, MOUTH)
        pen.fill(oval(waist + 1j * (high - upper), wide * 0.75, high * 0.45), TONGUE)
        if mouth == "e":
            pen.fill(oval(waist - 1j * upper, wide * 1.5, 3.6), "white")
    pen.stroke(outline, INK, 1.7)


def _resting_mouth(pen: Pen, face: str, at: complex) -> None:
    lines = {
        "idle": curve(-9 - 1j, -5 + 6j, 0j, 5 + 6j, 9 - 1j),
        "happy": curve(-13 - 3j, 13j, 13 - 3j),
        "thinking": curve(-6 + 3j, 0.5j, 6 + 1j),
        "sad": curve(-7.5 + 4j, -4j, 7.5 + 4j),
        "surprised": oval(2j, 3.4, 4),
        "embarrassed": curve(
            -10 + 2j,
            -7.5 - 2j,
            -5 + 2j,
            -2.5 + 6j,
            2j,
            2.5 - 2j,
            5 + 2j,
            7.5 + 6j,
            10 + 2j,
        ),
    }
    pen.stroke(placed(lines[face], at), INK, 2.3)
