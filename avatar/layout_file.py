"""Reading a layout file. Nothing here needs an image library."""

import json
import re
import tomllib
from dataclasses import replace
from pathlib import Path

from .errors import AvatarError
from .formats import EYES, FACES, MOUTHS, WIDTH
from .layout import (
    CORNERS,
    EFFECTS,
    Color,
    Expression,
    Grid,
    Layout,
    Motion,
    Part,
    Windows,
)
from .table import Table

VERSION = 1
MAX_LAYOUT_BYTES = 1 << 20
MAX_CELLS_ACROSS = 32
TABLES = ("version", "sheet", "screen", "windows", "blush", "faces", "eyes", "mouths")
PART_KEYS = ("cell", "file", "box", "pupils", "align")
FACE_KEYS = (
    *PART_KEYS,
    "eyes",
    "mouths",
    "windows",
    "blink",
    "blush",
    "effect",
    "corner",
)
# Each table of moving parts: its shapes, and its key among the windows.
MOTIONS = {"eyes": (EYES, "eyes"), "mouths": (MOUTHS, "mouth")}
BLUSH_PINK = (255, 110, 135)
SLASH_HINT = "Write a path with / or in single quotes"


def read_layout(path: Path) -> Layout:
    """Read and check a layout, without opening any picture."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_LAYOUT_BYTES + 1)
    except OSError as error:
        raise AvatarError(f"cannot read {path}: {error.strerror}") from error
    if len(raw) > MAX_LAYOUT_BYTES:
        raise AvatarError(f"{path} is over 1 MiB, so it cannot be a layout")
    # Windows editors write byte order marks and UTF-16.
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    try:
        return _Reader(Table("", tomllib.loads(text), TABLES), path.parent).layout()
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = f". {SLASH_HINT}" if "\\" in text else ""
        raise AvatarError(f"{path} is not valid TOML: {error}{hint}") from error
    except AvatarError as error:
        raise AvatarError(f"{path}: {error}") from error


class _Reader:
    def __init__(self, top: Table, folder: Path) -> None:
        if top.values.get("version", VERSION) != VERSION:
            raise top.wrong("version", f"{VERSION} for this release")
        self._top = top
        self._folder = folder
        self._sheet = top.table("sheet", ("file", "columns", "rows", "area", "gap"))
        self._windows = top.table("windows", ("eyes", "mouth", "feather", "seam"))
        self._faces = top.table("faces", FACES)
        self._grid = _grid(self._sheet)

    def layout(self) -> Layout:
        screen = self._top.table(
            "screen", ("pupil_distance", "pupil_center", "background")
        )
        blush = self._top.table("blush", ("cheeks", "color", "size"))
        table = _part_table(self._faces, "idle", FACE_KEYS)
        if (pupils := table.pair("pupils")) is None:
            raise table.wrong("pupils", "[[x, y], [x, y]]")
        idle = self._part(table)
        return Layout(
            grid=self._grid,
            pupils=pupils,
            expressions={name: self._expression(name, idle) for name in FACES},
            background=_color(screen, "background"),
            pupil_distance=screen.number("pupil_distance", 8, WIDTH, 0) or None,
            pupil_center=screen.point("pupil_center"),
            feather=self._windows.number("feather", 0, 20, 2),
            seam=round(self._windows.number("seam", 0, 20, 4)),
            cheeks=blush.pair("cheeks"),
            blush_color=_color(blush, "color") or BLUSH_PINK,
            blush_size=blush.number("size", 0.1, 4, 1),
        )

    def _expression(self, name: str, idle: Part) -> Expression:
        face = _part_table(self._faces, name, FACE_KEYS)
        eyes = self._motion(face, name, "eyes")
        drawn = face.values.keys() & set(PART_KEYS)
        return Expression(
            part=self._part(face) if drawn else idle,
            eyes=eyes if face.flag("blink") else replace(eyes, parts={}),
            mouths=self._motion(face, name, "mouths"),
            blush=face.number("blush", 0, 1, 0),
            effect=face.choice("effect", EFFECTS),
            corner=face.choice("corner", CORNERS) or CORNERS[0],
        )

    def _motion(self, face: Table, name: str, kind: str) -> Motion:
        shapes, window_key = MOTIONS[kind]
        parts = {}
        for owner, base in ((self._top, "idle"), (face, name)):
            listed = owner.table(kind, shapes)
            for shape in listed.values:
                table = _part_table(listed, shape, (*PART_KEYS, "base"))
                parts[shape] = self._part(table, table.choice("base", FACES) or base)
        own = face.table("windows", ("eyes", "mouth"))
        source = own if window_key in own.values else self._windows
        windows = Windows(source.path(window_key), source.boxes(window_key))
        if parts and not windows.boxes:
            raise source.wrong(window_key, "[left, top, right, bottom]")
        return Motion(parts, windows, rest=shapes[0])

    def _part(self, table: Table, base: str = "idle") -> Part:
        given = table.values.keys() & {"cell", "file", "box"}
        if not given:
            raise AvatarError(f"{table.name} needs a cell, a file or a box")
        if "cell" in given and "box" in given:
            raise AvatarError(f"{table.name} has both a cell and a box. Keep one")
        source = table if "file" in given else self._sheet
        cells = self._grid.columns * self._grid.rows
        return Part(
            key=table.name,
            file=self._file(source),
            file_key=source.path("file"),
            cell=table.count("cell", cells) if "cell" in given else None,
            box=table.box("box"),
            pupils=table.pair("pupils"),
            align=table.flag("align"),
            base=base,
        )

    def _file(self, table: Table) -> Path:
        if not isinstance(name := table.values.get("file"), str) or not name.strip():
            raise table.wrong("file", "the name of a picture")
        if re.search(r"[\x00-\x1f]", name):  # As in "art\face.png".
            raise AvatarError(f"{table.wrong('file', 'a file name')}. {SLASH_HINT}")
        return self._folder / name.strip().replace("\\", "/")


def _part_table(parent: Table, key: str, known: tuple[str, ...]) -> Table:
    """Read a part, for which a cell's number or a file's name may stand."""
    value = parent.values.get(key, {})
    if not isinstance(value, dict):
        value = {"file" if isinstance(value, str) else "cell": value}
    return Table(parent.path(key), value, known)


def _grid(sheet: Table) -> Grid:
    if isinstance(sheet.values.get("gap"), list):
        gap = sheet.point("gap") or 0j
    else:
        gap = sheet.number("gap", 0, 10_000, 0) * (1 + 1j)
    if min(gap.real, gap.imag) < 0:
        raise sheet.wrong("gap", "zero or more")
    columns, rows = (sheet.count(key, MAX_CELLS_ACROSS) for key in ("columns", "rows"))
    return Grid(columns, rows, sheet.box("area"), gap)


def _color(table: Table, key: str) -> Color | None:
    if (value := table.values.get(key)) is None:
        return None
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", text := str(value).strip()):
        raise table.wrong(key, 'a colour such as "#ffe8d8"')
    digits = text[1:] if text[4:] else "".join(digit * 2 for digit in text[1:])
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue
