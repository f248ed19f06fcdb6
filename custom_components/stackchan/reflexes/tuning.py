"""The reflexes' options, with their defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import time
from functools import cached_property
from typing import Any, Self

from homeassistant.util import dt as dt_util

from ..body.decay import DEFAULT_CHAIN, Decay
from ..robot import Face
from . import tables

PAGES = ("looks", "movement", "day", "timers")
TABLES: dict[str, Callable[[str], object]] = {
    "decay_chain": tables.read_chain,
    "led_table": tables.read_lights,
    "closing_words": tables.read_words,
    "festive_dates": tables.read_dates,
}
DEFAULT_WORDS = """\
happy = done, fixed, passed, pass, passing, works, success, no errors
happy = 0 errors, 0 failed, none failed, without errors
happy = 完成, 通过, 成功, 没有错误, 完了, エラーなし
sad = failed, fails, failing, error, errors, could not, couldn't, unable
sad = not done, not fixed, not pass, not passing
sad = 失败, 错误, 无法, 未完成, 未通过, 没通过, 不成功, 失敗, エラー, できません
embarrassed = sorry, my mistake, 抱歉, 对不起, すみません, ごめん
surprised = unexpected, surprisingly, 竟然, 意外
thinking = not sure, should I, would you like, ?, 不确定, どうしますか"""


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Each field is a field of a form, as the form stores it."""

    decay_scale: float = 1.0
    decay_chain: str = tables.write_chain(DEFAULT_CHAIN)
    led_table: str = tables.DEFAULT_LIGHTS
    led_fade: float = 0.35
    night_dimming: float = 0.5
    closing_words: str = DEFAULT_WORDS

    breath_min_seconds: float = 3.5
    breath_max_seconds: float = 6.5
    breath_rest_seconds: float = 10
    breath_yaw: float = 2.2
    breath_pitch: float = 1.2
    touch_cooldown_seconds: float = 20
    double_pat_seconds: float = 2.5
    shake_on: float = 0.02
    shake_off: float = 0.008
    dizzy_seconds: float = 60

    night_start: str = "00:00:00"
    night_end: str = "06:00:00"
    night_sleep_factor: float = 0.5
    morning_glance: bool = True
    morning_start: str = "05:00:00"
    morning_end: str = "11:00:00"
    morning_sources: list[str] | None = None
    festive_dates: str = ""
    festive_calendar: str | None = None

    timer_speaker: str | None = None
    timer_notifier: str | None = None
    mirror_timers: bool = False

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Read an entry's options."""
        return cls(
            **{
                name: value
                for page in PAGES
                for name, value in options.get(page, {}).items()
            }
        )

    @cached_property
    def decay(self) -> Decay:
        """How faces fade."""
        return Decay(tables.read_chain(self.decay_chain), self.decay_scale)

    @cached_property
    def lights(self) -> tables.Lights:
        """What the ring shows for each face and state."""
        return tables.read_lights(self.led_table)

    @cached_property
    def faces_by_phrase(self) -> Mapping[str, Face]:
        """The word list for a job's closing face."""
        return tables.read_words(self.closing_words)

    @cached_property
    def dates(self) -> tables.Dates:
        """The festive days."""
        return tables.read_dates(self.festive_dates)


def time_of(text: str) -> time:
    """Return a time that a form has accepted."""
    return dt_util.parse_time(text) or time()


def is_between(now: time, start: str, end: str) -> bool:
    """Whether a time is in a window, which may span midnight or be empty."""
    first, last = time_of(start), time_of(end)
    return first <= now < last if first <= last else not last <= now < first
