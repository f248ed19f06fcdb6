"""The board tools of the stackchan-mcp firmware."""

import math
import random
import time
from functools import partial

from ..firmware.avatar import Avatar
from ..firmware.core import Core
from ..firmware.touch import Touch
from ..model import Json
from .looks import LookTools, refuse
from .schema import Argument, Tool

SAFE_PITCH = range(5, 86)
DEFAULT_MOVE_SECONDS = 0.6
STEPS_PER_DEGREE = 3.2
NOISE_G = 0.005
# Being carried at a walk.
BOUNCE_G, STEPS_PER_SECOND = 0.45, 1.8
POWER_SAVE_MODES = ("none", "min_modem", "max_modem")
GATEWAY_KEYS = ("url", "fallback_url", "token")
# Tells an omitted setting from an empty one, which erases.
UNCHANGED = "<unchanged>"
DIAGNOSTICS = ("gpio_test", "uart_diag", "check_vm_en")
EXPANSION = [
    *(f"i2c.{verb}" for verb in ("scan", "read", "write", "write_read")),
    *(
        f"port_{port}.ws2812.{verb}"
        for port in "bc"
        for verb in ("init", "set_pixel", "set_strip", "refresh", "clear")
    ),
]


def board_tools(core: Core, avatar: Avatar, touch: Touch) -> list[Tool]:
    """Return them all, with some that a server needs on each page of the listing."""
    unattached = {"ok": False, "error": "nothing is attached to this port"}
    return [
        *_HeadTools(core).tools(),
        *(
            Tool(f"self.robot.{name}", partial(refuse, core, "a servo diagnostic"))
            for name in DIAGNOSTICS
        ),
        Tool("self.touch.get_touch_state", touch.report),
        *([Tool("self.imu.read", partial(_imu, core))] if core.device.imu_tool else []),
        *LookTools(core, avatar).tools(),
        *(Tool(f"self.{name}", lambda: unattached) for name in EXPANSION),
        *_SettingTools(core).tools(),
    ]


def _imu(core: Core) -> Json:
    now = time.monotonic()
    bounce = BOUNCE_G * math.sin(math.tau * STEPS_PER_SECOND * now)
    forces = {"x": 0, "y": 1 + bounce * (now < core.device.shaken_until), "z": 0}
    return {
        "ok": True,
        "accel_g": {axis: random.gauss(g, NOISE_G) for axis, g in forces.items()},
        "gyro_dps": {axis: random.gauss(0, 1) for axis in forces},
    }


class _HeadTools:
    def __init__(self, core: Core) -> None:
        self._core = core

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "self.robot.set_head_angles",
                self._move,
                Argument("yaw", int, 0, (-90, 90)),
                Argument("pitch", int, 0),
                Argument("speed_dps", int, 0),
            ),
            Tool("self.robot.get_head_angles", self._position),
            Tool(
                "self.robot.set_servo_torque",
                lambda _yaw, _pitch: {"ok": True, "servo_ok": True},
                Argument("yaw_enabled", bool),
                Argument("pitch_enabled", bool),
            ),
            Tool(
                "self.robot.set_auto_torque_release",
                self._auto_release,
                Argument("enabled", bool),
                Argument("timeout_ms", int, 5000),
            ),
        ]

    def _move(self, yaw: int, pitch: int, speed_dps: int) -> Json:
        head = self._core.head
        if pitch not in SAFE_PITCH:
            self._core.records.fault(f"pitch {pitch} is outside the servo's safe 5..85")
        pitch = max(0, min(88, pitch))
        seconds = DEFAULT_MOVE_SECONDS
        if speed_dps > 0:
            from_yaw, from_pitch = head.position
            degrees = max(abs(yaw - from_yaw), abs(pitch - from_pitch))
            seconds = degrees / max(15, min(240, speed_dps))
        head.move(yaw, pitch, seconds)
        return {
            "servo_init_ok": True,
            "uart_num": 1,
            "yaw_pos": 460 + int(yaw * STEPS_PER_DEGREE),
            "pitch_pos": 620 + int(pitch * STEPS_PER_DEGREE),
            "yaw_motion_started": True,
            "pitch_motion_started": True,
        }

    def _position(self) -> Json:
        return dict(zip(("yaw", "pitch"), self._core.head.position, strict=True))

    def _auto_release(self, enabled: object, timeout_ms: int) -> Json:
        used = max(500, min(600_000, timeout_ms))
        return {"enabled": enabled, "timeout_ms": used, "clamped": used != timeout_ms}


class _SettingTools:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._flash = core.device.flash

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "self.robot.get_touch_sensor_enabled",
                lambda: {"enabled": self._flash.touch_enabled},
            ),
            Tool(
                "self.robot.set_touch_sensor_enabled",
                self._set_touch,
                Argument("enabled", bool),
            ),
            Tool("self.wifi.set_power_save", self._power_save, Argument("mode", str)),
            Tool("self.gateway_config.get", self._get_gateway),
            Tool(
                "self.gateway_config.set",
                self._set_gateway,
                *(Argument(key, str, UNCHANGED) for key in GATEWAY_KEYS),
            ),
        ]

    def _set_touch(self, enabled: object) -> Json:
        self._flash.write("touch_enabled", enabled)
        return {"ok": True, "enabled": enabled}

    def _power_save(self, mode: str) -> Json:
        if mode not in POWER_SAVE_MODES:
            return refuse(self._core, "an unknown power save mode")
        radio = self._core.link.radio
        previous, radio.power_save = radio.power_save, mode
        return {"ok": True, "previous": previous, "current": mode}

    def _get_gateway(self) -> Json:
        nvs, socket = self._flash.addresses, self._core.link.socket
        return {
            "url": nvs["url"],
            "fallback_url": nvs["fallback_url"],
            "token_set": bool(nvs["token"]),
            "connected_url": socket.url if socket else "",
            "force_mode": False,
            "forced_keys": [],
            "discovery_compiled_in": True,
            "discovery_enabled": not nvs["url"],
        }

    def _set_gateway(self, *values: str) -> Json:
        pairs = zip(GATEWAY_KEYS, values, strict=True)
        changes = {key: value for key, value in pairs if value != UNCHANGED}
        if not changes:
            return refuse(self._core, "a gateway setting with nothing to set")
        for key, value in changes.items():
            self._flash.write(key, value)
        return {
            "ok": True,
            "updated_keys": [*changes],
            "takes_effect": "next_reconnect",
        }
