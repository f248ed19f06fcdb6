import random
from contextlib import suppress

import pytest

from pointer.errors import NotUnderstoodError
from pointer.layout import Layout, read_layout

from .images import (
    APPS_AT,
    NVS_AT,
    NVS_SIZE,
    OTA_DATA_AT,
    PAGE,
    app,
    flash,
    patch,
    selection,
    table,
)

FLASH = flash()


def survey(image):
    return read_layout(lambda offset, size: image[offset : offset + size])


def with_nvs_row(*row):
    return patch(FLASH, 0x8000, table(row))


def test_settings_are_found_where_the_table_says():
    moved = with_nvs_row(1, 2, 0x11000, 0x6000, b"nvs", 0)
    assert survey(moved) == Layout("stack-chan", "1.4.4", 0x11000, 0x6000)


@pytest.mark.parametrize(
    ("first", "second", "project"),
    [
        (b"", b"", "stack-chan"),
        (selection(1), selection(2), "xiaozhi"),
        (selection(3), selection(2), "stack-chan"),
        (selection(1), selection(2, state=4), "stack-chan"),
        (selection(1), selection(2)[:-1] + b"\0", "stack-chan"),
    ],
    ids=["never updated", "updated", "twice", "rolled back", "torn"],
)
def test_firmware_is_the_one_that_boots(first, second, project):
    image = patch(FLASH, APPS_AT[1], app("xiaozhi"))
    image = patch(patch(image, OTA_DATA_AT, first), OTA_DATA_AT + PAGE, second)
    assert survey(image).project == project


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (b"\xff" * len(FLASH), "no readable partition table"),
        (patch(FLASH, 0x8005, b"\xa0"), "fails its checksum"),
        (patch(FLASH, APPS_AT[0] + 32, b"\0"), "does not say"),
        (flash(project="micropython"), "another firmware, 'micropython'"),
        (with_nvs_row(1, 2, NVS_AT, NVS_SIZE, b"other", 0), "no settings partition"),
        (with_nvs_row(1, 2, NVS_AT, NVS_SIZE, b"nvs", 1), "encrypted"),
        (with_nvs_row(1, 2, 0, NVS_SIZE, b"nvs", 0), "odd place"),
        (with_nvs_row(1, 2, NVS_AT, 2**24, b"nvs", 0), "odd place"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses_an_unknown_flash(image, reason):
    with pytest.raises(NotUnderstoodError, match=reason):
        survey(image)


def test_damaged_table_never_moves_the_settings():
    rng = random.Random(2)
    for _ in range(500):
        image = patch(FLASH, 0x8000 + rng.randrange(192), rng.randbytes(2))
        with suppress(NotUnderstoodError):
            assert survey(image) == survey(FLASH)
