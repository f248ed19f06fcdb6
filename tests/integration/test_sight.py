"""Sight in a closed loop: the virtual room, real detectors and a real brain."""

import asyncio
import io
import math
import os
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import AsyncMock

import aiohttp
import psutil
import pytest
from homeassistant.components import conversation, image, media_source
from homeassistant.components.homeassistant.exposed_entities import (
    async_expose_entity,
    async_should_expose,
)
from homeassistant.helpers import llm
from PIL import Image
from PIL.ImageFilter import GaussianBlur

from custom_components.stackchan.body import Audience
from custom_components.stackchan.brain.vision import (
    Expression,
    Face,
    Sighting,
    VisionClient,
    Who,
)
from custom_components.stackchan.sight import guests
from simulator import Firmware, Person

from .sight_home import Seer, needs_faces, portrait, refusal, seeing_brain, sitter

ALICE, BOB, GUEST = 1, 21, 61
SENTENCE = "A person sits at a desk."


@pytest.fixture
def expected_lingering_timers():
    """The heartbeat of the brain's link, as in conftest."""
    return True


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with seeing_brain(tmp_path_factory.mktemp("brain"), "vision") as servers:
        yield servers


@pytest.fixture
async def seer(request, home, clock, servers, monkeypatch):
    device = await home.pair(getattr(request, "param", Firmware.MCP))
    seer = await Seer.of(home, servers[0], device, clock, monkeypatch)
    await servers[1].script(reply=SENTENCE, first_token_seconds=0)
    yield seer
    seer.stop_leaping()


@pytest.fixture
def shown(seer, monkeypatch):
    """The ring's colours at each moment that a frame left for the vision model."""
    rings, describe = [], VisionClient.describe

    async def watched(*arguments, **details):
        rings.append(set(seer.robot.leds))
        return await describe(*arguments, **details)

    monkeypatch.setattr(VisionClient, "describe", watched)
    return rings


def is_deep_blue(ring):
    ((red, green, blue),) = ring
    return red == green == 0 and blue > 100


def off_centre(seer, person):
    robot = seer.robot
    depth = person.seen_from(robot.yaw, robot.scene.gaze_elevation(robot.pitch))[2]
    return math.degrees(math.acos(min(depth, 1)))


def turns(seer):
    """Return the moves that are not breathing."""
    moves = seer.calls("set_head_angles")
    return [(move["yaw"], move["pitch"]) for move in moves if move["speed_dps"] > 15]


async def until_photos(seer, count):
    wanted = seer.photos + count
    await seer.within(30 * count, lambda: seer.photos >= wanted)


async def household(seer):
    await seer.enrol("Alice", ALICE)
    seer.robot.scene.people = [sitter(ALICE)]
    await seer.within(30, lambda: seer.attributes("presence")["people"] == ["Alice"])
    await seer.within(20, lambda: seer.state("guest") == "off")


@pytest.mark.parametrize(
    ("mode", "dead_zone", "delay"), [("lazy", 12, 0), ("active", 5, 2.5)]
)
async def test_two_photos_centre_a_face_and_the_head_then_stays(
    seer, mode, dead_zone, delay
):
    await seer.select("tracking", mode)
    seer.robot.scene.photo_delay = delay
    for person in (Person(bearing=28, elevation=35), Person(bearing=2, elevation=25)):
        await until_photos(seer, 1)
        await asyncio.sleep(0.1)
        seer.robot.scene.people, before = [person], len(turns(seer))
        await until_photos(seer, 3)
        assert off_centre(seer, person) <= dead_zone
        await until_photos(seer, 3)
        assert 1 <= len(turns(seer)) - before <= 2
    assert seer.state("presence") == "on"

    before = seer.photos
    await asyncio.sleep(30)
    assert (seer.photos - before <= 3) is (mode == "lazy")


@pytest.mark.parametrize(("mirrored", "reversed_"), [(True, False), (False, True)])
async def test_one_button_learns_the_axes_and_the_seat(seer, mirrored, reversed_):
    scene = seer.robot.scene
    scene.mirrored, scene.pitch_reversed, scene.photo_delay = mirrored, reversed_, 1
    scene.people = [person := Person(bearing=-55, elevation=35)]
    await seer.call("calibrate", "press")
    assert off_centre(seer, person) <= 4

    await seer.reload()
    scene.people = [person := Person(bearing=-50, elevation=33)]
    await seer.within(30, lambda: seer.state("sight_status") == "nobody_enrolled")
    seer.robot.tool_calls.clear()
    assert await seer.request("search") == {"found": True}
    assert seer.photos <= 2
    scene.people = [person := Person(bearing=-32, elevation=24)]
    await until_photos(seer, 3)
    assert off_centre(seer, person) <= 12


async def test_a_failed_calibration_says_why_and_a_wrong_axis_asks_for_one(seer):
    assert await refusal(seer.call("calibrate", "press")) == "calibration_nobody"
    # A picture that does not follow the head, like the page's webcam.
    seer.robot.scene.people = [Person()]
    seer.robot.camera_jpeg = seer.robot.scene.photograph(0, 35)
    assert await refusal(seer.call("calibrate", "press")) == "calibration_moved"

    seer.robot.camera_jpeg, seer.robot.scene.mirrored = None, True
    seer.robot.scene.people = [Person(bearing=22, elevation=40)]
    await seer.within(240, lambda: "sight_uncalibrated" in seer.repairs)
    await seer.call("calibrate", "press")
    assert "sight_uncalibrated" not in seer.repairs


async def test_a_lost_face_is_searched_for_and_found_with_joy(seer):
    seer.robot.scene.people = [Person(bearing=25)]
    await until_photos(seer, 4)
    seer.robot.scene.people = [person := Person(bearing=-70, elevation=25)]
    last_sight = seer.robot.yaw
    seer.robot.tool_calls.clear()
    await seer.within(90, lambda: off_centre(seer, person) <= 12)
    await seer.within(10, lambda: seer.robot.face == "happy")

    assert turns(seer)[0][0] == pytest.approx(last_sight, abs=4)
    assert [each["face"] for each in seer.calls("set_avatar")][:2] == [
        "thinking",
        "happy",
    ]


async def test_an_empty_room_ends_in_rest_with_nothing_to_record(home, seer):
    await seer.configure("sight", absence_minutes=1)
    seer.robot.pat()
    await seer.within(5, lambda: seer.state("presence") == "on")
    await asyncio.sleep(150)
    assert seer.state("presence") == "off"
    assert len(turns(seer)) > 20

    changes = seer.record_changes()
    seer.robot.tool_calls.clear()
    await asyncio.sleep(200)
    assert seer.photos > 20
    assert (seer.calls("set_head_angles"), changes) == ([], [])

    for useless in (b"", encoded(Image.new("RGB", (320, 240), (6, 6, 6)))):
        seer.robot.camera_jpeg = None
        await seer.within(90, lambda: seer.state("presence") == "off")
        seer.robot.camera_jpeg = useless
        await seer.within(60, lambda: seer.state("presence") == "unknown")
        assert seer.state("sight_status") == "no_picture"


async def test_a_head_that_the_user_aimed_stays(seer):
    await seer.act("look", yaw=0, pitch=45)
    seer.robot.scene.people = [Person(bearing=28)]
    await until_photos(seer, 3)
    assert (seer.state("presence"), turns(seer)) == ("on", [(0, 45)])


async def test_no_photo_where_the_policy_forbids_and_the_ui_says_so(seer):
    await until_photos(seer, 1)
    assert (seer.state("sight_status"), seer.state("guest")) == (
        "nobody_enrolled",
        "unknown",
    )
    for key, close, reopen, status, reason in (
        ("privacy", "turn_on", "turn_off", "privacy", "camera_private"),
        ("sight", "turn_off", "turn_on", "off", "sight_off"),
    ):
        await seer.call(key, close)
        before = seer.photos
        for action in ("search", "observe", "take_photo"):
            assert await refusal(seer.request(action)) == reason
        await asyncio.sleep(30)
        assert (seer.photos, seer.state("sight_status")) == (before, status)
        await seer.call(key, reopen)
        await until_photos(seer, 1)

    await seer.select("scene_mode", "off")
    before = seer.photos
    await asyncio.sleep(30)
    assert (seer.photos, seer.state("sight_status")) == (before, "paused")


async def test_a_frame_in_flight_is_dropped_even_if_privacy_ends_at_once(
    seer, monkeypatch, tmp_path
):
    await seer.select("scene_mode", "off")
    await asyncio.sleep(5)
    monkeypatch.setattr(VisionClient, "faces", None)
    seer.robot.scene.photo_delay = 3
    taking = asyncio.create_task(refusal(seer.request("take_photo")))
    await until_photos(seer, 1)
    await seer.call("privacy", "turn_on")
    await seer.call("privacy", "turn_off")
    assert await taking == "camera_closed"


async def test_no_photo_stalls_a_conversation_or_an_announcement(home, seer):
    await seer.select("tracking", "active")
    await until_photos(seer, 2)
    await asyncio.sleep(0.7)
    await seer.wake()
    before = seer.photos
    await asyncio.sleep(4)
    assert (seer.photos, seer.robot.microphone_open) == (before, True)
    await seer.until_hung_up()

    home.voice.seconds = 4
    await until_photos(seer, 1)
    before = seer.photos
    assert await seer.say() == "spoken"
    assert (seer.photos, seer.robot.speaker.underruns) == (before, 0)


@needs_faces
async def test_a_guest_closes_privacy_until_they_have_really_gone(home, seer, shown):
    await household(seer)
    scene, robot = seer.robot.scene, seer.entry.runtime_data
    alice, guest = sitter(ALICE, bearing=-10), sitter(GUEST, bearing=32, distance=0.55)
    await until_photos(seer, 1)
    await asyncio.sleep(0.1)
    scene.people, before = [alice, guest], seer.photos
    await seer.within(20, lambda: seer.state("guest") == "on")
    assert seer.photos == before + 1
    assert robot.body.policy.audience is Audience.GUEST
    assert (seer.state("presence"), robot.sight.names) == ("unknown", ())
    for action in ("observe", "take_photo"):
        assert await refusal(seer.request(action)) == "guest_present"

    # Alice leans away, and the robot follows her until the guest is out of view.
    scene.people = [sitter(ALICE, bearing=-25), guest]
    changes = seer.record_changes()
    await asyncio.sleep(100)
    assert seer.robot.yaw < -10 or turns(seer)[-1][0] > 15
    assert (seer.state("guest"), changes, shown) == ("on", [], [])

    scene.people.remove(guest)
    await seer.within(90, lambda: seer.state("guest") == "off")
    assert seer.attributes("presence")["people"] == ["Alice"]


async def visit(seer, guest):
    """Have Alice seen with a guest, and return when privacy has closed."""
    await household(seer)
    seer.robot.scene.people = [sitter(ALICE, bearing=-5), guest]
    await seer.within(20, lambda: seer.state("guest") == "on")


def blurred(number, **place):
    picture = Image.open(io.BytesIO(portrait(number))).filter(GaussianBlur(9))
    return replace(sitter(number, **place), picture=encoded(picture))


@needs_faces
async def test_a_guest_whose_face_gets_no_verdict_has_not_gone(seer, monkeypatch):
    monkeypatch.setattr(guests, "MAX_HOLD_SECONDS", 90)
    await visit(seer, sitter(GUEST, bearing=32, distance=0.55))
    scene, changes = seer.robot.scene, seer.record_changes()
    # Out of view, where only a glance finds them.
    scene.people = [sitter(ALICE, bearing=-25), blurred(GUEST, bearing=32)]
    await asyncio.sleep(110)
    # Too small for a verdict, and hidden now and then.
    for _ in range(4):
        scene.people[1:] = [
            replace(sitter(GUEST, bearing=-5, distance=0.4), width=0.15)
        ]
        await asyncio.sleep(8)
        del scene.people[1]
        await asyncio.sleep(20)
    assert changes == []
    await seer.within(70, lambda: seer.state("guest") == "off")


@needs_faces
async def test_a_head_that_cannot_look_back_does_not_vouch_for_the_guest(seer):
    await visit(seer, sitter(GUEST, bearing=32, distance=0.55))
    await seer.act("look", yaw=-35, pitch=45)
    seer.robot.scene.people[0] = sitter(ALICE, bearing=-35)
    await asyncio.sleep(100)
    assert seer.state("guest") == "on"
    await seer.act("look", yaw=20, pitch=45)
    del seer.robot.scene.people[1]
    seer.robot.scene.people[0] = sitter(ALICE, bearing=20)
    await seer.within(20, lambda: seer.state("guest") == "off")


@needs_faces
async def test_a_face_at_the_edge_wakes_it_for_one_glance(seer):
    await household(seer)
    await seer.call("sleep_after", "set_value", value=1)
    await seer.within(90, lambda: seer.state("asleep") == "on")
    await asyncio.sleep(5)
    seer.robot.scene.people.append(
        sitter(GUEST, bearing=39, elevation=33, distance=0.52)
    )
    await seer.within(20, lambda: seer.state("guest") == "on")


@needs_faces
async def test_a_visit_to_an_empty_room_leaves_no_presence_behind(seer):
    await seer.enrol("Alice", ALICE)
    changes = seer.record_changes()
    seer.robot.scene.people = [sitter(GUEST)]
    await seer.within(30, lambda: seer.state("guest") == "on")
    seer.robot.scene.people = []
    for switch in ("turn_on", "turn_off"):
        await seer.call("force_guest", switch)
    presence = seer.entities["presence"]
    assert seer.state("guest") != "on"
    assert "on" not in [
        each["new_state"].state for each in changes if each["entity_id"] == presence
    ]


@needs_faces
async def test_a_lost_photo_is_no_news_but_a_long_blindness_is(home, seer, monkeypatch):
    monkeypatch.setattr(guests, "MAX_UNJUDGED_SECONDS", 25)
    await household(seer)
    changes = seer.record_changes()
    for jpeg in (None, b"", None, b"", None):
        seer.robot.camera_jpeg = jpeg
        await until_photos(seer, 1)
        await asyncio.sleep(2)
    assert changes == []

    home.voice.seconds = 40
    await seer.say()
    assert "unknown" in [each["new_state"].state for each in changes]
    await seer.within(20, lambda: seer.state("guest") == "off")


@needs_faces
async def test_alone_with_a_stranger_it_is_a_toy_and_a_restart_opens_nothing(seer):
    await seer.enrol("Alice", ALICE)
    seer.robot.scene.people = [sitter(GUEST)]
    await seer.within(30, lambda: seer.entry.runtime_data.body.policy.is_plain_toy)
    await seer.robot.power_off()
    await seer.reload()
    assert seer.state("guest") == "on"
    await asyncio.sleep(1700)
    assert seer.state("guest") == "on"
    await asyncio.sleep(200)
    assert seer.state("guest") == "unknown"


async def test_guest_mode_is_forced_without_sight_and_not_by_a_model(home, factory):
    assert (factory.state("sight"), factory.state("guest")) == ("off", "unknown")
    await factory.call("force_guest", "turn_on")
    await factory.reload()
    assert (factory.state("guest"), factory.state("force_guest")) == ("on", "on")
    for key in ("force_guest", "sight"):
        entity_id = factory.entities[key]
        assert not async_should_expose(home.hass, conversation.DOMAIN, entity_id)
    async_expose_entity(
        home.hass,
        conversation.DOMAIN,
        factory.entities["force_guest"],
        should_expose=True,
    )
    understanding = factory.entry.runtime_data.understanding
    tool = next(t for t in (await understanding.offer("en"))[1] if "TurnOff" in t.name)
    name = factory.attributes("force_guest")["friendly_name"]
    result = await understanding.run_tool(tool.name, {"name": name}, "en")
    assert "Only a person" in result["error"]
    assert factory.state("guest") == "on"
    await factory.call("force_guest", "turn_off")
    assert factory.state("guest") == "unknown"


@contextmanager
def files_opened_for_writing():
    paths, listening = [], [True]

    def hook(event, details):
        if listening and event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
            paths.append(details[0])

    sys.addaudithook(hook)
    try:
        yield paths
    finally:
        listening.clear()


def contents(*folders):
    files = (path for each in folders for path in each.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


@needs_faces
async def test_no_frame_and_nothing_of_a_stranger_reaches_the_disk(
    home, seer, servers, hass_storage, tmp_path
):
    brain = servers[0]
    await household(seer)
    await seer.request("observe")
    await asyncio.sleep(30)
    process = psutil.Process(brain.process.pid)
    before, written = (
        contents(tmp_path, brain.folder),
        process.io_counters().write_chars,
    )
    with files_opened_for_writing() as opened:
        await until_photos(seer, 3)
        seer.robot.scene.people = [sitter(GUEST)]
        await seer.within(20, lambda: seer.state("guest") == "on")
        await until_photos(seer, 10)
        assert await refusal(seer.request("take_photo")) == "guest_present"

    # Counting the brain's writes would also catch a file that it deleted again.
    assert process.io_counters().write_chars == written
    assert contents(tmp_path, brain.folder) == before
    assert opened == []
    for data in (*before.values(), repr(hass_storage).encode()):
        assert not any(
            mark in data for mark in (b"\xff\xd8\xff", b"/9j/", rb"\xff\xd8")
        )
    (stored,) = (each for key, each in hass_storage.items() if key.endswith(".sight"))
    assert set(stored["data"]) == {
        *("tracking", "calibration", "guest_forced", "guest_seen")
    }


async def upload(home, token, data):
    form = aiohttp.FormData()
    form.add_field("file", io.BytesIO(data), filename="IMG_0001.HEIC")
    async with aiohttp.request(
        "POST",
        f"{home.url}/api/file_upload",
        data=form,
        headers={"Authorization": f"Bearer {token}"},
    ) as response:
        return (await response.json())["file_id"]


def encoded(picture, **options):
    picture.save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


@needs_faces
async def test_enrolment_by_upload_and_camera_with_list_and_delete(
    hass_access_token, home, seer
):
    alice, bob = (Image.open(io.BytesIO(portrait(n, "neutral"))) for n in (ALICE, BOB))
    pair = Image.new("RGB", (800, 400))
    pair.paste(alice)
    pair.paste(bob, (400, 0))
    (exif := Image.Exif())[0x0112] = 6
    sideways = encoded(alice.rotate(90), exif=exif)
    step = await seer.open_options("household", "enrol_upload")
    for data, error in (
        (b"hello", "not_an_image"),
        (sideways[:4000], "truncated_image"),
        (encoded(Image.new("RGB", (400, 400), "gray")), "no_face"),
        (encoded(pair), "several_faces"),
        (sideways, None),
    ):
        photo = await upload(home, hass_access_token, data)
        step = await seer.fill(step, name=" *Al* ", photo=photo)
        assert step.get("errors", {}).get("base") == error
    assert step["description_placeholders"]["people"] == "- &#42;Al&#42; (1)"

    step = await seer.fill(step, next_step_id="enrol_upload")
    for more in ({}, {"look_alike": True}):
        photo = await upload(home, hass_access_token, sideways)
        step = await seer.fill(step, name="Twin", photo=photo, **more)
        assert step.get("errors") == (None if more else {"base": "someone_else"})

    step = await seer.fill(step, next_step_id="enrol_camera")
    step = await seer.fill(step, name="ボブ")
    assert step["errors"] == {"base": "no_face"}
    seer.robot.scene.people = [sitter(BOB, distance=0.4)]
    await seer.within(60, lambda: seer.state("guest") == "on")
    step = await seer.fill(step, name="ボブ")
    assert "- ボブ (" in step["description_placeholders"]["people"]
    await seer.within(90, lambda: seer.attributes("presence")["people"] == ["ボブ"])

    for name in ("*Al*", "Twin", "ボブ"):
        step = await seer.fill(step, next_step_id="forget_person")
        step = await seer.fill(step, name=name)
    assert "forget_person" not in step["menu_options"]
    await seer.within(5, lambda: seer.state("sight_status") == "nobody_enrolled")


async def test_observation_needs_the_blue_ring_and_keeps_only_a_sentence(seer, shown):
    assert await seer.request("observe") == {"observation": SENTENCE}
    assert seer.attributes("observation")["text"] == SENTENCE
    state = seer.hass.states.get(seer.entities["observation"])
    assert "text" in state.state_info["unrecorded_attributes"]
    await seer.within(5, lambda: (0, 0, 160) not in seer.robot.leds)

    await seer.select("led_mode", "off")
    assert await refusal(seer.request("observe")) == "ring_dark"
    await seer.select("led_mode", "auto")
    seer.robot.unanswered_tools.add("self.led.set_all")
    assert await refusal(seer.request("observe")) == "ring_dark"
    assert [is_deep_blue(ring) for ring in shown] == [True]


async def test_it_observes_by_itself_only_when_enabled_and_someone_is_there(
    seer, shown
):
    await seer.select("tracking", "off")
    await seer.configure("sight", observe=True, observe_minutes=5)
    await asyncio.sleep(40)
    assert shown == []
    seer.robot.scene.people = [Person(elevation=45)]
    await asyncio.sleep(280)
    assert len(shown) == 1
    await asyncio.sleep(90)
    assert [is_deep_blue(ring) for ring in shown] == [True, True]


@needs_faces
async def test_a_stranger_in_the_very_frame_keeps_it_from_the_model(seer, shown):
    await seer.enrol("Alice", ALICE)
    await seer.call("led_mode", "select_option", option="on")
    await seer.select("scene_mode", "off")
    await asyncio.sleep(5)
    seer.robot.scene.people = [sitter(GUEST)]
    assert await refusal(seer.request("observe")) == "guest_present"
    assert shown == []


@pytest.mark.parametrize("voice", ["assist", "brain"])
@pytest.mark.parametrize("seer", list(Firmware), indirect=True)
async def test_what_do_you_see_is_answered_without_a_chat_model(
    home, seer, servers, shown, voice
):
    home.ears.transcript = asked = "What do you see?"
    await servers[1].script(transcript=asked, reply=SENTENCE, first_token_seconds=0)
    await seer.select("voice", voice)
    if voice == "brain":
        seer.stop_leaping()
    await seer.ask()
    await seer.until(lambda: seer.attributes("reply").get("text"), 30)

    assert seer.attributes("reply")["text"] == SENTENCE
    assert seer.attributes("reply")["event_type"] == "spoken"
    assert [is_deep_blue(ring) for ring in shown] == [True]
    shutters = seer.robot.sounds.count("shutter")
    assert shutters == (seer.robot.firmware is Firmware.FACTORY)
    assert home.agent.requests == []


@pytest.mark.parametrize("seer", [Firmware.FACTORY], indirect=True)
async def test_a_model_may_look_but_no_shutter_breaks_the_silence(home, seer, shown):
    tool = llm.ToolInput("stackchan__see", {"question": "What am I holding?"})
    home.agent.replies = [[tool, "A cup."]]
    await seer.ask()
    await seer.until_hung_up(40)
    assert SENTENCE in repr(home.agent.logs[0].content)
    assert (len(shown), seer.state("observation")) == (1, "unknown")

    await seer.select("scene_mode", "silent")
    await seer.select("led_mode", "on")
    home.ears.transcript = "What do you see?"
    await seer.ask()
    await seer.until_hung_up(40)
    assert seer.attributes("reply")["text"] == "My shutter would make a sound."
    assert seer.robot.sounds.count("shutter") == 1


@needs_faces
async def test_the_album_holds_only_the_household_and_forgets_on_time(
    home, seer, tmp_path
):
    def album():
        return sorted(tmp_path.glob("stackchan/*/*.jpg"))

    async def double_pat():
        for _ in range(2):
            seer.robot.pat()
            await asyncio.sleep(1.1)
        await asyncio.sleep(10)

    seer.robot.scene.people = [sitter(ALICE)]
    assert await refusal(seer.request("take_photo")) == "not_household"
    await household(seer)
    await double_pat()
    assert album() == []

    saved = await seer.request("take_photo")
    media = await media_source.async_resolve_media(
        home.hass, saved["media_content_id"], None
    )
    assert album() == [Path(saved["path"])] == [media.path]
    assert seer.attributes("album")["media_content_id"] == saved["media_content_id"]
    await seer.configure("sight", double_pat_photo=True, album_days=7)
    await asyncio.sleep(30)
    seer.robot.tool_calls.clear()
    await double_pat()
    old, new = album()
    assert turns(seer) == []

    os.utime(old, (0, 0))
    os.utime(theirs := old.copy(old.with_name("holiday.jpg")), (0, 0))
    os.utime(new, (2**31 - 1,) * 2)
    await seer.reload()
    assert album() == [new, theirs]
    shown = await image.async_get_image(home.hass, seer.entities["photo"])
    assert shown.content == new.read_bytes()
    await seer.call("force_guest", "turn_on")
    with pytest.raises(Exception, match="Unable to get image"):
        await image.async_get_image(home.hass, seer.entities["photo"])


@needs_faces
async def test_a_missing_model_disables_only_its_layer(seer):
    assert seer.state("expression") == "off"
    await seer.configure("sight", expression=True)
    await household(seer)
    await seer.within(40, lambda: seer.repairs == {"sight_no_expression"})
    assert (seer.state("expression"), seer.state("sight_status")) == (
        "learning",
        "ready",
    )
    await seer.call("reset_expression", "press")
    await seer.call("sight", "turn_off")
    assert seer.repairs == set()


async def test_an_expression_is_published_only_when_another_one_stands_out(
    seer, monkeypatch
):
    """Readings are scripted, as tests do not have the model's weights."""
    z_scores = [
        None,
        {"sadness": 1.0},
        {"sadness": 3.04},
        {"sadness": 4.0},
        {"fear": 0},
    ]

    async def faces(*_, expression):
        reading = (
            Expression({}, z_scores.pop(0), 0) if expression and z_scores else None
        )
        face = Face((130, 90, 60, 60), 1, Who.OWNER, "Alice", expression=reading)
        return Sighting(320, 240, (face,))

    await seer.configure("sight", expression=True)
    changes = seer.record_changes()
    monkeypatch.setattr(VisionClient, "faces", faces)
    await until_photos(seer, 7)
    states = [
        (state.state, state.attributes["unusual"], state.attributes["z_score"])
        for change in changes
        if (state := change["new_state"]).entity_id == seer.entities["expression"]
    ]
    usual = ("ready", None, None)
    assert states == [usual, ("ready", "sadness", 3.0), usual]


async def test_without_a_vision_model_it_says_only_who_is_there(
    home, seer, monkeypatch
):
    monkeypatch.setattr(VisionClient, "describe", AsyncMock(return_value=None))
    seer.robot.scene.people = [Person(elevation=45)]
    assert await refusal(seer.request("observe")) == "no_vision_model"
    home.ears.transcript = "What can you see?"
    await seer.ask()
    await seer.until(lambda: seer.attributes("reply").get("text"), 30)
    expected = "I see someone. To say more, I need a vision model."
    assert seer.attributes("reply")["text"] == expected


async def test_without_a_brain_it_says_so_and_takes_no_photo(home, clock, mcp):
    seer = Seer(mcp.hass, mcp.robot, mcp.entry)
    await seer.call("sight", "turn_on")
    await asyncio.sleep(20)
    assert (seer.state("sight_status"), seer.repairs) == (
        "no_brain",
        {"sight_no_brain"},
    )
    assert await refusal(seer.request("take_photo")) == "sight_needs_brain"
    assert (await seer.open_options("household"))["reason"] == "sight_needs_brain"
    assert seer.photos == 0
