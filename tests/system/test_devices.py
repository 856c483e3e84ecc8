"""Drivers that cannot run lgd, or compute wrongly. tests/faults/bad_driver.c plays them."""

import os
import subprocess

import pytest
from harness import PATIENCE, ROOT


@pytest.fixture(scope="module")
def bad_driver(tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "bad-driver.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=120",
                    "-o", library, ROOT / "tests/faults/bad_driver.c", "-ldl"], check=True)
    return library


@pytest.fixture
def daemon_with(start_daemon, bad_driver):
    def make(flaw, **environment):
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        daemon = start_daemon(started=False, environment={
            "LD_PRELOAD": str(bad_driver), "LGD_DRIVER_FLAW": flaw, "ASAN_OPTIONS": sanitizer,
            **environment})
        daemon.device = "cpu"
        return daemon

    return make


FLAWS = [("language", "it has OpenCL C 1.1, and lgd needs OpenCL C 1.2"),
         ("atomics", "it lacks 64-bit atomics"),
         ("compiler", "it failed the self-test: it scores pairs wrongly")]


@pytest.mark.parametrize("flaw, reason", FLAWS)
def test_a_flawed_device_is_passed_over_and_the_reason_told(daemon_with, flaw, reason):
    daemon = daemon_with(flaw, POCL_DEVICES="basic pthread",
                         LGD_FLAWED_DEVICE="^(pthread|cpu-[^m])")
    daemon.start()
    flawed = [device for device in daemon.call("devices")["devices"] if not device["usable"]]
    assert len(flawed) == 1 and reason in flawed[0]["flaw"] and not flawed[0]["in_use"]
    lgctl = daemon.lgctl()
    assert all(reason in said for said in (daemon.log(), lgctl.text("devices"),
                                           lgctl.text("doctor")))


@pytest.mark.parametrize("flaw, reason", FLAWS)
def test_without_another_device_the_daemon_refuses_to_start(daemon_with, flaw, reason):
    daemon = daemon_with(flaw)
    daemon.spawn()
    assert daemon.process.wait(PATIENCE) == 1
    assert reason in daemon.log() and "ROCm" in daemon.log()


def test_a_pass_is_remembered(start_daemon, tmp_path):
    kernels = os.environ.get("POCL_CACHE_DIR", os.path.expanduser("~/.cache/pocl/kcache"))
    daemon = start_daemon(environment={"XDG_CACHE_HOME": str(tmp_path), "LGD_PROFILE": "1",
                                       "POCL_CACHE_DIR": kernels})
    daemon.stop()
    assert daemon.log().count("collocations.rank") == 1
    daemon.start().stop()
    assert daemon.log().count("collocations.rank") == 1
