"""The clients in client/examples, against a real daemon."""

import contextlib
import importlib.util
import json
import subprocess
import sys

import pytest
from harness import ROOT
from installed import ENVIRONMENT, install, output_of
from sample import free_port, sentences

EXAMPLES = ROOT / "client/examples"
TEXT = sentences(300)

specification = importlib.util.spec_from_file_location("lgd_client", EXAMPLES / "lgd_client.py")
lgd_client = importlib.util.module_from_spec(specification)
specification.loader.exec_module(lgd_client)


def test_the_c_example_builds_against_the_installed_library_and_learns(lgctl, tmp_path_factory):
    prefix = install(tmp_path_factory)
    environment = {**ENVIRONMENT, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
                   "LD_LIBRARY_PATH": f"{prefix}/lib", "LGD_URL": lgctl.url}
    flags = output_of("pkg-config", "--cflags", "--libs", "lgd", env=environment).split()
    flags += ["-fsanitize=address,undefined"] * ("SANITIZE" in environment)
    output_of("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror",
              prefix / "share/doc/lgd/client/examples/learn.c", *flags, "-o", prefix / "learn")
    submitted, learned, classes = output_of(prefix / "learn", lgctl.model, input=TEXT,
                                            env=environment).splitlines()
    assert submitted == "submitted 1500 tokens"
    assert learned == f"learned {lgctl('status')['classes']} classes"
    assert json.loads(classes) == lgctl("classes", "--words", 5)

    done = subprocess.run([prefix / "learn", lgctl.model], input=b"\xff\n", capture_output=True,
                          env=environment)
    assert done.returncode == 1 and b"bad_input" in done.stderr


def test_the_python_example_submits_waits_and_queries(lgctl, tmp_path):
    (tmp_path / "text").write_text(TEXT.replace("\n", ".\n\n"))
    environment = {**ENVIRONMENT, "LGD_URL": lgctl.url, "LGD_MODEL": lgctl.model}
    lines = output_of(sys.executable, EXAMPLES / "lgd_client.py", tmp_path / "text", "the", "cat",
                      env=environment).splitlines()
    assert lines[:2] == ["submitted 1800 tokens", "round 1"]
    assert lines[-2] == f"the cat: {lgctl('pair', 'the', 'cat')['count']}"
    assert lines[-1].endswith("links [[1, 2]]")


def test_the_python_client_speaks_tcp_reports_errors_and_rides_out_a_restart(start_daemon):
    tcp = f"tcp://127.0.0.1:{free_port()}"
    daemon = start_daemon(started=False)
    daemon.configure({"listen": [daemon.url, tcp]})
    daemon.start()
    with contextlib.closing(lgd_client.Client(tcp)) as client:
        with pytest.raises(lgd_client.LgdError, match="not_ready"):
            client.run("learn")
        client.submit(TEXT, tokenized=True)
        restarts = []

        def restart_once(event):
            if not restarts:
                restarts.append(event)
                daemon.kill()
                daemon.start()

        assert client.run("learn", {"classes": 3}, restart_once)["classes"] == 3
        assert restarts and client.call("status")["tokens"] == 1500
        with pytest.raises(lgd_client.LgdError, match="unknown_name"):
            client.call("class", {"word": "unicorn"})
