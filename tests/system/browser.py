"""Headless Chromium, driven over its DevTools pipe, with no way to the network."""

import itertools
import json
import os
import shutil
import socket
import subprocess

from harness import PATIENCE, eventually

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]


def find_chromium():
    names = (os.environ.get("LGD_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


class Browser:
    def __init__(self, profile):
        self.pipe, theirs = socket.socketpair()
        self.pipe.settimeout(PATIENCE)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        with theirs:
            # Chromium reads descriptor 3 and writes 4.
            self.process = subprocess.Popen(
                ["sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null', "sh", find_chromium(), *FLAGS,
                 *as_root, f"--user-data-dir={profile}"], stdin=theirs, stderr=subprocess.DEVNULL)
        self.numbers = itertools.count(1)
        self.unread = b""
        self.events = []
        self.session = {}

    def close(self):
        self.pipe.close()
        self.process.terminate()
        self.process.wait()

    def call(self, method, **params):
        number = next(self.numbers)
        request = {"id": number, "method": method, "params": params, **self.session}
        self.pipe.sendall(json.dumps(request).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                part = self.pipe.recv(1 << 20)
                assert part, "Chromium has exited"
                self.unread += part
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get("id") == number:
                assert "error" not in message, message
                return message["result"]
            self.events.append(message)

    def open(self, path):
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        eventually(lambda: self("location.protocol + document.readyState") == "file:complete")

    def __call__(self, expression):
        """A JavaScript expression's value in the page."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]
