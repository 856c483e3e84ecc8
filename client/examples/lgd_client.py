"""A small client of lgd, with nothing but a socket and msgpack: see proto/README.md.

As a program it submits a text file, waits for `learn`, and asks for a pair and a parse:

    python3 lgd_client.py FILE LEFT RIGHT

It follows $LGD_URL and $LGD_MODEL. For `tls+tcp`, give Client an ssl.SSLContext.
"""

import contextlib
import os
import socket
import ssl
import struct
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgpack  # type: ignore

Map = dict[str, Any]
OUR_GREETING = bytes.fromhex("00 53 50 00 00 30 00 00")
THEIR_GREETING = bytes.fromhex("00 53 50 00 00 31 00 00")
TAG_BIT = 1 << 31


class LgdError(Exception):
    """An error reply, or a job that failed."""

    def __init__(self, error: Map) -> None:
        super().__init__(f"{error['code']}: {error['message']}")
        self.code: str = error["code"]


def default_url() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    own = f"{runtime}/lgd/lgd.sock" if runtime else f"/tmp/lgd-{os.geteuid()}/lgd.sock"
    # Anyone can make a directory in /tmp.
    is_ours = os.path.exists(own) and os.lstat(os.path.dirname(own)).st_uid == os.geteuid()
    return os.environ.get("LGD_URL") or f"ipc://{own if is_ours else '/run/lgd/lgd.sock'}"


class Client:
    """A connection to one model. It rides out `busy` and restarts for `patience` seconds."""

    def __init__(self, url: str | None = None, model: str = "default",
                 tls: ssl.SSLContext | None = None, patience: float = 60) -> None:
        self.url = url or default_url()
        self.model = model
        self.tls = tls
        self.patience = patience
        self._prefix = b"\x01" if self.url.startswith("ipc://") else b""
        self._sent = 0
        self._connect()

    def close(self) -> None:
        self._stream.close()

    def call(self, method: str, params: Map | None = None, request_id: str | None = None) -> Map:
        """A method's result. A change or a job needs a `request_id`, to be safe to send again."""
        body = msgpack.packb(
            {"v": 1, "method": method, "model": self.model, "id": request_id, "params": params})
        deadline = None
        while True:
            try:
                return self._exchange(body)
            except (OSError, LgdError) as error:
                if isinstance(error, OSError):
                    self.close()
                elif error.code != "busy":
                    raise
                deadline = deadline or time.monotonic() + self.patience
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.1)

    def submit(self, text: str, tokenized: bool = False) -> Map:
        """Adds whole sentences, under 64 MiB. They are durable when this returns."""
        params = {"text": text.encode(), "tokenized": tokenized}
        return self.call("submit", params, str(uuid.uuid4()))

    def run(self, method: str, params: Map | None = None,
            on_event: Callable[[Map], object] = lambda event: None) -> Map:
        """Starts a job and gives its result. If a restart forgets the job, asks for it again."""
        request_id = str(uuid.uuid4())
        state = None
        while state is None:
            state = self._wait(self.call(method, params, request_id)["job"], on_event)
        if state["state"] != "done":
            raise LgdError(state["error"])
        return dict(state["result"])

    def _wait(self, job: int, on_event: Callable[[Map], object]) -> Map | None:
        seen = 0
        while True:
            try:
                state = self.call("wait", {"job": job, "events_from": seen})
            except LgdError as error:
                if error.code == "unknown_name":
                    return None
                raise
            for event in state["events"]:
                on_event(event)
            seen += len(state["events"])
            if state["state"] in ("done", "failed", "cancelled"):
                return state

    def _connect(self) -> None:
        if self._prefix:
            self._stream = socket.socket(socket.AF_UNIX)
            self._stream.connect(self.url.removeprefix("ipc://"))
        else:
            address = urlsplit(self.url)
            self._stream = socket.create_connection((address.hostname, address.port or 0))
            if address.scheme.startswith("tls+"):
                context = self.tls or ssl.create_default_context()
                self._stream = context.wrap_socket(self._stream, server_hostname=address.hostname)
        self._stream.sendall(OUR_GREETING)
        if self._read(len(THEIR_GREETING)) != THEIR_GREETING:
            raise ConnectionError(f"{self.url} is not lgd")

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            part = self._stream.recv(min(size - len(data), 1 << 20))
            if not part:
                raise ConnectionError(f"{self.url} hung up")
            data += part
        return bytes(data)

    def _exchange(self, body: bytes) -> Map:
        if self._stream.fileno() < 0:
            self._connect()
        self._sent += 1
        tag, answered = TAG_BIT | self._sent % TAG_BIT, None
        self._stream.sendall(self._prefix + struct.pack(">QI", 4 + len(body), tag) + body)
        # The reply to a call that was interrupted may come first.
        while answered != tag:
            length, answered = struct.unpack(">QI", self._read(len(self._prefix) + 12)[-12:])
            reply = msgpack.unpackb(self._read(length - 4))
        if not reply["ok"]:
            raise LgdError(reply["error"])
        return dict(reply["result"])


def main(path: str, left: str, right: str) -> None:
    with contextlib.closing(Client(model=os.environ.get("LGD_MODEL") or "default")) as client:
        print(f"submitted {client.submit(Path(path).read_text('utf-8'))['tokens']} tokens")
        learned = client.run("learn", on_event=lambda event: print(f"round {event['round']}"))
        print(f"learned {learned['classes']} classes")
        print(f"{left} {right}: {client.call('pair', {'left': left, 'right': right})['count']}")
        parse = client.call("parse", {"text": f"{left} {right}"})["sentences"][0]
        print(f"classes {parse['classes']}, links {parse['links']}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(f"usage: {sys.argv[0]} FILE LEFT RIGHT")
    try:
        main(*sys.argv[1:])
    except (OSError, UnicodeError, LgdError) as failure:
        sys.exit(f"{sys.argv[0]}: {failure}")
