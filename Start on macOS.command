#!/bin/sh
# Double-click to open napari-dental. The first time, it installs itself into this folder.
cd "$(dirname "$0")" || exit
for python in python3.12 python3.11 python3; do
    "$python" -c "" 2>/dev/null && exec "$python" run.py open
done
echo "napari-dental needs Python 3.12 from python.org."
exit 1
