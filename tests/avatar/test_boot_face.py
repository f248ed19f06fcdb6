"""The firmware's source pair, compiled and linked."""

import random
import struct
import subprocess
from pathlib import Path

import pytest

from avatar import boot_face

SYMBOLS = [
    *("idle", "happy", "thinking", "sad", "surprised", "embarrassed"),
    *("eyes_open", "eyes_half", "eyes_closed"),
    *("mouth_closed", "mouth_half", "mouth_open", "mouth_e", "mouth_u"),
]
# It declares the images itself, so it links only if they have C linkage.
DUMP = f"""
#include <cstdio>
#include <initializer_list>
#include <lvgl.h>
extern "C" const lv_image_dsc_t {", ".join(f"avatar_{name}" for name in SYMBOLS)};
int main() {{
    for (auto image : {{{", ".join(f"&avatar_{name}" for name in SYMBOLS)}}}) {{
        fwrite(&image->header, sizeof image->header, 1, stdout);
        fwrite(image->data, 1, image->data_size, stdout);
    }}
}}
"""


def write(option, file, out):
    boot_face.main([option, str(file), "--out", str(out)])
    return {each.name: each.read_bytes() for each in out.iterdir()}


def test_the_compiled_images_are_the_layered_set(tmp_path):
    frames = [random.Random(seed).randbytes(38_400) for seed in range(14)]
    (tmp_path / "layered.bin").write_bytes(b"".join(frames))
    write("--set", tmp_path / "layered.bin", tmp_path / "board")
    (tmp_path / "dump.cc").write_text(DUMP)
    flags = ["-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{Path(__file__).parent}"]
    sources = ["dump.cc", "board/avatar_images.local.cc"]
    subprocess.run(["c++", *flags, *sources, "-o", "dump"], cwd=tmp_path, check=True)
    header = struct.pack("<BBHHHHH", 0x19, 0x12, 0, 160, 120, 320, 0)
    dumped = subprocess.check_output([tmp_path / "dump"])
    assert dumped == b"".join(header + frame for frame in frames)


def test_a_layout_gives_the_same_source_as_its_set(tmp_path, brief, run_build):
    run_build(layout := brief.save(tmp_path))
    from_set = write("--set", tmp_path / "out/layered.bin", tmp_path / "a")
    assert write("--layout", layout, tmp_path / "b") == from_set


def test_a_missing_set_or_one_of_the_wrong_size_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"short\.bin"):
        write("--set", tmp_path / "short.bin", tmp_path / "board")
    (tmp_path / "short.bin").write_bytes(bytes(1000))
    with pytest.raises(SystemExit, match=r"short\.bin has 1,000 bytes.*537,600"):
        write("--set", tmp_path / "short.bin", tmp_path / "board")
    assert not (tmp_path / "board").exists()
