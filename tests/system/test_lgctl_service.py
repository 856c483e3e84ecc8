"""The commands about the daemon, its models and its jobs."""

import json
import os
import socket
import subprocess

import pytest
from artificial_language import Language, as_text
from harness import BUILD, Lgctl, eventually
from scripted_daemon import ScriptedDaemon


def test_status_devices_describe_and_metrics_print_for_people(lgctl):
    lgctl.submit("go home go\n")
    lines = dict(line.split(None, 1) for line in lgctl.text("status").splitlines())
    assert (lines["tokens"], lines["words"], lines["pairs"]) == ("3", "2", "3")
    assert lines["digest"] == lgctl("status")["digest"]
    assert lines["device"] in lgctl.text("devices")
    assert "\nlearn (job): " in lgctl.text("describe")
    assert "\n# TYPE lgd_" in lgctl.text("metrics")


def test_models_are_created_listed_and_dropped(lgctl):
    assert lgctl("create", "listed", "--window", 2)["window"] == 2
    assert "exists already" in lgctl.text("create", "listed", "--window", 2)
    assert "\nlisted " in lgctl.text("models")
    assert lgctl("drop", "listed") == {"model": "listed"}
    assert "listed" not in lgctl.text("models")
    assert lgctl.run("drop", "listed").returncode == 4


def test_drop_without_a_name_drops_nothing(lgctl):
    done = subprocess.run([BUILD / "lgctl", "drop"], capture_output=True,
                          env={**os.environ, "LGD_URL": lgctl.url, "LGD_MODEL": lgctl.model})
    assert done.returncode == 2 and lgctl.model in lgctl.text("models")


def test_a_detached_job_is_listed_and_awaited(lgctl):
    text = as_text(Language().sentences(100))
    job = lgctl("learn", "--detach", "--tokenized", "--classes", 4, "-", input=text)["job"]
    assert lgctl("wait", job)["classes"] == 4
    assert lgctl.text("wait", job).startswith("round ")
    assert [str(job), lgctl.model, "learn", "done"] in [
        line.split()[:4] for line in lgctl.text("jobs").splitlines()]
    assert lgctl("cancel", job)["state"] == "done"
    assert lgctl.run("wait", 10**9).returncode == 4


def test_a_command_rides_out_a_restart(start_daemon):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    lgctl.submit(as_text(Language().sentences(300)))
    with subprocess.Popen(lgctl.command("--json", "--retry", 300, "learn", "--classes", 4),
                          stdout=subprocess.PIPE) as learning:
        eventually(lambda: daemon.call("jobs")["jobs"])
        daemon.kill()
        daemon.start()
        assert json.load(learning.stdout)["classes"] == 4
    assert learning.returncode == 0 and lgctl("status")["classes"] == 4


def test_doctor_finds_a_working_daemon_healthy(lgctl):
    result = lgctl("doctor")
    assert result["healthy"]
    assert any(lgctl("status")["device"] in each["finding"] for each in result["findings"])


@pytest.mark.parametrize("kind, finding", [
    ("missing", "there is no socket"), ("file", "is not a socket"), ("stale", "has died")])
def test_doctor_explains_an_unreachable_socket(tmp_path, monkeypatch, kind, finding):
    monkeypatch.chdir(tmp_path)
    if kind == "file":
        (tmp_path / "socket").touch()
    if kind == "stale":
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind("socket")
    done = Lgctl("ipc://socket", "default").run("doctor", "--json")
    assert done.returncode == 5 and not json.loads(done.stdout)["healthy"]
    assert finding in done.stdout


def test_doctor_explains_a_missing_driver(tmp_path):
    (tmp_path / "gone.icd").write_text("libgone.so.1\n")
    done = Lgctl(f"ipc://{tmp_path}/none", "default").run(
        "doctor", env={**os.environ, "OCL_ICD_VENDORS": str(tmp_path)})
    assert "libgone.so.1" in done.stdout and "pocl-opencl-icd" in done.stdout


@pytest.mark.parametrize("usable, advice", [(True, "--device gpu"), (False, "no driver")])
def test_doctor_explains_a_fallback_to_the_cpu(usable, advice):
    devices = [{"name": "Slow", "gpu": False, "usable": True, "in_use": True},
               {"name": "Fast", "gpu": True, "usable": usable, "in_use": False}]
    with ScriptedDaemon({"devices": devices}, {}) as daemon:
        text = daemon.lgctl.text("doctor")
    assert "runs on the CPU: Slow" in text and "Fast" in text and advice in text
