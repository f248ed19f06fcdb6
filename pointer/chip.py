"""The robot's flash, through esptool. No other module imports it: it is GPL."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import esptool
from esptool.logger import log
from serial.tools import list_ports

from .errors import NotUnderstoodError, PointError
from .pages import PAGE_BYTES

CHIP_NAME = "ESP32-S3"
_ESPRESSIF_USB_VENDOR = 0x303A
# esptool's packet reader is a generator, which is spent once it has timed out.
_LINK_ERRORS = (esptool.FatalError, OSError, StopIteration)


def find_port() -> str:
    """Return the one Espressif USB port. Opening any other would reset its device."""
    ports = sorted(
        str(port.device)
        for port in list_ports.comports()
        if port.vid == _ESPRESSIF_USB_VENDOR
    )
    if not ports:
        raise PointError(
            "No robot is plugged in. Switch it on and use a USB cable that carries "
            "data, or name its port with --port."
        )
    if len(ports) > 1:
        raise PointError(
            f"Several devices could be the robot: {', '.join(ports)}. "
            "Unplug the others, or choose one with --port."
        )
    return ports[0]


class Chip:
    """A chip that is held in its bootloader, so its firmware changes nothing."""

    def __init__(self, loader: esptool.ESPLoader) -> None:
        if loader.CHIP_NAME != CHIP_NAME:
            raise NotUnderstoodError(
                f"this is an {loader.CHIP_NAME}, and the robot has an {CHIP_NAME}"
            )
        if loader.secure_download_mode or loader.get_flash_encryption_enabled():
            raise NotUnderstoodError("the flash is encrypted or locked")
        self.mac = bytes(loader.read_mac()).hex(":")
        self.half_written = False
        self._loader = esptool.run_stub(loader)
        esptool.attach_flash(self._loader)

    def read(self, offset: int, size: int) -> bytes:
        """Return part of the flash, which esptool has checked against its digest."""
        return bytes(esptool.read_flash(self._loader, offset, size, no_progress=True))

    def replace(self, offset: int, old: bytes, new: bytes) -> None:
        """Write the sectors that differ, and read the whole back."""
        self.half_written = True
        for start in range(0, len(new), PAGE_BYTES):
            sector = new[start : start + PAGE_BYTES]
            if sector != old[start : start + PAGE_BYTES]:
                esptool.write_flash(
                    self._loader, [(offset + start, sector)], no_progress=True
                )
        if self.read(offset, len(new)) != new:
            raise PointError("What was read back is not what was written.")
        self.half_written = False


@contextmanager
def connect(port: str | None, *, verbose: bool) -> Iterator[Chip]:
    """Hold the robot in its bootloader, and restart it afterwards."""
    log.set_verbosity("verbose" if verbose else "silent")
    try:
        with esptool.detect_chip(port or find_port()) as loader:
            chip = None
            try:
                yield (chip := Chip(loader))
            finally:
                # The firmware would discard a torn page, and build on the rest.
                if not (chip and chip.half_written):
                    with suppress(*_LINK_ERRORS):  # the port may vanish as it restarts
                        esptool.reset_chip(loader)
    except _LINK_ERRORS as error:
        reason = str(error).strip() or "it stopped answering"
        raise PointError(
            f"Talking to the robot failed: {reason}\n"
            "If it does not connect, hold its reset button until the green light "
            "comes on, and try again."
        ) from error
