"""Cut text into pages that fit a 320-pixel screen, each with its reading time."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass

from .arbiter import Step

# Two lines of the caption tool. Chinese and Japanese characters take two columns.
PAGE_COLUMNS = 72
COLUMNS_PER_SECOND = 15
MIN_PAGE_SECONDS = 3.0
MAX_CAPTION_CHARACTERS = 2000
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？])")  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Page:
    """What is on the screen at one time. An empty one clears it."""

    text: str = ""
    seconds: float = 0.0


def paginate(text: str, seconds: float | None = None) -> list[Step[Page]]:
    """Return the pages, shown at reading speed or else within the given time."""
    pages: list[str] = []
    for sentence in _SENTENCE_END.split(
        " ".join(text[:MAX_CAPTION_CHARACTERS].split())
    ):
        if pages and _columns(pages[-1] + sentence.rstrip()) <= PAGE_COLUMNS:
            pages[-1] += sentence
        elif sentence:
            width = PAGE_COLUMNS * len(sentence) // _columns(sentence)
            pages += textwrap.wrap(sentence, width, drop_whitespace=False)
    pages = [page for page in map(str.strip, pages) if page]
    times = [
        max(_columns(page) / COLUMNS_PER_SECOND, MIN_PAGE_SECONDS) for page in pages
    ]
    if seconds is not None:
        times = [time * seconds / sum(times) for time in times]
    return [(Page(page, time), time) for page, time in zip(pages, times, strict=True)]


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
