"""Maps as users really save them."""
import math
import struct

import pytest

from answers import assert_refused
from map_files import (GREYS, YAML, bmp, chunk, form, occupancy_grid, painted, png, pnm,
                       stored_greys, upload)

RGB = painted((0, 10, 20), (255, 254, 253), (215, 205, 195))
INDEXED = painted(0, 1, 2)
PALETTE = chunk(b"PLTE", bytes([0] * 3 + [254] * 3 + [205] * 3))
IMAGES = {
    "p5": pnm(GREYS),
    "p5 comments": pnm(GREYS, gap="\n# CREATOR: 1 2\n#\n"),
    "p5 crlf": pnm(GREYS, gap="\r\n").replace(b"255\n", b"255\r\n"),
    "p5 maxval 100": pnm(painted(10, 100, 50), white=100),
    "p5 16 bits": pnm(painted(255, 65280, 205 * 257), white=65535),
    "p2": pnm(GREYS, "P2", gap=" # note\r\n"),
    "p2 maxval 2": pnm(painted(0, 2, 1), "P2", white=2),
    "p3": pnm(RGB, "P3"),
    "p6": pnm(RGB, "P6"),
    "png": png(GREYS),
    "png gamma": png(GREYS, extra=chunk(b"gAMA", struct.pack(">I", 100000))),
    "png interlaced": png(RGB, 2, interlaced=True),
    "png 1 bit": png(painted(0, 1, 1), depth=1),
    "png 2 bits": png(painted(0, 3, 2), depth=2),
    "png 16 bits": png(painted(255, 65280, 205 * 257), depth=16),
    "png palette": png(INDEXED, 3, 4, PALETTE),
    "png clear palette": png(INDEXED, 3, 8, chunk(b"PLTE", bytes([0] * 3 + [255] * 6))
                             + chunk(b"tRNS", bytes([255, 255, 254]))),
    "png clear grey": png(painted(0, 254, 255), extra=chunk(b"tRNS", b"\0\xff")),
    "png grey alpha": png(painted((0, 255), (254, 255), (0, 128)), 4),
    "png rgba 16 bits": png(painted((0, 0, 0, 65535), (65535,) * 4, (65535,) * 3 + (0,)), 6, 16),
    "bmp 24": bmp(RGB, 24),
    "bmp 32 top first": bmp(painted((0,) * 4, (254,) * 3 + (0,), (205,) * 4), 32, top_first=True),
    "bmp 8": bmp(INDEXED, 8, [0, 254, 205]),
    "bmp 4": bmp(INDEXED, 4, [0, 254, 205]),
    "bmp 1 bit": bmp(painted(1, 0, 0), 1, [255, 0]),
}
YAMLS = {
    "crlf and bom": "\ufeff" + YAML.replace("\n", "\r\n"),
    "utf-16": YAML.encode("utf-16"),
    "absolute image": YAML.replace("map.pgm", "/home/someone/map.pgm"),
    "windows image": YAML.replace("map.pgm", r"C:\maps\map.pgm"),
    "comments and extras": "---\n# é\nextra: {origin: [9], a: [[]]}\n" + YAML + "type: x # y\n",
    "block origin": YAML.replace("[-1.0, 2.0, 0.0]", "\n- -1\n- +2.\n- 0e0"),
    "quoted": YAML.replace("0.1\n", '"0.1"\n') + 'mode: "Trinary"',
    "negate false": YAML.replace("negate: 0", "negate: False"),
}


@pytest.mark.parametrize("name", IMAGES)
def test_every_image_format_gives_the_same_cells(service, name):
    assert upload(service, "format", IMAGES[name]).status < 300
    expected = painted(0, 254, 254) if "1 bit" in name else GREYS
    assert stored_greys(service, "format") == expected


@pytest.mark.parametrize("name", YAMLS)
def test_every_spelling_of_the_yaml_gives_the_same_map(service, name):
    summary = upload(service, "spelling", yaml=YAMLS[name]).json
    assert (summary["bounds"], summary["warnings"]) == ({"x": [-1, 0.1], "y": [2, 2.9]}, [])
    assert stored_greys(service, "spelling") == GREYS


@pytest.mark.parametrize("change, pixels, warned", [
    (("negate: 0", "negate: 1"), (255, 0, 100), False),
    (("negate: 0", "negate: true"), (255, 0, 100), False),
    (("negate: 0", "negate: 0\nmode: raw"), (65, 19, 255), False),
    (("negate: 0", "negate: 0\nmode: scale"), (0, 255, 128), True),
    (("0.65\nfree_thresh: 0.196", "0.8\nfree_thresh: 0.2"), (51, 204, 203), False),
    (("0.196", "0.25"), (0, 254, 205), True),
    (("free_thresh: 0.196", ""), (0, 254, 205), True),
])
def test_settings_decide_the_cells(service, change, pixels, warned):
    reply = upload(service, "settings", pnm(painted(*pixels)), YAML.replace(*change))
    assert bool(reply.json["warnings"]) == warned
    assert stored_greys(service, "settings") == GREYS


def test_grey_205_follows_the_threshold_among_other_greys(service):
    reply = upload(service, "greys", pnm(painted(7, 240, 205)), YAML.replace("0.196", "0.25"))
    assert reply.json["cells"]["unknown"] == 0 and "205" in reply.json["warnings"][0]


def test_grey_205_stays_unknown_after_edits(service):
    pixels = [row.copy() for row in GREYS]
    pixels[0][:3], pixels[3][1:4] = [30, 60, 10], [250, 240, 230]
    reply = upload(service, "edited", pnm(pixels), YAML.replace("0.196", "0.25"))
    assert "205 was read as unknown" in reply.json["warnings"][0]
    assert stored_greys(service, "edited") == GREYS


@pytest.mark.parametrize("yaml_name, upload_name, warning_count", [
    ("floor1.pgm", "floor2.pgm", 1),
    ("/maps/floor1.pgm", "étage\t2.png", 1),
    ("./maps/floor1.pgm", "floor1.pgm", 0),
    ("floor1.pgm", r"C:\maps\floor1.pgm", 0),
    ("floor1.pgm", "FLOOR1.PGM", 0),
    ("floor1.pgm", "", 0),
    ("", "floor1.pgm", 0),
])
def test_another_file_name_is_stored_with_a_warning(service, yaml_name, upload_name, warning_count):
    reply = upload(service, "renamed", yaml=YAML.replace("map.pgm", yaml_name),
                   image_name=upload_name)
    warnings = reply.json["warnings"]
    assert len(warnings) == warning_count, warnings
    assert all("'floor1.pgm'" in text and f"'{upload_name}'" in text for text in warnings), warnings
    assert stored_greys(service, "renamed") == GREYS


def test_long_file_names_are_truncated_to_valid_json(service):
    reply = upload(service, "renamed", yaml=YAML.replace("map.pgm", "é" * 300),
                   image_name="ü" * 300)
    assert reply.json["warnings"][0].endswith("belong together."), reply.json


@pytest.mark.parametrize("values", [(100, 0, -1), (65, 25, 26), (97, 3, 64), (100, 0, 255)])
def test_an_occupancy_grid_is_thresholded(service, values):
    message = occupancy_grid(values, map_load_time={"sec": 1}) | {"header": {"frame_id": "map"}}
    envelope = {"op": "publish", "topic": "/map", "msg": message}
    for body in ({"grid": message}, message, {"grid": envelope}, envelope):
        assert service.put("/v1/maps/message", body).json["bounds"]["y"] == [2, 2.9]
        assert stored_greys(service, "message") == GREYS


def test_the_origin_keeps_its_yaw_and_its_millimetres(service):
    origin = {"position": {"x": 500000.001, "y": 5400000.002},
              "orientation": {"z": math.sqrt(0.5), "w": math.sqrt(0.5)}}
    yaml = YAML.replace("-1.0, 2.0, 0.0", f"500000.001, 5400000.002, {math.pi / 2}")
    for reply in (upload(service, "utm", yaml=yaml),
                  service.put("/v1/maps/utm", {"grid": occupancy_grid(origin=origin)})):
        assert reply.json["bounds"] == {"x": [499999.101, 500000.001],
                                        "y": [5400000.002, 5400001.102]}


@pytest.mark.parametrize("files, status, pointer, words", [
    ({"yaml": YAML.replace("0.0]", "nan]")}, 422, "/yaml", "'nan'"),
    ({"yaml": YAML.replace("0.0]", "90]")}, 422, "/yaml", "degrees"),
    ({"yaml": YAML.replace("0.1\n", "0,1\n")}, 422, "/yaml", "comma"),
    ({"yaml": YAML.replace("-1.0, 2.0", "-1,0, 2,0")}, 422, "/yaml", "comma"),
    ({"yaml": YAML.replace("[-1.0, 2.0, 0.0]", "{y: 1, x: 2, yaw: 0}")}, 422, "/yaml", "list"),
    ({"yaml": YAML.replace("0.65", "65")}, 422, "/yaml", "occupied_thresh"),
    ({"yaml": YAML.replace("0.65", "0.1")}, 422, "/yaml", "above"),
    ({"yaml": YAML.replace("resolution", "res")}, 422, "/yaml", "no `resolution`"),
    ({"yaml": YAML.replace("negate", "negat")}, 422, "/yaml", "line 4"),
    ({"yaml": YAML + "resolution: 1"}, 422, "/yaml", "second time"),
    ({"yaml": YAML + "mode: fancy"}, 422, "/yaml", "trinary"),
    ({"yaml": YAML + "a: ["}, 422, "/yaml", "not valid"),
    ({"yaml": YAML + "a: " + "[" * 30000}, 413, "/yaml", "limit"),
    ({"yaml": YAML + "#" * 70000}, 413, "/yaml", "limit"),
    ({"yaml": ""}, 422, "/yaml", "resolution"),
    ({"image": pnm(GREYS)[:-1]}, 422, "/image", "truncated"),
    ({"image": pnm(GREYS, "P2")[:-9]}, 422, "/image", "truncated"),
    ({"image": png(GREYS)[:-20]}, 422, "/image", "truncated"),
    ({"image": bmp(RGB, 24)[:-9]}, 422, "/image", "truncated"),
    ({"image": b"\xff\xd8\xff"}, 422, "/image", "truncated"),
    ({"image": b"map.pgm"}, 422, "/image", "@"),
    ({"image": b"P5 44444444# a comment after a bad number"}, 422, "/image", "header"),
    ({"image": b"P5 20768 13612 255 "}, 413, "/image", "100000000"),
    ({"image": png(GREYS, claimed_size=(20768, 13612))}, 413, "/image", "100000000"),
    ({"image": pnm(painted(0, 100, 205))}, 422, "", "no free cell"),
    ({"yaml": YAML.replace("0.196", "0.0") + "mode: scale"}, 422, "", "no free cell"),
])
def test_bad_files_are_refused_and_change_nothing(service, files, status, pointer, words):
    before = upload(service, "kept").json
    assert_refused(upload(service, "kept", **files), status, pointer, words)
    assert service.get("/v1/maps/kept").json == before


@pytest.mark.parametrize("body, status, pointer", [
    ({}, 422, ""),
    ({"landmark": []}, 422, "/landmark"),
    ({"landmarks": []}, 422, "/landmarks"),
    ({"landmarks": [[0, 0], [1, 2, 3]]}, 422, "/landmarks/1"),
    ({"landmarks": [[0, 0], [1, 1e30]]}, 422, "/landmarks/1/1"),
    ({"landmarks": [[0, 0], {"x": 1, "y": math.nan}]}, 422, "/landmarks/1/y"),
    ({"landmarks": [[0, 0]] * 250001}, 413, "/landmarks"),
    ({"landmarks": [[0, 0]], "grid": occupancy_grid()}, 422, "/grid"),
    ({"grid": occupancy_grid(width=12)}, 422, "/grid/data"),
    ({"grid": occupancy_grid(width=20768, height=13612)}, 413, "/grid/info"),
    ({"grid": occupancy_grid(resolution=0)}, 422, "/grid/info/resolution"),
    ({"grid": occupancy_grid((100, 0.5, -1))}, 422, "/grid/data/13"),
])
def test_bad_inline_maps_are_refused(service, body, status, pointer):
    assert_refused(service.put("/v1/maps/never", body), status, pointer)
    assert service.get("/v1/maps/never").status == 404


def test_multipart_as_other_clients_write_it(service):
    body, _ = form(note="hello", image=pnm(GREYS), yaml=YAML)
    body = b"preamble\r\n" + body.replace(b'name="yaml"', b"NAME=yaml").replace(
        b'name="image"; filename="map.pgm"', b'filename="a; name=yaml"; name="image"')
    headers = {"Content-Type": 'Multipart/Form-Data; boundary="cut"; charset=utf-8'}
    assert service.put("/v1/maps/parts", body, headers).status == 201
    assert_refused(service.put("/v1/maps/parts", body[:-12], headers), 400, "", "truncated")
    assert_refused(service.put("/v1/maps/parts", body, {"Content-Type": "multipart/form-data"}),
                   400, "", "boundary")
    assert_refused(service.put("/v1/maps/parts", *form(yaml=YAML)), 422, "/image")
