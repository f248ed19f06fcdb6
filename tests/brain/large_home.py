"""A home of 500 devices as Home Assistant describes it, and a year of talk in it."""

import itertools
import random
from datetime import UTC, datetime, timedelta

import aiohttp

from brain_server.chat.types import ToolSpec

ROOMS = [
    f"{side} {room}"
    for side in ("North", "South", "East", "West", "Upper")
    for room in (
        "study",
        "porch",
        "attic",
        "garage",
        "hall",
        "den",
        "shed",
        "loft",
        "gym",
        "bath",
    )
]
THINGS = {
    "light": ("lamp", "spotlight", "strip"),
    "switch": ("plug", "heater"),
    "sensor": ("humidity", "power"),
    "cover": ("blind",),
    "fan": ("fan",),
    "media_player": ("speaker",),
}
DEVICES = [
    (f"{room} {thing}", domain, room)
    for room in ROOMS
    for domain, things in THINGS.items()
    for thing in things
]
DEVICES[-2:] = [("客厅落地灯", "light", "客厅"), ("寝室の加湿器", "humidifier", "寝室")]
_SLOTS = {
    slot: {"type": "string", "description": f"The {slot} to match"}
    for slot in ("name", "area", "floor", "domain")
}
TOOLS = tuple(
    ToolSpec(name, description, {"type": "object", "properties": _SLOTS})
    for name, description in {
        **{f"script__routine_{n}": f"Runs routine number {n}" for n in range(60)},
        "script__feed_koi": "Gives the pond fish their pellets",
        "climate__HassClimateSetTemperature": "Sets the target temperature",
        "homeassistant__GetLiveContext": "Provides the current state of devices",
        "intent__HassTurnOn": "Turns on or opens a device",
        "intent__HassTurnOff": "Turns off or closes a device",
        "intent__HassStartTimer": "Starts a new timer",
        "light__HassLightSet": "Sets the brightness or color of a light",
        "media_player__HassSetVolume": "Sets the volume of a media player",
    }.items()
)


def overview(state=None, devices=DEVICES):
    return "".join(
        f"- names: {name}\n  domain: {domain}\n"
        + (f"  state: '{state(name)}'\n" if state else "")
        + f"  areas: {area}\n"
        for name, domain, area in devices
    )


INSTRUCTIONS = f"Static Context: the devices:\n{overview()}\nYou are in area West den."


FACTS = [
    "I am allergic to peanuts",
    *(f"I keep my spare {domain} in the {room}" for _, domain, room in DEVICES[::10]),
]


def year_of_talk(count):
    """Return turns for `POST /memory/home/turns`, spread over the last year."""
    rng, now = random.Random(0), datetime.now(UTC)
    remarks = list(
        itertools.product(
            ("I", "My sister", "Our neighbour", "The children", "A colleague"),
            ("talked about", "read about", "asked about", "made plans for", "missed"),
            (
                "the weekend",
                "foxes",
                "a poem",
                "the moon",
                "Paris",
                "dinner",
                "the cat",
            ),
            ("this morning", "at work", "on the train", "after lunch", "last night"),
        )
    )
    return [
        {
            "id": str(number),
            "speaker": rng.choice(("Ana", "Ben")),
            "text": " ".join(rng.choice(remarks)) + ".",
            "at": (now - timedelta(days=365 * (1 - number / count))).isoformat(),
        }
        for number in range(count)
    ]


async def fill_memory(brain, count):
    """Give a running brain facts and a year of talk, and wait until it is idle."""
    headers = {"Authorization": f"Bearer {brain.token}"}
    turns = year_of_talk(count)
    async with aiohttp.ClientSession(
        brain.url, headers=headers, raise_for_status=True
    ) as session:
        for text in FACTS:
            await session.post("/memory/home/facts", json={"text": text})
        # A batch of this size has its vectors by the time that it is acknowledged.
        for start in range(0, count, 500):
            batch = {"turns": turns[start : start + 500]}
            await session.post("/memory/home/turns", json=batch)
