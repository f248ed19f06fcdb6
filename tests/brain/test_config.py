"""The config file, and other reasons not to start."""

import re
import socket
import subprocess

import pytest

from brain_server.config import Config, load_config
from brain_server.errors import StartupError
from brain_server.identity import load_identity
from brain_server.speech.config import PiperEntry, WhisperEntry

from .process import COMMAND, ROOT

SAMPLE = """\
[[stt]]
engine = "whisper"
model = "small"
languages = ["en", "de"]

[[tts]]
engine = "piper"
voice = "pt_PT-tugão-medium"
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "config.toml")

    return load


def refusal(*arguments):
    result = subprocess.run(
        [*COMMAND, *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_file_saved_on_windows_is_read(load):
    assert load(SAMPLE.replace("\n", "\r\n"), "utf-8-sig") == Config(
        (WhisperEntry("small", ("en", "de")),), (PiperEntry("pt_PT-tugão-medium"),)
    )


def test_utf_16_is_refused_with_the_fix(load):
    with pytest.raises(StartupError, match="save it as UTF-8"):
        load(SAMPLE, "utf-16")


def test_the_manuals_examples_are_valid(load):
    manual = (ROOT / "docs" / "brain.md").read_text()
    [example] = re.findall(r"(?s)```toml\n(.*?)```", manual)
    assert load(example) != Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[stt]]\nmodel = 'base'", 'stt[0].engine: missing; write engine = "whisper"'),
        ("[[tts]]\nengine = 'whisper'", "tts[0].engine: no such engine; write"),
        (SAMPLE.replace("small", "huge"), "stt[0].model: use one of tiny, base"),
        (SAMPLE.replace('"small"', "[1]"), "stt[0].model: use one of tiny, base"),
        (SAMPLE.replace("model", "modle"), "stt[0].modle: no such key; the keys of"),
        (SAMPLE.replace('"de"', '"German"'), "stt[0].languages: use a list of"),
        (SAMPLE.replace('"en", "de"', ""), "stt[0].languages: use a list of"),
        (SAMPLE.replace("pt_PT", "../x"), "tts[0].voice: use a Piper voice name"),
        ("[stt]\nengine = 'whisper'", "stt: start each entry with [[stt]]"),
        ("port = 1", "port: no such key"),
        ("[[stt]]\nengine = whisper", "(at line 2, column 10)"),
    ],
    ids=lambda value: value[:15],
)
def test_a_mistake_is_named_with_its_fix(load, text, message):
    with pytest.raises(StartupError, match=re.escape(message)):
        load(text)


def test_a_mistake_in_the_folders_config_stops_start_up(tmp_path):
    (tmp_path / "config.toml").write_text("[[memory]]")
    assert "memory[0].engine: missing" in refusal("--dir", tmp_path, "--port", "0")


def test_a_missing_config_stops_start_up(tmp_path):
    assert "Cannot read" in refusal("--dir", tmp_path, "--config", tmp_path / "none")


def test_a_taken_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert "already in use" in refusal("--dir", tmp_path, "--port", port)


def test_identity_is_stable_and_belongs_to_one_folder(tmp_path):
    first, second = load_identity(tmp_path / "a"), load_identity(tmp_path / "b")
    assert load_identity(tmp_path / "a") == first
    assert len({first.id, first.token, second.id, second.token}) == 4


def test_an_empty_token_is_never_accepted(tmp_path):
    (tmp_path / "token").write_text("\n")
    with pytest.raises(StartupError, match="Delete the file"):
        load_identity(tmp_path)
