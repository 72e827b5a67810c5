"""Every step of a study by command and by library call, at several sizes.

python benchmarks/scale.py [--only commands|library] [PHOTOS,MEGAPIXELS,EXAMINERS ...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from enlarged import FIRST, material, simulate
from measure import command

from napari_dental import Study

SIZES = ["60,1,4", "600,1,4", "6000,1,4", "60,12,4", "60,48,4", "60,1,2", "60,1,10"]


def commands(source, work, examiners):
    steps = {
        "new": [
            source / "photos",
            "--table",
            source / "table.csv",
            "--scale",
            "merged",
        ],
        "import": [source / "masks", "--examiner", FIRST],
        "status": [],
        "agreement": [],
        "consensus": [],
        "detect": [],
        "evaluate": [],
        "features": [work / "features.xlsx"],
        "train": [],
        "report": [work / "report.html"],
        "export": [work / "masks", "--of", "reference"],
        "pack": [work / "photos.dentalpack"],
    }
    taken = {}
    for name, words in steps.items():
        taken[name] = str(command(name, work / "study", *words))
        if name == "import":
            simulate(Study(work / "study"), examiners)
    return taken


def library(source, work, examiners):
    """As one script would: the imports are paid once, and not counted."""
    from napari_dental.agreement.analysis import analyse
    from napari_dental.agreement.reference import references
    from napari_dental.caries.batch import detect_study
    from napari_dental.caries.evaluation import evaluate
    from napari_dental.caries.features import features_of
    from napari_dental.formats.export import export_markings
    from napari_dental.formats.photo_import import new_study
    from napari_dental.formats.reading_import import plan_import
    from napari_dental.formats.tables import write_tables
    from napari_dental.learning.training import train
    from napari_dental.report.findings import gather
    from napari_dental.report.page import write_report
    from napari_dental.study import Protocol
    from napari_dental.study.overview import overview
    from napari_dental.study.packs import pack_photos

    began = time.perf_counter()
    study, _ = new_study(
        work / "study",
        source / "photos",
        source / "table.csv",
        Protocol(scale="merged"),
    )
    taken = {"new": time.perf_counter() - began}
    steps = {
        "import": lambda: plan_import(
            study, source / "masks", FIRST, 1, {}
        ).carry_out(),
        "status": lambda: overview(study),
        "agreement": lambda: analyse(study),
        "consensus": lambda: references(study),
        "detect": lambda: detect_study(study),
        "evaluate": lambda: evaluate(study).as_json(),
        "features": lambda: write_tables(
            work / "features.xlsx", features_of(study).tables()
        ),
        "train": lambda: train(evaluate(study)),
        "report": lambda: write_report(gather(study), work / "report.html"),
        "export": lambda: export_markings(
            study, references(study).by_photo, study.scale, work / "masks", "masks", {}
        ),
        "pack": lambda: pack_photos(study, work / "photos.dentalpack"),
    }
    for name, step in steps.items():
        began = time.perf_counter()
        step()
        taken[name] = time.perf_counter() - began
        if name == "import":
            simulate(study, examiners)
    return {name: f"{seconds:.2f} s" for name, seconds in taken.items()}


def start_up():
    for title, words in (
        ("Python alone", ["-c", ""]),
        ("--help", ["-m", "napari_dental", "--help"]),
    ):
        line = [sys.executable, *words]
        times = timeit.repeat(
            lambda line=line: subprocess.check_output(line), number=1, repeat=5
        )
        print(f"{title}: {sorted(times)[2]:.2f} s, the median of five")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--only", choices=["commands", "library"])
    asked = parser.parse_args()
    start_up()
    for interface in (
        each for each in (commands, library) if asked.only in (None, each.__name__)
    ):
        columns = {}
        for size in asked.sizes:
            photos, megapixels, examiners = map(int, size.split(","))
            # A process for each size, so that none inherits another's caches.
            with (
                tempfile.TemporaryDirectory() as work,
                ProcessPoolExecutor(1, get_context("spawn")) as fresh,
            ):
                run = fresh.submit(
                    interface, material(photos, megapixels), Path(work), examiners
                )
                columns[size] = run.result()
        print(f"\n{interface.__name__}, by photos,megapixels,examiners", flush=True)
        print(pd.DataFrame(columns).to_string(), flush=True)
