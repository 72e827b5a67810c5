"""Adding 600 12-megapixel JPEGs, decoding one, and refusing one past the limit, beside
the usual ways.

The photos are generated once into the system's temporary folder (2 GB); ``--prepare``
does only that.
"""

import io
import shutil
import struct
import sys
import tempfile
import timeit
import zlib
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from measure import command
from PIL import ExifTags, Image, ImageCms, ImageOps

from napari_dental.imaging import read_photo

PHOTOS, SAMPLE = 600, 20
CACHE = Path(tempfile.gettempdir()) / "napari-dental-importing"
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def display_p3():
    """The sRGB profile with the primaries that iPhones use."""
    data = bytearray(SRGB.tobytes())
    primaries = [
        (0.5151, 0.2412, -0.0011),
        (0.2920, 0.6922, 0.0419),
        (0.1571, 0.0666, 0.7841),
    ]
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries, strict=True):
        (offset,) = struct.unpack_from(">I", data, data.index(tag, 128) + 4)
        struct.pack_into(
            ">3i", data, offset + 8, *(round(value * 65536) for value in xyz)
        )
    return bytes(data)


def prepare():
    random = np.random.default_rng(0)
    grain = random.integers(0, 20, (3024, 4032, 3), np.uint8)

    def new_picture():
        coarse = random.integers(0, 240, (60, 80, 3), np.uint8)
        smooth = cv2.resize(coarse, (4032, 3024), interpolation=cv2.INTER_CUBIC)
        return Image.fromarray(cv2.add(smooth, grain))

    def save_as_iphone(image, path):
        exif = image.getexif()
        exif[ExifTags.Base.Orientation] = 6
        image.save(path, quality=92, exif=exif, icc_profile=display_p3())

    (CACHE / "photos").mkdir(parents=True, exist_ok=True)
    image = new_picture()
    image.save(CACHE / "plain.jpg", quality=92)
    save_as_iphone(image, CACHE / "iphone.jpg")
    for number in range(PHOTOS):  # each its own, as a study skips a picture that it has
        save_as_iphone(new_picture(), CACHE / f"photos/IMG_{number:04}.jpg")
    Image.new("RGB", (1, 1)).save(file := io.BytesIO(), "PNG")
    vast = bytearray(file.getvalue())
    struct.pack_into(">II", vast, 16, 20_000, 20_000)
    struct.pack_into(">I", vast, 29, zlib.crc32(vast[12:29]))
    (CACHE / "vast.png").write_bytes(vast)


def new_study(photos, status):
    with tempfile.TemporaryDirectory() as folder:
        run = command("new", folder, photos, status=status)
    assert status or run.answer["added"] == PHOTOS
    return run


def with_pillow(path):
    with Image.open(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if profile := image.info.get("icc_profile"):
            ImageCms.profileToProfile(image, io.BytesIO(profile), SRGB, inPlace=True)
        return np.asarray(image)


def save_again():
    """The usual way to drop a photo's metadata, which also loses quality."""
    with Image.open(CACHE / "iphone.jpg") as image, tempfile.TemporaryFile() as copy:
        ImageOps.exif_transpose(image).save(copy, "JPEG", quality=92)


def main():
    if not (CACHE / "vast.png").exists():
        shutil.rmtree(CACHE, ignore_errors=True)
        prepare()
    if "--prepare" in sys.argv:
        return
    print(
        f"Refusing 400 megapixels: {new_study(CACHE / 'vast.png', status=2)} (target 2 "
        "s, 500 MB)"
    )
    size = (CACHE / "iphone.jpg").stat().st_size / 1e6
    print(
        f"Adding {PHOTOS} JPEGs of {size:.1f} MB: "
        f"{new_study(CACHE / 'photos', status=0)} (target 30 s)"
    )
    seconds = timeit.timeit(save_again, number=SAMPLE) * PHOTOS / SAMPLE
    print(
        f"  saving again with Pillow, one thread, scaled up from {SAMPLE}: "
        f"{seconds:.0f} s"
    )
    readers = {
        "read_photo": read_photo,
        "read_photo, at least 512": partial(read_photo, at_least=512),
        "Pillow": with_pillow,
        "OpenCV, which ignores profiles": partial(
            cv2.imread, flags=cv2.IMREAD_COLOR_RGB
        ),
    }
    for name in ("plain.jpg", "iphone.jpg"):
        print(f"Decoding {name}, median of 7:")
        for reader, read in readers.items():
            times = timeit.repeat(partial(read, CACHE / name), number=1, repeat=7)
            print(f"  {reader}: {np.median(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
