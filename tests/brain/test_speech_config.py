"""The speech entries of the config file."""

import re

import pytest

from brain_server.config import load_config
from brain_server.engines import State
from brain_server.errors import StartupError

from .speech_servers import roles

REMOTE = '[[stt]]\nurl = "http://box/v1"\nmodel = "m"\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config.toml").write_text(text)
        return load_config(tmp_path / "config.toml")

    return load


def test_a_key_comes_from_the_named_variable_and_is_never_shown(load, monkeypatch):
    monkeypatch.setenv("SPEECH_KEY", "a-secret")
    config = load(REMOTE + 'api_key_env = "SPEECH_KEY"')
    assert config.stt[0].api_key == "a-secret"
    assert "a-secret" not in repr(config)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[stt]]\nurl = "http://box"', "stt[0].model: missing; write, for example"),
        (REMOTE.replace("http://", ""), "stt[0].url: use the address"),
        (REMOTE.replace("//", "//me:secret@"), "stt[0].url: use the address"),
        (REMOTE + "timeout = 0", "stt[0].timeout: use a number of seconds"),
        (REMOTE + 'api_key_env = "NO_SUCH_KEY"', "stt[0].api_key_env: that"),
        (REMOTE + 'engine = "wyoming"', "stt[0].url: use a host and a port"),
        ('[[stt]]\nengine = "elevenlabs"', "stt[0].api_key: missing"),
        ('[[tts]]\nengine = "elevenlabs"\napi_key = "k"', "tts[0].voice: missing"),
        (
            '[[tts]]\nengine = "voicevox"\nvoice = "zunda"',
            "tts[0].voice: use the number",
        ),
        ('[hearing]\nlanguages = "en"', "hearing.languages: use a list"),
        ("[[hearing]]", "hearing: write it as [hearing]"),
    ],
    ids=range(11),
)
def test_a_speech_mistake_is_named_with_its_fix(load, text, message):
    with pytest.raises(StartupError, match=re.escape(message)):
        load(text)


async def test_a_sherpa_folder_is_checked_and_whisper_stands_behind_it(load, tmp_path):
    pytest.importorskip("sherpa_onnx")
    config = f'[[stt]]\nengine = "sherpa"\nfolder = "{tmp_path}"\nlanguages = ["en"]'
    with pytest.raises(StartupError, match=r"folder: no tokens\.txt"):
        load(config)
    (tmp_path / "tokens.txt").touch()
    (tmp_path / "model.onnx").write_text("not a model")
    async with roles(config) as (hearing, _):
        await hearing.warm_up()
        sherpa, whisper, *_ = (engine.status for engine in hearing.engines)
    assert "cannot read it as sense-voice" in sherpa.error
    assert (whisper.name, whisper.state) == ("whisper-base", State.READY)
