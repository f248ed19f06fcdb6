"""The dashboard that the demo opens."""

from .api import DOMAIN, Api, Json
from .home_assistant import LAMP
from .pairing import Device

URL_PATH = "stack-chan"
TITLE = "Stack-chan"


async def save_dashboard(api: Api, device: Device | None, robot_url: str) -> str:
    """Make the dashboard Home Assistant's front page, and return its address."""
    sections = (
        [_stage(device, robot_url), _controls(device)] if device else [_without_robot()]
    )
    view = {"title": TITLE, "type": "sections", "max_columns": 3, "sections": sections}
    async with api.commands() as commands:
        dashboards = await commands.send("lovelace/dashboards/list")
        if all(dashboard["url_path"] != URL_PATH for dashboard in dashboards):
            await commands.send(
                "lovelace/dashboards/create",
                url_path=URL_PATH,
                title=TITLE,
                icon="mdi:robot-happy",
            )
            await commands.send(
                "frontend/set_system_data",
                key="core",
                value={"default_panel": URL_PATH},
            )
        await commands.send(
            "lovelace/config/save", url_path=URL_PATH, config={"views": [view]}
        )
    return f"{api.url}/{URL_PATH}"


def _stage(device: Device, robot_url: str) -> Json:
    def button(name: str, icon: str, action: str, **data: str) -> Json:
        return {
            "type": "shortcut",
            "label": name,
            "icon": icon,
            "tap_action": {
                "action": "perform-action",
                "perform_action": f"{DOMAIN}.{action}",
                "target": {"device_id": device.id},
                "data": data,
            },
        }

    cards = [
        {
            "type": "iframe",
            "url": robot_url,
            "allow": "microphone; camera; autoplay",
            "grid_options": {"columns": "full", "rows": 10},
        },
        button(
            "Greet", "mdi:hand-wave-outline", "say", message="Hello! I am Stack-chan."
        ),
        button("Show off", "mdi:play-circle-outline", "demo"),
        button("Nod", "mdi:arrow-up-down", "gesture", gesture="nod"),
        button("Blush", "mdi:emoticon-wink-outline", "gesture", gesture="shy"),
        _tile(device.entities["face"], "Face", "select-options"),
        _tile(device.entities["voice"], "Voice", "select-options"),
    ]
    return {"type": "grid", "column_span": 2, "cards": cards}


def _controls(device: Device) -> Json:
    cards = [
        {"type": "heading", "heading": "Say or type “turn on the desk lamp”"},
        _tile(LAMP, "Desk lamp", "toggle"),
        {"type": f"custom:{DOMAIN}-card", "device_id": device.id},
        _tile(device.entities["leds"], "LEDs", "toggle"),
    ]
    return {"type": "grid", "cards": cards}


def _without_robot() -> Json:
    add = f"/config/integrations/dashboard/add?domain={DOMAIN}"
    note = {
        "type": "markdown",
        "content": f"No virtual robot runs. [Add a robot]({add}).",
    }
    return {"type": "grid", "cards": [note, _tile(LAMP, "Desk lamp", "toggle")]}


def _tile(entity_id: str, name: str, feature: str) -> Json:
    return {
        "type": "tile",
        "entity": entity_id,
        "name": name,
        "features": [{"type": feature}],
        "features_position": "inline",
        "grid_options": {"columns": 12},
    }
