"""Home Assistant and virtual robots, handled as an owner would handle them."""

import itertools
from dataclasses import dataclass

from homeassistant.config_entries import SOURCE_USER, ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from custom_components.stackchan.const import DOMAIN
from simulator import Firmware, State, Timings, VirtualRobot

from .stand_ins import REQUEST, Agent, Ears, Voice

QUICK = {
    "reconnect_seconds": 0.2,
    "reconnect_max_seconds": 0.4,
    "power_save_jitter_seconds": 0,
}


@dataclass
class Device:
    """A paired robot: `robot` is the thing on the desk, and the rest is its HA side."""

    hass: HomeAssistant
    robot: VirtualRobot
    entry: ConfigEntry

    @property
    def id(self):
        (device,) = dr.async_entries_for_config_entry(
            dr.async_get(self.hass), self.entry.entry_id
        )
        return device.id

    @property
    def entities(self):
        entries = er.async_entries_for_config_entry(
            er.async_get(self.hass), self.entry.entry_id
        )
        return {entry.translation_key: entry.entity_id for entry in entries}

    def state(self, key):
        return self.hass.states.get(self.entities[key]).state

    def attributes(self, key):
        return self.hass.states.get(self.entities[key]).attributes

    async def call(self, key, action, *, response=False, **data):
        entity_id = self.entities[key]
        domain = entity_id.partition(".")[0]
        return await self.hass.services.async_call(
            domain,
            action,
            data | {"entity_id": entity_id},
            blocking=True,
            return_response=response,
        )

    async def select(self, key, option):
        await self.call(key, "select_option", option=option)

    async def act(self, action, **data):
        await self.hass.services.async_call(
            DOMAIN, action, data | {"device_id": self.id}, blocking=True
        )

    async def say(self, message="Dinner is ready.", **data):
        data |= {"device_id": self.id, "message": message}
        response = await self.hass.services.async_call(
            DOMAIN, "say", data, blocking=True, return_response=True
        )
        return response[self.id]["status"]

    async def until(self, condition, timeout=10):
        await self.robot.until(condition, timeout)

    async def wake(self):
        self.robot.tap_screen()
        await self.until(lambda: self.robot.microphone_open)

    async def ask(self, speech=REQUEST):
        await self.wake()
        await self.robot.hear(speech)

    async def until_hung_up(self, timeout=15):
        """Wait for the conversation's end, which is a reconnect on MCP firmware."""
        robot, connections = self.robot, self.robot.connections
        if robot.firmware is Firmware.MCP:
            await self.until(lambda: robot.connections > connections, timeout)
            await self.until(lambda: robot.power_save == "none")
        else:
            await self.until(
                lambda: robot.state is State.IDLE and not robot.connected, timeout
            )

    async def reload(self):
        assert await self.hass.config_entries.async_reload(self.entry.entry_id)

    async def configure(self, page, **values):
        """Submit a page of the options, and return the flow's next step."""
        options = self.hass.config_entries.options
        flow = (await options.async_init(self.entry.entry_id))["flow_id"]
        await options.async_configure(flow, {"next_step_id": page})
        result = await options.async_configure(flow, values)
        await self.hass.async_block_till_done()
        return result

    def calls(self, tool):
        return [
            call.arguments for call in self.robot.tool_calls if call.name.endswith(tool)
        ]


class Home:
    def __init__(self, hass, url, cleanup):
        self.hass = hass
        self.url = url
        self.flows = hass.config_entries.flow
        self.ears, self.voice, self.agent = Ears(), Voice(), Agent()
        self.robots = []
        self._cleanup = cleanup
        self._serials = itertools.count(1)

    async def open_menu(self, choice):
        menu = await self.flows.async_init(DOMAIN, context={"source": SOURCE_USER})
        return await self.submit(menu, next_step_id=choice)

    async def reconfigure(self, entry, choice=None):
        context = {"source": "reconfigure", "entry_id": entry.entry_id}
        step = await self.flows.async_init(DOMAIN, context=context)
        return await self.submit(step, next_step_id=choice) if choice else step

    async def submit(self, step, **fields):
        return await self.flows.async_configure(step["flow_id"], fields)

    async def addresses(self):
        form = await self.open_menu("robot")
        self.flows.async_abort(form["flow_id"])
        return form["description_placeholders"]

    def discovered(self):
        return self.flows.async_progress_by_handler(
            DOMAIN, match_context={"source": "integration_discovery"}
        )

    async def new_robot(self, firmware=Firmware.MCP, timings=None, **options):
        """Switch a robot on, pointed at Home Assistant."""
        addresses = await self.addresses()
        defaults = {
            "mac": f"aa:bb:cc:00:00:{next(self._serials):02x}",
            "ota_url": addresses["ota_url"],
            "websocket_url": addresses["websocket_url"]
            if firmware is Firmware.MCP
            else None,
            "timings": Timings(**QUICK | (timings or {})),
        }
        robot = VirtualRobot(firmware, **defaults | options)
        self.robots.append(robot)
        return await self._cleanup.enter_async_context(robot)

    async def show_code(self, robot):
        """Return the discovered flow, once the robot shows its code."""
        if robot.firmware is Firmware.FACTORY:
            await robot.until(lambda: robot.state is State.IDLE)
            robot.tap_screen()

        def flows():
            suffix = robot.mac[-5:].replace(":", "").upper()
            return [
                flow
                for flow in self.discovered()
                if flow["context"]["title_placeholders"]["name"].endswith(suffix)
            ]

        await robot.until(lambda: robot.pairing_code and flows())
        return flows()[0]

    async def pair(self, firmware=Firmware.MCP, **options):
        """Return a robot that is paired and at rest."""
        robot = await self.new_robot(firmware, **options)
        result = await self.submit(await self.show_code(robot), code=robot.pairing_code)
        device = Device(self.hass, robot, result["result"])
        if firmware is Firmware.MCP:
            await robot.until(
                lambda: robot.avatar_set and robot.blinking and robot.face == "idle"
            )
        else:
            await robot.until(lambda: device.state("battery") != "unknown")
            robot.tap_screen()
            await robot.until(lambda: device.state("connected") == "off")
        for record in (robot.sounds, robot.messages, robot.tool_calls):
            record.clear()
        self.ears.received.clear()
        return device
