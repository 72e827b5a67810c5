"""Small annotation files, as other tools write them."""

import base64
import io

import numpy as np
from PIL import Image
from studies import SHAPE, square

HEIGHT, WIDTH = SHAPE
LESION = square(top=10, left=50).to_array() > 0
CORNERS = [[50, 10], [70, 10], [70, 30], [50, 30]]
RING = LESION & ~(square(15, 55, 5).to_array() > 0)
MASK = (square(4, 40, 60).to_array() + 2 * LESION).astype(np.uint8)


def readings(study, examiner="Ana", round=1):
    found = {
        photo.name: study.readings.get(examiner, photo.id, round)
        for photo in study.photos.all()
    }
    return {name: reading for name, reading in found.items() if reading}


def with_palette(values, palette):
    image = Image.fromarray(values.astype(np.uint8))
    image.putpalette(palette)
    return image


def coco(*segmentations, name="cavitated", **more):
    return {
        "images": [
            {
                "id": n,
                "file_name": f"../images/t0{n}.PNG",
                "height": HEIGHT,
                "width": WIDTH,
            }
            for n in (0, 1)
        ],
        "categories": [{"id": 5, "name": name}],
        "annotations": [
            {"image_id": 0, "category_id": 5, "segmentation": s, **more}
            for s in segmentations
        ],
    }


def labelme(*shapes, photo="t00"):
    path = f"..\\photos\\{photo}.jpg"
    return {
        "shapes": list(shapes),
        "imagePath": path,
        "imageHeight": HEIGHT,
        "imageWidth": WIDTH,
    }


def shape(points, kind="polygon", label="cavitated", **more):
    return {"label": label, "points": points, "shape_type": kind, **more}


def cvat(shapes):
    image = '<image id="0" name="set/{}.jpg" width="128" height="96">{}</image>'
    images = image.format("t00", shapes) + image.format("t01", "")
    return f"<annotations>{images}</annotations>"


def yolo(kind, points=CORNERS):
    return (
        f"{kind} {' '.join(map(str, (np.array(points) / [WIDTH, HEIGHT]).ravel()))}\n"
    )


def runs(flat):
    return np.diff(np.flatnonzero(np.r_[True, flat[1:] != flat[:-1], True])).tolist()


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def grades(study):
    return {name: reading.grade for name, reading in readings(study).items()}
