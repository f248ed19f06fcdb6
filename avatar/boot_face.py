"""Write a layered set as firmware source: `python -m avatar.boot_face`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .compose import compose
from .errors import AvatarError, reporting_errors, warn
from .formats import FRAME_BYTES, HEIGHT, LAYERED_BYTES, LAYERS, WIDTH
from .layout_file import read_layout
from .output import write_all

HEADER_NAME = "avatar_images.local.h"
SOURCE_NAME = "avatar_images.local.cc"
BYTES_PER_LINE = 20
NOTICE = "// Written by `python -m avatar.boot_face`. Do not edit.\n"
HEADER = """\
#pragma once

#include <lvgl.h>

#ifdef __cplusplus
extern "C" {{
#endif

{declarations}
#ifdef __cplusplus
}}
#endif
"""
# LVGL's releases differ in their reserved fields, so those are left out.
PREAMBLE = f"""\
#include "{HEADER_NAME}"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
"""
IMAGE = """
alignas(4) static const uint8_t {symbol}_map[] = {{
{rows}
}};

const lv_image_dsc_t {symbol} = {{
    .header = {{
        .magic = LV_IMAGE_HEADER_MAGIC,
        .cf = LV_COLOR_FORMAT_RGB565,
        .flags = 0,
        .w = {width},
        .h = {height},
        .stride = {stride},
    }},
    .data_size = sizeof({symbol}_map),
    .data = {symbol}_map,
}};
"""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(
        prog="python -m avatar.boot_face",
        description="Write a face as source files for the stackchan-mcp firmware.",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--set", type=Path, metavar="FILE", help="a built layered.bin")
    source.add_argument("--layout", type=Path, metavar="FILE", help="a layout to build")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    options = parser.parse_args(arguments)
    with reporting_errors():
        layered = _read_set(options.set) if options.set else _build(options.layout)
        write_all(options.out, _source_files(layered))
    sys.stdout.write(f"Wrote {HEADER_NAME} and {SOURCE_NAME} to {options.out}\n")


def _read_set(path: Path) -> bytes:
    if (size := path.stat().st_size) != LAYERED_BYTES:
        raise AvatarError(
            f"{path} has {size:,} bytes, but a layered set has {LAYERED_BYTES:,}."
            " Give the layered.bin that avatar.build wrote"
        )
    return path.read_bytes()


def _build(layout: Path) -> bytes:
    built = compose(read_layout(layout))
    for warning in built.warnings:
        warn(warning)
    return built.layered


def _source_files(layered: bytes) -> dict[str, bytes]:
    symbols = [f"avatar_{name}" for name in LAYERS]
    declarations = "".join(f"extern const lv_image_dsc_t {s};\n" for s in symbols)
    images = "".join(
        IMAGE.format(
            symbol=symbol,
            rows=_rows(layered[index * FRAME_BYTES :][:FRAME_BYTES]),
            width=WIDTH,
            height=HEIGHT,
            stride=FRAME_BYTES // HEIGHT,
        )
        for index, symbol in enumerate(symbols)
    )
    return {
        HEADER_NAME: (NOTICE + HEADER.format(declarations=declarations)).encode(),
        SOURCE_NAME: (NOTICE + PREAMBLE + images).encode(),
    }


def _rows(frame: bytes) -> str:
    return "\n".join(
        f"    0x{frame[start : start + BYTES_PER_LINE].hex(',').replace(',', ',0x')},"
        for start in range(0, len(frame), BYTES_PER_LINE)
    )


if __name__ == "__main__":
    main()
