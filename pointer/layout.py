"""Finding the settings and the firmware, by the flash's partition table."""

import hashlib
import struct
from collections.abc import Callable
from dataclasses import dataclass

from .errors import NotUnderstoodError
from .pages import PAGE_BYTES, c_string, crc

type Read = Callable[[int, int], bytes]

# By their project names. Both take their OTA URL from the same setting.
FIRMWARES = {"stack-chan": "factory", "xiaozhi": "stackchan-mcp or xiaozhi"}
MAX_SETTINGS_BYTES = 64 * PAGE_BYTES

_TABLE_AT = 0x8000
_TABLE_BYTES = 0xC00
_ROW = struct.Struct("<2sBBII16sI")
_ROW_MAGIC = b"\xaa\x50"
_MD5_MAGIC = b"\xeb\xeb"
_ENCRYPTED_FLAG = 1

_APP, _DATA = 0, 1
_FACTORY_APP = (_APP, 0x00)
_OTA_APPS = [(_APP, subtype) for subtype in range(0x10, 0x20)]
_OTA_DATA = (_DATA, 0x00)
_NVS = (_DATA, 0x02)

_SELECTION = struct.Struct("<I20xII")  # sequence, state, CRC of the sequence
_REJECTED_STATES = {3, 4}  # invalid, aborted
_NEVER_SELECTED = 0xFFFFFFFF
_DESCRIPTION = struct.Struct("<32xI12x32s32s")  # magic, version, project name
_DESCRIPTION_MAGIC = 0xABCD5432


@dataclass(frozen=True)
class Partition:
    """A row of the partition table."""

    kind: tuple[int, int]
    offset: int
    size: int
    label: str
    encrypted: bool


@dataclass(frozen=True)
class Layout:
    """What a robot runs, and where that keeps its settings."""

    project: str
    version: str
    offset: int
    size: int


def read_layout(read: Read) -> Layout:
    """Survey the flash, and raise unless it holds a firmware that we know."""
    table = _parse_table(read(_TABLE_AT, _TABLE_BYTES))
    app = _booted_app(table, read)
    magic, version, project = _DESCRIPTION.unpack(read(app.offset, _DESCRIPTION.size))
    if magic != _DESCRIPTION_MAGIC:
        raise NotUnderstoodError("the firmware does not say what it is")
    if c_string(project) not in FIRMWARES:
        raise NotUnderstoodError(
            f"this device runs another firmware, {c_string(project)!r}"
        )
    nvs = next((row for row in table if (row.kind, row.label) == (_NVS, "nvs")), None)
    if nvs is None:
        raise NotUnderstoodError("the flash has no settings partition")
    if nvs.encrypted:
        raise NotUnderstoodError("the settings are encrypted")
    if (
        nvs.offset <= _TABLE_AT
        or nvs.offset % PAGE_BYTES
        or nvs.size % PAGE_BYTES
        or not 0 < nvs.size <= MAX_SETTINGS_BYTES
    ):
        raise NotUnderstoodError("the settings partition has an odd place or size")
    return Layout(c_string(project), c_string(version), nvs.offset, nvs.size)


def _parse_table(raw: bytes) -> list[Partition]:
    table: list[Partition] = []
    for magic, kind, subtype, offset, size, label, flags in _ROW.iter_unpack(raw):
        if magic != _ROW_MAGIC:
            break
        encrypted = bool(flags & _ENCRYPTED_FLAG)
        table.append(
            Partition((kind, subtype), offset, size, c_string(label), encrypted)
        )
    if not table:
        raise NotUnderstoodError("the flash has no readable partition table")
    end = len(table) * _ROW.size
    digest = hashlib.md5(raw[:end], usedforsecurity=False).digest()
    if raw[end : end + _ROW.size] != _MD5_MAGIC.ljust(16, b"\xff") + digest:
        raise NotUnderstoodError("the partition table fails its checksum")
    return table


def _booted_app(table: list[Partition], read: Read) -> Partition:
    """Choose as the bootloader does, since another slot may hold an older firmware."""
    by_kind = {row.kind: row for row in table}
    slots = [by_kind[kind] for kind in _OTA_APPS if kind in by_kind]
    sequences: list[int] = []
    if selections := by_kind.get(_OTA_DATA):
        for offset in (selections.offset, selections.offset + PAGE_BYTES):
            raw = read(offset, _SELECTION.size)
            sequence, state, checksum = _SELECTION.unpack(raw)
            usable = sequence != _NEVER_SELECTED and state not in _REJECTED_STATES
            if usable and checksum == crc(raw[:4]):
                sequences.append(sequence)
    if slots and sequences:
        return slots[(max(sequences) - 1) % len(slots)]
    if _FACTORY_APP in by_kind:
        return by_kind[_FACTORY_APP]
    if not slots:
        raise NotUnderstoodError("the flash holds no firmware")
    return slots[0]
