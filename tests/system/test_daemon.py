"""lgd's flags and configuration, reloading, systemd's protocol, and metrics."""

import re
import signal
import socket
import subprocess

import pytest
from harness import BUILD, PATIENCE, ROOT, eventually
from sample import batch, refusal

SETTINGS = '{\n  "window": 2,\n  "memory_budget": "1.5GiB",\n  "device": 0,\n  "state": null\n}\n'
SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no-break spaces and tabs": lambda text: text.replace("  ", "\t\xa0").strip().encode(),
}


def lgd(*arguments):
    return subprocess.run([BUILD / "lgd", *arguments], capture_output=True, text=True, timeout=60)


def check(tmp_path, contents):
    (tmp_path / "lgd.json").write_bytes(contents)
    return lgd("--check", "--config", tmp_path / "lgd.json")


@pytest.mark.parametrize("editor", SAVED_AS)
def test_the_file_may_come_from_any_editor(tmp_path, editor):
    assert check(tmp_path, SAVED_AS[editor](SETTINGS)).returncode == 0
    done = check(tmp_path, SAVED_AS[editor](SETTINGS.replace("device", "dévice")))
    assert 'lgd.json:4: "dévice": unknown setting' in done.stderr


@pytest.mark.parametrize("contents, message", [
    (b'{"window": 2,\n"window": 3}', ':2: "window": it is set twice'),
    (b'{"Window": 2}', ':1: "Window": unknown'),
    (b'{"listen": ["ipc://a:b"],\n\n"window": 2.5}', ':3: "window": must be a whole number'),
    (b'{"window": "2"}', "from 1 to 32"),
    (b'{"prune": 1}', "true or false"),
    (b'{"memory_budget": "8 bananas"}', '"8GiB"'),
    (b'{"listen": ["http://a:1"]}', 'not "http://a:1"'),
    (b'{"listen": []}', "no address"),
    (b'{"state": "a\\u0000b"}', ":1:13: this is not valid JSON"),
    (b'{\n  "window": 2,\n}', ":3:"),
    (b'{"listen": ["ipc://a",]}', "no comma after the last item"),
    (b'{"window": 2} // two', "which has no comments"),
    (b'{} {}', ":1:4: this is not valid JSON"),
    (b'[]', "must be a JSON object"),
    (b'{\n"state": "caf\xe9"}', ":2: this is neither UTF-8 nor UTF-16"),
    ("{}".encode("utf-16-le"), ":1: this is neither UTF-8 nor UTF-16 with a byte-order mark"),
])
def test_a_bad_configuration_names_the_place(tmp_path, contents, message):
    done = check(tmp_path, contents)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize("arguments, message", [
    (["--device", "toaster"], "--device: must be auto"),
    (["--listen", "nowhere"], "--listen: must be ipc"),
    (["--memory-budget", "lots"], "--memory-budget: must be"),
    (["--config", "/nonexistent.json"], "cannot read /nonexistent.json"),
    (["--colour"], "--colour"),
    (["stray"], "stray"),
])
def test_a_bad_flag_is_a_usage_error(arguments, message):
    done = lgd("--check", *arguments)
    assert done.returncode == 2 and message in done.stderr


def test_help_and_the_shipped_and_empty_files(tmp_path):
    assert "background_learning" in lgd("--help").stdout
    assert lgd("--check", "--config", ROOT / "config/lgd.json").returncode == 0
    assert check(tmp_path, b"").returncode == 0


def test_the_programs_find_each_other_with_no_flags(start_daemon):
    daemon = start_daemon(started=False)
    daemon.environment.update(XDG_RUNTIME_DIR=str(daemon.directory), LGD_URL="",
                              XDG_STATE_HOME=str(daemon.directory / "home"), STATE_DIRECTORY="")
    daemon.url = f"ipc://{daemon.directory}/lgd/lgd.sock"
    daemon.command = lambda: [BUILD / "lgd"]
    daemon.start()
    subprocess.run([BUILD / "lgctl", "create", "found"], env=daemon.environment, check=True)
    assert (daemon.directory / "home/lgd/models/found.sqlite").exists()


def test_sighup_reloads_what_it_can_and_a_bad_file_changes_nothing(start_daemon):
    daemon = start_daemon()
    daemon.configure({"memory_budget": "64MiB", "window": 2, "socket_mode": "0600"})
    daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded" in daemon.log())
    assert '"socket_mode" needs a restart' in daemon.log()

    daemon.configure({"window": 3, "memory_budget": "lots"})
    daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: "stays as it was" in daemon.log())
    assert daemon.call("status")["memory_budget"] == 64 << 20
    assert daemon.call("create", model="new")["window"] == 2


def test_systemd_hears_of_readiness_status_reloading_and_stopping(start_daemon):
    daemon = start_daemon(started=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(daemon.directory / "notify"))
        manager.settimeout(PATIENCE)

        def hear(words):
            while words not in (message := manager.recv(4096).decode()):
                pass
            return message

        daemon.environment.update(NOTIFY_SOCKET=manager.getsockname(), WATCHDOG_USEC="3000000")
        daemon.start()
        assert daemon.call("status")["device"] in hear("READY=1")
        hear("WATCHDOG=1")
        daemon.call("submit", batch("a b c\n"))
        assert hear("3 tokens").startswith("STATUS=")
        daemon.process.send_signal(signal.SIGHUP)
        assert "MONOTONIC_USEC=" in hear("RELOADING=1")
        hear("READY=1")
        daemon.process.send_signal(signal.SIGTERM)
        hear("STOPPING=1")
    assert daemon.process.wait(PATIENCE) == 0


def test_metrics_count_requests_and_show_models(daemon, lgctl):
    def samples():
        lines = lgctl.text("metrics").splitlines()
        types = {line.split()[2] for line in lines if line.startswith("# TYPE")}
        parts = [re.fullmatch(r'((\w+)(?:\{(?:\w+="[^"]*",?)+\})?) (\S+)', line)
                 for line in lines if not line.startswith("#")]
        types |= {line.split()[2] + series for line in lines if line.endswith(" histogram")
                  for series in ("_bucket", "_sum", "_count")}
        assert all(part and part[2] in types for part in parts)
        return {part[1]: float(part[3]) for part in parts}

    refused = 'lgd_requests_total{method="submit",outcome="bad_input"}'
    before = samples().get(refused, 0)
    lgctl.submit("a b c\n")
    refusal("bad_input", daemon.call, "submit", {"text": b"\xff"}, lgctl.model)
    after = samples()
    assert after[refused] == before + 1
    assert after[f'lgd_tokens{{model="{lgctl.model}"}}'] == 3
    assert after["lgd_device_memory_used_bytes"] > 0


def test_the_journal_gets_priorities_and_no_client_can_forge_a_line(start_daemon):
    daemon = start_daemon({"log_level": "debug"}, started=False)
    daemon.log_path.touch()
    stream = daemon.log_path.stat()
    daemon.environment["JOURNAL_STREAM"] = f"{stream.st_dev}:{stream.st_ino}"
    refusal("unknown_name", daemon.start().call, "x\n<0>forged\x1b[2J")
    daemon.stop()
    lines = daemon.log().splitlines()
    assert "<6>ready" in lines and {line[:3] for line in lines} == {"<6>", "<7>"}
    assert "forged" in daemon.log() and "\x1b" not in daemon.log()

    daemon.environment["JOURNAL_STREAM"] = "1:1"
    assert "lgd: ready" in daemon.start().log()
