"""The README's set-up command, and the installer of packages behind it."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT, eventually
from installed import ENVIRONMENT, new_user, output_of
from sample import sentences


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def apt(tmp_path):
    """Stand-ins for a system that has installed `have`, and offers `offered` and `spare`."""
    stand_in(tmp_path, "dpkg-query", 'case "$*" in *have) echo installed;; esac')
    stand_in(tmp_path, "apt-cache", 'case $2 in offered|spare) echo "  Candidate: 1";; esac')
    stand_in(tmp_path, "apt-get", 'echo "apt-get $*"')
    stand_in(tmp_path, "sudo", 'exec "$@"')

    def install(listed):
        return subprocess.run([ROOT / "config/install-packages.sh", "-"], input=listed, text=True,
                              capture_output=True, env={"PATH": f"{tmp_path}:/usr/bin:/bin"})

    return install


def test_only_what_is_missing_is_installed_by_the_first_name_that_exists(apt):
    done = apt("# a comment\nhave\n\nspare | have\ngone | offered | spare\ngone | -\n")
    assert done.returncode == 0 and done.stdout.endswith("--no-install-recommends offered\n")
    assert "doing without gone" in done.stderr


def test_apt_is_left_alone_when_nothing_is_needed(apt):
    done = apt("have\ngone | -\n")
    assert (done.returncode, done.stdout) == (0, "")


def test_a_package_that_apt_lacks_is_named(apt):
    done = apt("offered\ngone\n")
    assert done.returncode == 1 and "no package gone" in done.stderr


def test_the_quickstart_learns_a_file_and_can_be_run_twice(tmp_path):
    (tmp_path / "my text").write_text(sentences(300).replace("\n", ".\n\n"))
    stand_in(tmp_path, "dpkg-query", "echo installed")
    with new_user(tmp_path) as environment:
        environment["LGD_BUILD"] = str(BUILD)
        pid_file = Path(environment["XDG_STATE_HOME"], "lgd/quickstart.pid")
        try:
            outputs = [output_of(ROOT / "config/quickstart.sh", "my text", cwd=tmp_path,
                                 env=environment) for _ in range(2)]
            status = json.loads(output_of(BUILD / "lgctl", "--model=demo", "--json", "status",
                                          env=environment))
        finally:
            os.kill(int(pid_file.read_text()), signal.SIGTERM)
            eventually(lambda: not os.path.exists(environment["LGD_URL"].removeprefix("ipc://")))
        for output in outputs:
            assert re.search(r"== Word classes.*\bcat\b.*== Parses.*╭", output, re.DOTALL)
            assert f"kill {pid_file.read_text()}" in output
    assert status["tokens"] == 1800 and status["classes"] > 1


def test_the_quickstart_refuses_a_missing_file_before_it_does_anything(tmp_path):
    done = subprocess.run([ROOT / "config/quickstart.sh", tmp_path / "none"], capture_output=True,
                          text=True, env=ENVIRONMENT)
    assert (done.returncode, done.stdout) == (1, "") and "cannot read" in done.stderr
