"""The command and the real esptool, against a stand-in for the bootloader."""

import errno
import io
import shlex
import signal
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import esptool
import pytest

from pointer import backups
from pointer.chip import find_port
from pointer.cli import main
from pointer.errors import PointError
from pointer.nvs import Nvs

from .bootloader import CRYPT_REGISTER, Bootloader
from .images import (
    NVS_AT,
    PAGE,
    PASSWORD,
    URL,
    erase,
    flash,
    generate,
    numbers,
    with_wifi,
)

KEY = ("wifi", "ota_url")
SET = ("set", URL, "--no-check")


@pytest.fixture
def chip():
    with Bootloader(flash()) as chip:
        yield chip


@pytest.fixture
def run(chip, tmp_path, capsys, monkeypatch):
    # A socket has no port to reopen, and esptool would wait seconds for one.
    monkeypatch.setattr(esptool.ESPLoader, "WRITE_FLASH_ATTEMPTS", 1)

    def run(*arguments, on=chip, status=0):
        found = main(
            [*map(str, arguments), "--port", on.port, "--backups", str(tmp_path)]
        )
        output = "".join(capsys.readouterr())
        assert found == status, output
        assert PASSWORD not in output
        assert "s3cret" not in output
        return output

    return run


def saved(folder):
    return sorted(folder.glob("*/*.json"))


def way_back(output):
    return shlex.split(output.partition("again with:\n")[2].splitlines()[0])


def unplug(_sector):
    raise ConnectionError


def test_set_changes_one_sector_after_a_private_backup(
    run, chip, tmp_path, monkeypatch
):
    at_erase = []
    chip.after_erase = lambda _: at_erase.extend(map(backups.load, saved(tmp_path)))
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{URL}\n"))

    assert "Written and verified" in run("set", "--no-check")

    assert chip.flash == flash(generate(with_wifi(ota_url=URL)))
    assert (chip.erased, chip.restarts) == ([NVS_AT + PAGE], 1)
    assert [backup.image for backup in at_erase] == [generate()]
    (path,) = saved(tmp_path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    assert "Nothing was written" in run(*SET)
    shown = run("show")
    assert "192.168.1.10:8123" in shown
    assert str(path) in shown
    assert (saved(tmp_path), len(chip.erased)) == ([path], 1)


def test_undo_keeps_later_settings_and_restore_does_not(run, chip, tmp_path):
    run(*SET)
    (first,) = saved(tmp_path)
    content = first.read_bytes()
    chip.nvs = later = generate(with_wifi(ota_url=URL, password1="new network"))

    assert "vendor's server" in run("undo")
    assert chip.nvs == erase(later, "ota_url")

    run("restore", first)
    assert chip.flash == flash()
    assert (len(saved(tmp_path)), first.read_bytes()) == (3, content)


def test_undo_goes_back_past_every_url_that_was_set(run, chip):
    chip.nvs = generate(with_wifi(ota_url="http://own.example/ota"))
    run(*SET)
    run("set", URL.replace(".10:", ".11:"), "--no-check")
    run("undo")
    assert Nvs(chip.nvs).get(*KEY) == "http://own.example/ota"


def test_undo_needs_no_backup(run, chip):
    chip.nvs = generate(with_wifi(ota_url=URL))
    run("undo")
    assert Nvs(chip.nvs).get(*KEY) is None


def test_backup_fits_only_its_own_robot_and_firmware(run, tmp_path):
    run(*SET)
    (path,) = saved(tmp_path)
    for other, reason in (
        (Bootloader(flash(), mac="aa:bb:cc:00:00:02"), "another robot"),
        (Bootloader(flash(project="xiaozhi")), "another firmware"),
    ):
        with other:
            assert reason in run("restore", path, on=other, status=1)
            assert other.erased == []


def test_pulled_cable_leaves_a_way_back_even_if_pulled_again(run, chip):
    chip.after_erase = unplug
    restore = way_back(run(*SET, status=1))
    assert chip.flash != flash()
    assert chip.restarts == 0

    # What is left reads well, but has no Wi-Fi password.
    assert Nvs(chip.nvs).get("wifi", "password") is None
    assert way_back(run(*SET, status=1)) == restore
    assert way_back(run(*restore, status=1)) == restore

    chip.after_erase = lambda _: None
    run(*restore)
    assert chip.flash == flash()
    run(*SET)


def test_killed_between_sectors_leaves_a_way_back(run, chip, tmp_path):
    chip.nvs = before = generate({"wifi": numbers(124)})
    process = subprocess.Popen(
        [
            *(sys.executable, "-m", "pointer", *SET),
            *("--port", chip.port, "--backups", tmp_path),
        ],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
    )

    def kill(sector):
        process.kill()
        unplug(sector)

    chip.after_erase = kill
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGKILL

    chip.after_erase = lambda _: None
    run(*way_back(run("undo", status=1)))
    assert chip.nvs == before


def test_interruption_that_cost_nothing_is_forgotten(run, chip):
    chip.after_digest = lambda: unplug(None)
    run(*SET, status=1)
    assert "already points" in run(*SET)


def test_flash_that_does_not_keep_its_content_is_noticed(run, chip):
    def decay():
        chip.flash[NVS_AT + 200] ^= 1

    chip.after_digest = decay
    output = run(*SET, status=1)
    assert "not what was written" in output
    assert way_back(output)[0] == "restore"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda chip: chip.registers.update({CRYPT_REGISTER: 1 << 18}), "encrypted"),
        (lambda chip: setattr(chip, "chip_id", 5), "ESP32-C3"),
        (lambda chip: setattr(chip, "flash", flash(project="uiflow")), "uiflow"),
        (lambda chip: setattr(chip, "nvs", b"\xf8" + chip.nvs[1:]), "being freed"),
    ],
)
def test_refusal_says_why_and_writes_nothing(run, chip, tmp_path, spoil, reason):
    spoil(chip)
    output = run(*SET, status=1)
    assert "Nothing was written" in output
    assert reason in output
    assert (chip.erased, saved(tmp_path)) == ([], [])


def test_no_write_without_a_backup(run, chip, tmp_path):
    (tmp_path / "aabbcc000001").write_text("in the way")
    assert "backups cannot be used" in run(*SET, status=1)
    assert (chip.erased, chip.restarts) == ([], 1)


def test_no_write_when_the_disk_is_full(run, chip, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert "backups cannot be used" in run(*SET, status=1)
    assert (chip.erased, saved(tmp_path)) == ([], [])


def test_bad_arguments_leave_the_robot_alone(run, chip, tmp_path):
    local = chip.port.replace("socket", "http") + "/api/stackchan/ota/x"
    assert "cannot reach 127.0.0.1" in run("set", local, status=1)
    assert "No such file" in run("restore", tmp_path / "missing", status=1)
    (tmp_path / "dump.bin").write_bytes(generate())
    assert "not a backup" in run("restore", tmp_path / "dump.bin", status=1)
    assert chip.connections == 0


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"image": "/', '"image": "A', "damaged"),
        ('"version": 1', '"version": 2', "version"),
    ],
)
def test_changed_backup_is_refused(tmp_path, old, new, reason):
    layout = backups.Layout("stack-chan", "1.4.4", NVS_AT, 4 * PAGE)
    path = backups.Shelf(tmp_path, "aa").keep(backups.Backup("aa", layout, generate()))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(PointError, match=reason):
        backups.load(path)


def test_only_a_single_espressif_port_is_chosen(monkeypatch):
    ports = [SimpleNamespace(device="zigbee", vid=0x10C4)]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: ports)
    with pytest.raises(PointError, match="No robot"):
        find_port()
    ports.append(SimpleNamespace(device="robot", vid=0x303A))
    assert find_port() == "robot"
    ports.append(SimpleNamespace(device="second", vid=0x303A))
    with pytest.raises(PointError, match="robot, second"):
        find_port()
