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
    """Install those that are missing if that is permitted, or else print the command that does."""
    if not shutil.which("dpkg-query"):
        print(
            "If no window opens, install your system's equivalents of:",
            *packages,
            file=sys.stderr,
        )
        return True
    query = [
        "dpkg-query",
        "--show",
        "--showformat=${db:Status-Status} ${Package}\n",
        *packages,
    ]
    found = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    if not (
        missing := [
            package for package in packages if f"installed {package}" not in found
        ]
    ):
        return True
    script = f"apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y {' '.join(missing)}"
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if (not as_root or shutil.which("sudo")) and not call(*as_root, "sh", "-c", script):
        return True
    print(
        f"Some system packages are missing. Install them with:\n\n  sudo sh -c '{script}'\n",
        file=sys.stderr,
    )
    return False


def install_python_packages(extras: str) -> None:
    """Make the environment, unless it was made from this very pyproject.toml."""
    recipe = hashlib.sha256(
        (HERE / "pyproject.toml").read_bytes() + bytes(HERE)
    ).hexdigest()[:12]
    if (stamp := ENVIRONMENT / f"installed-{extras}-{recipe}").exists():
        return
    print(
        "Installing packages; the first time, this takes a few minutes.",
        file=sys.stderr,
    )
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    if call(PYTHON, "-m", "ensurepip") and not (
        sys.platform == "linux" and install_venv_support()
    ):
        sys.exit("This Python cannot install packages; get one from python.org.")
    # An older wheel is better than a newer release that needs a compiler.
    if call(
        PYTHON,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--prefer-binary",
        "--editable",
        f"{HERE}[{extras}]",
    ):
        sys.exit("The packages could not be installed; the reason is above.")
    stamp.touch()


def install_venv_support() -> bool:
    """Debian's own Python leaves pip's installer to a separate package."""
    return install_system_packages(["python3-venv"]) and not call(
        PYTHON, "-m", "ensurepip"
    )


def call(*command: "str | Path") -> int:
    """Run a set-up command, keeping standard output clear for ``--json``."""
    return subprocess.call(command, stdout=sys.stderr)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("napari-dental needs Python 3.11 or later.")
    linux = sys.platform == "linux"
    if arguments[:1] != ["test"]:
        if linux:
            install_system_packages(
                WINDOW
            )  # without them, everything but the window still works
        install_python_packages("all")
        return subprocess.call([PYTHON, "-m", "napari_dental", *arguments])
    if linux and not install_system_packages(WINDOW + VIRTUAL_DISPLAY):
        return 1
    install_python_packages("all,train,test")
    screen = (
        ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24"]
        if shutil.which("xvfb-run") and linux
        else []
    )
    return subprocess.call(
        [*screen, PYTHON, "-m", "pytest", "-n", "2", *arguments[1:]], cwd=HERE
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
