"""What every lgctl command shares: flags, help, exit statuses, JSON errors and retries."""

import json
import os
import signal
import subprocess
import time

import pytest
from harness import BUILD, Lgctl, eventually
from scripted_daemon import HANG_UP, SILENCE, ScriptedDaemon, failure

RUNNING = {"job": 7, "state": "running", "stage": "classes", "done": 1, "total": 2, "events": []}


@pytest.fixture
def offline(tmp_path):
    return Lgctl(f"ipc://{tmp_path}/none", "default")


def test_every_command_has_help_for_people_and_for_programs(offline):
    commands = offline("help")["commands"]
    assert {"status", "submit", "learn", "parse", "eval"} <= {each["name"] for each in commands}
    for command in commands:
        text = offline.text(command["name"], "--help")
        assert command["summary"] and command["summary"] in text
        assert all(flag["flag"] in text and flag["summary"] for flag in command["flags"])
        assert offline(command["name"], "-h")["commands"] == [command]


def test_version(offline):
    assert offline.text("--version") == f"lgctl {offline('--version')['version']}\n"


@pytest.mark.parametrize("arguments, message", [
    ([], "no command"),
    (["lern"], "did you mean `learn`"),
    (["learn", "--clases", "3"], "did you mean --classes"),
    (["learn", "--classes", "many"], "--classes must be a whole number"),
    (["learn", "--classes", "1"], "--classes must be from 2 to"),
    (["learn", "--classes"], "--classes needs a value"),
    (["--classes", "3", "learn"], "come after its name"),
    (["parse", "--format=pdf"], "one of diagram, conllu, ull, svg"),
    (["pair", "a"], "missing RIGHT"),
    (["pair", "a", "b", "c"], "unexpected argument c"),
    (["substitute", "a", "b"], "unexpected argument b"),
    (["pair", "a", os.fsdecode(b"\xff")], "RIGHT is not UTF-8"),
    (["status", "--url", "localhost"], "is not an address"),
    (["status", "--tls-ca", "ca.pem"], "need a tls+tcp:// address"),
])
def test_usage_errors_name_their_cause_also_as_json(offline, arguments, message):
    done = offline.run(*arguments, "--json")
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"]) == (2, "usage")
    assert message in error["message"] and message in done.stderr


def test_flags_go_before_or_after_and_words_may_start_with_a_dash():
    with ScriptedDaemon({}) as daemon:
        daemon.lgctl.text("pair", "-LRB-", "--model=other", "--", "--json")
        daemon.lgctl.text("sections", "--limit", "2", "--limit=3", "---")
    assert daemon.requests == [
        {"v": 1, "method": "pair", "model": "other",
         "params": {"left": "-LRB-", "right": "--json"}},
        {"v": 1, "method": "sections", "model": "scripted", "params": {"word": "---", "limit": 3}},
    ]


@pytest.mark.parametrize("code, status", [
    ("usage", 2), ("bad_input", 3), ("unknown_name", 4), ("memory", 1), ("from_the_future", 1)])
def test_error_codes_pick_the_exit_status(code, status):
    with ScriptedDaemon(failure(code, "a\x1b[31m\nb")) as daemon:
        done = daemon.lgctl.run("status")
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr == "lgctl: a\\u{1b}[31m\\u{a}b\n"


def test_a_daemon_that_was_never_there_fails_without_retries(offline):
    done = offline.run("--retry", 86400, "status")
    assert done.returncode == 5
    assert offline.url in done.stderr and "doctor" in done.stderr


def test_json_keeps_large_counts_exact_and_escapes_control_codes():
    result = {"count": 2**64 - 1, "mi": 0.1 + 0.2, "word": "\x9b\u202e\"\\é", "none": None}
    with ScriptedDaemon(result) as daemon:
        text = daemon.lgctl.text("--json", "status")
    assert json.loads(text) == result
    assert "\x9b" not in text and "\u202e" not in text


def test_a_change_is_sent_again_with_the_same_id():
    with ScriptedDaemon(failure("busy"), HANG_UP, failure("busy"), {"model": "m"}) as daemon:
        assert daemon.lgctl("drop", "m") == {"model": "m"}
        daemon.lgctl("drop", "m")
    *attempts, later = daemon.requests
    assert attempts == [attempts[0]] * 4
    assert attempts[0]["id"] != later["id"]


@pytest.mark.parametrize("reply, flag, status", [
    (failure("busy"), "--retry", 1), (HANG_UP, "--retry", 5), (SILENCE, "--timeout", 5)])
def test_waiting_is_bounded(reply, flag, status):
    with ScriptedDaemon(reply) as daemon:
        assert daemon.lgctl.run(flag, 0.2, "status").returncode == status


def test_each_outage_gets_the_whole_retry_time():
    def busy_much_later():
        time.sleep(1.1)
        return failure("busy")

    with ScriptedDaemon(failure("busy"), HANG_UP, busy_much_later, HANG_UP,
                        {"tokens": 1}) as daemon:
        assert daemon.lgctl("--retry", 1, "status") == {"tokens": 1}


def test_a_job_is_asked_for_again_after_a_restart():
    finished = {**RUNNING, "job": 1, "state": "done", "result": {"classes": 3}}
    with ScriptedDaemon({"job": 7}, HANG_UP, failure("unknown_name"), {"job": 1},
                        finished) as daemon:
        assert daemon.lgctl("learn") == {"classes": 3}
    assert daemon.requests[3] == daemon.requests[0]
    assert daemon.requests[4]["params"]["job"] == 1


def test_interrupting_a_job_cancels_it():
    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with ScriptedDaemon({"job": 7}, RUNNING) as daemon:
        with subprocess.Popen(daemon.lgctl.command("learn"), preexec_fn=heed_interrupts) as run:
            eventually(lambda: len(daemon.requests) > 1)
            run.send_signal(signal.SIGINT)
    assert run.returncode == 1
    assert (daemon.requests[-1]["method"], daemon.requests[-1]["params"]) == ("cancel", {"job": 7})


def test_a_full_standard_output_is_an_error(offline):
    with open("/dev/full", "w") as full:
        done = subprocess.run(offline.command("help"), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"standard output" in done.stderr


def test_the_library_exports_its_own_names_only():
    command = ["nm", "-D", "--defined-only", BUILD / "liblgd.so"]
    names = subprocess.check_output(command, text=True).split()[2::3]
    assert "lgd_call@@LGD_1" in names
    assert all(name.lower().startswith("lgd_") for name in names)


def test_a_result_that_is_no_map_is_an_error():
    with ScriptedDaemon({"v": 1, "ok": True, "result": [1, 2]}) as scripted:
        done = scripted.lgctl.run("classes")
    assert done.returncode > 0 and "not a msgpack map" in done.stderr
