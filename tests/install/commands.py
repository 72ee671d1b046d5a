"""Subprocess and file helpers of the installation tests."""
import subprocess

from harness import environment


def run_command(*command, cwd=None, stdin=None, **variables):
    """Returns the standard output of `command`, with `variables` added to its environment."""
    # The outer make's flags and job server are not a new user's.
    inherited = {k: v for k, v in environment().items() if not k.startswith(("MAKE", "MFLAGS"))}
    result = subprocess.run(command, cwd=cwd, env=inherited | variables, input=stdin,
                            capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def list_files(directory):
    """Returns the relative paths of all files and symbolic links, including dangling ones."""
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}
