"""Guessing a layout, on sheets in styles other than our own."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from avatar import init
from avatar.examples.default.__main__ import HERE
from avatar.examples.default.drawing import draw
from avatar.layout_file import read_layout

from .sheets import CELLS, drawing, make_sheet


def guess(sheet, *options):
    init.main([str(sheet), *map(str, options)])


@pytest.mark.parametrize(
    ("style", "columns", "gap", "margin"),
    [
        ("comic", 4, 0, 0),
        ("robot", 6, 10, 16),
        ("cat", 5, 8, 0),
        ("painted", 3, 6, 20),
        ("bare", 12, 0, 0),
    ],
)
def test_it_finds_the_grid_the_pupils_and_the_parts(
    tmp_path, run_build, style, columns, gap, margin
):
    sheet = make_sheet(style, columns=columns, gap=gap, shift=2, drift=2, seed=11)
    width, height = sheet.picture.size
    page = Image.new("RGB", (width + 2 * margin, height + 3 * margin), "#707070")
    page.paste(sheet.picture, (margin, 2 * margin))
    if margin:
        draw, font = ImageDraw.Draw(page), ImageFont.load_default(16)
        draw.text((margin, 4), "My character", "white", font)
        for index, key in enumerate(CELLS):
            row, column = divmod(index, columns)
            corner = (
                margin + column * (256 + gap) + 70,
                2 * margin + row * (256 + gap) + 234,
            )
            draw.text(corner, key, "red", font)
    page.save(tmp_path / "my sheet.jpg", quality=75)

    guess(tmp_path / "my sheet.jpg")
    layout = read_layout(tmp_path / "layout.toml")
    assert (layout.grid.columns, layout.grid.rows) == (columns, -(-12 // columns))
    assert {part.key: part.cell for part in layout.parts} == {
        key: number for number, key in enumerate(CELLS, 1)
    }
    corner = layout.grid.cell(1, page.size).start - complex(margin, 2 * margin)
    for found, drawn in zip(layout.pupils, sheet.pupils(), strict=True):
        assert abs(found + corner - drawn) < 4
    assert all(face.eyes.parts for face in layout.expressions.values())
    assert Image.open(tmp_path / "layout-guesses.png").width > 1000
    assert not run_build(tmp_path / "layout.toml")[1]


def test_a_row_for_each_expression_is_recognised(tmp_path):
    guess(HERE / "sheet.png", "--out", tmp_path)
    guessed, written = (
        read_layout(folder / "layout.toml") for folder in (tmp_path, HERE)
    )
    assert [*guessed.expressions["sad"].mouths.parts.values()][-1].cell == 28
    assert sorted(part.cell for part in guessed.parts) == [*range(1, 43)]
    assert abs(guessed.pupils[0] - written.pupils[0]) < 10


def test_eyes_that_are_shut_do_not_open_to_blink(tmp_path):
    sheet = Image.new("RGB", (4 * 320, 3 * 240))
    for index, shown in enumerate(CELLS.values()):
        sheet.paste(draw(*shown), (index % 4 * 320, index // 4 * 240))
    sheet.save(tmp_path / "sheet.png", compress_level=1)
    guess(tmp_path / "sheet.png", "--grid", "4x3")
    faces = read_layout(tmp_path / "layout.toml").expressions
    assert [name for name, face in faces.items() if not face.eyes.parts] == ["happy"]


def test_one_picture_gives_a_still_face_and_is_never_overwritten(tmp_path, capsys):
    drawing("robot", "idle", "open", "closed").save(picture := tmp_path / "one.png")
    guess(picture, "--grid", "1x1")
    assert "it will not blink" in capsys.readouterr().err
    assert abs(read_layout(tmp_path / "layout.toml").pupils[0] - (210 + 276j)) < 15
    with pytest.raises(SystemExit, match=r"layout\.toml exists"):
        guess(picture)


def test_a_blank_sheet_is_refused(tmp_path):
    Image.new("RGB", (400, 300), "white").save(tmp_path / "blank.png")
    with pytest.raises(SystemExit, match=r"blank\.png: its first cell is blank"):
        guess(tmp_path / "blank.png")
    assert not (tmp_path / "layout.toml").exists()
