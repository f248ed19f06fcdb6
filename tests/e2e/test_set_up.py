"""The set-up library, with small stand-ins for what it builds."""

import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest

LIBRARY = Path(__file__).parents[2] / "scripts" / "lib.sh"

# Installs `tool`, but only once the test has made the file `go`.
SCRIPT = """
source "$1"
build_tool() {
    step sh -c 'touch "started.$$"; until [ -e go ]; do sleep 0.05; done'
    step cat go
    [[ ! -s go ]] && mkdir "$build/bin" && ln -s /bin/sh "$build/bin/tool"
}
cached tool tool "the tool" build_tool
"$CACHE/tool/bin/tool" -c 'echo works'
"""


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "a cache"


@pytest.fixture
def install(tmp_path, cache):
    started = []

    def install():
        started.append(
            subprocess.Popen(
                ["bash", "-c", SCRIPT, "-", LIBRARY],
                cwd=tmp_path,
                env=os.environ | {"STACKCHAN_CACHE": str(cache)},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        )
        return started[-1]

    yield install
    for process in started:
        with process:
            process.terminate()


def running_steps(folder, count):
    deadline = time.monotonic() + 30
    while len(marks := list(folder.glob("started.*"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return [int(mark.suffix[1:]) for mark in marks]


def test_two_runs_at_once_share_one_result(tmp_path, cache, install):
    runs = [install(), install()]
    running_steps(tmp_path, 2)
    (tmp_path / "go").touch()

    for run in runs:
        assert run.communicate(timeout=30)[0].endswith("works\n")
    assert list((cache / "builds").iterdir()) == [(cache / "tool").resolve()]
    assert install().communicate(timeout=30)[0] == "works\n"


def test_interrupted_run_leaves_nothing_behind(tmp_path, cache, install):
    run = install()
    (step,) = running_steps(tmp_path, 1)
    run.terminate()

    assert run.wait(30) != 0
    assert not psutil.pid_exists(step)
    assert list(cache.rglob("*")) == [cache / "builds"]


def test_failed_build_shows_why_and_is_tried_again(tmp_path, install):
    (tmp_path / "go").write_text("the disk is full\n")
    run = install()
    assert "the disk is full" in run.communicate(timeout=30)[0]
    assert run.returncode == 1

    (tmp_path / "go").write_text("")
    assert install().communicate(timeout=30)[0].endswith("works\n")
