"""Days that people name, in English, Chinese and Japanese. All text is folded."""

import calendar
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

import regex

# The first and last day, as ordinals.
type Span = tuple[int, int]

_MONTHS = """january february march april may june july august september october
november december""".split()  # noqa: SIM905 - easier to read
_WEEKDAYS = (
    "monday|[周期拜]一|月曜",
    "tuesday|[周期拜]二|火曜",
    "wednesday|[周期拜]三|水曜",
    "thursday|[周期拜]四|木曜",
    "friday|[周期拜]五|金曜",
    "saturday|[周期拜]六|土曜",
    "sunday|[周期拜][日天]|日曜",
)
_WEEKDAY = regex.compile("|".join(f"({names})" for names in _WEEKDAYS))
_MONTH = (
    "(?P<month>" + "|".join([*_MONTHS, *(m[:3] for m in _MONTHS), "sept"]) + r")\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_HAN_MONTH = r"(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月"
_CALENDAR = [
    regex.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        rf"(?:{_YEAR} ?年 ?)?{_HAN_MONTH}(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        # "May" and "march" are verbs too.
        rf"(?<=\b(?:in|of|during|since|last|this|early|late|mid)[ -]){_MONTH}",
        rf"(?<!\d){_YEAR}(?!\d)",
    )
]
_NUMBERS = {
    word: number
    for number, words in enumerate(
        (
            *("a one 一", "two 二 两", "three 三", "four 四", "five 五", "six 六"),
            *(
                "seven 七",
                "eight 八",
                "nine 九",
                "ten 十",
                "eleven 十一",
                "twelve 十二",
            ),
        ),
        1,
    )
    for word in words.split()
} | {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_COUNT = (
    r"(\d{1,3}|\b(?:a|one|two|three|four|five|six|seven|eight|nine|ten)"
    r"|[一二两三四五六七八九十])"
)
_UNIT = r" ?(?:(days?|天|日)|(weeks?|周间?|个?星期)|(months?|[个ヶかカ]月))"
_AGO = regex.compile(rf"{_COUNT}{_UNIT}(?: ago|以?前)")
_AHEAD = regex.compile(rf"(?|\bin {_COUNT}{_UNIT}|{_COUNT}{_UNIT}以?后)")
_NEAR_DAYS = [
    (regex.compile(pattern), offset)
    for pattern, offset in (
        ("day before yesterday|前天|一昨日|おととい", -2),
        ("day after tomorrow|后天|明后日|あさって", 2),
        ("yesterday|last night|昨[天日晚夜晩]|きのう", -1),
        ("tomorrow|明[天日早晚]|あした", 1),
        ("today|tonight|this (morning|afternoon|evening)|今[天日晚夜朝晩]", 0),
    )
]
_STEP = r"(?:(last|上个?|[先去昨])|(this|这个?|[本今])|(next|下个?|[来明]))"
_PERIOD = regex.compile(rf"{_STEP} ?(?:(week|周|星期|礼拜)|(month|月)|(year|年))")
_TIME_WORD = regex.compile(
    r"\b(yesterday|tonight|tomorrow|ago|recently|since|\w*days?|week(end)?s?|months?"
    r"|years?|20\d\d|(last|next|this|past) (night|morning|spring|summer|fall|autumn"
    r"|winter|mon|tues?|wed|thurs?|fri|sat|sun))\b"
    r"|[今昨明前后][天日晚夜朝年]|[上下这先来今]个?[周月]|星期|曜日|去年|最近|\d[年月日号]"
)


def speaks_of_time(text: str) -> bool:
    """Whether text says when something happens."""
    return bool(_TIME_WORD.search(text))


def past_spans(text: str, today: date, years: Iterable[int]) -> tuple[list[Span], str]:
    """Return the days that a question names, and the question without a date.

    A date without a year may be in any of `years`.
    """
    for pattern in _CALENDAR:
        if match := pattern.search(text):
            rest = f"{text[: match.start()]} {text[match.end() :]}"
            return _on_calendar(match, years), rest if match.groupdict().get(
                "month"
            ) else text
    span = _relative(text, today, ahead=False)
    return [span] if span else [], text


def coming_day(text: str, today: date) -> date | None:
    """Return the day by which something that is announced will have happened."""
    spans = []
    for pattern in _CALENDAR[:-1]:
        if match := pattern.search(text):
            spans = _on_calendar(match, (today.year, today.year + 1))
            break
    else:
        spans += filter(None, [_relative(text, today, ahead=True)])
    coming = (last for _, last in spans if last >= today.toordinal())
    return next(map(date.fromordinal, coming), None)


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else _NUMBERS.get(word) or _NUMBERS[word[:3]]


def _month(year: int, month: int) -> Span:
    first = date(year, month, 1).toordinal()
    return first, first + calendar.monthrange(year, month)[1] - 1


def _year(year: int) -> Span:
    return _month(year, 1)[0], _month(year, 12)[1]


def _on_calendar(match: regex.Match[str], years: Iterable[int]) -> list[Span]:
    parts = {name: _number(word) for name, word in match.groupdict().items() if word}
    spans = []
    for year in [parts["year"]] if "year" in parts else years:
        with suppress(ValueError):  # No such day.
            if "day" in parts:
                day = date(year, parts["month"], parts["day"]).toordinal()
                spans.append((day, day))
            else:
                spans.append(
                    _month(year, parts["month"]) if "month" in parts else _year(year)
                )
    return spans


def _relative(text: str, today: date, *, ahead: bool) -> Span | None:
    now = today.toordinal()
    for pattern, offset in _NEAR_DAYS:
        if pattern.search(text):
            return now + offset, now + offset
    if match := (_AHEAD if ahead else _AGO).search(text):
        unit = 1 if match[2] else 7 if match[3] else 30
        day = now + _number(match[1]) * unit * (1 if ahead else -1)
        return (day, day) if ahead else (day - unit // 2, day + unit // 2)
    named = _WEEKDAY.search(text)
    weekday = named.lastindex - 1 if named else None
    if match := _PERIOD.search(text):
        return _period(match, today, weekday)
    if weekday is None:
        return None
    if ahead and not regex.search(r"\blast\b", text):
        day = now + (weekday - today.weekday() - 1) % 7 + 1
    else:
        day = now - (today.weekday() - weekday - 1) % 7 - 1
    return day, day


def _period(match: regex.Match[str], today: date, weekday: int | None) -> Span:
    step = -1 if match[1] else 0 if match[2] else 1
    if match[6]:
        return _year(today.year + step)
    if match[5]:
        year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
        return _month(year, month + 1)
    monday = (today + timedelta(7 * step - today.weekday())).toordinal()
    return (monday, monday + 6) if weekday is None else (monday + weekday,) * 2
