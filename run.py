"""Set up everything that napari-dental needs, then run it.

python run.py demo      any napari-dental command, with its arguments
python run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SUPPORTED_PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14))

# What Qt and OpenGL need, by Debian's and Ubuntu's names.
WINDOW = [
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libgl1-mesa-dri",
    "libglib2.0-bin",
    "libglx-mesa0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xfixes0",
    "libxcb-xinerama0",
    "libxkbcommon-x11-0",
]
VIRTUAL_DISPLAY = ["xvfb", "xauth"]


def install_system_packages(packages: list[str]) -> bool:
    """Install the missing ones if that is permitted, or else print how to."""
    if not shutil.which("dpkg-query"):
        say(f"If no window opens, install the equivalents of: {' '.join(packages)}")
        return True
    missing = missing_system_packages(packages)
    if not missing:
        return True

    install = "DEBIAN_FRONTEND=noninteractive apt-get install -y"
    script = f"apt-get update && {install} {' '.join(missing)}"
    if os.geteuid() == 0:
        installed = succeeds("sh", "-c", script)
    elif shutil.which("sudo"):
        installed = succeeds("sudo", "--non-interactive", "sh", "-c", script)
    else:
        installed = False
    if not installed:
        say("Some system packages are missing. Install them with:")
        say(f"\n  sudo sh -c '{script}'\n")
    return installed


def missing_system_packages(packages: list[str]) -> list[str]:
    line_format = "--showformat=${db:Status-Status} ${Package}\n"
    query = ["dpkg-query", "--show", line_format, *packages]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    return [package for package in packages if f"installed {package}" not in lines]


def install_python_packages(extras: str) -> None:
    """Make the environment, unless it was made from this very pyproject.toml."""
    recipe = (HERE / "pyproject.toml").read_bytes() + bytes(HERE)
    checksum = hashlib.sha256(recipe).hexdigest()[:12]
    stamp = ENVIRONMENT / f"installed-{extras}-{checksum}"
    is_usable = environment_runs()
    if is_usable and stamp.exists():
        return
    say("Installing packages; the first time, this takes a few minutes.")
    # One that never finished may be of a Python for which there are no packages.
    has_ever_finished = any(ENVIRONMENT.glob("installed-*"))
    is_running_in_it = Path(sys.prefix) == ENVIRONMENT
    if not (is_usable and has_ever_finished) and not is_running_in_it:
        make_environment()
    if not install_pip():
        sys.exit("This Python cannot install packages; get one from python.org.")
    # An older wheel is better than a newer release that needs a compiler.
    options = ["--quiet", "--prefer-binary", "--editable"]
    if not succeeds(PYTHON, "-m", "pip", "install", *options, f"{HERE}[{extras}]"):
        sys.exit(
            "The packages could not be installed; the reason is above. "
            f"{which_python_to_use()}It is safe to try again."
        )
    stamp.touch()


def environment_runs() -> bool:
    """It stops when the Python that made it is removed."""
    return PYTHON.exists() and succeeds(PYTHON, "-c", "")


def make_environment() -> None:
    """Make an empty environment with this Python, in place of any that is there."""
    venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt")


def which_python_to_use() -> str:
    if sys.version_info[:2] in SUPPORTED_PYTHONS:
        return ""
    return (
        f"This is Python {platform.python_version()}; install Python 3.14 from "
        "python.org (3.13 on an Intel Mac, or on macOS 13). "
    )


def install_pip() -> bool:
    if succeeds(PYTHON, "-m", "ensurepip"):
        return True
    # Debian's own Python leaves pip's installer to a separate package.
    if sys.platform == "linux" and install_system_packages(["python3-venv"]):
        return succeeds(PYTHON, "-m", "ensurepip")
    return False


def succeeds(*command: "str | Path") -> bool:
    """Run a set-up command, keeping standard output clear for ``--json``."""
    return subprocess.call(command, stdout=sys.stderr) == 0


def say(message: str) -> None:
    print(message, file=sys.stderr)


def run_command(arguments: list[str]) -> int:
    if sys.platform == "linux":
        # Without them, everything but the window still works.
        install_system_packages(WINDOW)
    install_python_packages("all")
    return subprocess.call([PYTHON, "-m", "napari_dental", *arguments])


def run_tests(arguments: list[str]) -> int:
    is_linux = sys.platform == "linux"
    if is_linux and not install_system_packages(WINDOW + VIRTUAL_DISPLAY):
        return 1
    install_python_packages("all,train,test")
    # With a test on each core, these libraries' own threads would only wait in a spin.
    one_thread = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
    command = [PYTHON, "-m", "pytest", "-n", "2", *arguments]
    return subprocess.call(command, cwd=HERE, env=one_thread | os.environ)


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] < SUPPORTED_PYTHONS[0]:
        sys.exit(f"napari-dental cannot start. {which_python_to_use()}")
    if arguments[:1] == ["test"]:
        return run_tests(arguments[1:])
    return run_command(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
