"""The check that both firmwares make once at every start."""

import json
import re
from http import HTTPStatus

from ..hardware.device import Device
from ..model import Json
from . import http

MAX_NVS_KEY_CHARACTERS = 15


class OtaError(Exception):
    """The check failed, and the firmware will try again."""


def system_info(device: Device) -> Json:
    """Return the robot's description of itself."""
    return {
        "version": 2,
        "language": "en-US" if device.is_factory else "zh-CN",
        "flash_size": 16 * 1024 * 1024,
        "minimum_free_heap_size": "7900000",
        "mac_address": device.mac,
        "uuid": device.flash.client_id,
        "chip_model_name": "esp32s3",
        "chip_info": {"model": 9, "cores": 2, "revision": 2, "features": 18},
        "application": {
            "name": "stack-chan" if device.is_factory else "xiaozhi",
            "version": device.version,
            "compile_time": "Jan  1 2026T00:00:00Z",
            "idf_version": "v5.5.4",
            "elf_sha256": "0" * 64,
        },
        "partition_table": [
            {"label": "nvs", "type": 1, "subtype": 2, "address": 0x9000, "size": 0x4000}
        ],
        "ota": {"label": "ota_0"},
        "display": {"monochrome": False, "width": 320, "height": 240},
        "board": {
            "type": device.board,
            "name": device.board,
            "ssid": "virtual",
            "rssi": -50,
            "channel": 6,
            "ip": "127.0.0.1",
            "mac": device.mac,
        },
    }


async def check(device: Device) -> Json:
    """Ask the OTA server, store what it says, and return its reply."""
    info = system_info(device)
    headers = device.identity | {
        "Accept-Language": info["language"],
        "Activation-Version": "1",
        "Content-Type": "application/json",
        "User-Agent": f"{device.board}/{device.version}",
    }
    url = device.flash.addresses["ota_url"]
    try:
        status, text = await http.post(device, url, headers, json.dumps(info))
    except http.HttpError as error:
        raise OtaError(error) from error
    if status != HTTPStatus.OK:
        device.records.fault(f"the OTA check was answered with status {status}")
        raise OtaError(status)
    try:
        reply = json.loads(text)
    except ValueError as error:
        device.records.fault("the OTA reply was not JSON")
        raise OtaError("bad JSON") from error
    sections = reply.items() if isinstance(reply, dict) else ()
    reply = {key: value for key, value in sections if isinstance(value, dict)}
    _consider_firmware(device, reply.get("firmware", {}))
    if device.is_factory:
        _store_websocket(device, reply.get("websocket", {}))
    return reply


def _consider_firmware(device: Device, offer: Json) -> None:
    version = offer.get("version")
    if not isinstance(version, str) or not isinstance(offer.get("url"), str):
        return
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)*", version):
        device.records.crash("the OTA reply had a non-numeric firmware version")
    if offer.get("force") == 1 or numbers(version) > numbers(device.version):
        device.records.fault("the OTA reply would have flashed new firmware")


def numbers(version: str) -> list[int]:
    """Make a version comparable."""
    return [int(part) for part in version.split(".")]


def _store_websocket(device: Device, settings: Json) -> None:
    flash = device.flash
    for key, value in settings.items():
        if len(key) > MAX_NVS_KEY_CHARACTERS:
            device.records.crash("the OTA reply had a key too long for NVS")
        if key in {"url", "token"} and isinstance(value, str):
            if value != flash.addresses[key]:
                flash.write(key, value)
        elif (
            key == "version" and value in (1, 2, 3) and value != flash.protocol_version
        ):
            flash.write("protocol_version", int(value))
