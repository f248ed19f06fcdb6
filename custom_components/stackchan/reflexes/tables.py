"""The small tables that users type into the options, one `name = value` a line."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date

from homeassistant.util.color import color_name_to_rgb, rgb_hex_to_rgb_list

from ..body import Effect, Light
from ..body.decay import DEFAULT_CHAIN, Chain
from ..robot import Color, Face

MAX_LINES = 100
MAX_LINE_CHARACTERS = 500
DWELL_SECONDS = (0.2, 600)
EFFECTS = {"steady": Effect.OFF} | {
    effect.value: effect for effect in Effect if effect is not Effect.OFF
}
# No default is deep blue, which says that the camera is in use.
DEFAULT_LIGHTS = """\
happy = breathe #b07010
thinking = chase #a06000
sad = breathe #302048
surprised = steady #909090
embarrassed = breathe #b02850
listening = steady #006030
speaking = steady #484030
timer = blink #d04000
working = chase #007068
waiting = breathe #c0a000
failed = blink #c00000
festive = ember #701838
idle = ember #381400"""
LEAP_YEAR = 2000

type Lights = Mapping[str, Light | None]
# Titles by year, month and day. Without a year, it comes every year.
type Dates = Mapping[tuple[int | None, int, int], str]


class TableError(ValueError):
    """A line that cannot be used. `reason` is a translation key."""

    def __init__(self, line: int, reason: str, word: str = "") -> None:
        super().__init__(f"line {line}: {reason}")
        self.line, self.reason, self.word = line, reason, word


def read_chain(text: str) -> Chain:
    """Read lines such as `surprised = 1.5 happy`, which change the default chain."""
    chain, lines = dict(DEFAULT_CHAIN), {}
    for line, name, value in _rows(text):
        face = _face(line, name)
        if face is Face.IDLE:
            raise TableError(line, "idle_never_fades")
        row = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?s?\b[ ,>-]*([^\W\d]*)", value.lower())
        seconds = float(row[1].replace(",", ".")) if row else math.nan
        if not (row and DWELL_SECONDS[0] <= seconds <= DWELL_SECONDS[1]):
            raise TableError(line, "bad_dwell")
        chain[face], lines[face] = (seconds, _face(line, row[2] or Face.IDLE)), line
    for start, line in lines.items():
        face = start
        for _ in Face:
            face = chain[face][1] if face in chain else face
        if face is not Face.IDLE:
            raise TableError(line, "endless_chain", start)
    return chain


def write_chain(chain: Chain) -> str:
    """Return a chain as users type it."""
    return "\n".join(
        f"{face} = {seconds:g} {following}"
        for face, (seconds, following) in chain.items()
    )


def read_lights(text: str) -> Lights:
    """Read lines such as `happy = breathe gold`, which change the default lights."""
    lights = {name: _light(line, value) for line, name, value in _rows(DEFAULT_LIGHTS)}
    for line, name, value in _rows(text):
        if name not in lights:
            raise TableError(line, "unknown_light", name)
        lights[name] = _light(line, value)
    return lights


def read_words(text: str) -> Mapping[str, Face]:
    """Read lines such as `sad = failed, gave up`, and return faces by phrase."""
    return {
        phrase.strip(): _face(line, name)
        for line, name, value in _rows(text, once=False)
        for phrase in re.split("[,、]", value.casefold())
        if phrase.strip()
    }


def read_dates(text: str) -> Dates:
    """Read lines such as `12-25 = Christmas`. The year and the title are optional."""
    dates: dict[tuple[int | None, int, int], str] = {}
    for line, content in _lines(text):
        row = re.fullmatch(
            r"(?:(\d{4})[-/年])?(\d\d?)[-/月](\d\d?)日?(?:[ =]+(.*))?", content
        )
        if row is None:
            raise TableError(line, "bad_date")
        year, month, day = int(row[1]) if row[1] else None, int(row[2]), int(row[3])
        try:
            date(year or LEAP_YEAR, month, day)
        except ValueError as error:
            raise TableError(line, "bad_date") from error
        dates[year, month, day] = row[4] or ""
    return dates


def _light(line: int, value: str) -> Light | None:
    effect, _, color = value.lower().replace(",", " ").strip().partition(" ")
    if effect == "off" and not color:
        return None
    if effect not in EFFECTS:
        raise TableError(line, "unknown_effect", effect)
    needs_no_color = EFFECTS[effect] is Effect.RAINBOW and not color
    rgb = (255, 255, 255) if needs_no_color else _color(line, color.strip())
    return Light(on=True, color=rgb, brightness=255, effect=EFFECTS[effect])


def _color(line: int, name: str) -> Color:
    if re.fullmatch("#?[0-9a-f]{6}", name):
        red, green, blue = rgb_hex_to_rgb_list(name.removeprefix("#"))
        return red, green, blue
    with suppress(ValueError):
        return color_name_to_rgb(name)
    raise TableError(line, "unknown_color", name)


def _face(line: int, name: str) -> Face:
    if name not in Face:
        raise TableError(line, "unknown_face", name)
    return Face(name)


def _rows(text: str, *, once: bool = True) -> Iterator[tuple[int, str, str]]:
    seen = set()
    for line, content in _lines(text):
        left, equals, value = content.partition("=")
        if not equals:
            raise TableError(line, "no_value")
        if (name := left.strip().lower()) in seen and once:
            raise TableError(line, "said_twice", name)
        seen.add(name)
        yield line, name, value.strip()


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for line, typed in enumerate(text.removeprefix("\ufeff").splitlines(), start=1):
        if line > MAX_LINES or len(typed) > MAX_LINE_CHARACTERS:
            raise TableError(line, "table_too_long")
        # A Chinese or Japanese keyboard types signs and digits at full width.
        content = " ".join(unicodedata.normalize("NFKC", typed).split())
        if content and not content.startswith("#"):
            yield line, content
