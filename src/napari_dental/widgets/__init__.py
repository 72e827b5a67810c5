"""The dock: the only package that imports Qt or napari."""
