"""`make install`, `make deb`, and the manuals and completion that they hold."""

import json
import os
import re
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT
from installed import check_main_job, files_under, install, make, output_of


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory)


def test_the_unpacked_package_is_whole_and_runs_the_main_job(tmp_path):
    package = ROOT / re.search(r"DEB (.*)", make("deb"))[1]
    output_of("dpkg-deb", "--raw-extract", package, tmp_path)
    names = {path.rpartition("/")[2] for path in files_under(tmp_path)}
    assert names >= {"lgd", "lgctl", "lgd.h", "liblgd.so", "liblgd.so.1", "lgd.pc", "lgd.8.gz",
                     "lgctl.1.gz", "lgd.json.5.gz", "lgd.service", "lgd@.service", "lgd.conf",
                     "lgd-spool.timer", "postinst"}
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert "libnng" in depends and "pocl-opencl-icd" in depends.split(", ")
    assert (tmp_path / "DEBIAN/conffiles").read_text() == "/etc/lgd/lgd.json\n"
    output_of(tmp_path / "usr/bin/lgd", "--check", "--config", tmp_path / "etc/lgd/lgd.json")
    check_main_job(tmp_path / "usr/bin")


def test_a_clone_installs_a_copy_that_outlives_it(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    output_of("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), tmp_path / "clone")
    output_of("make", "-C", tmp_path / "clone", f"-j{os.cpu_count()}", "CFLAGS=-O0", "install",
              f"PREFIX={tmp_path}/prefix")
    shutil.rmtree(tmp_path / "clone")
    check_main_job(tmp_path / "prefix/bin")


def test_a_staged_install_names_neither_the_stage_nor_the_checkout(tmp_path):
    stage = tmp_path / "spaced stage"
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/lgd")
    unit = (stage / "opt/lgd/lib/systemd/system/lgd.service").read_text()
    assert "ExecStart=/opt/lgd/bin/lgd --config /opt/lgd/etc/lgd/lgd.json\n" in unit
    for name in files_under(stage):
        assert name.startswith("opt/lgd/")
        content = (stage / name).read_bytes()
        if not content.startswith(b"\x7fELF"):
            assert not re.search(rb"@[A-Z]+@|spaced stage", content), name
    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/lgd")
    assert files_under(stage) == set()


def test_an_edited_configuration_survives_install_and_uninstall(tmp_path):
    make("install", f"DESTDIR={tmp_path}")
    (tmp_path / "etc/lgd/lgd.json").write_text("{}")
    make("install", f"DESTDIR={tmp_path}")
    make("uninstall", f"DESTDIR={tmp_path}")
    assert files_under(tmp_path) == {"etc/lgd/lgd.json"}
    assert (tmp_path / "etc/lgd/lgd.json").read_text() == "{}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_in_the_installed_manual_leads_somewhere(prefix):
    manual = prefix / "share/doc/lgd"
    links = [(page, link) for page in manual.rglob("*.md")
             for link in re.findall(r"\]\(([^):\s]+)\)", page.read_text())]
    assert (manual / "README.md", "proto/README.md") in links

    def is_alive(page, link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    assert [f"{page.relative_to(manual)}: {link}" for page, link in links
            if not is_alive(page, link)] == []


def words_of_page(prefix, name):
    done = subprocess.run(["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rHY=0", "-rLL=300n",
                           prefix / "share/man" / name], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return set(done.stdout.split())


def test_the_man_pages_name_every_command_flag_and_setting(prefix):
    lgctl = json.loads(output_of(BUILD / "lgctl", "help", "--json"))
    names = {command["name"] for command in lgctl["commands"]}
    flags = {flag["flag"] for each in (lgctl, *lgctl["commands"]) for flag in each["flags"]}
    assert names | flags <= words_of_page(prefix, "man1/lgctl.1")
    options, _, settings = output_of(BUILD / "lgd", "--help").partition("Settings")
    flags = set(re.findall(r"--[\w-]+", options))
    keys = set(re.findall(r"^  (\w+)", settings, re.MULTILINE))
    assert "--state" in flags and flags <= words_of_page(prefix, "man8/lgd.8")
    assert "window" in keys and keys <= words_of_page(prefix, "man5/lgd.json.5")


@pytest.mark.parametrize("typed, offered", [
    ("le", ["learn"]),
    ("--model learn sub", ["submit", "substitute"]),
    ("--json learn --cla", ["--classes"]),
    ("learn --mod", ["--model"]),
    ("learn --parser ", ["planar", "mst", "tmfg"]),
    ("learn --parser = t", ["tmfg"]),
    ("export --classes br", ["brown"]),
    ("export brown ", []),
    ("submit --tokenized ", []),
    ("help doc", ["doctor"]),
])
def test_bash_completes_commands_flags_and_choices(prefix, typed, offered):
    script = ('source "$0"; COMP_WORDS=(lgctl "$@"); COMP_CWORD=$#; _lgctl lgctl "${!#}"; '
              'echo "${COMPREPLY[@]}"')
    completion = prefix / "share/bash-completion/completions/lgctl"
    assert output_of("bash", "-c", script, completion, *typed.split(" ")).split() == offered
