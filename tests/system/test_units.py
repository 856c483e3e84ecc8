"""The installed systemd units, as systemd's own tools judge them."""

import re
import subprocess

import pytest
from harness import ROOT
from installed import ENVIRONMENT, install, output_of

SERVICES = ["lgd.service", "lgd@0.service", "lgd-spool.service"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory)


def verify(prefix, path, *flags):
    environment = {**ENVIRONMENT, "MANPATH": str(prefix / "share/man"),
                   "XDG_RUNTIME_DIR": str(prefix)}
    done = subprocess.run(["systemd-analyze", *flags, "verify", "--recursive-errors=no", path],
                          capture_output=True, text=True, env=environment)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("name", [*SERVICES, "lgd-spool.timer"])
def test_a_system_unit_verifies_without_a_word(prefix, name):
    assert verify(prefix, prefix / "lib/systemd/system" / name) == (0, "")


def test_the_user_unit_verifies_without_a_word(prefix):
    assert verify(prefix, prefix / "share/systemd/user/lgd.service", "--user") == (0, "")


def test_verify_would_notice_a_misspelt_key(prefix, tmp_path):
    unit = (prefix / "lib/systemd/system/lgd.service").read_text()
    (tmp_path / "lgd.service").write_text(unit.replace("ProtectHome", "ProtectHouse"))
    status, said = verify(prefix, tmp_path / "lgd.service")
    assert status != 0 and "ProtectHouse" in said


@pytest.mark.parametrize("name", SERVICES)
def test_exposure_is_at_most_three_and_a_half(prefix, name):
    report = output_of("systemd-analyze", "security", "--offline=true",
                       prefix / "lib/systemd/system" / name)
    assert float(re.search(r"exposure level for \S+ (\d+\.\d)", report)[1]) <= 3.5


def test_the_daemons_share_one_sandbox_that_admits_gpus():
    single, template = ((ROOT / "systemd" / name).read_text().partition("DevicePolicy=")[2]
                        for name in ("lgd.service", "lgd@.service"))
    assert single == template
    assert all(f"DeviceAllow=char-{driver}" in single for driver in ("nvidia*", "drm", "kfd"))
    assert not re.search("PrivateDevices|MemoryDenyWriteExecute|ProcSubset", single)


def calls_in(group):
    if not group.startswith("@"):
        return {group}
    listing = output_of("systemd-analyze", "syscall-filter", group)
    _, *members = re.findall(r"^ *([@\w-]+)$", listing, re.MULTILINE)
    return set().union(*map(calls_in, members))


def test_the_filter_lets_the_socket_be_given_to_a_group():
    allowed = set()
    for denies, group in re.findall(r"^SystemCallFilter=(~?)(.*)",
                                    (ROOT / "systemd/lgd.service").read_text(), re.MULTILINE):
        allowed = allowed - calls_in(group) if denies else allowed | calls_in(group)
    assert {"chown", "fchownat", "chmod"} <= allowed and "setuid" not in allowed


def test_the_user_and_its_groups_can_be_made_on_a_bare_host(tmp_path):
    (tmp_path / "etc").mkdir()
    done = subprocess.run(["systemd-sysusers", "--dry-run", f"--root={tmp_path}",
                           ROOT / "systemd/sysusers.conf"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(made in done.stderr for made in ("user 'lgd'", "group 'video'", "group 'render'"))
