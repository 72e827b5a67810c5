"""The verbs that `napari_dental` exports. Each is a thin caller of the packages."""
