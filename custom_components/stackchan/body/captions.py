"""Cut text into pages that fit a 320-pixel screen, each with its reading time."""

import re
import textwrap
from dataclasses import dataclass
from unicodedata import east_asian_width

from .arbiter import Step

# Two lines of the caption tool. Chinese and Japanese characters take two columns.
PAGE_COLUMNS = 72
COLUMNS_PER_SECOND = 15
MIN_PAGE_SECONDS = 3.0
MAX_CAPTION_CHARACTERS = 2000
# Stands for the second column of a wide character while lines are measured.
_FILLER = "\0"
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？])")  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Page:
    """What is on the screen at one time. An empty one clears it."""

    text: str = ""
    seconds: float = 0.0


def paginate(text: str, seconds: float | None = None) -> list[Step[Page]]:
    """Return the pages, shown at reading speed or else within the given time."""
    plain = " ".join(text[:MAX_CAPTION_CHARACTERS].replace(_FILLER, " ").split())
    columns = "".join(
        _FILLER + char if east_asian_width(char) in "WF" else char for char in plain
    )
    pages: list[str] = []
    for sentence in _SENTENCE_END.split(columns):
        if pages and len(pages[-1] + sentence.rstrip()) < PAGE_COLUMNS:
            pages[-1] += sentence
        else:
            # One less, as a break may part a wide character from its filler.
            pages += textwrap.wrap(sentence, PAGE_COLUMNS - 1, drop_whitespace=False)
    steps = [
        (shown, max(len(page) / COLUMNS_PER_SECOND, MIN_PAGE_SECONDS))
        for page in pages
        if (shown := page.replace(_FILLER, "").strip())
    ]
    scale = seconds / sum(time for _, time in steps) if seconds and steps else 1
    return [(Page(shown, time * scale), time * scale) for shown, time in steps]
