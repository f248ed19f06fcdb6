"""`stackchan-brain doctor`, on folders, files and servers that are made faulty."""

import subprocess
import sys
from functools import partial

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from brain_server.config import find_config
from brain_server.doctor import examine
from demo.ports import free_port
from tests.brain.process import NO_EMBEDDINGS, ROOT, run_brain
from tests.stand_ins.process import run_stand_ins
from tests.stand_ins.vendor import KEY, Vendor


@pytest.fixture
def doctor(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("STACKCHAN_MODELS", str(tmp_path))

    async def doctor(config="", folder=tmp_path, port=0):
        """Return the report's faults, and all of it."""
        (file := tmp_path / "given.toml").write_text(config + NO_EMBEDDINGS)
        read = partial(find_config, file, folder)
        healthy = await examine(read, folder, ("127.0.0.1", port))
        report = capsys.readouterr().out.replace(f"\n{'':9}", " ")
        faults = [line for line in report.splitlines() if line.startswith("FAULT")]
        assert healthy == (not faults)
        return faults, report

    return doctor


async def test_before_the_first_start_nothing_is_wrong_or_made(doctor, tmp_path):
    faults, report = await doctor(folder=tmp_path / "new")
    assert faults == []
    assert "whisper-base is not on disk" in report
    assert [each.name for each in tmp_path.iterdir()] == ["given.toml"]


@pytest.mark.parametrize(
    ("name", "content", "fix"),
    [
        ("token", "short", "Delete the file"),
        ("memory.sqlite3", "not a database" * 20, "restore the file"),
        ("chat.json", '{"version": 2}', "Update the brain"),
        ("household.json", "{", "Restore it"),
        ("persona.md", "word " * 9000, "shorten"),
        ("routines/lunch.toml", "at = ", "lunch.toml"),
        ("whisper-base/model.bin", "", "Delete"),
        ("en_US-ljspeech-medium.onnx", "", "Delete"),
        ("face_detection_yunet_2023mar.onnx", "", "Delete"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_bad_file(doctor, tmp_path, name, content, fix):
    (file := tmp_path / name).parent.mkdir(exist_ok=True)
    file.write_text(content)
    (fault,), _ = await doctor()
    assert fix in fault
    assert file.read_text() == content


async def test_a_token_that_all_can_read(doctor, tmp_path):
    (tmp_path / "token").write_text("a" * 32)
    for path in (tmp_path, tmp_path / "token"):
        path.chmod(0o755)
    (fault,), _ = await doctor()
    assert "chmod 600" in fault


async def test_another_program_on_the_port(doctor):
    async with TestServer(web.Application()) as server:
        (fault,), _ = await doctor(port=server.port)
    assert "Another program" in fault


async def test_each_server_that_fails_is_named(doctor):
    vendor, nowhere = Vendor(key=KEY), f"http://127.0.0.1:{free_port()}/v1"
    async with vendor.server:
        faults, report = await doctor(
            vendor.entry(api_key=KEY)
            + vendor.entry(api_key=KEY, model="missing")
            + vendor.entry("memory", api_key=f"{KEY}-old")
            + vendor.entry("stt", url=nowhere)
            + vendor.entry("tts")
            + f'[[mcp]]\nurl = "{nowhere}"\n[[mcp]]\ncommand = "no-such-program"\n'
        )
    fixes = {
        "chat[1]": "check url and model",
        "memory[0]": "check api_key",
        "stt[0]": "server is running",
        "tts[0]": "check api_key",
        "mcp[0]": "server is running",
        "mcp[1]": "Install it",
    }
    for fault, (subject, fix) in zip(faults, fixes.items(), strict=True):
        assert subject in fault
        assert fix in fault
    assert KEY not in report


async def test_beside_a_running_brain(doctor, tmp_path, models, monkeypatch):
    port, folder = free_port(), tmp_path / "brain"
    with run_stand_ins() as services:
        config = services.config("stt", "chat", "tts")
        with run_brain(folder, config, port):
            (fault,), _ = await doctor(port=port)
            assert "A brain has it that does not use" in fault
            monkeypatch.setenv("STACKCHAN_MODELS", str(models))
            faults, report = await doctor(config, folder, port)
    assert faults == []
    assert report.count(" answers") == 3
    assert "This brain is running" in report
    assert f"{models}/whisper-base" in report


def test_the_command_exits_with_1_on_a_fault(tmp_path):
    (tmp_path / "config.toml").write_text("[[chat]]\nurl = 3\n")
    command = [sys.executable, "-m", "brain_server", "doctor", "--port", "0"]
    result = subprocess.run(
        [*command, "--dir", tmp_path], cwd=ROOT, capture_output=True, check=False
    )
    assert (result.returncode, result.stderr) == (1, b"")
    assert b"chat[0].url: use the address" in result.stdout
