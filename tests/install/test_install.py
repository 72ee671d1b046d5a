"""The installed and the packaged service need no checkout."""
import json
import math
import re

import pytest

import harness
from commands import list_files, run_command
from harness import ROOT, Service


def test_install_honours_prefix_and_destdir(installation):
    unit = "opt/relocd/lib/systemd/system/relocd.service"
    staged = installation / "staged files"
    version = run_command(staged / "opt/relocd/bin/relocd", "--version").split()[-1]
    assert list_files(staged) == {unit} | {f"opt/relocd/{path}" for path in [
        "bin/relocd", "share/man/man1/relocd.1", "include/relocd.h", "lib/librelocd.a",
        "lib/librelocd.so", "lib/librelocd.so.0", f"lib/librelocd.so.{version}",
        "lib/pkgconfig/relocd.pc"]}
    assert "\nExecStart=/opt/relocd/bin/relocd\n" in (staged / unit).read_text()
    assert "\nlibdir=/opt/relocd/lib\n" in (
        staged / "opt/relocd/lib/pkgconfig/relocd.pc").read_text()


def test_uninstall_leaves_no_file(installation):
    assert (installation / "uninstalled/bin").is_dir()
    assert list_files(installation / "uninstalled") == set()


@pytest.mark.parametrize("program", ["staged files/opt/relocd/bin", "package/usr/bin"])
def test_the_service_localizes_outside_the_checkout(installation, program, monkeypatch, tmp_path):
    monkeypatch.setattr(harness, "BINARY", installation / program / "relocd")
    service = Service("--examples", cwd=tmp_path)
    try:
        scan = service.post("/v1/simulate", {"map": "warehouse", "pose": [15.5, 17, -0.6]}).json
        found = service.post("/v1/localize",
                             {"map": "warehouse", "perception": scan["perception"]}).json
        assert found["status"] == "localized"
        assert math.dist([found["pose"]["x"], found["pose"]["y"]], [15.5, 17]) < 0.1

        manual = (ROOT / "docker/packaging/relocd.1").read_text().replace("\\-", "-")
        example = json.loads(manual.split("\\(aq")[1])
        assert service.post("/v1/localize", example).json["status"] == "localized"
    finally:
        service.stop()


def test_the_manual_page_has_every_option(installation):
    manual = run_command("zcat", installation / "package/usr/share/man/man1/relocd.1.gz")
    manual = manual.replace("\\-", "-")
    usage = run_command(installation / "package/usr/bin/relocd", "--help")
    assert set(re.findall(r"--[a-z-]+", manual)) == set(re.findall(r"--[a-z-]+", usage))


def test_lintian_finds_nothing(installation):
    packages = sorted(installation.glob("*.deb"))
    assert [path.name.split("_")[0] for path in packages] == [
        "librelocd-dev", "librelocd0", "relocd"]
    assert run_command("lintian", "--fail-on", "error,warning", *packages) == ""
