"""A robot with sight, and a real brain with real detectors, on a leaping clock."""

import asyncio
import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import pytest
from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.event import async_track_state_change_event

from custom_components.stackchan.brain import link
from custom_components.stackchan.brain_coordinator import linked_brain
from custom_components.stackchan.sight.brain import vision_client
from simulator import Person
from tests.brain.process import run_brain
from tests.stand_ins.process import run_stand_ins

from .home import Device

EVAL_DATA = os.environ.get("STACKCHAN_EVAL_DATA")
ENTITIES = (
    *("presence", "guest", "sight", "force_guest", "sight_status", "tracking"),
    *("expression", "observation", "album", "photo"),
)
needs_faces = pytest.mark.skipif(not EVAL_DATA, reason="STACKCHAN_EVAL_DATA is not set")


def portrait(number, mood="smiling"):
    return Path(EVAL_DATA, "faces", f"{number:03}_{mood}.jpg").read_bytes()


def sitter(number, **place):
    return Person(picture=portrait(number), width=0.45, **{"elevation": 45} | place)


@contextmanager
def seeing_brain(folder, *roles, more=""):
    """Yield a brain, and the stand-ins that fill its speech and the other roles."""
    (temporary := folder / "tmp").mkdir()
    models = {"STACKCHAN_MODELS": Path(EVAL_DATA, "models")} if EVAL_DATA else {}
    with run_stand_ins() as services:
        config = services.config("stt", "tts", *roles) + more
        with run_brain(folder, config, TMPDIR=temporary, **models) as brain:
            yield brain, services


def wait_for_the_brain(clock, monkeypatch):
    """Let the clock leap, except while an HTTP request is under way.

    Return how to stop it for good, which a turn on the brain's link needs.
    """
    request, pending = aiohttp.ClientSession._request, set()  # noqa: SLF001
    clock.leaping = True

    async def awaited(session, *arguments, **options):
        def done():
            pending.discard(ticket)
            clock.leaping = not pending

        if "/memory/" in str(arguments[1]):  # A long poll, which is always under way.
            return await request(session, *arguments, **options)
        pending.add(ticket := object())
        clock.leaping = False
        try:
            response = await request(session, *arguments, **options)
        except BaseException:
            done()
            raise
        response.content.on_eof(done)
        return response

    monkeypatch.setattr(aiohttp.ClientSession, "_request", awaited)

    def stop():
        pending.add(stop)
        clock.leaping = False

    return stop


@dataclass
class Seer(Device):
    @classmethod
    async def of(cls, home, brain, device, clock, monkeypatch):
        """Link the brain, empty its household, and turn sight on."""
        seer = cls(device.hass, device.robot, device.entry)
        monkeypatch.setattr(link, "HEARTBEAT_SECONDS", 1e6)
        clock.leaping = False
        await home.submit(
            await home.open_menu("brain"), url=brain.url, token=brain.token
        )
        await device.until(lambda: linked_brain(home.hass), timeout=60)
        client = vision_client(home.hass)
        for person in await client.people():
            await client.forget(person.name)
        seer.stop_leaping = wait_for_the_brain(clock, monkeypatch)
        await seer.call("sight", "turn_on")
        return seer

    @property
    def photos(self):
        return len(self.calls("take_photo"))

    @property
    def repairs(self):
        issues = ir.async_get(self.hass).issues.values()
        return {each.translation_key for each in issues if "sight" in each.issue_id}

    async def within(self, seconds, condition):
        """Wait as `until` does, but in steps that are cheap over minutes."""
        for _ in range(seconds * 5):
            if condition():
                return
            await asyncio.sleep(0.2)
        await self.until(condition, timeout=0)

    async def enrol(self, name, number):
        await vision_client(self.hass).enrol(name, portrait(number, "neutral"))

    async def open_options(self, *steps):
        flows = self.hass.config_entries.options
        step = await flows.async_init(self.entry.entry_id)
        for name in steps:
            step = await self.fill(step, next_step_id=name)
        return step

    async def fill(self, step, **fields):
        flows = self.hass.config_entries.options
        return await flows.async_configure(step["flow_id"], fields)

    def record_changes(self):
        """Return a list that gains each new state of one of sight's entities."""
        ours = {self.entities[key] for key in ENTITIES}
        changes = []
        async_track_state_change_event(
            self.hass, ours, callback(lambda event: changes.append(event.data))
        )
        return changes

    async def request(self, action, **data):
        response = await self.hass.services.async_call(
            "stackchan",
            action,
            data | {"device_id": self.id},
            blocking=True,
            return_response=True,
        )
        return response[self.id]


async def refusal(work):
    """Return the key of the translated error that some work must end in."""
    with pytest.raises(HomeAssistantError) as error:
        await work
    assert str(error.value) != error.value.translation_key
    return error.value.translation_key
