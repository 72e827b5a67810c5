"""Runs every benchmark in turn: python benchmarks/everything.py [NAME ...]

docs/benchmarks.md says what they need, and what each one does.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

REOPENED_STUDY = str(Path(tempfile.gettempdir(), "napari-dental-reopening"))
RUNS = {
    "importing": [[]],
    "bench": [[]],
    "clicks": [[]],
    "agreement": [[]],
    "detector": [
        ["accuracy"],
        ["accuracy", "--method", "threshold"],
        ["speed"],
        ["tuning"],
    ],
    "results": [["accuracy", "--cnn"], ["speed"]],
    "smile": [["mouths"], ["speed"], ["accuracy"], ["experiment"]],
    "faces": [[]],
    # Twice, as the second run is the one after a restart.
    "reopening": [[REOPENED_STUDY], [REOPENED_STUDY]],
    "scale": [[]],
    "window": [
        ["--size", size, "--only", "caries"]
        for size in ("600,1,4", "6000,1,4", "60,48,10")
    ]
    + [[]],
}

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or RUNS:
        for words in RUNS[name]:
            print("\n#", title := " ".join([f"{name}.py", *words]), flush=True)
            if subprocess.call(
                [sys.executable, Path(__file__).with_name(f"{name}.py"), *words]
            ):
                failed.append(title)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
