"""Face sets: uploading, choosing, and keeping one on the robot."""

import asyncio
import io
import json
import random
from pathlib import Path

import aiohttp
import pytest
from homeassistant.components.image import async_get_image
from homeassistant.helpers import issue_registry as ir
from PIL import Image
from pytest_homeassistant_custom_component.common import async_capture_events

from simulator.firmware import avatar_fetch

FRAME = 38_400
RED, BLUE = b"\x00\xf8" * (FRAME // 2), b"\x1f\x00" * (FRAME // 2)
RED_MATRIX = RED * 45 + BLUE * 45
TOUCH = {"type": "stackchan-event", "event_type": "touch", "duration_ms": 500}

# A token must be dated by the real clock.
pytestmark = pytest.mark.usefixtures("hass_access_token", "clock")


async def open_page(device, page):
    options = device.hass.config_entries.options
    menu = await options.async_init(device.entry.entry_id)
    return await options.async_configure(menu["flow_id"], {"next_step_id": page})


async def submit(device, form, **fields):
    return await device.hass.config_entries.options.async_configure(
        form["flow_id"], fields
    )


@pytest.fixture
def upload(home, hass_access_token, clock, tmp_path, monkeypatch):
    # Every Home Assistant on a machine empties the same folder of uploads.
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    async def send(device, name, data):
        body = aiohttp.FormData()
        body.add_field("file", data, filename="mine.bin")
        headers = {"Authorization": f"Bearer {hass_access_token}"}
        clock.leaping = False  # A thread writes the file.
        async with aiohttp.ClientSession(headers=headers) as session:
            reply = await session.post(f"{home.url}/api/file_upload", data=body)
            file_id = (await reply.json())["file_id"]
        clock.leaping = True
        form = await open_page(device, "avatar_upload")
        return await submit(device, form, name=name, file=file_id)

    return send


@pytest.fixture
def slow_wifi(monkeypatch):
    """Let downloads take 64 KB a second, as a robot's small buffers would."""
    write = aiohttp.web.StreamResponse.write

    async def write_slowly(response, data):
        await write(response, data)
        await asyncio.sleep(len(data) / 64_000)

    monkeypatch.setattr(aiohttp.web.StreamResponse, "write", write_slowly)


def stored_files(home):
    return [*Path(home.hass.config.path("stackchan/avatars")).iterdir()]


def fetches(device):
    return [m["mode"] for m in device.robot.messages if m["type"] == "avatar_set_fetch"]


async def until_ready(device, timeout=30):
    await device.until(
        lambda: device.state("avatar_status") == "ready" and device.robot.blinking,
        timeout,
    )


async def reconnect(device):
    connections = device.robot.connections
    device.robot.drop_connection()
    await device.until(lambda: device.robot.connections > connections)
    await asyncio.sleep(2)


async def picture(device):
    image = await async_get_image(device.hass, device.entities["avatar_picture"])
    return Image.open(io.BytesIO(image.content))


async def test_a_new_robot_gets_a_face_at_once_and_then_the_matrix(mcp, factory):
    assert (mcp.robot.avatar_loads, mcp.robot.avatar_set.mode) == (2, "matrix")
    states = [mcp.state(key) for key in ("avatar", "avatar_status", "avatar_progress")]
    assert states == ["default", "ready", "100"]
    assert "avatar" not in factory.entities
    assert (await open_page(factory, "avatar_upload"))["reason"] == "avatar_unsupported"


async def test_an_upload_is_worn_shown_shared_and_deleted(home, mcp, upload):
    other, default = await home.pair(), mcp.robot.avatar_set.data
    assert (await upload(mcp, " 赤い  ../顔 ", RED_MATRIX))["type"] == "create_entry"
    await until_ready(mcp)
    assert (fetches(mcp), mcp.robot.avatar_set.data == RED_MATRIX) == (
        ["layered", "matrix"],
        True,
    )
    assert (await picture(mcp)).getcolors() == [(320 * 240, (255, 0, 0))]
    shown_at = mcp.state("avatar_picture")
    await mcp.select("face", "sad")
    assert (await picture(mcp)).getcolors() == [(320 * 240, (0, 0, 255))]
    assert mcp.state("avatar_picture") != shown_at
    assert other.attributes("avatar")["options"] == ["default", "赤い ../顔"]
    assert not fetches(other)

    await submit(mcp, await open_page(mcp, "avatar_delete"), sets=["赤い ../顔"])
    await until_ready(mcp)
    assert (mcp.state("avatar"), mcp.robot.avatar_set.data == default) == (
        "default",
        True,
    )
    assert not stored_files(home)
    assert (await open_page(mcp, "avatar_delete"))["reason"] == "avatar_none_uploaded"


async def test_a_layered_set_needs_no_step_between(mcp, upload):
    await upload(mcp, "Small", RED * 14)
    await until_ready(mcp)
    await mcp.select("avatar", "default")
    await until_ready(mcp)
    assert fetches(mcp) == ["layered", "matrix"]


async def test_a_wrong_upload_is_explained_and_changes_nothing(mcp, upload):
    form = await upload(mcp, "Short", RED * 13)
    assert form["errors"] == {"file": "avatar_size"}
    assert (
        form["description_placeholders"].items()
        >= {"file": "mine.bin", "size": "499,200"}.items()
    )
    form = await submit(mcp, form, name="Short", file="0" * 32)
    assert form["errors"] == {"file": "avatar_upload_gone"}
    for name in (" ", "Default", "x" * 41):
        assert (await upload(mcp, name, RED * 14))["errors"] == {"name": "avatar_name"}
    assert (mcp.attributes("avatar")["options"], fetches(mcp)) == (["default"], [])


async def test_it_is_sent_after_a_reboot_but_not_after_a_reconnect_or_reload(
    mcp, upload
):
    frames = [random.Random(seed).randbytes(FRAME) for seed in range(90)]
    await upload(mcp, "Noise", b"".join(frames))
    await until_ready(mcp)
    mcp.robot.messages.clear()
    await reconnect(mcp)
    await mcp.reload()
    await asyncio.sleep(5)
    assert (mcp.robot.connected, fetches(mcp), mcp.state("avatar")) == (
        True,
        [],
        "Noise",
    )

    await mcp.robot.reboot()
    await until_ready(mcp)
    assert fetches(mcp) == ["layered", "matrix"]


async def test_a_reboot_while_the_robot_is_not_set_up_is_remembered(home, mcp):
    assert await home.hass.config_entries.async_unload(mcp.entry.entry_id)
    await mcp.robot.reboot()
    assert await home.hass.config_entries.async_setup(mcp.entry.entry_id)
    await mcp.until(lambda: mcp.robot.avatar_set and mcp.robot.blinking)


async def test_without_an_ota_check_any_unexplained_connection_may_be_a_reboot(home):
    device = await home.pair(ota_url=None)
    await device.wake()
    device.robot.tap_screen()
    await device.until_hung_up()
    await asyncio.sleep(3)
    assert not fetches(device)
    await reconnect(device)  # It still holds a matrix.
    await device.robot.reboot()
    await device.until(lambda: device.robot.avatar_set and device.robot.blinking)
    assert fetches(device) == ["layered", "matrix"] * 2


@pytest.mark.parametrize(
    ("wait", "uptimes_ms"), [(0, (90_000, 4_000)), (120, (4_000,))]
)
async def test_the_robots_clock_reveals_a_reboot(mcp, wait, uptimes_ms):
    await asyncio.sleep(wait)
    for uptime_ms in uptimes_ms:
        await mcp.robot.send_raw(json.dumps(TOUCH | {"ts": uptime_ms}))
    await mcp.until(lambda: mcp.robot.avatar_loads == 4 and mcp.robot.blinking)


async def test_a_failure_keeps_the_old_face_and_is_told_and_retried(
    mcp, upload, monkeypatch
):
    old, issues = mcp.robot.avatar_set.data, ir.async_get(mcp.hass).issues
    with monkeypatch.context() as patch:
        verify = avatar_fetch._verified  # noqa: SLF001
        patch.setattr(
            avatar_fetch,
            "_verified",
            lambda new, checksum: verify(
                new, checksum if new.mode == "layered" else "x"
            ),
        )
        await upload(mcp, "Red", RED_MATRIX)
        await mcp.until(lambda: mcp.state("avatar_status") == "retrying")
        await mcp.until(lambda: mcp.state("avatar_status") == "failed", 60)
    assert fetches(mcp) == ["layered", "matrix", "matrix", "matrix"]
    order = [0, 15, 30, 45, 60, 75, 0, 5, 10, 0, 1, 2, 3, 4]
    assert mcp.robot.avatar_set.data == b"".join(
        old[n * FRAME :][:FRAME] for n in order
    )
    assert len((await picture(mcp)).getcolors(10_000)) > 1
    assert "checksum_mismatch" in mcp.attributes("avatar_status")["error"]
    assert [issue.translation_key for issue in issues.values()].count(
        "avatar_failed"
    ) == 1
    await mcp.until(lambda: mcp.robot.blinking)
    mcp.robot.faults.clear()

    await asyncio.sleep(605)
    assert (mcp.robot.avatar_set.data == RED_MATRIX, mcp.state("avatar_status")) == (
        True,
        "ready",
    )
    assert "avatar_failed" not in [issue.translation_key for issue in issues.values()]


async def test_a_damaged_file_leaves_a_rebooted_robot_the_default(home, mcp, upload):
    idle = mcp.robot.avatar_set.data[:FRAME]
    await upload(mcp, "Red", RED * 14)
    await until_ready(mcp)
    (file,) = stored_files(home)
    file.write_bytes(BLUE * 14)
    await mcp.robot.reboot()
    await mcp.until(lambda: mcp.state("avatar_status") == "retrying")
    assert mcp.robot.avatar_set.data[:FRAME] == idle
    assert "damaged" in mcp.attributes("avatar_status")["error"]


async def test_a_slow_matrix_shows_progress_and_gives_way_to_talk(
    mcp, upload, slow_wifi
):
    await upload(mcp, "Red", RED_MATRIX)
    await mcp.until(lambda: mcp.state("avatar_progress") == "30", 60)
    assert mcp.state("avatar_status") == "sending"
    await mcp.wake()
    await mcp.until(lambda: not mcp.robot.avatar.loading, 3)
    await mcp.until(lambda: mcp.state("avatar_status") == "waiting")
    assert [*mcp.robot.faults] == ["avatar set not loaded: read_failed"]
    mcp.robot.faults.clear()
    mcp.robot.tap_screen()
    await until_ready(mcp, 120)
    assert fetches(mcp) == ["layered", "matrix", "matrix"]


async def test_a_reload_breaks_off_a_download_and_starts_it_again(
    mcp, upload, slow_wifi
):
    await upload(mcp, "Red", RED_MATRIX)
    await asyncio.sleep(15)
    await mcp.reload()
    await until_ready(mcp, timeout=120)
    assert mcp.robot.faults.pop() == "avatar set not loaded: read_failed"


async def test_idling_and_passing_expressions_write_no_states(mcp):
    changes = async_capture_events(mcp.hass, "state_changed")
    await mcp.act("gesture", gesture="happy")
    await asyncio.sleep(660)
    await reconnect(mcp)
    ours = {entity for key, entity in mcp.entities.items() if key and "avatar" in key}
    assert (len(ours), ours & {event.data["entity_id"] for event in changes}) == (
        4,
        set(),
    )
