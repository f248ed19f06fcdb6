"""One robot in Home Assistant: its settings, its body and its layers."""

import asyncio
import logging
from dataclasses import dataclass, replace
from typing import Any, override

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_MAC
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.start import async_at_started
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator

from . import fallback
from .avatars import AvatarKeeper
from .body import Audience, Body, Gesture, LedMode, Move, Policy, SceneMode
from .body.decisions import Decider, ModeDecision, may_choose
from .checkup import Checkup
from .connection import Connection, Job
from .const import CONF_KIND, CONF_PROFILE, DOMAIN, KIND_ROBOT, MANUFACTURER
from .errors import failure
from .layer import Layer
from .life import Life
from .outing import Outing
from .reflexes import Reflexes
from .robot import (
    Feature,
    Firmware,
    Overwritten,
    Pose,
    Profile,
    Robot,
    RobotError,
    RobotEvent,
    Status,
    Summoned,
    Touched,
    Transfers,
)
from .settings import Settings, SettingsStore
from .sight import Sight
from .signals import Signals, Waited
from .understanding import Understanding
from .upkeep import StatusKeeper
from .voice import Backends, Conversation, Outbox

_LOGGER = logging.getLogger(__name__)

# A crash must not undo these, so they are on disk before the action returns.
SAFETY_SETTINGS = frozenset({"scene_mode", "led_mode", "privacy", "sight"})
FIRMWARE_NAMES = {
    Firmware.FACTORY: "factory",
    Firmware.GATEWAY: "stackchan-mcp gateway",
    Firmware.MCP: "stackchan-mcp",
}

type RobotConfigEntry = ConfigEntry[RobotCoordinator]


@dataclass(frozen=True, slots=True)
class RobotState:
    """What the entities show."""

    settings: Settings
    status: Status
    # It stays true while the robot is coming back from our own hang-up.
    reachable: bool = False
    playing: bool = False
    waiting: int = 0

    @property
    def volume(self) -> int | None:
        """The volume that the robot has, or will be given."""
        unsent = self.settings.unsent_volume
        return self.status.volume if unsent is None else unsent

    @property
    def brightness(self) -> int | None:
        """The brightness that the screen has, or will be given."""
        unsent = self.settings.unsent_brightness
        return self.status.brightness if unsent is None else unsent


def loaded_robots(hass: HomeAssistant) -> list[RobotCoordinator]:
    """Return every robot that is set up."""
    entries = hass.config_entries.async_loaded_entries(DOMAIN)
    return [
        entry.runtime_data for entry in entries if entry.data[CONF_KIND] == KIND_ROBOT
    ]


class RobotCoordinator(DataUpdateCoordinator[RobotState]):
    """Pushes changes; it has no interval."""

    config_entry: RobotConfigEntry

    def __init__(
        self, hass: HomeAssistant, entry: RobotConfigEntry, transfers: Transfers
    ) -> None:
        super().__init__(hass, _LOGGER, config_entry=entry, name=entry.title)
        self.mac: str = entry.data[CONF_MAC]
        self.profile = Profile.from_dict(entry.data[CONF_PROFILE])
        firmware = FIRMWARE_NAMES[self.profile.firmware]
        self.device_info = dr.DeviceInfo(
            connections={(dr.CONNECTION_NETWORK_MAC, self.mac)},
            identifiers={(DOMAIN, self.mac)},
            manufacturer=MANUFACTURER,
            model="StackChan",
            name=entry.title,
            sw_version=f"{firmware} {self.profile.version}",
        )
        # The device exists from the start, so that layers can use its name.
        device = dr.async_get(hass).async_get_or_create(
            config_entry_id=entry.entry_id,
            identifiers={(DOMAIN, self.mac)},
            name=entry.title,
        )
        self.device_id = device.id
        self.body = Body(self.profile)
        self.signals = Signals(self.mac)
        self.understanding = Understanding(hass, self)
        # Apart, so that nobody in the room can say yes to what was asked in writing.
        self.typed_understanding = Understanding(hass, self)
        self.backends = Backends(hass, self)
        self.assist = self.backends.assist
        self._outbox = Outbox(hass, self.mac)
        self.conversation = Conversation(
            hass,
            self.body,
            self.backends,
            self._outbox,
            can_ask=Feature.LIVE_MICROPHONE in self.profile.features,
            on_speech=lambda: async_dispatcher_send(hass, self.signals.talk),
            on_said=lambda said: async_dispatcher_send(hass, self.signals.said, said),
            on_change=self._publish,
        )
        self._connection = Connection(
            hass,
            entry,
            jobs=self._jobs,
            converse=self.conversation.run,
            on_event=self._handle,
            on_change=self._connection_changed,
        )
        self.avatar: AvatarKeeper = AvatarKeeper(self, transfers)
        self.reflexes: Reflexes = Reflexes(self)
        self.sight: Sight = Sight(self)
        self.life = Life(self)
        self.outing = Outing(self, None)
        self.checkup = Checkup(self)
        self._layers: list[Layer[Any]] = [
            *self.sight.layers,
            *self.reflexes.layers,
            self.avatar,
            self.life,
            self.outing,
            self.checkup,
        ]
        self._transfers = transfers
        self._audience = Audience.UNKNOWN
        self._store = SettingsStore(hass, self.mac)
        self._status_keeper = StatusKeeper(self._unsent, self._take_status)

    @property
    def robot(self) -> Robot | None:
        """The robot, while it is connected."""
        return self._connection.robot

    @property
    def display_name(self) -> str:
        """What the user calls the robot."""
        device = dr.async_get(self.hass).async_get(self.device_id)
        return (device and device.name_by_user) or self.name

    @property
    def pose(self) -> Pose:
        """Where the head rests."""
        return self.data.settings.pose or self.profile.firmware.home_pose

    async def async_load(self) -> None:
        """Take up the stored settings and announcements."""
        settings = await self._store.async_load()
        self.data = RobotState(settings, Status())
        await self._outbox.async_load()
        self._apply(settings, {"face", "light"})
        # Not as a new command, which would keep the head from following a person.
        if settings.pose is not None:
            self.body.turn(Move(settings.pose))
        self._outbox.on_change = self._outbox_changed
        self._outbox.on_waited = self._waited
        for layer in self._layers:
            await layer.async_start()
        self._admit()
        self._publish()

    def start(self) -> None:
        """Begin what needs the entities, and what needs all of Home Assistant."""

        @callback
        def started(_hass: HomeAssistant) -> None:
            self._outbox.start()
            async_dispatcher_send(self.hass, self.signals.started)

        self.backends.start()
        on_unload = self.config_entry.async_on_unload
        on_unload(self.sight.presence.async_add_listener(self._admit))
        on_unload(async_at_started(self.hass, started))

    async def async_close(self) -> None:
        """Hang up, and leave everything on disk."""
        await self._connection.async_close()
        self.backends.close()
        for layer in self._layers:
            await layer.async_stop()
        await self._outbox.async_close()
        await self._store.async_save(self.data.settings)

    async def async_change(self, **changes: Any) -> None:  # noqa: ANN401 - its fields
        """Change settings. They take effect now, or at the next connection."""
        settings = replace(self.data.settings, **changes)
        self._apply(settings, set(changes))
        if SAFETY_SETTINGS.isdisjoint(changes):
            self._store.async_save_soon(settings)
        else:
            await self._store.async_save(settings)

    async def async_set_modes(
        self,
        *,
        by: Decider,
        scene_mode: SceneMode | None = None,
        led_mode: LedMode | None = None,
    ) -> bool:
        """Change the modes, if the decider may, and keep a record either way."""
        allowed = scene_mode is None or may_choose(
            by, scene_mode, self.data.settings.scene_mode
        )
        changes = {"scene_mode": scene_mode if allowed else None, "led_mode": led_mode}
        self.note_decision(
            ModeDecision("changed" if allowed else "refused", by, scene_mode, led_mode)
        )
        if changes := {
            name: mode for name, mode in changes.items() if mode is not None
        }:
            await self.async_change(**changes)
        return allowed

    def set_audience(self, audience: Audience) -> None:
        """Follow who is there, starting with what is under way."""
        if audience is not self._audience:
            self._audience = audience
            self._apply(self.data.settings, set())

    def note_decision(self, decision: ModeDecision) -> None:
        """Put a decision on record."""
        async_dispatcher_send(self.hass, self.signals.decision, decision)

    async def async_look(
        self, yaw: float | None = None, pitch: float | None = None
    ) -> None:
        """Turn the head as far as is safe. An axis that is left out stays."""
        yaw = self.pose.yaw if yaw is None else yaw
        pitch = self.pose.pitch if pitch is None else pitch
        await self.async_change(pose=Pose.nearest(yaw, pitch))

    async def async_gesture(self, gesture: str) -> None:
        """Start a gesture."""
        await self.async_connected_robot()
        self.body.gesture(Gesture(gesture))

    async def async_connected_robot(self) -> Robot:
        """Return the robot for something that only makes sense right now."""
        if (robot := await self._connection.async_robot()) is None:
            key = "offline" if self.profile.firmware.stays_connected else "not_talking"
            raise failure(key, name=self.display_name)
        return robot

    @callback
    def attach(self, robot: Robot, *, at_home: bool) -> None:
        """Take over an authenticated connection. The newest one wins."""
        entry = self.config_entry
        if robot.profile != self.profile:  # Other firmware means other entities.
            data = entry.data | {CONF_PROFILE: robot.profile.as_dict()}
            self.hass.config_entries.async_update_entry(entry, data=data)
            self.hass.config_entries.async_schedule_reload(entry.entry_id)
            robot.close()
            return
        if not self._connection.is_coming_back:
            self.avatar.doubt()
        self._connection.take(robot, at_home=at_home)

    @override
    async def _async_update_data(self) -> RobotState:
        self._status_keeper.refresh()
        return self.data

    def _jobs(self, robot: Robot) -> list[Job]:
        status = self._status_keeper.keep(robot)
        return [*self.body.drive(robot), self._equip(robot), status]

    async def _equip(self, robot: Robot) -> None:
        try:
            await robot.prepare(self._transfers)
        except RobotError as error:
            _LOGGER.debug("%s could not be prepared: %s", self.name, error)
        async with asyncio.TaskGroup() as group:
            for layer in self._layers:
                group.create_task(layer.keep(robot))

    def _connection_changed(self) -> None:
        if reachable := self._connection.reachable:
            self._apply(self.data.settings, set())  # It may be somewhere else now.
        self.conversation.set_reachable(reachable=reachable)
        self._publish(reachable=reachable)

    def _apply(self, settings: Settings, changed: set[str]) -> None:
        before = self.body.policy
        policy = Policy(
            settings.scene_mode,
            settings.led_mode,
            settings.privacy,
            self._connection.at_home,
            settings.sight,
            self._audience,
        )
        self.body.enforce(policy)
        self._admit()
        self.conversation.reconsider()
        if "privacy" in changed and settings.privacy:
            self.body.flash_privacy()
        self.conversation.listening.hears_interruptions = (
            settings.voice_interruption
            and Feature.LIVE_MICROPHONE in self.profile.features
        )
        if "face" in changed:
            self.body.set_face(settings.face)
        if "light" in changed:
            self.body.set_light(settings.light)
        if "pose" in changed and settings.pose is not None:
            self.body.look(settings.pose)
        if changed & {"unsent_volume", "unsent_brightness"}:
            self._status_keeper.refresh()
        self._publish(settings=settings)
        if policy != before:
            async_dispatcher_send(self.hass, self.signals.policy)
        if "voice" in changed:
            self.backends.check_brain()

    def _handle(self, event: RobotEvent) -> None:
        match event:
            case Summoned():
                self.conversation.summon()
                async_dispatcher_send(self.hass, self.signals.talk)
            case Touched(uptime_ms=uptime_ms):
                self.reflexes.touch.feel(event)
                self.avatar.note_uptime(uptime_ms)
            case Overwritten(outputs):
                for output in outputs:
                    self.body.overwritten(output)

    def _unsent(self) -> tuple[int | None, int | None]:
        return self.data.settings.unsent_volume, self.data.settings.unsent_brightness

    def _take_status(self, status: Status) -> None:
        settings = before = self.data.settings
        if settings.unsent_volume == status.volume:
            settings = replace(settings, unsent_volume=None)
        if settings.unsent_brightness == status.brightness:
            settings = replace(settings, unsent_brightness=None)
        if settings != before:
            self._store.async_save_soon(settings)
        self._publish(status=status, settings=settings)

    def _admit(self) -> None:
        self._outbox.admit(self.body.policy, present=bool(self.sight.presence.data))

    def _waited(self, waited: Waited) -> None:
        async_dispatcher_send(self.hass, self.signals.waited, waited)
        if waited.notifier and not waited.delivered:
            notify = fallback.async_notify(self.hass, waited.notifier, waited.text)
            self.config_entry.async_create_task(self.hass, notify)

    def _outbox_changed(self) -> None:
        self.conversation.reconsider()
        self._publish()

    def _publish(self, **changes: Any) -> None:  # noqa: ANN401 - its fields
        playing, waiting = self.conversation.playing, self._outbox.waiting
        state = replace(self.data, playing=playing, waiting=waiting, **changes)
        if state != self.data:
            self.async_set_updated_data(state)
