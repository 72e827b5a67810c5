import json

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def bring(cli, tmp_path):
    """Writes files into a folder, and imports it or its part `source` as Ana's."""

    def run(files, *options, status=0, source=""):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            _write(path, content)
        arguments = [tmp_path / "study", tmp_path / "in" / source, "--examiner", "Ana"]
        return cli("import", *arguments, *options, status=status)

    return run


def _write(path, content):
    if isinstance(content, np.ndarray):
        Image.fromarray(content).save(path)
    elif isinstance(content, Image.Image):
        content.save(path)
    elif isinstance(content, bytes):
        path.write_bytes(content)
    elif isinstance(content, str):
        path.write_text(content, "utf-8")
    else:
        path.write_text(json.dumps(content), "utf-8")
