"""The editor, against images from Espressif's generator."""

import random
import struct
from contextlib import suppress

import pytest

from pointer.errors import NotUnderstoodError
from pointer.nvs import Nvs
from pointer.pages import crc

from .images import (
    PAGE,
    PASSWORD,
    SETTINGS,
    URL,
    erase,
    generate,
    numbers,
    patch,
    with_wifi,
)

KEY = ("wifi", "ota_url")
BLANK = b"\xff" * PAGE


def point(image, url=URL):
    return Nvs(image).with_string(*KEY, url).image


def resealed(image, slot_at):
    """Give a changed slot a right checksum."""
    slot = image[slot_at : slot_at + 32]
    return patch(image, slot_at + 4, struct.pack("<I", crc(slot[:4] + slot[8:])))


def random_settings(rng):
    def value():
        return rng.choice(
            [
                rng.randrange(-(2**31), 2**31),
                "x" * rng.randrange(200),
                rng.randbytes(rng.choice([1, 32, 33, 300, 900])),
            ]
        )

    return {
        name: {f"{name}{number}": value() for number in range(rng.randrange(1, 10))}
        for name in ["a", "b", "wifi"][: rng.choice([2, 3])]
    }


def test_reads_what_espressif_wrote():
    nvs = Nvs(generate())
    assert nvs.get("wifi", "password") == PASSWORD
    assert nvs.get("board", "password") is None
    assert nvs.get(*KEY) is None
    assert nvs.image == generate()


@pytest.mark.parametrize("length", [10, 31, 32, 63, 64, 255])
def test_result_is_what_espressif_would_generate(length):
    url = "u" * length
    assert point(generate(), url) == generate(with_wifi(ota_url=url))


def test_missing_namespace_is_added_as_espressif_would():
    rest = {name: values for name, values in SETTINGS.items() if name != "wifi"}
    assert point(generate(rest)) == generate(rest | {"wifi": {"ota_url": URL}})


@pytest.mark.parametrize("count", [122, 123, 124, 125])
def test_full_page_is_turned_as_espressif_would(count):
    before = generate({"wifi": numbers(count)})
    assert point(before) == generate({"wifi": numbers(count) | {"ota_url": URL}})


def test_old_value_is_erased_and_same_key_elsewhere_is_kept():
    settings = {"other": {"ota_url": "kept"}, "wifi": {"ota_url": "http://old.example"}}
    nvs = Nvs(point(generate(settings)))
    assert (nvs.get(*KEY), nvs.get("other", "ota_url")) == (URL, "kept")


def test_erasing_changes_only_the_state_bits():
    image = generate(with_wifi(ota_url=URL))
    assert point(image, None) == erase(image, "ota_url")


def test_erased_slots_are_reclaimed_through_the_spare_page():
    full = generate({"wifi": numbers(3 * 126 - 1)})
    with pytest.raises(NotUnderstoodError, match="no room"):
        point(full)

    gone = ["n130", "n140", "n150", "n160"]
    for key in gone:
        full = erase(full, key)
    after = point(full)

    kept = {
        key: value for key, value in numbers(3 * 126 - 1).items() if key not in gone
    }
    expected = generate({"wifi": kept})
    assert Nvs(after).others(*KEY) == Nvs(expected).others(*KEY)
    assert Nvs(after).get(*KEY) == URL
    assert (after[:PAGE], after[PAGE : 2 * PAGE]) == (full[:PAGE], BLANK)


@pytest.mark.parametrize("seed", range(8))
def test_any_run_of_edits_keeps_every_other_setting(seed):
    rng = random.Random(seed)
    settings = random_settings(rng)
    image = generate(settings)
    for key, value in settings["a"].items():
        if not isinstance(value, bytes) and rng.random() < 0.5:
            image = erase(image, key)
    others = Nvs(image).others(*KEY)
    turned = set()
    for step in range(70):  # enough to go round the partition
        url = None if step % 10 == 9 else f"{step}".ljust(rng.randrange(150, 256), "u")
        image = point(image, url)
        pages = [image[at : at + PAGE] for at in range(0, len(image), PAGE)]
        turned |= {page[4:8] for page in pages if page != BLANK}
        assert BLANK in pages
        assert Nvs(image).get(*KEY) == url
    assert Nvs(image).others(*KEY) == others
    assert len(turned) > 3


GOOD = generate()
NEWER = GOOD[4:8] + b"\xfd" + GOOD[9:28]
SECOND_PAGE_END = 2 * PAGE - 32
UUID_AT = GOOD.index(b"uuid\0") - 8


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (generate(key=bytes(range(64))), "encrypted"),
        (generate({"wifi": {"a": 1}}, version=0xFF), "format 1"),
        (patch(GOOD, 4, NEWER + struct.pack("<I", crc(NEWER))), "format 3"),
        (BLANK * 4, "first-run"),
        (GOOD[:-1], "whole number"),
        (GOOD[: 2 * PAGE], "no spare page"),
        (patch(GOOD, 0, b"\xf8"), "being freed"),
        (patch(GOOD, 0, b"\xf0"), "unknown state"),
        (patch(GOOD, 0, b"\xfe"), "order"),
        (patch(GOOD, 2 * PAGE, GOOD[:PAGE]), "order"),
        (patch(GOOD, 4, b"\x07"), "header fails"),
        (patch(GOOD, 3 * PAGE + 99, b"\0"), "header fails"),
        (patch(GOOD, 32, b"\xa9"), "impossible state"),
        (patch(GOOD, 32, b"\x8a"), "half written"),
        (patch(GOOD, SECOND_PAGE_END, b"\0"), "half written"),
        (GOOD.replace(b"uuid", b"uuie"), "setting fails"),
        (GOOD.replace(b"horse", b"house"), "value fails"),
        (resealed(patch(GOOD, UUID_AT + 1, b"\x77"), UUID_AT), "unknown type"),
        (resealed(patch(GOOD, UUID_AT + 2, b"\0"), UUID_AT), "half written"),
        (generate(with_wifi(ota_url=7)), "unexpected type"),
        (generate({f"s{number}": {} for number in range(254)}), "another namespace"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses_what_it_does_not_understand(image, reason):
    with pytest.raises(NotUnderstoodError, match=reason):
        point(image)


def test_refuses_a_setting_that_is_stored_twice():
    image = generate({"wifi": {"one": 1, "two": 2}})
    with pytest.raises(NotUnderstoodError, match="twice"):
        point(resealed(image.replace(b"two", b"one"), 128))


def test_damage_is_refused_or_left_exactly_as_it_is():
    rng = random.Random(1)
    accepted = 0
    for _ in range(1500):
        at = rng.choice([rng.randrange(2 * PAGE), rng.randrange(256)])
        image = patch(GOOD, at, rng.randbytes(rng.choice([1, 1, 4])))
        if at % PAGE >= 64 and rng.random() < 0.5:
            image = resealed(image, at - at % 32)
        with suppress(NotUnderstoodError):
            after = point(image)
            accepted += 1
            assert Nvs(after).get(*KEY) == URL
            # An append only ever clears bits, and only in the active page.
            assert after[:PAGE] == image[:PAGE]
            assert int.from_bytes(after) & ~int.from_bytes(image) == 0
    assert 0 < accepted < 300
