"""Build a face set from a layout: `python -m avatar.build --layout FILE --out DIR`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import reporting_errors, warn
from .layout import Layout
from .layout_file import read_layout
from .output import write_all
from .plane import frame_idle, regions


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(
        prog="python -m avatar.build", description="Build a face set from a layout."
    )
    parser.add_argument("--layout", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where the sets and previews go"
    )
    parser.add_argument(
        "--check-layout",
        action="store_true",
        help="only check the layout; no picture is opened and nothing is written",
    )
    options = parser.parse_args(arguments)
    if options.out is None and not options.check_layout:
        parser.error("give --out DIR, or --check-layout")
    with reporting_errors():
        layout = read_layout(options.layout)
        if options.check_layout:
            _check(layout)
            sys.stdout.write(f"{options.layout} is valid: {len(layout.parts)} parts\n")
        else:
            _build(layout, options.out)


def _check(layout: Layout) -> None:
    """Judge all that the numbers alone can tell."""
    if layout.pupil_distance is not None and layout.pupil_center is not None:
        idle = frame_idle(layout, (0, 0))  # These two leave the size no say.
        for face in layout.expressions.values():
            regions(face.eyes.windows, idle)
            regions(face.mouths.windows, idle)
    distances = {
        part: abs(part.pupils[1] - part.pupils[0])
        for part in layout.parts
        if part.pupils
    }
    for warning in layout.scale_warnings(distances):
        warn(warning)


def _build(layout: Layout, folder: Path) -> None:
    # Checking a layout must work without the image libraries.
    from .compose import compose  # noqa: PLC0415
    from .pictures import png  # noqa: PLC0415
    from .previews import animation, contact_sheet  # noqa: PLC0415

    built = compose(layout)
    for warning in built.warnings:
        warn(warning)
    files = {
        "layered.bin": built.layered,
        "matrix.bin": built.matrix,
        "preview.png": png(contact_sheet(built.frames)),
        "preview.gif": animation(built.frames),
    }
    write_all(folder, files)
    sys.stdout.write(f"Wrote {', '.join(files)} to {folder}\n")


if __name__ == "__main__":
    main()
