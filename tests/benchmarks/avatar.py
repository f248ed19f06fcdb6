"""Building a face set: its speed as a command, and the accuracy of its alignment."""

import argparse
import math
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from avatar.layout_file import read_layout
from avatar.stage import Stage
from tests.avatar.sheets import STYLES, alignment_errors, make_sheet

from .common import run

ROOT = Path(__file__).parents[2]
MAX_SECONDS = 2.0
MAX_ERROR_PIXELS = 0.5


def time_build(layout, out, repeats):
    """Return the median wall and CPU seconds of the whole command."""
    command = [sys.executable, "-m", "avatar.build", "--layout", layout, "--out", out]
    wall, cpu = [], []
    for _ in range(repeats):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        subprocess.run(command, check=True, cwd=ROOT, capture_output=True)
        wall.append(time.monotonic() - started)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(wall), statistics.median(cpu)


def speed(folder, repeats):
    seconds = []
    for times in (1, 10):
        cell = round(512 * math.sqrt(times))
        sheet = make_sheet("cat", cell=cell, shift=3, drift=3)
        sheet.picture = sheet.picture.crop((0, 0, 4 * cell, 4 * cell))
        layout = sheet.save(folder)
        layout.write_text(layout.read_text().replace("rows = 3", "rows = 4"))
        wall, cpu = time_build(layout, folder / "out", repeats)
        print(f"{4 * cell} px PNG, 12 parts: {wall:.2f} s ({cpu:.2f} s of CPU)")
        seconds.append(wall)
    default = ROOT / "avatar/examples/default/layout.toml"
    wall, cpu = time_build(default, folder / "out", repeats)
    print(f"The default face, 42 parts: {wall:.2f} s ({cpu:.2f} s of CPU)")
    return max(seconds[0], wall) < MAX_SECONDS and seconds[1] <= 10 * seconds[0]


def alignment(folder, seeds):
    met = True
    for style in STYLES:
        for pupils, anchor_error in (("no", None), ("rough", 1.5), ("exact", 0)):
            errors = []
            for seed in range(100, 100 + seeds):
                sheet = make_sheet(style, cell=512, shift=6, drift=6, seed=seed)
                layout = sheet.save(folder, "sheet.jpg", anchor_error, quality=60)
                errors += [
                    *alignment_errors(sheet, Stage(read_layout(layout))).values()
                ][1:]
            # Expressions with no outline in common leave only the pupils to go by.
            judged = style != "bare" or anchor_error == 0
            met &= not judged or max(errors) < MAX_ERROR_PIXELS
            print(
                f"{style:8} {pupils:5} pupils:"
                f" median {statistics.median(errors):.2f} px,"
                f" worst {max(errors):.2f} px of {len(errors)} parts"
                + ("" if judged else " (not judged: no outline in common)")
            )
    return met


async def benchmark(folder, options):
    return all([speed(folder, options.repeats), alignment(folder, options.seeds)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=3)
    run(benchmark, parser.parse_args())
