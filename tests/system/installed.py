"""Runs make, and the programs of an installed copy, for the tests of packaging."""

import contextlib
import json
import os
import subprocess
import tempfile

from harness import BUILD, DEVICE, PATIENCE, ROOT, eventually
from sample import sentences

# The make that runs the tests must not pass its variables or its job server on.
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "LGD_URL", "LGD_MODEL")}


def output_of(*command, env=ENVIRONMENT, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env,
                          timeout=3 * PATIENCE, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def make(*arguments):
    return output_of("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments)


def files_under(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@contextlib.contextmanager
def new_user(programs):
    """An environment in which lgd and lgctl need no flags, and meet no other daemon."""
    with tempfile.TemporaryDirectory(prefix="lgd-test-") as home:
        yield {**ENVIRONMENT, "PATH": f"{programs}:{os.environ['PATH']}", "XDG_STATE_HOME": home,
               "LGD_URL": f"ipc://{home}/lgd.sock"}


def check_main_job(programs):
    """Text goes in, and classes and a parse come out, away from the checkout."""
    with new_user(programs) as environment:
        place = {"env": environment, "cwd": environment["XDG_STATE_HOME"]}

        def lgctl(*arguments, input=None):
            return json.loads(output_of(programs / "lgctl", "--json", *arguments, input=input,
                                        **place))

        with subprocess.Popen([programs / "lgd", "--device", DEVICE], **place) as daemon:
            try:
                eventually(lambda: daemon.poll() is not None or os.path.exists(
                    environment["LGD_URL"].removeprefix("ipc://")))
                lgctl("learn", "--tokenized", "--classes", 3, "-", input=sentences(300))
                classes = {frozenset(each["words"]) for each in lgctl("classes")["classes"]}
                (parse,) = lgctl("parse", "--text", "the cat saw a dog")["sentences"]
            finally:
                daemon.terminate()
    assert daemon.returncode == 0
    assert frozenset(["cat", "dog", "fox", "owl"]) in classes
    assert len(parse["links"]) == 4


def install(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={prefix}")
    return prefix
