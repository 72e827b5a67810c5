"""Set up everything that napari-dental needs, then run it.

python run.py demo      any napari-dental command, with its arguments
python run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt and OpenGL need, by Debian's and Ubuntu's names.
XCB = (
    "cursor0",
    "icccm4",
    "image0",
    "keysyms1",
    "randr0",
    "render-util0",
    "shape0",
    "xfixes0",
    "xinerama0",
)
WINDOW = [
    *(
        "libgl1",
        "libglx-mesa0",
        "libgl1-mesa-dri",
        "libegl1",
        "libdbus-1-3",
        "libglib2.0-bin",
    ),
    *("libfontconfig1", "fonts-dejavu-core", "libxkbcommon-x11-0"),
    *(f"libxcb-{part}" for part in XCB),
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
    if stamp.exists():
        return
    say("Installing packages; the first time, this takes a few minutes.")
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    if not install_pip():
        sys.exit("This Python cannot install packages; get one from python.org.")
    # An older wheel is better than a newer release that needs a compiler.
    options = ["--quiet", "--prefer-binary", "--editable"]
    if not succeeds(PYTHON, "-m", "pip", "install", *options, f"{HERE}[{extras}]"):
        sys.exit("The packages could not be installed; the reason is above.")
    stamp.touch()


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
    virtual_display = []
    if sys.platform == "linux":
        if not install_system_packages(WINDOW + VIRTUAL_DISPLAY):
            return 1
        if shutil.which("xvfb-run"):
            virtual_display = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24"]
    install_python_packages("all,train,test")
    pytest = [PYTHON, "-m", "pytest", "-n", "2", *arguments]
    return subprocess.call([*virtual_display, *pytest], cwd=HERE)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("napari-dental needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        return run_tests(arguments[1:])
    return run_command(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
