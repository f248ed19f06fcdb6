"""Flash contents for the tests. Settings come from Espressif's own generator."""

import hashlib
import io
import random
import struct
import zlib

from esp_idf_nvs_partition_gen import nvs_partition_gen as generator

PAGE = 4096
NVS_AT, NVS_SIZE = 0x9000, 0x4000
OTA_DATA_AT = 0xD000
APPS_AT = (0x20000, 0x30000)
URL = "http://192.168.1.10:8123/api/stackchan/ota/" + "s3cret-_" * 4
PASSWORD = "correct horse battery"
SETTINGS = {
    "board": {"uuid": "7b94d69a-9808-4c59-9c9b-704333b38aff"},
    "phy": {"cal_data": random.Random(0).randbytes(5000), "cal_version": 701},
    "servo": {"zero": -12},
    "wifi": {"ssid": "うちの Wi-Fi".encode(), "password": PASSWORD},
}


def generate(settings=SETTINGS, size=NVS_SIZE, version=0xFE, key=None):
    file = io.BytesIO()
    # The generator adds the spare page to the size that it is given.
    with generator.nvs_open(file, size - PAGE, version, bool(key), key) as nvs:
        for namespace, values in settings.items():
            nvs.write_namespace(namespace)
            for name, value in values.items():
                encoding = {str: "string", bytes: "binary", int: "i32"}[type(value)]
                nvs.write_entry(name, value, encoding)
    return file.getvalue()


def with_wifi(**values):
    return SETTINGS | {"wifi": SETTINGS["wifi"] | values}


def numbers(count):
    return {f"n{number}": number for number in range(count)}


def erase(image, key):
    """Mark a key's slots as erased, as the firmware does."""
    image = bytearray(image)
    page, offset = divmod(image.index(key.encode().ljust(16, b"\0")) - 8, PAGE)
    first = offset // 32 - 2
    for slot in range(first, first + image[page * PAGE + offset + 2]):
        image[page * PAGE + 32 + slot // 4] &= ~(3 << slot % 4 * 2)
    return bytes(image)


def patch(image, offset, data):
    return image[:offset] + data + image[offset + len(data) :]


def table(nvs=(1, 2, NVS_AT, NVS_SIZE, b"nvs", 0)):
    rows = b"".join(
        struct.pack("<HBBII16sI", 0x50AA, *row)
        for row in (
            nvs,
            (1, 0, OTA_DATA_AT, 0x2000, b"otadata", 0),
            (0, 0x10, APPS_AT[0], 0x10000, b"ota_0", 0),
            (0, 0x11, APPS_AT[1], 0x10000, b"ota_1", 0),
        )
    )
    return rows + b"\xeb\xeb" + b"\xff" * 14 + hashlib.md5(rows).digest()


def app(project):
    description = struct.pack("<I12x32s32s", 0xABCD5432, b"1.4.4", project.encode())
    return b"\xe9".ljust(32, b"\0") + description


def selection(sequence, state=2):
    number = struct.pack("<I", sequence)
    return number + struct.pack("<20xII", state, zlib.crc32(number, 0xFFFFFFFF))


def flash(nvs=None, project="stack-chan"):
    image = b"\xff" * 0x40000
    image = patch(image, 0x8000, table())
    image = patch(image, NVS_AT, nvs or generate())
    return patch(image, APPS_AT[0], app(project))
