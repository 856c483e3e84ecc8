"""A stand-in for lgd on a socket of its own, for replies that a real one cannot be made to give."""

import socket
import struct
import tempfile
import threading
from contextlib import suppress

import msgpack
from harness import Lgctl

GREETING = b"\x00SP\x00\x00\x31\x00\x00"
HANG_UP = object()
SILENCE = object()


def failure(code, message="scripted"):
    return {"v": 1, "ok": False, "error": {"code": code, "message": message}}


class ScriptedDaemon:
    """Gives its replies in turn, and the last for ever: results, failures, HANG_UP or SILENCE.
    A function is called for its reply."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []
        self.directory = tempfile.TemporaryDirectory(prefix="lgd-script-")
        self.lgctl = Lgctl(f"ipc://{self.directory.name}/socket", "scripted")
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(f"{self.directory.name}/socket")
        self.listener.listen()
        self.thread = threading.Thread(target=self.serve, daemon=True)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        self.directory.cleanup()

    def serve(self):
        with suppress(OSError):
            while True:
                stream, _ = self.listener.accept()
                with stream, stream.makefile("rb") as reader, suppress(OSError):
                    stream.sendall(GREETING)
                    reader.read(len(GREETING))
                    while self.answer(stream, reader):
                        pass

    def answer(self, stream, reader):
        header = reader.read(9)
        if len(header) < 9:
            return False
        frame = reader.read(struct.unpack(">Q", header[1:])[0])
        self.requests.append(msgpack.unpackb(frame[4:]))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply() if callable(reply) else reply
        if isinstance(reply, dict):
            body = msgpack.packb(reply if "ok" in reply else {"v": 1, "ok": True, "result": reply})
            stream.sendall(b"\x01" + struct.pack(">Q", len(body) + 4) + frame[:4] + body)
        return reply is not HANG_UP
