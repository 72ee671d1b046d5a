"""Writes small maps in every format that the service reads, and reads its pictures back."""
import struct
import zlib

YAML = """image: map.pgm
resolution: 0.1
origin: [-1.0, 2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
PICTURE = """
###########
#....?....#
#.#..??...#
#.........#
#..##....?#
#.........#
#.......#.#
#?........#
#######?###
""".split()
GREY = {"#": 0, ".": 254, "?": 205}
GREYS = [[GREY[cell] for cell in row] for row in PICTURE]
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]


def painted(occupied, free, unknown):
    """PICTURE with these pixels."""
    return [[{"#": occupied, ".": free, "?": unknown}[cell] for cell in row] for row in PICTURE]


def samples(row):
    return [sample for pixel in row for sample in (pixel if isinstance(pixel, tuple) else [pixel])]


def packed(row, depth):
    bits = "".join(format(sample, f"0{depth}b") for sample in samples(row))
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def pnm(rows, magic="P5", white=255, gap="\n"):
    header = f"{magic}{gap}{len(rows[0])} {len(rows)}{gap}{white}\n".encode()
    if magic in ("P2", "P3"):
        return header + "\n".join(" ".join(map(str, samples(row))) for row in rows).encode()
    return header + b"".join(packed(row, 16 if white > 255 else 8) for row in rows)


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(rows, colour_type=0, depth=8, extra=b"", interlaced=False, claimed_size=None):
    passes = ADAM7 if interlaced else [(0, 0, 1, 1)]
    data = b"".join(b"\0" + packed(row[x::x_step], depth) for x, y, x_step, y_step in passes
                    for row in rows[y::y_step] if row[x::x_step])
    size = claimed_size or (len(rows[0]), len(rows))
    header = struct.pack(">IIBBBBB", *size, depth, colour_type, 0, 0, interlaced)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra
            + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b""))


def bmp(rows, bits, palette=(), top_first=False):
    lines = [packed(row, min(bits, 8)) for row in (rows if top_first else rows[::-1])]
    data = b"".join(line + bytes(-len(line) % 4) for line in lines)
    colours = b"".join(bytes([grey, grey, grey, 0]) for grey in palette)
    start = 54 + len(colours)
    return struct.pack("<2sI4xIIiiHH16xI4x", b"BM", start + len(data), start, 40, len(rows[0]),
                       -len(rows) if top_first else len(rows), 1, bits,
                       len(palette)) + colours + data


def form(image_name="map.pgm", **parts):
    """The body and headers of a multipart upload."""
    body = b"".join(
        f'--cut\r\nContent-Disposition: form-data; name="{name}"; '.encode()
        + f'filename="{image_name if name == "image" else "a.txt"}"\r\n\r\n'.encode()
        + (content.encode() if isinstance(content, str) else content) + b"\r\n"
        for name, content in parts.items())
    return body + b"--cut--\r\n", {"Content-Type": "multipart/form-data; boundary=cut"}


def upload(service, name, image=pnm(GREYS), yaml=YAML, image_name="map.pgm"):
    return service.put(f"/v1/maps/{name}", *form(image_name, yaml=yaml, image=image))


def occupancy_grid(values=(100, 0, -1), **info):
    origin = {"position": {"x": -1, "y": 2, "z": 0},
              "orientation": {"x": 0, "y": 0, "z": 0, "w": 1}}
    return {"info": {"resolution": 0.1, "width": len(PICTURE[0]), "height": len(PICTURE),
                     "origin": origin} | info,
            "data": [value for row in painted(*values)[::-1] for value in row]}


def room(width, height, origin=(0, 0, 0), pillar=False):
    """An inline map of cells 0.1 m wide."""
    data = [100 if x in (0, width - 1) or y in (0, height - 1) or (pillar and x < 15 and y < 9)
            else 0 for y in range(height) for x in range(width)]
    return {"grid": {"info": {"resolution": 0.1, "width": width, "height": height,
                              "origin": origin}, "data": data}}


def red_rows(image):
    """The red samples of an unfiltered RGB PNG, which is what the service writes."""
    width, height = struct.unpack(">II", image[16:24])
    data, at = b"", 8
    while at < len(image):
        size, name = struct.unpack(">I4s", image[at:at + 8])
        data += image[at + 8:at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    data, stride = zlib.decompress(data), 3 * width + 1
    assert set(data[::stride]) == {0}
    return [list(data[y * stride + 1:(y + 1) * stride:3]) for y in range(height)]


def stored_greys(service, name):
    return red_rows(service.get(f"/v1/maps/{name}/image.png").body)
