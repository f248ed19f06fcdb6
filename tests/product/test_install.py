"""The brain as it is installed: no checkout, no extras, only what it declares."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from custom_components.stackchan.brain import BrainClient
from tests.brain.process import NO_EMBEDDINGS, ROOT, Brain, decode, pcm, stream, words
from tests.stand_ins.vendor import Vendor

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
OUTSIDE = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(*command, **options):
    result = subprocess.run(
        command, env=OUTSIDE, capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def uv():
    """The scripts' own uv: another version would not share its cache."""
    return run(
        "bash", "-c", 'source scripts/lib.sh; need_uv; printf %s "$UV"', cwd=ROOT
    )


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of just what .dockerignore lets into an image."""
    folder = tmp_path_factory.mktemp("source")
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            (target := folder / line[1:]).parent.mkdir(exist_ok=True)
            if (ROOT / line[1:]).is_dir():
                junk = shutil.ignore_patterns("__pycache__")
                shutil.copytree(ROOT / line[1:], target, ignore=junk)
            else:
                shutil.copy(ROOT / line[1:], target)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@test")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Source")
    return folder


@pytest.fixture(scope="module")
def wheel(uv, source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(uv, "build", "--python", sys.executable, "--out-dir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(uv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(uv, "venv", "--no-project", "--python", sys.executable, folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(params=["wheel", "git"])
def command(request, uv, environment, source, wheel):
    origin = {"wheel": wheel.as_uri(), "git": f"git+{source.as_uri()}"}[request.param]
    run(
        *(uv, "pip", "install", "--python", environment, f"stackchan-ha @ {origin}"),
        # The locked versions are in uv's cache already.
        *("--constraints", "requirements/runtime.txt"),
        *("--reinstall-package", "stackchan-ha"),
        cwd=source,
    )
    return environment / "bin" / "stackchan-brain", origin


def test_the_wheel_holds_every_file_of_its_packages(source, wheel):
    files = {
        file.relative_to(source).as_posix()
        for package in PACKAGES
        for file in (source / package).rglob("*")
        if file.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert files - set(archive.namelist()) == set()


async def test_it_serves_a_turn(command, tmp_path, models, session):
    program, origin = command
    vendor, log_file = Vendor(), tmp_path / "log"
    (tmp_path / "config.toml").write_text(NO_EMBEDDINGS)
    with log_file.open("w") as log:
        process = subprocess.Popen(  # noqa: ASYNC220 - it returns at once
            [program, "serve", "--dir", ".", "--port", "0", "--no-mdns"],
            cwd=tmp_path,
            env=OUTSIDE | {"STACKCHAN_MODELS": str(models)},
            stderr=log,
        )
    brain = Brain(process, tmp_path, log_file)

    async def call(method, path, **body):
        async with session.request(
            method, brain.url + path, json=body, headers=brain.headers
        ) as response:
            assert response.ok, await response.text()
            return await response.json()

    try:
        client = BrainClient(session, brain.url, brain.token)
        with (tmp_path / "said.wav").open("wb") as file:
            async for part in client.synthesize(stream("Who are you?"), "en", None):
                file.write(part)
        heard = await client.transcribe(stream(pcm(decode(file.name))), "en")
        assert words(heard) == ["who", "are", "you"]
        async with vendor.server:
            await call("PUT", "/chat/model", url=vendor.url, model="installed")
            turn = await call("POST", "/voice-turn", text=heard)
        assert turn["text"] == "I am installed."
        problem = (await call("GET", "/vision/status"))["recognition"]["problem"]
        assert f"stackchan-ha[sight] @ {origin}" in problem
    finally:
        process.terminate()
        process.wait(30)
    assert (tmp_path / "routines" / "morning.toml").exists()
    assert "Traceback" not in brain.log
