import shutil

import pytest

from commands import run_command
from harness import ROOT


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """The directory in which a clone of the last commit was installed and packaged.

    The clone is deleted, so that nothing can depend on it.
    """
    directory = tmp_path_factory.mktemp("install")
    clone = directory / "clone"
    run_command("git", "clone", "--quiet", ROOT.as_uri(), clone)
    for arguments in [
        ["install-library", f"PREFIX={directory}/library"],
        ["install", f"DESTDIR={directory}/staged files", "PREFIX=/opt/relocd"],
        ["install", f"PREFIX={directory}/uninstalled"],
        ["uninstall", f"PREFIX={directory}/uninstalled"],
        ["deb"],
    ]:
        run_command("make", *arguments, cwd=clone)
    for package in (clone / "build").glob("*.deb"):
        run_command("dpkg-deb", "--extract", package, directory / "package")
        shutil.move(package, directory)
    shutil.rmtree(clone)
    return directory
