"""Photos as cameras, phones and editors save them."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from napari_dental.errors import UserError
from napari_dental.imaging import (
    clean_copy,
    find_photos,
    is_whole,
    photo_shape,
    read_photo,
)

pillow_heif.register_heif_opener()

CORNERS = np.array(
    [[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 180]]], np.uint8
)
UPRIGHT = CORNERS.repeat(32, axis=0).repeat(48, axis=1)
P3 = [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]
ADOBE = [(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)]
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def profile(primaries, gamma=None):
    """The sRGB profile with other primaries, and perhaps a plain gamma curve."""
    data = bytearray(SRGB.tobytes())

    def offset(tag):
        return struct.unpack_from(">I", data, data.index(tag, 128) + 4)[0]

    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries, strict=True):
        struct.pack_into(
            ">3i", data, offset(tag) + 8, *(round(value * 65536) for value in xyz)
        )
    if gamma:
        struct.pack_into(
            ">4s4xIH", data, offset(b"rTRC"), b"curv", 1, round(gamma * 256)
        )
    return bytes(data)


def corners(pixels):
    height, width, _ = pixels.shape
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


def stored_copy(path):
    """The pixels of a photo, which must be the same in the study's copy of it."""
    copy = clean_copy(path)
    kept = path.with_name(f"copy{copy.suffix}")
    kept.write_bytes(copy.content)
    pixels = read_photo(path)
    assert np.array_equal(read_photo(kept), pixels)
    assert copy.shape == photo_shape(path) == photo_shape(kept) == pixels.shape[:2]
    assert pixels.dtype == np.uint8
    return pixels


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".heic"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(tmp_path, suffix, orientation):
    image = Image.fromarray(UPRIGHT)
    image.getexif()[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(
        orientation, orientation
    )
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(image)))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"photo{suffix}"
    stored.save(path, exif=exif.tobytes())
    pixels = stored_copy(path)
    assert pixels.shape == UPRIGHT.shape
    assert np.abs(corners(pixels) - CORNERS).max() <= 6


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("progressive.jpg", "RGB", {"progressive": True}),
        ("restarts.jpg", "RGB", {"restart_marker_rows": 1}),
        ("untransformed.jpg", "RGB", {"keep_rgb": True}),
        (
            "frames.jpg",
            "RGB",
            {
                "format": "MPO",
                "save_all": True,
                "append_images": [Image.new("RGB", (9, 9))],
            },
        ),
        ("cmyk.jpg", "CMYK", {}),
        ("cmyk.tif", "CMYK", {}),
        ("packed.tiff", "RGB", {"compression": "tiff_lzw"}),
        ("palette.png", "P", {}),
        ("alpha.png", "RGBA", {}),
        ("plain.bmp", "RGB", {}),
        ("SHOUTING.JPG", "RGB", {}),
        ("really a PNG.jpg", "RGB", {"format": "PNG"}),
        ("really a JPEG.heic", "RGB", {"format": "JPEG"}),
        ("зуб 歯 سن.jpeg", "RGB", {}),
        ("broken profile.jpg", "RGB", {"icc_profile": b"not a profile"}),
        ("broken exif.jpg", "RGB", {"exif": b"Exif\0\0nonsense"}),
    ],
)
def test_every_kind_of_file_gives_the_same_colours(tmp_path, name, mode, options):
    Image.fromarray(UPRIGHT).convert(mode, palette=Image.Palette.ADAPTIVE).save(
        tmp_path / name, **options
    )
    assert find_photos(tmp_path) == [tmp_path / name]
    assert np.abs(corners(stored_copy(tmp_path / name)) - CORNERS).max() <= 3


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("8.jpg", Image.new("L", (16, 8), 100)),
        ("alpha.png", Image.new("LA", (16, 8), (100, 255))),
        ("16.png", Image.new("I;16", (16, 8), 100 * 257)),
        ("16.tif", Image.new("I;16B", (16, 8), 100 * 257)),
    ],
)
def test_grey_keeps_its_level(tmp_path, name, image):
    image.save(tmp_path / name)
    assert np.array_equal(stored_copy(tmp_path / name), np.full((8, 16, 3), 100))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_16_bit_colour_keeps_its_colours(tmp_path, suffix):
    import cv2

    path = tmp_path / f"deep{suffix}"
    cv2.imencode(suffix, UPRIGHT[..., ::-1] * np.uint16(257))[1].tofile(path)
    assert np.array_equal(stored_copy(path), UPRIGHT)


def test_what_was_erased_to_transparency_stays_hidden(tmp_path):
    Image.new("RGBA", (4, 4), (200, 150, 100, 0)).save(tmp_path / "erased.png")
    assert not stored_copy(tmp_path / "erased.png").any()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".heic"])
@pytest.mark.parametrize(
    "icc", [profile(P3), profile(ADOBE, 2.2)], ids=["Display P3", "Adobe RGB"]
)
def test_colour_profiles_are_converted_as_little_cms_would(tmp_path, suffix, icc):
    noise = np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8)
    path = tmp_path / f"wide{suffix}"
    Image.fromarray(noise).save(path, icc_profile=icc)
    with Image.open(path) as image:
        wanted = np.asarray(
            ImageCms.profileToProfile(image, io.BytesIO(icc), SRGB), int
        )
        assert np.abs(np.asarray(image) - wanted).max() > 10
    assert np.abs(stored_copy(path) - wanted).max() <= 1


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG", "WEBP", "HEIF"])
def test_the_copy_says_nothing_of_who_or_where(tmp_path, kind):
    exif, words = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "SECRET name"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "SECRET place"
    words.add_text("Author", "SECRET")
    more = (
        {"save_all": True, "append_images": [Image.new("RGB", (9, 9))]}
        if kind == "MPO"
        else {}
    )
    path = tmp_path / "a.jpg"
    Image.fromarray(UPRIGHT).save(
        path,
        kind,
        exif=exif.tobytes(),
        xmp=b"SECRET",
        comment="SECRET",
        pnginfo=words,
        **more,
    )
    if kind in ("JPEG", "MPO"):
        path.write_bytes(path.read_bytes() + b"a motion photo's SECRET video")
    assert b"SECRET" in path.read_bytes()
    content = clean_copy(path).content
    assert b"SECRET" not in content
    with Image.open(io.BytesIO(content)) as copy:
        jpeg = copy.format == "JPEG"
        assert dict(copy.getexif()) == ({ExifTags.Base.Orientation: 6} if jpeg else {})
        assert not jpeg or content.count(b"\xff\xd8") == 1
    assert stored_copy(path).shape == (96, 64, 3)


def test_a_jpeg_with_harmless_stray_bytes_is_read(tmp_path):
    path = tmp_path / "a.jpg"
    Image.fromarray(UPRIGHT).save(path)
    wanted = read_photo(path)
    path.write_bytes(path.read_bytes()[:-2] + b"\1" * 50 + b"\xff\xd9")
    assert np.array_equal(stored_copy(path), wanted)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".heic", ".bmp"])
@pytest.mark.parametrize("share", [0, 0.02, 0.7])
def test_a_half_copied_photo_is_refused_by_name(tmp_path, suffix, share):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    path = tmp_path / f"half{suffix}"
    Image.fromarray(noise).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    for read in (read_photo, clean_copy):
        with pytest.raises(UserError, match=f"half{suffix} cannot be read"):
            read(path)


@pytest.mark.parametrize(
    ("at_least", "shape"), [(50, (75, 100)), (150, (150, 200)), (301, (600, 800))]
)
def test_a_jpeg_is_decoded_no_larger_than_needed(tmp_path, at_least, shape):
    Image.new("RGB", (800, 600)).save(tmp_path / "a.jpg")
    assert read_photo(tmp_path / "a.jpg", at_least).shape[:2] == shape


@pytest.mark.filterwarnings("error")
def test_the_header_alone_gives_the_size_and_the_limit(tmp_path):
    def header_of(width, height):
        path = tmp_path / "vast.png"
        Image.new("RGB", (1, 1)).save(path)
        data = bytearray(path.read_bytes())
        struct.pack_into(">II", data, 16, width, height)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
        path.write_bytes(data)
        return path

    assert photo_shape(header_of(16320, 12240)) == (
        12240,
        16320,
    )  # a 200-megapixel phone
    with pytest.raises(UserError, match="limit of 250 megapixels"):
        read_photo(header_of(20000, 12501))


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_jpeg_opens_and_pillow_keeps_its_own_limit(tmp_path):
    path = tmp_path / "vast.jpg"
    Image.new("RGB", (16, 16)).save(path)
    data = bytearray(path.read_bytes())
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 12240, 16320)
    path.write_bytes(data)
    assert photo_shape(path) == (12240, 16320)
    with pytest.raises(Image.DecompressionBombError):
        Image.open(path)


@pytest.mark.parametrize(
    "size", [(2_000_000, 1), (1, 2_000_000), (33_000, 400), (2, 900)]
)
def test_a_strip_is_no_photo(tmp_path, size):
    Image.new("1", size).save(tmp_path / "strip.png")
    with pytest.raises(UserError, match=r"strip\.png is .* a photo is at most"):
        photo_shape(tmp_path / "strip.png")


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_stored_photo_that_lacks_any_part_is_not_whole(tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 255, (40, 60, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / name)
    content, _, shape, _ = clean_copy(tmp_path / name)
    assert is_whole(content, shape)
    assert not is_whole(content, (60, 40))
    for length in range(0, len(content) - 20, 37):
        assert not is_whole(content[:length], shape)
        assert not is_whole(content[:length].ljust(len(content), b"\0"), shape)


def test_clutter_is_ignored(tmp_path):
    clutter = [
        "._a.jpg",
        "Thumbs.db",
        ".DS_Store",
        "__MACOSX/a.jpg",
        ".thumbnails/a.jpg",
        "@eaDir/a.jpg/t.jpg",
    ]
    for name in [
        *clutter,
        "study/study.toml",
        "study/photos/a.jpg",
        "visit.jpg/b.jpg",
        "a.jpg",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_photos(tmp_path) == [tmp_path / "a.jpg", tmp_path / "visit.jpg/b.jpg"]
