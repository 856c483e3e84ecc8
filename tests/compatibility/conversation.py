"""Sends recorded requests, and compares the replies. README.md has the notation."""

import base64
import lzma
import math
import shutil
from pathlib import Path
from typing import Any

from harness import Daemon

HERE = Path(__file__).resolve().parent
ANY, EACH = "$any", "$each"
Json = Any


def recorded_file(folder: Path, name: str) -> bytes:
    data = (folder / name).read_bytes()
    return lzma.decompress(data) if name.endswith(".xz") else data


def install_stores(folder: Path, daemon: Daemon) -> None:
    """Leaves the state directory as the recording release would have."""
    (daemon.state / "models").mkdir(parents=True)
    for store in folder.glob("*.sqlite.xz"):
        with lzma.open(store) as source, (daemon.state / "models" / store.stem).open("wb") as copy:
            shutil.copyfileobj(source, copy)


def as_json(value: Any) -> Json:
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    return {"$base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else value


class Conversation:
    def __init__(self, folder: Path, daemon: Daemon) -> None:
        self.folder, self.daemon = folder, daemon
        self.latest: dict[str, Any] = {}

    def fill(self, value: Json) -> Any:
        if not isinstance(value, dict):
            return value
        if "$file" in value:
            return recorded_file(self.folder, value["$file"])
        if "$latest" in value:
            return self.latest[value["$latest"]]
        return {key: self.fill(item) for key, item in value.items()}

    def send(self, request: Json) -> Json:
        """The reply. A `wait` is sent again until its job has ended."""
        while True:
            with self.daemon.wire() as wire:
                reply = wire.exchange(self.fill(request))
            result = reply.get("result", {})
            if request["method"] != "wait" or result.get("state") not in ("queued", "running"):
                self.latest.update(result)
                return as_json(reply)


def differences(recorded: Json, found: Json, place: str = "reply") -> list[str]:
    """Where `found` lacks what was recorded. It may have further keys."""
    if recorded == ANY:
        return []
    if isinstance(recorded, dict) and EACH in recorded and isinstance(found, list) and found:
        recorded = [recorded[EACH]] * len(found)
    if isinstance(recorded, dict) and isinstance(found, dict):
        return [line for key, item in recorded.items()
                for line in (differences(item, found[key], f"{place}.{key}") if key in found
                             else [f"{place}.{key} is missing"])]
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        return [line for index, item in enumerate(recorded)
                for line in differences(item, found[index], f"{place}[{index}]")]
    if isinstance(recorded, float) and isinstance(found, float):
        is_same = math.isclose(recorded, found, rel_tol=1e-6, abs_tol=1e-9)
    else:
        is_same = type(recorded) is type(found) and recorded == found
    return [] if is_same else [f"{place} is {found!r}, not {recorded!r}"]
