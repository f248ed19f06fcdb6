"""The app's files and the service templates, as far as they can be read here."""

import json
import plistlib
import shlex
import subprocess
import tomllib

import pytest
import yaml

from app.run import read_config
from brain_server import VERSION
from brain_server.errors import StartupError
from brain_server.speech.catalog import WHISPER_MODELS
from tests.brain.process import ROOT

APP = yaml.safe_load((ROOT / "app/config.yaml").read_text())


def test_every_part_has_one_version():
    manifest = ROOT / "custom_components/stackchan/manifest.json"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    versions = (
        APP["version"],
        project["version"],
        json.loads(manifest.read_text())["version"],
    )
    assert set(versions) == {VERSION}


def test_supervisor_finds_one_app():
    found = [
        file.relative_to(ROOT)
        for suffix in ("yaml", "yml", "json")
        for file in ROOT.glob(f"[!.]*/**/config.{suffix}")
    ]
    assert [*map(str, found)] == ["app/config.yaml"]


@pytest.mark.parametrize("language", ["en", "ja", "zh-Hans"])
def test_every_option_is_translated(language):
    texts = yaml.safe_load((ROOT / f"app/translations/{language}.yaml").read_bytes())
    assert texts["network"].keys() == APP["ports"].keys()
    assert {key: set(text) for key, text in texts["configuration"].items()} == {
        key: {"name", "description"} for key in APP["schema"]
    }


def test_options_become_settings_unless_the_file_has_them(tmp_path):
    offered = APP["schema"]["speech_model"].removeprefix("list(").rstrip(")").split("|")
    assert set(offered) - set(WHISPER_MODELS) == {"auto"}
    options = APP["options"] | {
        "speech_model": "small",
        "languages": ["en", "ja"],
        "voice": "en_GB-cori-high",
    }
    config = read_config(options, tmp_path)
    assert (config.stt[0].model, config.tts[0].voice) == ("small", "en_GB-cori-high")
    with pytest.raises(StartupError, match="the app's options"):
        read_config(options | {"languages": ["xx"]}, tmp_path)
    (tmp_path / "config.toml").write_text('[[stt]]\nengine = "whisper"\nmodel = "tiny"')
    config = read_config(options, tmp_path)
    assert (config.stt[0].model, config.hearing.languages) == ("tiny", ("en", "ja"))


def test_launchd_starts_the_brain_from_any_home(tmp_path):
    home = tmp_path / "A home"
    (home / "Library/Logs").mkdir(parents=True)
    (program := home / ".local/bin/stackchan-brain").parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "$@" >&2\n')
    program.chmod(0o700)
    job = plistlib.loads((ROOT / "deploy/stackchan-brain.plist").read_bytes())
    subprocess.run(job["ProgramArguments"], env={"HOME": str(home)}, check=True)
    log = (home / "Library/Logs/stackchan-brain.log").read_text()
    assert shlex.split(log) == ["serve", "--host", "0.0.0.0"]
