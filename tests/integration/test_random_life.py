"""Whatever happens in whatever order, the rules hold and the body comes to rest."""

import asyncio
import random
import time
from contextlib import suppress

import pytest
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import intent

from custom_components.stackchan.body import Gesture, SceneMode
from custom_components.stackchan.reflexes.jobs import Report
from custom_components.stackchan.robot import Face
from simulator import Firmware

STEPS = 120
# What is on the wire when a mode changes still arrives.
CROSSING_SECONDS = 0.05


def happenings(device, choose, in_background):
    robot = device.robot

    def timer():
        slots = {"seconds": {"value": choose((1, 5, 30))}}
        return intent.async_handle(
            device.hass, "test", "HassStartTimer", slots, device_id=device.id
        )

    actions = [
        lambda: device.act("gesture", gesture=choose(list(Gesture))),
        lambda: device.act("express", face=choose(list(Face))),
        lambda: device.act("look", yaw=choose((-90, 0, 90)), pitch=choose((5, 45, 85))),
        lambda: device.act("task_status", state=choose(list(Report)), job=choose("ab")),
        lambda: device.act("simulate_shaking", duration=5),
        lambda: device.act("demo"),
        lambda: device.say(wait_for_presence=choose((False, True)), expires_in=60),
        lambda: device.call("leds", choose(("turn_on", "turn_off"))),
        timer,
    ]
    if robot.firmware is Firmware.MCP:
        actions += [
            lambda: device.call("ember", choose(("turn_on", "turn_off"))),
            lambda: device.select("motion", choose(("off", "calm", "lively"))),
        ]
    return [
        *(lambda action=action: in_background(action()) for action in actions),
        *[lambda: robot.end_pat(choose((300, 450, 1500)))] * 3,
        lambda: robot.shake(15),
        robot.drop_connection,
        robot.tap_screen,
    ]


@pytest.mark.parametrize(
    ("firmware", "seed"),
    [*((Firmware.MCP, n) for n in range(3)), (Firmware.FACTORY, 4)],
)
async def test_the_rules_hold_through_random_events(clock, home, firmware, seed):
    chance, tasks = random.Random(seed), []
    random.seed(seed)
    clock.set(f"2027-03-09 {chance.choice(('05:50', '23:50', '12:00'))}")
    device = await home.pair(firmware, imu_tool=True)
    robot = device.robot
    await device.configure("day", festive_dates="03-09" if seed % 2 else "")

    async def attempt(call):
        with suppress(HomeAssistantError):  # Such as a gesture while disconnected.
            await call

    events = happenings(
        device,
        chance.choice,
        lambda call: tasks.append(asyncio.create_task(attempt(call))),
    )
    mode, led_mode, sounded, lit = "voice", "auto", 0, 0
    for _ in range(STEPS):
        if chance.random() < 0.25:
            mode = chance.choice(["voice", *SceneMode])
            led_mode = chance.choice(("auto", "auto", "auto", "on", "off"))
            await device.select("scene_mode", mode)
            await device.select("led_mode", led_mode)
            await asyncio.sleep(CROSSING_SECONDS)
        frames, since = robot.speaker.frames_received, time.monotonic()
        chance.choice(events)()
        await asyncio.sleep(chance.choice((0.01, 0.3, 1, 4, 15)))

        hushed = mode in {"silent", "off"}
        lights = [
            call
            for call in robot.tool_calls
            if "led" in call.name and call.at > since and any(call.arguments.values())
        ]
        assert not (hushed and robot.speaker.frames_received > frames)
        assert not (lights and (led_mode == "off" or (hushed and led_mode == "auto")))
        assert all(5 <= each["pitch"] <= 85 for each in device.calls("set_head_angles"))
        sounded += robot.speaker.frames_received - frames
        lit += len(lights)
        robot.tool_calls.clear()
    assert sounded
    assert lit or firmware is Firmware.FACTORY

    await asyncio.wait_for(asyncio.gather(*tasks), 600)
    await device.call("leds", "turn_off")
    await asyncio.sleep(40 * 60)
    assert not robot.speaker.playing
    assert not robot.microphone_open
    if firmware is Firmware.MCP:
        assert device.state("asleep") == "on"
        assert robot.leds == [(0, 0, 0)] * 12
        await device.select("scene_mode", "voice")
        await device.act("express", face="idle")
        await asyncio.sleep(15)
        assert (robot.face, robot.blinking) == ("idle", True)
        assert abs(robot.yaw - int(device.state("head_yaw"))) <= 2
        assert abs(robot.pitch - int(device.state("head_pitch"))) <= 1
