"""Includes run one way, and each library is called from one part of the daemon."""

import graphlib
import re
import subprocess

import pytest
from harness import BUILD, ROOT

PROTO = {"proto", "proto/methods", "proto/wire"}
SHARED = {"daemon/base", "kernels", *PROTO}
PARTS = {"daemon/learn", "daemon/store", "daemon/text", *SHARED}
MAY_INCLUDE = {
    "daemon": {"daemon/server", "daemon/server/net", *SHARED},
    "daemon/server": {"daemon/server/net", "daemon/methods", "daemon/engine", "daemon/settings",
                      *SHARED},
    "daemon/server/net": {"daemon/settings", *SHARED},
    "daemon/methods": {"daemon/engine", *PARTS},
    "daemon/engine": PARTS,
    "daemon/settings": SHARED,
    "daemon/learn": {"daemon/device", "daemon/text", *SHARED},
    "daemon/device": SHARED,
    "daemon/store": SHARED,
    "daemon/text": SHARED,
    "daemon/base": SHARED,
    "client": {"client/lib", *PROTO},
    "client/lib": PROTO,
    "proto": PROTO,
    "proto/methods": {"proto/wire"},
    "proto/wire": {"proto/methods"},
    "kernels": set(),
}


def layer_of(path):
    return max((layer for layer in MAY_INCLUDE if path.startswith(f"{layer}/")), key=len,
               default=path)


def sources(pattern):
    return [str(path.relative_to(ROOT)) for top in ("daemon", "client", "proto", "kernels")
            for path in (ROOT / top).rglob(pattern) if path.parent.name != "examples"]


def test_includes_run_one_way():
    includes = [(source, header)
                for source in sources("*.[ch]") + sources("*.cl")
                for header in re.findall(r'^#include "(.*)"', (ROOT / source).read_text(), re.M)]
    assert ("daemon/main.c", "daemon/server/server.h") in includes
    assert [(source, header) for source, header in includes if ".." in header
            or layer_of(header) not in {layer_of(source), *MAY_INCLUDE[layer_of(source)]}] == []


@pytest.mark.parametrize("symbol, callers", [
    ("cl[A-Z]", {"daemon/device"}),
    ("sqlite3_", {"daemon/store"}),
    ("uv_", {"daemon/server", "daemon/server/net"}),
    ("nng_", {"daemon/server/net", "client/lib"}),
])
def test_a_library_is_called_from_its_own_layer_only(symbol, callers):
    objects = [source.removesuffix(".c") + ".o" for source in sources("*.c")]
    needs = subprocess.check_output(["nm", "--undefined-only", "--print-file-name", *objects],
                                    cwd=BUILD / "objects", text=True)
    assert set(map(layer_of, re.findall(rf"^(\S+): +U {symbol}", needs, re.M))) == callers


def symbols(folder, flag):
    """Each object file's symbols of one kind."""
    objects = [source.removesuffix(".c") + ".o" for source in sources("*.c")
               if source.startswith(folder)]
    listing = subprocess.check_output(["nm", flag, "--extern-only", "--print-file-name", *objects],
                                      cwd=BUILD / "objects", text=True)
    return re.findall(r"^(\S+?):.* (\S+)$", listing, re.M)


def test_the_servers_files_call_each_other_one_way():
    homes = {symbol: file for file, symbol in symbols("daemon/server", "--defined-only")}
    calls = graphlib.TopologicalSorter()
    for file, symbol in symbols("daemon/server", "--undefined-only"):
        if symbol in homes:
            calls.add(file, homes[symbol])
    assert list(calls.static_order())[-1] == "daemon/server/server.o"
