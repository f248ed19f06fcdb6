"""The pages of ESP-IDF's non-volatile storage (NVS), format 2.

A page is a flash sector: a header, two state bits for each slot, and 126 slots.
An item is one slot, followed by more if it is a string or a piece of a blob.
"""

import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from .errors import NotUnderstoodError

PAGE_BYTES = 4096
SLOT_BYTES = 32
SLOTS = 126
BLANK_PAGE = b"\xff" * PAGE_BYTES

U8 = 0x01
STRING = 0x21
_WITH_PAYLOAD = {STRING, 0x41, 0x42}  # strings, old blobs and pieces of blobs
_ONE_SLOT = {U8, 0x11, 0x02, 0x12, 0x04, 0x14, 0x08, 0x18, 0x48}  # numbers, blob index

_VERSION = 0xFE  # counts down from 0xFF
_NO_CHUNK = 0xFF
_KEY_BYTES = 16
_STATES_AT = 32
_SLOTS_AT = 64
_HEADER = struct.Struct("<IIB19xI")  # state, sequence, version, CRC
_PAYLOAD = struct.Struct("<HHI")  # length, reserved, CRC

RESTART = "Let the robot start up fully, which repairs this, and try again"


class PageState(IntEnum):
    """Each step clears one more bit, so that it needs no erase."""

    ACTIVE = 0xFFFFFFFE
    FULL = 0xFFFFFFFC
    FREEING = 0xFFFFFFF8


class SlotState(IntEnum):
    """The fourth value, 0b01, is never written."""

    EMPTY = 0b11
    WRITTEN = 0b10
    ERASED = 0b00


def crc(data: bytes | bytearray) -> int:
    """Return the checksum that ESP-IDF's ROM computes."""
    return zlib.crc32(data, 0xFFFFFFFF)


def c_string(raw: bytes) -> str:
    """Return the text before the first zero."""
    return raw.partition(b"\0")[0].decode(errors="replace")


def padded_key(key: str) -> bytes:
    """Pad with zeros: the firmware finds a key by a hash of all 16 bytes."""
    return key.encode().ljust(_KEY_BYTES, b"\0")


@dataclass(frozen=True)
class Item:
    """One stored value, as the bytes of all its slots."""

    raw: bytes

    @classmethod
    def number(cls, namespace: int, key: str, value: int) -> Self:
        """Make an unsigned byte."""
        return cls._make(namespace, U8, key, bytes([value]).ljust(8, b"\xff"), b"")

    @classmethod
    def string(cls, namespace: int, key: str, value: str) -> Self:
        """Make a string."""
        text = value.encode() + b"\0"
        data = _PAYLOAD.pack(len(text), 0xFFFF, crc(text))
        padding = b"\xff" * (-len(text) % SLOT_BYTES)
        return cls._make(namespace, STRING, key, data, text + padding)

    @classmethod
    def _make(
        cls, namespace: int, kind: int, key: str, data: bytes, payload: bytes
    ) -> Self:
        head = bytes([namespace, kind, 1 + len(payload) // SLOT_BYTES, _NO_CHUNK])
        tail = padded_key(key) + data
        return cls(head + struct.pack("<I", crc(head + tail)) + tail + payload)

    @property
    def namespace(self) -> int:
        """The index of its namespace; 0 holds the namespaces' own names."""
        return self.raw[0]

    @property
    def kind(self) -> int:
        """Its type code."""
        return self.raw[1]

    @property
    def span(self) -> int:
        """How many slots it takes."""
        return self.raw[2]

    @property
    def key(self) -> bytes:
        """Its padded key."""
        return self.raw[8:24]

    @property
    def identity(self) -> tuple[int, int, int, bytes]:
        """What no two items share."""
        return self.namespace, self.kind, self.raw[3], self.key

    @property
    def value(self) -> bytes:
        """Its payload, or the eight bytes that stand for one."""
        if self.kind not in _WITH_PAYLOAD:
            return self.raw[24:SLOT_BYTES]
        length, _, _ = _PAYLOAD.unpack_from(self.raw, 24)
        return self.raw[SLOT_BYTES : SLOT_BYTES + length]

    def check(self) -> None:
        """Raise unless the type is known and the payload is whole."""
        if self.kind in _WITH_PAYLOAD:
            length, _, checksum = _PAYLOAD.unpack_from(self.raw, 24)
            span = 1 + (length + SLOT_BYTES - 1) // SLOT_BYTES
            whole = span == self.span and crc(self.value) == checksum
        elif self.kind in _ONE_SLOT:
            whole = self.span == 1
        else:
            raise NotUnderstoodError(f"a setting has the unknown type {self.kind:#x}")
        if not whole:
            raise NotUnderstoodError("a setting's value fails its checksum")


class Page:
    """A page in use. Edits change only the bits that the firmware's own would."""

    def __init__(self, raw: bytes) -> None:
        self.raw = bytearray(raw)
        state, self.sequence, version, checksum = _HEADER.unpack_from(raw)
        if checksum != crc(raw[4:28]):
            raise NotUnderstoodError("a page's header fails its checksum")
        if version != _VERSION:
            raise NotUnderstoodError(
                f"the settings are in format {256 - version}, and only 2 is known"
            )
        if state == PageState.FREEING:
            raise NotUnderstoodError(f"a page was being freed. {RESTART}")
        if state not in PageState:
            raise NotUnderstoodError(f"a page has the unknown state {state:#x}")

    @classmethod
    def new(cls, sequence: int) -> Self:
        """Make an empty, active page."""
        checked = struct.pack("<IB", sequence, _VERSION).ljust(24, b"\xff")
        header = struct.pack("<I24sI", PageState.ACTIVE, checked, crc(checked))
        return cls(header.ljust(PAGE_BYTES, b"\xff"))

    @property
    def active(self) -> bool:
        """Whether it takes more items."""
        return int.from_bytes(self.raw[:4], "little") == PageState.ACTIVE

    @property
    def room(self) -> int:
        """How many slots can still be written."""
        return self._states().count(SlotState.EMPTY) if self.active else 0

    @property
    def used(self) -> int:
        """How many slots hold something that is not erased."""
        return self._states().count(SlotState.WRITTEN)

    def looks_encrypted(self) -> bool:
        """Encryption leaves the header and states plain, and no slot readable."""
        return self.used > 0 and not any(map(self._is_head, range(SLOTS)))

    def items(self) -> dict[int, Item]:
        """Return the live items by their first slot, having checked every slot."""
        states = self._states()
        end = SLOTS - self.room
        if any(state not in SlotState for state in states):
            raise NotUnderstoodError("a slot has an impossible state")
        if set(states[end:]) - {SlotState.EMPTY} or self._slots(end).strip(b"\xff"):
            raise NotUnderstoodError(f"a setting is half written. {RESTART}")
        items = {}
        slot = 0
        while slot < end:
            if states[slot] != SlotState.WRITTEN:
                slot += 1
                continue
            if not self._is_head(slot):
                raise NotUnderstoodError("a setting fails its checksum")
            span = Item(self._slots(slot, 1)).span
            if set(states[slot : slot + span]) != {SlotState.WRITTEN} or (
                slot + span > end
            ):
                raise NotUnderstoodError(f"a setting is half written. {RESTART}")
            items[slot] = Item(self._slots(slot, span))
            items[slot].check()
            slot += span
        return items

    def append(self, item: Item) -> None:
        """Write an item for which there is room."""
        slot = SLOTS - self.room
        start = _SLOTS_AT + slot * SLOT_BYTES
        self.raw[start : start + len(item.raw)] = item.raw
        self._mark(slot, item.span, SlotState.WRITTEN)

    def erase(self, item: Item) -> None:
        """Mark an item as erased, if it is here."""
        for slot, found in self.items().items():
            if found == item:
                self._mark(slot, item.span, SlotState.ERASED)

    def close(self) -> None:
        """Take no more items."""
        self.raw[:4] = PageState.FULL.to_bytes(4, "little")

    def _states(self) -> list[int]:
        bits = int.from_bytes(self.raw[_STATES_AT:_SLOTS_AT], "little")
        return [bits >> 2 * slot & 0b11 for slot in range(SLOTS)]

    def _mark(self, first: int, count: int, state: SlotState) -> None:
        for slot in range(first, first + count):
            self.raw[_STATES_AT + slot // 4] &= ~((0b11 ^ state) << 2 * (slot % 4))

    def _slots(self, first: int, count: int = SLOTS) -> bytes:
        start = _SLOTS_AT + first * SLOT_BYTES
        return bytes(self.raw[start : start + count * SLOT_BYTES])

    def _is_head(self, slot: int) -> bool:
        raw = self._slots(slot, 1)
        return crc(raw[:4] + raw[8:]) == int.from_bytes(raw[4:8], "little")
