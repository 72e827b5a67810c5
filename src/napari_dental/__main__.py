from napari_dental.cli import main

main()
