"""Map images after an image editor: compressed, inverted or shrunk."""
import io
import struct

import pytest
from PIL import Image, ImageDraw, ImageOps

from answers import accepted, assert_found, assert_refused, localize, simulated
from map_files import YAML, stored_greys, upload

POSE = {"x": 4, "y": 7, "theta": 0.5}


def draw_floor():
    """Returns an L-shaped room with thin walls in unknown space, as a map saver writes it."""
    image = Image.new("L", (150, 110), 205)
    draw = ImageDraw.Draw(image)
    draw.polygon([(10, 10), (91, 10), (91, 46), (139, 46), (139, 97), (10, 97)], 254, 0)
    draw.line([(10, 70), (34, 70)], 0)
    return image


def encode_image(image, image_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


FLOOR = draw_floor()
JPEG = encode_image(FLOOR, "JPEG")
PROGRESSIVE_JPEG = encode_image(FLOOR.convert("RGB"), "JPEG", progressive=True, subsampling=0)


def set_jpeg_size(jpeg, width, height):
    offset = max(jpeg.find(b"\xff\xc0"), jpeg.find(b"\xff\xc2")) + 5
    return jpeg[:offset] + struct.pack(">HH", height, width) + jpeg[offset + 4:]


def repeat_first_scan(jpeg, count):
    """Sets the scan's successive approximation to 0, which makes its repetition valid."""
    start = jpeg.index(b"\xff\xda")
    scan = bytearray(jpeg[start:jpeg.index(b"\xff\xc4", start)])
    scan[1 + int.from_bytes(scan[2:4], "big")] = 0
    return jpeg[:start] + bytes(scan) * count + jpeg[-2:]


@pytest.mark.parametrize("free_thresh", ["0.196", "0.25"])
@pytest.mark.parametrize("mode, options", [
    ("L", {"quality": 95}), ("L", {"quality": 60}), ("RGB", {}), ("RGB", {"progressive": True})])
def test_a_jpeg_localizes_as_the_png_does(service, mode, options, free_thresh):
    yaml = YAML.replace("0.196", free_thresh)
    png_summary = accepted(upload(service, "lossless", encode_image(FLOOR), yaml))
    jpeg = encode_image(FLOOR.convert(mode), "JPEG", **options)
    assert accepted(upload(service, "lossy", jpeg, yaml))["warnings"] == png_summary["warnings"]
    changes = [(expected, actual)
               for rows in zip(stored_greys(service, "lossless"), stored_greys(service, "lossy"))
               for expected, actual in zip(*rows) if expected != actual]
    assert len(changes) < 0.01 * FLOOR.width * FLOOR.height, changes
    assert not any(0 in change for change in changes), changes
    assert_found(localize(service, simulated(service, POSE, "lossless"), map="lossy"), POSE, 0.1)


@pytest.mark.parametrize("image, status, words", [
    (JPEG[:-200], 422, "truncated"),
    (PROGRESSIVE_JPEG[:-200], 422, "truncated"),
    (JPEG[:-400] + JPEG[-2:], 422, "Corrupt"),
    (encode_image(FLOOR.convert("CMYK"), "JPEG"), 422, "CMYK"),
    (set_jpeg_size(JPEG, 9000, 9000), 422, "truncated"),
    (set_jpeg_size(JPEG, 20768, 13612), 413, "100000000"),
    (set_jpeg_size(PROGRESSIVE_JPEG, 9000, 9000) + bytes(200000), 413, "256 MiB"),
    (repeat_first_scan(PROGRESSIVE_JPEG, 65), 413, "too many scans"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_jpegs_are_rejected(service, image, status, words):
    assert_refused(upload(service, "never", image), status, "/image", words)


@pytest.mark.parametrize("image, negate", [(ImageOps.invert(FLOOR), 0), (FLOOR, 1)])
def test_an_inverted_image_gives_a_warning(service, image, negate):
    def get_warnings(value):
        yaml = YAML.replace("negate: 0", f"negate: {value}")
        return accepted(upload(service, "inverted", encode_image(image), yaml))["warnings"]

    [warning] = get_warnings(negate)
    assert "inverted" in warning and f"set `negate: {1 - negate}`" in warning
    assert get_warnings(1 - negate) == []


def test_occupied_surroundings_are_not_an_inverted_image(service):
    image = FLOOR.point(lambda grey: 254 * (grey == 254)).crop((0, 0, 200, 150))
    summary = accepted(upload(service, "track", encode_image(image)))
    assert summary["cells"]["occupied"] > 2 * summary["cells"]["free"]
    assert summary["warnings"] == []


@pytest.mark.parametrize("method", [Image.Resampling.BOX, Image.Resampling.LANCZOS])
def test_faded_walls_give_a_warning(service, method):
    image = encode_image(FLOOR.resize((75, 55), method))
    warning = accepted(upload(service, "faded", image))["warnings"][0]
    assert "faded" in warning and "`occupied_thresh: 0.65`" in warning
    assert accepted(upload(service, "faded", image, YAML.replace("0.65", "0.3")))["warnings"] == []
