"""The installed and the packaged library export only their API, and link through pkg-config."""
import math
import os
import re
import shlex

import pytest

from commands import run_command
from harness import ROOT

CC = shlex.split(os.environ.get("CC", "cc"))
CXX = shlex.split(os.environ.get("CXX", "c++"))
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


class InstalledLibrary:
    def __init__(self, root, sysroot):
        (pc_file,) = root.rglob("relocd.pc")
        (self.header,) = root.rglob("relocd.h")
        self.directory = pc_file.parent.parent
        self.variables = {"PKG_CONFIG_LIBDIR": pc_file.parent, "PKG_CONFIG_SYSROOT_DIR": sysroot}

    def get_flags(self, *options):
        return shlex.split(run_command("pkg-config", *options, "relocd", **self.variables))

    def run_program(self, program):
        return run_command(program, LD_LIBRARY_PATH=self.directory)


@pytest.fixture(params=["library", "package"])
def library(request, installation):
    root = installation / request.param
    return InstalledLibrary(root, sysroot=root if request.param == "package" else "")


def list_needed_libraries(elf_file):
    return set(re.findall(r"NEEDED +(\S+)", run_command("objdump", "-p", elf_file)))


@pytest.mark.parametrize("name, scope", [("librelocd.so", "-D"), ("librelocd.a", "-g")])
def test_the_exported_symbols_are_the_functions_of_the_header(library, name, scope):
    code = re.sub(r"//.*", "", library.header.read_text())
    declared = set(re.findall(r"\b(relocd_\w+)\(", code))
    assert "relocd_localize" in declared
    symbols = run_command("nm", scope, "--defined-only", "--format=just-symbols",
                          library.directory / name)
    assert set(symbols.split()) == declared


def test_the_shared_library_needs_only_libc_and_libm(library):
    assert list_needed_libraries(library.directory / "librelocd.so") == {"libc.so.6", "libm.so.6"}


@pytest.mark.parametrize("compiler", [
    [*CC, "-x", "c", "-std=c23"],
    [*CXX, "-x", "c++", "-std=c++17"],
    [*CXX, "-x", "c++", "-std=c++23"],
], ids=lambda compiler: compiler[-1])
def test_the_header_compiles_alone_and_links(library, compiler, tmp_path):
    source = "#include <relocd.h>\nint main() { return relocd_wrap_angle(4) < 0 ? 0 : 1; }\n"
    run_command(*compiler, *WARNINGS, "-", *library.get_flags("--cflags", "--libs"),
                "-o", tmp_path / "program", stdin=source)
    library.run_program(tmp_path / "program")


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_the_example_localizes_and_tracks(library, is_static, tmp_path):
    program = tmp_path / "localize"
    flags = (["-static", *library.get_flags("--static", "--cflags", "--libs")] if is_static
             else library.get_flags("--cflags", "--libs"))
    run_command(*CC, "-std=c23", *WARNINGS, ROOT / "examples/c/localize.c", *flags, "-o", program)
    expected_libraries = set() if is_static else {"librelocd.so.0", "libc.so.6"}
    assert list_needed_libraries(program) == expected_libraries

    lines = library.run_program(program).splitlines()
    assert [line.split(":")[0] for line in lines] == ["global"] + [f"step {i}" for i in range(1, 6)]
    for step, line in enumerate(lines):
        match = re.fullmatch(r".*: localized at x=(\S+) y=(\S+) theta=(\S+)", line)
        assert match, line
        x, y, theta = map(float, match.groups())
        expected_position = (2 + 0.4 * step * math.cos(0.3), 1.5 + 0.4 * step * math.sin(0.3))
        assert math.dist((x, y), expected_position) < 0.1, line
        assert theta == pytest.approx(0.3, abs=0.03), line
