"""The WebSocket commands behind the card."""

import asyncio
import base64
import io
import random
from contextlib import suppress
from itertools import pairwise

import aiohttp
import pytest
from homeassistant.auth.const import GROUP_ID_USER
from PIL import Image

from custom_components.stackchan.robot.avatar_set import (
    FRAME_BYTES,
    SET_BYTES,
    AvatarSet,
    SetMode,
)


class Dashboard:
    def __init__(self, socket):
        self.socket = socket
        self.views = []
        self._last_id = 0

    async def ask(self, command, **fields):
        self._last_id += 1
        await self.socket.send_json({"id": self._last_id, "type": command, **fields})
        while (message := await self._receive())["type"] == "event":
            pass
        return message

    async def look(self, seconds=1):
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    await self._receive()
        return self.views[-1]

    async def _receive(self):
        message = await self.socket.receive_json()
        if message["type"] == "event":
            self.views.append(message["event"])
        return message


@pytest.fixture
async def user(hass):
    await hass.auth.async_create_user("Owner")
    return await hass.auth.async_create_user("Tablet", group_ids=[GROUP_ID_USER])


@pytest.fixture
async def robot(token, clock, home):
    return await home.pair()


@pytest.fixture
async def token(hass, user):
    """Made before the clock is set, since it is checked against the real date."""
    refresh = await hass.auth.async_create_refresh_token(user, "http://127.0.0.1/")
    return hass.auth.async_create_access_token(refresh)


@pytest.fixture
async def dashboard(home, token):
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{home.url}/api/websocket") as socket,
    ):
        await socket.receive_json()
        await socket.send_json({"type": "auth", "access_token": token})
        assert (await socket.receive_json())["type"] == "auth_ok"
        yield Dashboard(socket)


async def test_the_view_follows_the_robot_through_thick_and_thin(
    hass, robot, dashboard
):
    await robot.select("motion", "off")
    assert (await dashboard.ask("stackchan/watch", device_id=robot.id))["success"]
    assert (await dashboard.look())["face"] == "idle"

    await robot.call("leds", "turn_on", rgb_color=(255, 0, 0), brightness=200)
    await robot.act("look", yaw=-30, pitch=60)
    await robot.act("express", face="sad")
    view = await dashboard.look()
    assert view["face"] == robot.robot.face == "sad"
    assert view["ring"] == [[200, 0, 0]] * 12
    assert view["head"]["now"] == {"yaw": -30, "pitch": 60}
    assert robot.state("face") == "idle"

    await robot.say()
    await dashboard.look()
    await robot.select("scene_mode", "silent")
    assert (await dashboard.look())["ring"] == [[0, 0, 0]] * 12
    assert any(view["speaking"] for view in dashboard.views)
    assert not dashboard.views[-1]["speaking"]

    await robot.reload()
    await dashboard.look(5)
    await robot.act("express", face="happy")
    assert (await dashboard.look())["face"] == "happy"

    await robot.robot.power_off()
    assert (await dashboard.look(200))["link"] == "offline"
    await hass.config_entries.async_remove(robot.entry.entry_id)
    assert await dashboard.look() == {"link": "unloaded"}


async def test_a_busy_robot_sends_ten_views_a_second_and_the_last(robot, dashboard):
    await dashboard.ask("stackchan/watch", device_id=robot.id)

    async def fidget():
        for yaw in range(81):
            await robot.act("look", yaw=yaw)
            await asyncio.sleep(0.02)

    loop = asyncio.get_running_loop()
    began = loop.time()
    await fidget()
    seconds = loop.time() - began
    view = await dashboard.look()
    assert view["head"]["rest"]["yaw"] == 80
    assert 2 < len(dashboard.views) <= 10 * (seconds + 1)
    assert all(before != after for before, after in pairwise(dashboard.views))

    assert (await dashboard.ask("unsubscribe_events", subscription=1))["success"]
    await robot.act("look", yaw=0)
    assert (await dashboard.look())["head"]["rest"]["yaw"] == 80


async def test_only_those_who_may_read_a_robot_see_it(hass, robot, user, dashboard):
    for command in ("stackchan/watch", "stackchan/frames"):
        answer = await dashboard.ask(command, device_id="no such device")
        assert answer["error"]["translation_key"] == "no_robot"
    await dashboard.ask("stackchan/watch", device_id=robot.id)
    await dashboard.look()

    await hass.auth.async_update_user(user, group_ids=[])
    await robot.act("express", face="sad")
    assert (await dashboard.look())["face"] == "idle"
    for command in ("stackchan/watch", "stackchan/frames"):
        answer = await dashboard.ask(command, device_id=robot.id)
        assert answer["error"]["code"] == "unauthorized"


@pytest.mark.parametrize(
    ("mode", "sad_row"),
    [(SetMode.LAYERED, [3, 8, 10, 11]), (SetMode.MATRIX, [45, 55, 46, 47])],
)
async def test_the_sheet_has_the_frames_that_are_worn(robot, dashboard, mode, sad_row):
    noise = random.Random(1).randbytes
    frames = [
        noise(2) * (FRAME_BYTES // 2) for _ in range(SET_BYTES[mode] // FRAME_BYTES)
    ]
    faces = AvatarSet(b"".join(frames))
    await dashboard.ask("stackchan/frames", device_id=robot.id)
    await dashboard.ask("stackchan/watch", device_id=robot.id)
    await robot.entry.runtime_data.avatar.library.async_add("mine", faces)
    await robot.select("avatar", "mine")
    await robot.until(lambda: robot.state("avatar_status") == "ready", timeout=300)
    assert (await dashboard.look())["frames"] == faces.checksum

    url = (await dashboard.ask("stackchan/frames", device_id=robot.id))["result"]["url"]
    sheet = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    for column, index in enumerate(sad_row):
        red, green, blue = sheet.getpixel((column * 160, 3 * 120))
        pixel = red >> 3 << 11 | green >> 2 << 5 | blue >> 3
        assert pixel.to_bytes(2, "little") == frames[index][:2]
