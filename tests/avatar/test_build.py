"""From a sheet to the frames: alignment, windows, warnings and the default face."""

import itertools
import lzma
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from avatar.compose import compose
from avatar.examples.default.__main__ import HERE, SHIPPED
from avatar.examples.default.drawing import draw
from avatar.layout import EFFECTS
from avatar.layout_file import read_layout
from avatar.masks import mask_of
from avatar.paste import window_patch
from avatar.plane import regions
from avatar.stage import Stage

from .sheets import alignment_errors, drawing, make_sheet

ROOT = Path(__file__).parents[2]


def differing(one, other, by=40):
    return int((np.abs(one - other).max(axis=-1) > by).sum())


def append(layout, text):
    layout.write_text(layout.read_text() + text)
    return layout


@pytest.mark.parametrize(
    ("style", "shift", "anchor_error"),
    [("comic", 3, 1.5), ("robot", 3, None), ("cat", 12, None), ("painted", 12, 1.5)],
)
def test_drifting_noisy_cells_align_within_half_a_pixel(
    tmp_path, style, shift, anchor_error
):
    sheet = make_sheet(style, shift=shift, drift=shift, seed=7)
    layout = sheet.save(tmp_path, "sheet.jpg", anchor_error, quality=60)
    assert max(alignment_errors(sheet, Stage(read_layout(layout))).values()) < 0.5


def test_a_background_that_stays_behind_does_not_mislead(tmp_path):
    sheet = make_sheet("comic", shift=3, drift=3)
    pixels = np.array(sheet.picture)
    rows, columns = np.indices(pixels.shape[:2]) // 16
    pixels[(pixels.min(axis=-1) > 250) & ((rows + columns) % 2 == 0)] = (120, 160, 220)
    sheet.picture = Image.fromarray(pixels)
    stage = Stage(read_layout(sheet.save(tmp_path)))
    assert max(alignment_errors(sheet, stage).values()) < 0.5


def test_a_face_of_features_alone_goes_by_its_pupils(tmp_path):
    sheet = make_sheet("bare", cell=600, shift=3, drift=3)
    stage = Stage(read_layout(sheet.save(tmp_path, anchor_error=0)))
    assert max(alignment_errors(sheet, stage).values()) < 0.5


def test_frames_show_the_drawn_parts_and_move_only_in_windows(tmp_path, run_build):
    sheet = make_sheet("comic", shift=3, drift=3)
    path = sheet.save(tmp_path, "sheet.jpg", quality=70)
    frames, warnings = run_build(path)
    assert not warnings

    # The pipeline never saw these combinations: it borrowed from the idle face.
    for index, drawn in {
        (3, 2, 2): ("sad", "closed", "open"),
        (4, 2, 4): ("surprised", "closed", "u"),
        (1, 0, 3): ("happy", "open", "e"),
    }.items():
        truth = drawing("comic", *drawn).resize((160, 160)).crop((0, 20, 160, 140))
        assert differing(frames[index], np.asarray(truth), by=80) < 10

    layout = read_layout(path)
    idle, face = Stage(layout).idle, layout.expressions["idle"]
    eyes, mouth = (mask_of(regions(m.windows, idle)) for m in (face.eyes, face.mouths))
    assert (frames == frames[:, :1])[:, :, :, ~eyes].all()
    assert (frames == frames[:, :, :1])[:, :, :, ~mouth].all()


def test_the_command_gives_the_same_bytes_in_the_firmwares_order(tmp_path, comic):
    layout = comic.save(tmp_path)
    command = [sys.executable, "-m", "avatar.build", "--layout", layout, "--out"]
    for out in "ab":
        subprocess.run([*command, tmp_path / out], check=True, cwd=ROOT)
    first, second = (
        {file.name: file.read_bytes() for file in (tmp_path / out).iterdir()}
        for out in "ab"
    )
    assert first == second
    assert set(first) == {"layered.bin", "matrix.bin", "preview.png", "preview.gif"}
    matrix = np.frombuffer(first["matrix.bin"], np.uint8).reshape(90, 38_400)
    order = [0, 15, 30, 45, 60, 75, 0, 5, 10, 0, 1, 2, 3, 4]
    assert matrix[order].tobytes() == first["layered.bin"]
    with Image.open(tmp_path / "a/preview.gif") as animation:
        assert (animation.size, animation.n_frames > 60) == ((320, 240), True)


def test_one_red_picture_is_a_whole_set(tmp_path):
    Image.new("RGB", (90, 70), "red").save(tmp_path / "red.png")
    layout = tmp_path / "layout.toml"
    layout.write_text('[faces.idle]\nfile = "red.png"\npupils = [[30, 30], [60, 30]]')
    assert compose(read_layout(layout)).layered == b"\x00\xf8" * (537_600 // 2)


def test_single_pictures_of_any_size_equal_a_sheet(tmp_path, brief, run_build):
    expected, _ = run_build(brief.save(tmp_path))
    for name, size, drawn in (
        ("idle", 160, ("open", "closed")),
        ("blink", 160, ("closed", "closed")),
        ("talk", 500, ("open", "open")),
    ):
        drawing("comic", "idle", *drawn).resize((size, size)).save(
            tmp_path / f"{name}.png"
        )
    layout = tmp_path / "single.toml"
    layout.write_text(
        'eyes.closed = "blink.png"\nmouths.open = "talk.png"\n'
        "windows = { eyes = [45, 66, 115, 94], mouth = [62, 99, 98, 125] }\n"
        'faces.idle = { file = "idle.png", pupils = [[101, 80], [59, 80]] }'
    )
    frames, _ = run_build(layout)
    assert differing(frames[0, 2, 2], expected[0, 2, 2], by=80) < 10
    assert (frames[0, 1, 1] == frames[0, 2, 2]).all()  # Stand-ins for missing shapes.


def test_mixed_scales_are_reported_with_numbers(tmp_path, run_build):
    _, warnings = run_build(
        make_sheet("comic", zooms={"faces.sad": 1.2}).save(tmp_path)
    )
    (warning,) = warnings.splitlines()
    assert "faces.sad mixes scales: it is 120% the size of faces.idle" in warning


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (4, "mouths.open is not an edit of faces.idle: outside windows.mouth, "),
        (1, "mouths.open looks the same as faces.idle"),
    ],
)
def test_a_part_that_is_no_edit_is_reported(tmp_path, comic, run_build, cell, expected):
    layout = comic.save(tmp_path)
    layout.write_text(layout.read_text().replace("cell = 10", f"cell = {cell}"))
    (warning,) = run_build(layout)[1].splitlines()
    assert expected in warning


def test_a_tinted_edit_leaves_no_patch(tmp_path, brief, run_build):
    expected, _ = run_build(layout := brief.save(tmp_path))
    pixels = np.array(brief.picture, np.int16)
    pixels[:, 160:] -= (12, 6, 14)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(tmp_path / "sheet.png")
    assert differing(run_build(layout)[0][0, 2, 2], expected[0, 2, 2], by=8) < 20


def test_the_seam_goes_around_what_differs_at_a_windows_edge():
    face = np.full((30, 40, 3), 200, np.float32)
    edit = face.copy()
    edit[0:3, 15:25] = edit[12:18, 15:25] = 0  # A stray hair, and the mouth.
    whole = (slice(0, 30), slice(0, 40))
    for seam, hair_shows in ((0, True), (4, False)):
        frame = face.copy()
        window_patch(face, edit, whole, seam, 0).apply(frame)
        assert ((frame[:3] < 200).any(), frame[12:18, 15:25].max()) == (hair_shows, 0)


def test_a_blink_keeps_what_the_edit_did_not_change(tmp_path, comic, run_build):
    layout = comic.save(tmp_path)
    layout.write_text(
        layout.read_text().replace("[72, 106, 118, 150]", "[72, 106, 118, 172]")
    )
    marked = comic.picture.copy()
    ImageDraw.Draw(marked).rectangle((256 + 88, 158, 256 + 100, 163), "blue")
    marked.save(tmp_path / "sheet.png")
    frames, _ = run_build(layout)
    blue = (frames[1, :, 0, ..., 2] - frames[1, :, 0, ..., 0] > 150).sum(axis=(1, 2))
    assert blue[0] == blue[2] > 10


def test_each_effect_and_the_blush_stay_in_their_place(tmp_path, brief):
    def happy(text):
        layout = append(brief.save(tmp_path), f"[faces.happy]\n{text}")
        frames = compose(read_layout(layout)).frames
        return np.nonzero(frames[1, 0, 0] != frames[0, 0, 0])

    for effect in EFFECTS:
        rows, columns = happy(f'effect = "{effect}"\ncorner = "bottom-left"')
        assert (rows.size > 50, rows.min() > 80, columns.max() < 40) == (True,) * 3
    rows, columns = happy("blush = 1")
    assert (rows.min() > 60, columns.mean()) == (True, pytest.approx(80, abs=3))


def test_the_shipped_face_is_what_the_pipeline_builds_from_our_drawing():
    built = compose(read_layout(HERE / "layout.toml"))
    shipped = np.frombuffer(lzma.decompress(SHIPPED.read_bytes()), "<u2")
    assert not built.warnings
    # Another processor, or another Pillow, may round a few pixels the other way.
    assert (shipped != built.frames.ravel()).mean() < 1e-4
    with Image.open(HERE / "sheet.png") as sheet:
        cell = np.asarray(sheet.crop((0, 720, 320, 960)), int)
    assert differing(cell, np.asarray(draw("sad", "open", "closed"))) < 10

    resting = built.frames[:, 0, 0]
    assert all((a != b).sum() > 1000 for a, b in itertools.combinations(resting, 2))
    assert len({frame.tobytes() for frame in built.frames.reshape(90, -1)}) == 90
