name: napari-dental
display_name: Dental
categories: [Annotation, Segmentation, Measurement]
contributions:
  commands:
    - id: napari-dental.dock
      title: Caries study
      python_name: napari_dental.widgets.dock:Dock
  widgets:
    - command: napari-dental.dock
      display_name: Caries study
