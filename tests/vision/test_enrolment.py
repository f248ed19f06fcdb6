import json
import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from PIL import ExifTags, Image

from brain_server.api import vision as routes
from brain_server.config import load_config
from brain_server.errors import StartupError
from brain_server.vision import household
from brain_server.vision.errors import VisionError
from brain_server.vision.pictures import decode
from custom_components.stackchan.brain.vision import Person

from .camera import develop, encode, place, room
from .server import refusal, serve_vision, verdicts

# What a camera did to the upright picture, for each EXIF orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF")


def rotated(image, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encode(image.transpose(STORED_AS[orientation]), kind, exif=exif.tobytes())


def png_claiming(width, height):
    png = bytearray(encode(Image.new("L", (1, 1)), "PNG"))
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_orientation_comes_out_upright(kind, random):
    upright = room(random).resize((96, 64))
    for orientation in STORED_AS:
        picture = decode(rotated(upright, orientation, kind))
        assert (picture.width, picture.height) == (96, 64)
        assert abs(picture.pixels - np.asarray(upright, float)).mean() < 10


async def test_phone_photos_enrol_as_they_come(yunet, eyes, people, frame_of):
    with Image.open(people[0][0]) as file:
        photo = file.convert("RGB")
    huge = photo.crop((50, 0, 350, 400)).resize((6000, 8000), Image.Resampling.NEAREST)
    afar = Image.new("RGB", (6000, 8000), "gray")
    place(afar, people[0][0], (3000, 1500), 250)
    deep = Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 257)
    for kind, data in {
        "48 megapixels, on its side": rotated(huge, 6),
        "48 megapixels, from afar": rotated(afar, 6),
        "on its side, with no EXIF": encode(photo.rotate(90)),
        "upside down, with no EXIF": encode(photo.rotate(180)),
        "HEIC, on its side": rotated(photo, 8, "HEIF"),
        "PNG with alpha": encode(photo.resize((1700, 1700)).convert("RGBA"), "PNG"),
        "PNG with a palette": encode(photo.convert("P"), "PNG"),
        "16-bit grey PNG": encode(deep, "PNG"),
        "progressive CMYK": encode(photo.convert("CMYK"), progressive=True),
        "with a second picture": encode(
            photo, "MPO", save_all=True, append_images=[photo]
        ),
        "a tight crop": encode(photo.crop((125, 115, 275, 295)).resize((900, 1080))),
    }.items():
        assert await eyes.client.enrol(kind, data) == Person(kind, 1)
        assert await verdicts(eyes.client, frame_of(0)) == [("owner", kind)]
        await eyes.client.forget(kind)


async def test_boxes_are_in_the_upright_original(yunet, eyes, people):
    wide = Image.new("RGB", (4000, 3000))
    place(wide, people[0][0], (3000, 1000), 400)
    seen = await eyes.client.faces(rotated(wide, 6))
    ((x, y, width, height),) = (face.box for face in seen.faces)
    assert (seen.width, seen.height) == wide.size
    assert (x + width / 2, y + height / 2) == pytest.approx((3000, 1000), abs=60)


async def test_bad_files_get_their_cause(eyes, random, monkeypatch):
    monkeypatch.setattr(routes, "MAX_PHOTO_BYTES", 1 << 20)
    wall = room(random)
    whole = [encode(wall, kind) for kind in FORMATS]
    for data, status, code, words in [
        (encode(wall), 400, "no_face", "No face"),
        (encode(wall.resize((1, 1))), 400, "no_face", "No face"),
        (encode(wall.resize((5000, 2))), 400, "no_face", "No face"),
        (b"", 400, "not_an_image", "not a JPEG"),
        (b"%PDF-1.7", 400, "not_an_image", "not a JPEG"),
        *((f[: len(f) // 2], 400, "truncated_image", "truncated") for f in whole),
        *((f[:20], 400, "truncated_image", "truncated") for f in whole),
        (png_claiming(9000, 9000), 413, "image_too_large", "megapixels"),
        (png_claiming(60_000, 60_000), 413, "image_too_large", "megapixels"),
        (bytes((1 << 20) + 1), 413, "image_too_large", "1 MB"),
    ]:
        response = await eyes.http.post("/vision/people/Ada", data=chunked(data))
        answer = await response.json()
        assert (response.status, answer["code"]) == (status, code)
        assert words in answer["error"]
    assert list(eyes.folder.iterdir()) == []


async def chunked(data):
    yield data


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", FORMATS)
def test_a_corrupt_file_is_read_or_refused(kind, random):
    whole = np.frombuffer(rotated(room(random).resize((48, 32)), 6, kind), np.uint8)
    for _ in range(100):
        corrupt = whole.copy()
        corrupt[random.integers(len(whole), size=2)] = random.integers(256, size=2)
        with suppress(VisionError):
            assert decode(corrupt.tobytes()).pixels.shape[2] == 3


async def test_two_faces_are_refused_but_a_passer_by_is_not(home, people, random):
    pair = room(random)
    place(pair, people[1][0], (80, 120), 70)
    place(pair, people[2][0], (250, 120), 60)
    error = await refusal(home.enrol("Bo", develop(pair, random)))
    assert (error.code, "2 faces" in str(error)) == ("several_faces", True)

    street = room(random).resize((1200, 900))
    place(street, people[1][0], (400, 450), 300)
    place(street, people[2][0], (1050, 200), 50)
    assert len((await home.faces(encode(street))).faces) == 2
    assert await home.enrol("Bo", encode(street)) == Person("Bo", 1)


async def test_another_members_face_is_pointed_out(home, eyes, people):
    photo = people[0][1].read_bytes()
    error = await refusal(home.enrol("Bo", photo))
    assert (error.code, error.name) == ("someone_else", "Ada")
    assert await home.people() == (Person("Ada", 1),)

    twin = await (await eyes.http.post("/vision/people/Bo", data=photo)).json()
    assert (twin["photos"], twin["resembles"]) == (1, "Ada")


async def test_names_are_text(home, eyes, people):
    photo = people[0][0].read_bytes()
    await home.forget("Ada")
    for name in ("小明", "さくら", "a/b", "../x", "..", ".", "%2F 50%", "?#{}", "👩‍🔬"):
        assert await home.enrol(name, photo) == Person(name, 1)
        assert await verdicts(home, photo) == [("owner", name)]
        await home.forget(name)
    await home.enrol("Zoë", photo)
    assert await home.enrol(" ZOE\u0308 ", photo) == Person("Zoë", 2)
    for name in ("", " ", "x" * 61, "a\0b", "\u200b"):
        assert (await refusal(home.enrol(name, photo))).code == "bad_name"
    assert (await refusal(home.forget("Nobody"))).code == "unknown_person"
    assert [file.name for file in eyes.folder.iterdir()] == ["household.json"]


async def test_the_household_has_limits(home, people, monkeypatch):
    monkeypatch.setattr(household, "MAX_PEOPLE", 1)
    monkeypatch.setattr(household, "MAX_PHOTOS", 2)
    for _ in range(2):
        assert (await home.enrol("Ada", people[0][1].read_bytes())).photos == 2
    error = await refusal(home.enrol("Bo", people[1][0].read_bytes()))
    assert error.code == "household_full"


async def test_members_outlive_a_restart_until_deleted(home, folder, frame_of):
    assert (folder / "household.json").stat().st_mode & 0o777 == 0o600
    async with serve_vision(folder) as again:
        assert await verdicts(again.client, frame_of(0)) == [("owner", "Ada")]
        await again.client.forget("ada")
        assert await verdicts(again.client, frame_of(0)) == [
            ("unsure", "nobody_enrolled")
        ]
    stored = json.loads((folder / "household.json").read_text())
    assert stored == {"version": 1, "people": {}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": 1, "peo', "damaged"),
        ('{"version": 1, "people": {"Ada": {"dlib": [[1, 2]]}}}', "damaged"),
        ('{"version": 2, "members": []}', "newer version"),
    ],
)
async def test_an_unusable_file_is_left_alone(yunet, eyes, frame_of, content, cause):
    file = eyes.folder / "household.json"
    file.write_text(content)
    assert await verdicts(eyes.client, frame_of(0)) == [("unsure", "unavailable")]
    assert cause in (await eyes.client.status()).recognition.problem
    for request in (eyes.client.enrol("Bo", frame_of(1)), eyes.client.forget("Ada")):
        assert (await refusal(request)).code == "storage_failed"
    assert file.read_text() == content

    file.unlink()
    assert await eyes.client.enrol("Bo", frame_of(1)) == Person("Bo", 1)


async def test_a_failed_write_changes_nothing(home, folder, frame_of, monkeypatch):
    def full_disk(_file):
        raise OSError(28, "No space left on device")

    before = (folder / "household.json").read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space" in str(await refusal(home.enrol("Bo", frame_of(1))))
    assert await home.people() == (Person("Ada", 1),)
    assert [file.read_bytes() for file in folder.iterdir()] == [before]


def test_the_recogniser_is_chosen_in_the_file(tmp_path):
    file = tmp_path / "brain.toml"
    file.write_text('[sight]\nrecogniser = "insightface"')
    assert load_config(file).sight.recogniser == "insightface"
    file.write_text('[sight]\nrecogniser = "sface"')
    with pytest.raises(StartupError, match="dlib, insightface, none"):
        load_config(file)
