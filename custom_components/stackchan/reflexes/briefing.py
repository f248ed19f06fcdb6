"""The morning's sentence, from Home Assistant's weather, calendars and to-do lists."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN, Platform
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.translation import async_get_translations
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..understanding.spelling import Language
from .sayings import saying

SOURCE_DOMAINS = (Platform.WEATHER, Platform.CALENDAR, Platform.TODO)
CALENDAR_SECONDS = 2.0
MAX_TITLE_CHARACTERS = 80
# Home Assistant's English names for these are labels, which do not fit a sentence.
ENGLISH_CONDITIONS = {
    "clear-night": "clear",
    "exceptional": "wild",
    "fog": "foggy",
    "hail": "hailing",
    "lightning": "stormy",
    "lightning-rainy": "stormy",
    "snowy-rainy": "sleety",
}


def default_sources(hass: HomeAssistant) -> list[str]:
    """Return every source that the user can see, apart from our own lists."""
    registry = er.async_get(hass)
    return [
        entity_id
        for entity_id in hass.states.async_entity_ids(SOURCE_DOMAINS)
        if (entry := registry.async_get(entity_id)) is None
        or not (entry.hidden or entry.platform == DOMAIN)
    ]


async def async_briefing(
    hass: HomeAssistant, sources: Iterable[str], language: str, festive: str | None
) -> str:
    """Return one sentence. A source that does not answer is left out."""
    states = [
        state
        for state in map(hass.states.get, sources)
        if state and state.state not in {STATE_UNAVAILABLE, STATE_UNKNOWN}
    ]
    weather, calendars, lists = (
        [state for state in states if state.domain == domain]
        for domain in SOURCE_DOMAINS
    )
    now = dt_util.now()
    found = (
        festive and saying("festive", language, title=_title(festive)),
        await _weather(hass, weather[0], language) if weather else None,
        await _next_event(hass, calendars, language, but=festive),
        _to_dos(lists, language),
    )
    *first, last = [part for part in found if part] or [
        saying("date", language, weekday=f"{now:%A}", month=now.month, day=now.day)
    ]
    news = saying("comma", language).join(first)
    news += saying("and", language) + last if first else last
    return saying("morning", language, news=news[0].upper() + news[1:])


async def _weather(hass: HomeAssistant, state: State, language: str) -> str:
    nearest = Language.nearest(language)
    names = await async_get_translations(hass, nearest, "entity_component", ["weather"])
    key = f"component.weather.entity_component._.state.{state.state}"
    condition = names.get(key, state.state).lower()
    if nearest is Language.ENGLISH:
        condition = ENGLISH_CONDITIONS.get(state.state, condition)
    if not isinstance(degrees := state.attributes.get("temperature"), int | float):
        return saying("weather", language, condition=condition)
    return saying("both", language, condition=condition, degrees=round(degrees))


async def _next_event(
    hass: HomeAssistant, calendars: list[State], language: str, but: str | None
) -> str | None:
    """Name the next appointment, or else something that lasts all day."""
    found = await asyncio.gather(*(_events(hass, each.entity_id) for each in calendars))
    events = [event for each in found for event in each if event["summary"] != but]
    timed = [
        (start, event["summary"])
        for event in events
        if "T" in event["start"]
        and (start := dt_util.parse_datetime(event["start"], raise_on_error=True))
        >= dt_util.now()
    ]
    if timed:
        start, title = min(timed)
        start = dt_util.as_local(start)
        return saying(
            "event", language, title=_title(title), hour=start.hour, minute=start.minute
        )
    all_day = (event["summary"] for event in events if "T" not in event["start"])
    title = next(all_day, None)
    return saying("all day", language, title=_title(title)) if title else None


async def _events(hass: HomeAssistant, calendar: str) -> list[dict[str, Any]]:
    midnight = dt_util.start_of_local_day(dt_util.now()) + timedelta(days=1)
    window = {"start_date_time": dt_util.now(), "end_date_time": midnight}
    with suppress(Exception):  # A calendar lets its own library's errors through.
        async with asyncio.timeout(CALENDAR_SECONDS):
            answer: Any = await hass.services.async_call(
                Platform.CALENDAR,
                "get_events",
                {"entity_id": calendar} | window,
                blocking=True,
                return_response=True,
            )
        return list(answer[calendar]["events"])
    return []


def _to_dos(lists: list[State], language: str) -> str | None:
    count = sum(int(state.state) for state in lists if state.state.isdecimal())
    key = "one to-do" if count == 1 else "to-dos"
    return saying(key, language, count=count) if count else None


def _title(text: str) -> str:
    return " ".join(text.split())[:MAX_TITLE_CHARACTERS]
