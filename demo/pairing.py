"""Pairing a robot, by the same steps as a person takes in the UI."""

from dataclasses import dataclass

from .api import Api, Json
from .errors import DemoError
from .waiting import wait_for


@dataclass(frozen=True)
class RobotUrls:
    """Where a robot finds Home Assistant."""

    ota: str
    websocket: str


@dataclass(frozen=True)
class Device:
    """A paired robot, as Home Assistant knows it."""

    id: str
    entities: dict[str, str]
    """Entity ids, by translation key, or by domain for an entity that has none."""


async def robot_urls(api: Api) -> RobotUrls:
    """Read the addresses from the form that adds a robot, which opens their routes."""
    form = await api.open_flow("robot")
    await api.abandon(form)
    shown = form["description_placeholders"]
    return RobotUrls(shown["ota_url"], shown["websocket_url"])


async def pair(api: Api, code: str) -> None:
    """Type a robot's code into the form for adding a robot."""
    result = await api.submit(await api.open_flow("robot"), code=code)
    if result["type"] == "form":
        raise DemoError(f"Home Assistant refused the pairing code: {result['errors']}")


async def find_device(api: Api, mac: str) -> Device:
    """Wait for the robot with this address to have its entities."""

    async def found() -> Device | None:
        for device in await api.command("config/device_registry/list"):
            if ["mac", mac] in device["connections"]:
                entities = {
                    _key(entity): entity["entity_id"]
                    for entity in await api.entities()
                    if entity["device_id"] == device["id"]
                }
                return Device(device["id"], entities) if entities else None
        return None

    return await wait_for(found, "the robot's entities")


def _key(entity: Json) -> str:
    return str(entity["translation_key"] or entity["entity_id"].partition(".")[0])
