import gc
import hashlib
import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from napari_dental.cli import app
from napari_dental.learning import encoder
from napari_dental.sample import make_sample
from napari_dental.study import Study

settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None
)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests share a process, so that its fixtures are made once.

    A display has one keyboard focus. Unless each process has a display of its own,
    all the tests that open a window therefore share a process too.
    """
    xvfb = config.pluginmanager.get_plugin("xvfb")
    shares_display = xvfb is None or xvfb.xvfb_instance is None
    for item in items:
        opens_window = "qtbot" in item.fixturenames
        group = "window" if opens_window and shares_display else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def _encode_each_picture_once():
    """Many tests make the same photos, and the grader's encoders are slow."""
    encode = encoder.encode
    encoded = {}

    def remembering(picture, region):
        key = hashlib.sha256(picture.tobytes() + region.tobytes()).digest()
        if key not in encoded:
            encoded[key] = encode(picture, region)
        return encoded[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "encode", remembering)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    folder = Path(os.environ.get("NAPARI_DENTAL_DATA", "no such folder"))
    if not folder.is_dir():
        pytest.skip("NAPARI_DENTAL_DATA does not name a folder")
    return folder


@pytest.fixture
def cli():
    """Runs a command and checks its exit status.

    With --json it returns the object, else the result.
    """

    def run(*arguments, status=0):
        result = CliRunner().invoke(
            app, [str(word) for word in arguments], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return (
            json.loads(result.stdout)
            if "--json" in arguments and status < 2
            else result
        )

    return run


@pytest.fixture
def user(make_napari_viewer, qtbot, monkeypatch, tmp_path):
    """Somebody at the real dock, which was opened through the plugin's manifest."""
    from qtpy.QtCore import QSettings
    from user import User

    QSettings.setPath(
        QSettings.Format.IniFormat,
        QSettings.Scope.UserScope,
        str(tmp_path / "settings"),
    )
    if sys.platform == "linux":
        # For the sake of Windows' drivers, napari walks all of memory whenever a layer
        # goes. After a thousand tests, that is an eighth of a test's time.
        young_only = SimpleNamespace(collect=partial(gc.collect, 1))
        monkeypatch.setattr("napari._vispy.canvas.gc", young_only)
    user = User(make_napari_viewer(show=True), qtbot, monkeypatch)
    yield user
    user.dock.tasks.stop()
    vars(user).clear()  # napari checks that nothing still holds its window


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample")).folder


@pytest.fixture
def sample(sample_folder, tmp_path):
    """A copy of the synthetic sample study that the test may change."""
    return Study(shutil.copytree(sample_folder, tmp_path / "sample"))
