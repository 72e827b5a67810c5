"""Real processes, saving into one study."""

import random
import subprocess
import sys
import time

import numpy as np
import pytest
from studies import make_study

from napari_dental.core.outline import Outline
from napari_dental.study import Reading

# Forking from a loaded interpreter makes a hundred kills cheap.
KILLER = """
import itertools, os, signal, sys, time
from napari_dental.study import Reading, Study
study, photo = Study(sys.argv[1]), sys.argv[2]
versions = [Reading.model_validate_json(open(path).read()) for path in sys.argv[3:]]
for delay in sys.stdin:
    if not (saver := os.fork()):
        for version in itertools.cycle(versions):
            stored = study.readings.get("Ana", photo)
            study.readings.save(photo, version, replacing=stored)
    time.sleep(float(delay))
    os.kill(saver, signal.SIGKILL)
    print(os.waitpid(saver, 0)[1], flush=True)
"""

READER = """
import sys, numpy as np
from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.study import Study
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.worklist import Worklist
worklist = Worklist(Study(sys.argv[1]), sys.argv[2])
print(flush=True), input()
for photo in worklist.photos:
    open_reading = OpenReading(worklist, photo)
    for side, verdict in ((2, None), (3, None), (int(sys.argv[3]), "done")):
        lesions = Outline.from_patch(np.ones((side, side), "u1"), 0, 0, photo.shape)
        open_reading.save(Marking(grade=1, lesions=lesions), verdict)
"""
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_hundred_kills_while_saving_leave_the_old_reading_or_the_new(tmp_path):
    study = make_study(tmp_path, photos=1)
    photo, versions, rng = study.cases()[0], [], random.Random(0)
    for grade in (1, 2):
        speckles = Outline.from_array(
            np.random.default_rng(grade).integers(0, 2, photo.shape) * grade
        )
        versions.append(
            Reading(examiner="Ana", status="done", grade=grade, lesions=speckles)
        )
        (tmp_path / f"{grade}.json").write_text(versions[-1].model_dump_json())
    study.readings.save(photo.id, versions[0])

    command = [
        sys.executable,
        "-c",
        KILLER,
        study.folder,
        photo.id,
        tmp_path / "1.json",
        tmp_path / "2.json",
    ]
    found = set()
    with subprocess.Popen(command, **PIPES) as killer:
        for _ in range(100):
            print(rng.uniform(0.005, 0.05), file=killer.stdin, flush=True)
            assert (
                killer.stdout.readline() == "9\n"
            )  # it was still saving when it was killed
            found.add(versions.index(study.readings.get("Ana", photo.id)))
    assert found == {0, 1}
    assert not study.readings.answers().problems


def test_four_processes_reading_at_once_lose_nothing(tmp_path):
    study = make_study(tmp_path, photos=25)
    sides = {"Ana": 10, "Ben": 11, "Cy": 12, "Dee": 13}
    readers = [
        subprocess.Popen(
            [sys.executable, "-c", READER, study.folder, name, str(side)], **PIPES
        )
        for name, side in sides.items()
    ]
    for reader in readers:
        reader.stdout.readline()
    for reader in readers:
        print(file=reader.stdin, flush=True)
    while any(reader.poll() is None for reader in readers):
        assert (
            not study.readings.answers().problems
        )  # an onlooker never meets half a file
        time.sleep(0.02)
    assert [reader.communicate() and reader.returncode for reader in readers] == [0] * 4
    answers = study.readings.answers()
    for photo in study.cases():
        assert {
            name: r.lesions.area**0.5 for name, r in answers.done(photo.id).items()
        } == sides
