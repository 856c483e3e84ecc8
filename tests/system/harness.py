"""Runs the real lgd and lgctl for the system tests, and speaks the wire protocol directly."""

import itertools
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import msgpack

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LGD_BUILD", ROOT / "build")).resolve()
DEVICE = os.environ.get("LGD_TEST_DEVICE", "auto")
PATIENCE = 300  # seconds: long enough to compile kernels on a busy machine
GREETING = b"\x00SP\x00\x00\x30\x00\x00"


class RequestError(Exception):
    """An error reply."""

    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code = error["code"]
        self.message = error["message"]


def eventually(condition):
    """Waits until the condition gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def request(method, params=None, model=None, id=None):
    fields = {"v": 1, "method": method, "model": model, "id": id, "params": params}
    return {key: value for key, value in fields.items() if value is not None}


def connect(url):
    """A socket to an ipc or tcp address, before any greeting."""
    scheme, address = url.split("://")
    if scheme != "ipc":
        host, port = address.rsplit(":", 1)
        return socket.create_connection((host, int(port)), PATIENCE)
    stream = socket.socket(socket.AF_UNIX)
    stream.settimeout(PATIENCE)
    try:
        stream.connect(address)
    except OSError:
        stream.close()
        raise
    return stream


class Wire:
    """One connection. `wrap` turns its socket into a TLS one."""

    def __init__(self, url, wrap=lambda stream: stream):
        self.prefix = b"\x01" if url.startswith("ipc:") else b""
        self.numbers = itertools.count(0x80000001)
        self.stream = wrap(connect(url))
        try:
            self.stream.sendall(GREETING)
            self.read(len(GREETING))
        except OSError:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.stream.close()

    def read(self, size):
        data = bytearray()
        while len(data) < size:
            part = self.stream.recv(size - len(data))
            if not part:
                raise ConnectionError("the daemon hung up")
            data += part
        return bytes(data)

    def send(self, body):
        """Sends bytes as they are, and anything else as msgpack."""
        if not isinstance(body, bytes):
            body = msgpack.packb(body)
        header = struct.pack(">QI", len(body) + 4, next(self.numbers))
        self.stream.sendall(self.prefix + header + body)

    def receive_tagged(self):
        size, tag = struct.unpack(">QI", self.read(len(self.prefix) + 12)[-12:])
        return tag, msgpack.unpackb(self.read(size - 4))

    def receive(self):
        return self.receive_tagged()[1]

    def exchange(self, body):
        self.send(body)
        return self.receive()

    def call(self, method, params=None, model=None, id=None):
        reply = self.exchange(request(method, params, model, id))
        if not reply["ok"]:
            raise RequestError(reply["error"])
        return reply["result"]


class Lgctl:
    """lgctl, bound to one daemon and model. Calling it runs a command with --json."""

    def __init__(self, url, model):
        self.url = url
        self.model = model

    def command(self, *arguments):
        return [str(BUILD / "lgctl"), "--url", self.url, "--model", self.model,
                *map(str, arguments)]

    def run(self, *arguments, input=None, **options):
        """The finished process, unchecked. `input` is text or bytes; the outputs are text."""
        data = input.encode() if isinstance(input, str) else input or b""
        done = subprocess.run(self.command(*arguments), input=data, capture_output=True,
                              timeout=PATIENCE, **options)
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        return done

    def text(self, *arguments, input=None):
        done = self.run(*arguments, input=input)
        assert done.returncode == 0, f"lgctl {arguments} gave {done.returncode}: {done.stderr}"
        return done.stdout

    def __call__(self, *arguments, input=None):
        return json.loads(self.text("--json", *arguments, input=input))

    def submit(self, text, *flags):
        return self("submit", "--tokenized", *flags, "-", input=text)


class Daemon:
    """An lgd in a directory of its own. It listens on `url` unless `config` has `listen`."""

    def __init__(self, config=None, environment=None):
        # pytest's own directories can be too long for a socket's address.
        self.directory = Path(tempfile.mkdtemp(prefix="lgd-test-"))
        self.url = f"ipc://{self.directory}/lgd.sock"
        self.state = self.directory / "state"
        self.log_path = self.directory / "log"
        self.config_path = self.directory / "lgd.json"
        self.environment = {**os.environ, **(environment or {})}
        self.device = DEVICE
        self.process = None
        self.configure(config or {})

    def configure(self, config):
        self.config_path.write_text(json.dumps({"listen": [self.url], **config}))

    def command(self):
        return [str(BUILD / "lgd"), "--config", str(self.config_path), "--state", str(self.state),
                "--device", self.device]

    def log(self):
        return self.log_path.read_text(errors="replace")

    def spawn(self, **options):
        """The options are Popen's."""
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(self.command(), stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log, env=self.environment, **options)

    def start(self, **options):
        """Returns once the daemon answers."""
        self.spawn(**options)
        eventually(self.answers)
        return self

    def answers(self):
        assert self.process.poll() is None, f"lgd has exited:\n{self.log()}"
        try:
            return self.call("models") is not None
        except OSError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, f"lgd did not stop cleanly:\n{self.log()}"

    def close(self):
        """Stops the daemon if it runs, and removes its files."""
        try:
            if self.process and self.process.poll() is None:
                self.stop()
        finally:
            if self.process:
                self.kill()
            if self.log_path.exists():
                print(self.log())
            shutil.rmtree(self.directory)

    def lgctl(self, model="default"):
        return Lgctl(self.url, model)

    def wire(self):
        return Wire(self.url)

    def call(self, method, params=None, model=None, id=None):
        """A request's result. An error reply raises RequestError."""
        with self.wire() as wire:
            return wire.call(method, params, model, id)

    def wait(self, job):
        """The job's last state, as `wait` gives it."""
        seen = 0
        while True:
            state = self.call("wait", {"job": job, "events_from": seen})
            seen += len(state["events"])
            if state["state"] not in ("queued", "running"):
                return state
