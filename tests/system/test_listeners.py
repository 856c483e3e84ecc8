"""Who gets in, and clients that misbehave."""

import contextlib
import grp
import os
import signal
import ssl
import stat
import subprocess

import pytest
from harness import Lgctl, Wire, connect, eventually, request
from sample import batch, free_port, refusal


def certify(folder, name, signer=None, names="DNS:localhost",
            kind=("ec", "-pkeyopt", "ec_paramgen_curve:P-256")):
    """Writes NAME.pem and NAME.key. Without a signer, they are an authority's."""
    use = (["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key", "-addext",
            "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={names}"] if signer
           else ["-addext", "keyUsage=critical,keyCertSign"])
    subprocess.run(["openssl", "req", "-x509", "-newkey", *kind, "-nodes", "-subj", f"/CN={name}",
                    "-keyout", f"{name}.key", "-out", f"{name}.pem", *use],
                   cwd=folder, check=True, capture_output=True)


@pytest.fixture
def keys(tmp_path):
    """An authority with a server and a client, and a foreign one with a stranger."""
    for name, signer in [("ca", None), ("foreign", None), ("server", "ca"), ("client", "ca"),
                         ("stranger", "foreign")]:
        certify(tmp_path, name, signer)
    return tmp_path


@pytest.fixture
def remote(start_daemon, keys):
    """A daemon on every transport, with their addresses in `urls`."""
    daemon = start_daemon(started=False)
    daemon.urls = {"ipc": daemon.url, "tcp": f"tcp://127.0.0.1:{free_port()}",
                   "tls": f"tls+tcp://127.0.0.1:{free_port()}"}
    daemon.configure({"listen": list(daemon.urls.values()), "tls_key": f"{keys}/server.key",
                      "tls_certificate": f"{keys}/server.pem", "tls_client_ca": f"{keys}/ca.pem"})
    return daemon.start()


def secured(keys, name):
    context = ssl.create_default_context(cafile=keys / "ca.pem")
    if name:
        context.load_cert_chain(keys / f"{name}.pem", keys / f"{name}.key")
    return lambda stream: context.wrap_socket(stream, server_hostname="localhost")


def failed_start(daemon, *flags):
    done = subprocess.run([*daemon.command(), *flags], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    return done.stderr


def test_tls_admits_only_certificates_of_our_authority(remote, keys):
    for name in (None, "stranger"):
        with pytest.raises(OSError), Wire(remote.urls["tls"], secured(keys, name)) as wire:
            wire.call("submit", batch("refused\n"))
    with Wire(remote.urls["tls"], secured(keys, "client")) as wire:
        wire.call("submit", batch("let in\n"))
    assert remote.call("status")["tokens"] == 2
    eventually(lambda: "TLS connection" in remote.log())


def reload(daemon, outcome):
    daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: outcome in daemon.log())


def test_sighup_renews_the_certificates_for_the_very_next_client(remote, keys):
    with Wire(remote.urls["tls"], secured(keys, "client")) as earlier:
        for name, signer in [("ca", None), ("server", "ca"), ("client", "ca")]:
            certify(keys, name, signer)
        reload(remote, "reloaded")
        with Wire(remote.urls["tls"], secured(keys, "client")) as later:
            assert later.call("status")["tokens"] == earlier.call("status")["tokens"] == 0

    (keys / "server.key").write_text("half written")
    reload(remote, "stays as it was")
    with Wire(remote.urls["tls"], secured(keys, "client")) as wire:
        assert wire.call("status")["tokens"] == 0


def test_an_ed25519_key_is_named_as_the_cause_at_both_ends(remote, keys):
    certify(keys, "server", "ca", kind=["ed25519"])
    assert "Ed25519" in failed_start(remote, "--check")
    done = Lgctl(remote.urls["tls"], "default").run(
        "--tls-ca", keys / "ca.pem", "--tls-cert", keys / "server.pem", "--tls-key",
        keys / "server.key", "status")
    assert done.returncode != 0 and "Ed25519" in done.stderr


def test_a_certificate_for_an_ip_address_works_or_the_message_says_why(remote, keys):
    certify(keys, "server", "ca", names="IP:127.0.0.1")
    reload(remote, "reloaded")
    done = Lgctl(remote.urls["tls"], "default").run(
        "--tls-ca", keys / "ca.pem", "--tls-cert", keys / "client.pem", "--tls-key",
        keys / "client.key", "status")
    assert done.returncode == 0 or "is an IP address" in done.stderr, done.stderr


def test_lgctl_over_tls_is_let_in_only_when_both_ends_check_out(remote, keys):
    lgctl = remote.lgctl()
    lgctl.url = remote.urls["tls"]

    def submit(server_name="localhost", authority="ca", name="client"):
        own = ["--tls-cert", keys / f"{name}.pem", "--tls-key", keys / f"{name}.key"]
        return lgctl.run("--retry", 0, "--tls-server-name", server_name, "--tls-ca",
                         keys / f"{authority}.pem", *(own if name else []), "submit", "-",
                         input="two words")

    for done, hint in [(submit(server_name="elsewhere"), "server name"),
                       (submit(authority="foreign"), "CA"),
                       (submit(name=None), "client certificate"),
                       (submit(name="stranger"), "client certificate")]:
        assert done.returncode == 5 and hint in done.stderr, done.stderr
    assert submit().returncode == 0
    assert remote.call("status")["tokens"] == 2


def test_tls_does_not_start_without_an_authority_for_clients(start_daemon, keys):
    config = {"listen": f"tls+tcp://127.0.0.1:{free_port()}", "tls_key": f"{keys}/server.key",
              "tls_certificate": f"{keys}/server.pem"}
    assert "tls_client_ca" in failed_start(start_daemon(config, started=False))


def test_clients_that_leave_or_stall_before_the_greeting_stop_no_listener(remote, keys):
    with remote.wire() as patient, contextlib.ExitStack() as silent:
        for url in remote.urls.values():
            silent.enter_context(connect(url))
        for url in list(remote.urls.values()) * 10:
            connect(url).close()
        for _ in range(5):
            secured(keys, "client")(connect(remote.urls["tls"])).close()
        for transport, url in remote.urls.items():
            with Wire(url, *([secured(keys, "client")] if transport == "tls" else [])) as wire:
                assert wire.call("status")["tokens"] == 0
        assert patient.call("status")["tokens"] == 0


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "*", ""])
@pytest.mark.parametrize("setting", ["listen", "listen_read_only"])
def test_plain_tcp_beyond_loopback_takes_a_setting(start_daemon, setting, host):
    """Every start begins with what --check does, and --check binds nothing."""
    daemon = start_daemon({setting: f"tcp://{host}:1"}, started=False)
    assert "allow_plain_tcp" in failed_start(daemon, "--check")
    daemon.configure({setting: f"tcp://{host}:1", "allow_plain_tcp": True})
    subprocess.run([*daemon.command(), "--check"], check=True)


def test_a_read_only_address_refuses_changes(start_daemon):
    url = f"tcp://127.0.0.1:{free_port()}"
    daemon = start_daemon({"listen_read_only": [url]})
    daemon.call("submit", batch("a b\n"))
    with Wire(url) as wire:
        for method, params in [("submit", batch("c d\n" * 99999)), ("drop", None), ("learn", None),
                               ("cancel", {"job": 1}), ("upload", {"upload": "u", "data": b""})]:
            assert "read-only" in refusal("denied", wire.call, method, params)
        assert wire.call("pair", {"left": "a", "right": "b"})["count"] == 1
        assert wire.call("status")["tokens"] == 2


def test_the_socket_admits_its_owner_and_group_unless_told_otherwise(daemon, start_daemon):
    assert stat.S_IMODE((daemon.directory / "lgd.sock").stat().st_mode) == 0o660
    group = grp.getgrgid(os.getgid())
    other = start_daemon({"socket_mode": "0620", "socket_group": group.gr_name})
    status = (other.directory / "lgd.sock").stat()
    assert (stat.S_IMODE(status.st_mode), status.st_gid) == (0o620, group.gr_gid)


def test_a_file_at_the_sockets_path_is_not_deleted(start_daemon):
    daemon = start_daemon(started=False)
    (daemon.directory / "lgd.sock").write_text("precious")
    assert "in the way" in failed_start(daemon)
    assert (daemon.directory / "lgd.sock").read_text() == "precious"


@pytest.mark.parametrize("timeout, method, count", [(1, "describe", 200), (86400, "status", 9999)])
def test_a_client_that_never_reads_is_hung_up_on(start_daemon, timeout, method, count):
    daemon = start_daemon({"send_timeout_seconds": timeout})
    with daemon.wire() as deaf:
        with contextlib.suppress(ConnectionError):
            for _ in range(count):
                deaf.send(request(method))
        assert daemon.call("submit", batch("a b\n"))["tokens"] == 2
        eventually(lambda: "does not read" in daemon.log())
        with pytest.raises(ConnectionError):
            for _ in range(count):
                deaf.receive()
    assert daemon.answers()
