"""Pictures and layouts as people really save them, and their mistakes."""

import random
import struct
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from avatar import build
from avatar.compose import compose
from avatar.errors import AvatarError
from avatar.layout_file import read_layout
from avatar.pictures import open_picture

ROOT = Path(__file__).parents[2]


def write_png(path, size, depth, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data))
            + kind
            + data
            + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, 2, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND", b""))


def turned(picture, path, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(path, kind, exif=exif, quality=95)


def cut_out(picture):
    """Return it with black, clear pixels where it was white."""
    pixels = np.array(picture.convert("RGBA"))
    pixels[(pixels == 255).all(axis=-1)] = 0
    return Image.fromarray(pixels)


def deep(picture):
    return np.asarray(picture).astype(">u2") * 257


SAVERS = {
    "jpeg": lambda picture, path: picture.save(path, "JPEG", quality=95),
    "cmyk": lambda picture, path: picture.convert("CMYK").save(
        path, "JPEG", quality=95
    ),
    "webp": lambda picture, path: picture.save(path, "WEBP", quality=95),
    "alpha": lambda picture, path: cut_out(picture).save(path),
    "palette": lambda picture, path: picture.quantize().save(path),
    "palette with alpha": lambda picture, path: cut_out(picture).quantize().save(path),
    "16-bit": lambda picture, path: write_png(
        path, picture.size, 16, [row.astype(">u2").tobytes() for row in deep(picture)]
    ),
    **{
        f"turned {kind}": lambda picture, path, kind=kind: turned(picture, path, kind)
        for kind in ("JPEG", "PNG", "WEBP")
    },
}


@pytest.mark.parametrize("saver", SAVERS)
def test_a_picture_opens_as_a_viewer_shows_it(tmp_path, brief, saver):
    SAVERS[saver](brief.picture, tmp_path / "any.png")
    opened = np.asarray(open_picture(tmp_path / "any.png"), int)
    assert np.abs(opened - np.asarray(brief.picture)).mean() < 3


def test_16_bit_grey_is_not_clipped(tmp_path, brief):
    grey = ImageOps.grayscale(brief.picture)
    Image.fromarray(deep(grey).astype(np.uint16)).save(tmp_path / "grey.png")
    assert (
        open_picture(tmp_path / "grey.png").tobytes() == grey.convert("RGB").tobytes()
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_layout_saved_on_windows_reads_the_same(tmp_path, brief, encoding):
    text = brief.layout("art/sheet.png")
    (tmp_path / "clean.toml").write_text(text, encoding="utf-8")
    windows = tmp_path / "windows.toml"
    windows.write_text(text.replace("/", "\\"), encoding=encoding, newline="\r\n")
    assert read_layout(windows) == read_layout(tmp_path / "clean.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("columns", "colums", "unknown key sheet.colums. Did you mean 'columns'?"),
        ("[mouths.open]", "[mouth.open]", "unknown key mouth. Did you mean 'mouths'?"),
        ("eyes.closed", "eyes.shut", "unknown key eyes.shut. Choose from: open, half"),
        (
            "pupils",
            "# pupils",
            "faces.idle.pupils must be [[x, y], [x, y]], but is missing",
        ),
        ("[101, 80]", "[900, 80]", "faces.idle.pupils [900, 80] lies off its picture"),
        ("[101, 80]", "[nan, 80]", "faces.idle.pupils must be two points"),
        (
            "98, 125]",
            "98, 170]",
            "windows.mouth [62, 99, 98, 170] lies off the picture",
        ),
        ("[62, 99", "[-2, 99", "windows.mouth [-2, 99, 98, 125] lies off the picture"),
        (
            "99, 98, 125]",
            "145, 98, 155]",
            "windows.mouth [62, 145, 98, 155] lies off the screen",
        ),
        ("98, 125]", "36, 26]", "windows.mouth must be [left, top, right, bottom], in"),
        ("mouth =", "# mouth =", "windows.mouth must be"),
        ("cell = 3", "cell = 4", "mouths.open.cell must be a whole number from 1 to 3"),
        (
            "cell = 3",
            "box = [400, 0, 560, 160]",
            "mouths.open.box [400, 0, 560, 160] lies off sheet.png",
        ),
        ("cell = 3", "file = 'gone.png'", "mouths.open.file: cannot read"),
        ("gap = 0", "gap = 300", "faces.idle is under 16 pixels across"),
        ("'sheet.png'", "'layout.toml'", "layout.toml is not a PNG, JPEG or WebP"),
        ("'sheet.png'", '"art\\face.png"', "Write a path with / or in single quotes"),
        ("'sheet.png'", '"art\\sheet.png"', "Write a path with / or in single quotes"),
        (
            "cell = 1",
            "cell = 1\neffect = 'sweet'",
            "faces.idle.effect cannot be 'sweet'. Did you mean 'sweat'?",
        ),
        ("[sheet]", "version = 2\n[sheet]", "version must be 1 for this release"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(
    tmp_path, brief, run_build, old, new, message
):
    layout = brief.save(tmp_path)
    layout.write_text(layout.read_text().replace(old, new))
    with pytest.raises(SystemExit) as stopped:
        run_build(layout)
    assert message in stopped.value.code
    assert not (tmp_path / "out").exists()


def test_a_damaged_or_huge_picture_is_named(tmp_path, brief):
    path = tmp_path / "sheet.png"
    brief.picture.save(path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(AvatarError, match=r"cannot read .*sheet\.png"):
        open_picture(path)
    for side in (12_000, 60_000):
        write_png(path, (side, side), 8, [])
        with pytest.raises(AvatarError, match=r"sheet\.png has more than 120 million"):
            open_picture(path)


def test_a_failed_write_keeps_the_earlier_set(tmp_path, brief, run_build):
    (tmp_path / "out/preview.png").mkdir(parents=True)
    (tmp_path / "out/layered.bin").write_text("earlier")
    with pytest.raises(SystemExit, match=r"preview\.png: it is a folder"):
        run_build(brief.save(tmp_path))
    assert (tmp_path / "out/layered.bin").read_text() == "earlier"
    assert len([*(tmp_path / "out").iterdir()]) == 2


def test_checking_a_layout_needs_neither_pictures_nor_libraries(tmp_path, brief):
    layout = tmp_path / "layout.toml"
    layout.write_text(brief.layout("gone.png") + "pupils = [[50, 80], [113, 80]]")
    command = [sys.executable, "-S", "-m", "avatar.build", "--check-layout", "--layout"]
    done = subprocess.run(
        [*command, layout], capture_output=True, text=True, cwd=ROOT, check=True
    )
    assert "mouths.open mixes scales: it is 150%" in done.stderr

    append = "\n[screen]\npupil_distance = 150\npupil_center = [80, 100]"
    layout.write_text(layout.read_text() + append)
    with pytest.raises(SystemExit, match=r"windows\.mouth .* lies off the screen"):
        build.main(["--check-layout", "--layout", str(layout)])


def test_any_value_for_any_key_builds_or_is_explained(tmp_path, brief):
    layout, rng = brief.save(tmp_path), random.Random(0)
    lines = layout.read_text().splitlines()
    lines += [
        "[screen]",
        "pupil_distance = 40",
        "pupil_center = [80, 60]",
        "background = '#fff'",
    ]
    values = [
        *(
            "0",
            "1",
            "8",
            "-3",
            "1.5",
            "160",
            "inf",
            "true",
            "'x'",
            "''",
            "{}",
            "[]",
            "2027-01-04",
        ),
        *(
            "[0, 0]",
            "[9e4, 1]",
            "[[1, 1], [2, 150]]",
            "[[]]",
            "[0, 0, 4, 4]",
            "[0, 0, 160, 160]",
        ),
    ]
    settings = [index for index, line in enumerate(lines) if " = " in line]
    built = 0
    for _ in range(150):
        changed, index = lines.copy(), rng.choice(settings)
        changed[index] = f"{lines[index].split(' = ')[0]} = {rng.choice(values)}"
        layout.write_text("\n".join(changed))
        with suppress(AvatarError):
            assert len(compose(read_layout(layout)).matrix) == 3_456_000
            built += 1
    assert 0 < built < 150
