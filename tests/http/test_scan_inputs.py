"""Scans as drivers and bridges really send them."""
import json
import math
import random

import pytest

from answers import TRUTH, accepted, assert_found, assert_refused, localize, simulated


@pytest.fixture
def scan(service):
    """A full turn, on which the far walls give no return."""
    scan = simulated(service, range_max=12)["scan"]
    assert None in scan["ranges"]
    return scan


def must_find(service, scan):
    """Fails unless the scan finds the robot. Gives what must not depend on how it is written."""
    answer = localize(service, {"scan": scan})
    assert_found(answer)
    return answer["pose"], answer["samples"]


def without(scan, *names):
    return {key: value for key, value in scan.items() if key not in names}


@pytest.mark.parametrize("nothing", [math.inf, -math.inf, math.nan, 0, -1, 12, 11.9999999, 65.535,
                                     3.4028235e38, "inf", "NaN"])
def test_every_way_to_write_no_return(service, scan, nothing):
    ranges = [nothing if value is None else value for value in scan["ranges"]]
    assert must_find(service, scan | {"ranges": ranges}) == must_find(service, scan)


FILLERS = {
    "constant": (5.6, lambda _: 5.599),
    "constant 5 cm under": (5.6, lambda _: 5.55),
    "clamped noise": (3.5, lambda draw: min(round(draw.gauss(3.5, 0.01), 3), 3.5)),
    "unclamped noise": (3.5, lambda draw: draw.gauss(3.5, 0.01)),
    "noise under the limit": (3.5, lambda draw: 3.499 - abs(draw.gauss(0, 0.01))),
}


def find_no_returns(service, scan):
    """Returns the indices of the beams that the service reads as no return."""
    body = {"map": "warehouse", "perception": {"scan": scan}, "poses": [TRUTH], "explain": True}
    readings = accepted(service.post("/v1/score", body))["readings"][0]
    return {index for index, reading in enumerate(readings) if reading == "no_return"}


@pytest.mark.parametrize("name", FILLERS)
def test_filler_under_range_max_is_no_return(service, name):
    range_max, draw_filler = FILLERS[name]
    draw = random.Random(1)
    clean = simulated(service, range_max=range_max)["scan"]
    ranges = clean["ranges"]
    filled = clean | {"ranges": [value or draw_filler(draw) for value in ranges]}
    expected, actual = find_no_returns(service, clean), find_no_returns(service, filled)
    assert len(expected) > 60 and expected <= actual
    margin = 0 if "constant" in name else 0.06
    assert all(ranges[index] > range_max - margin for index in actual - expected)
    region = {"near": TRUTH, "radius": 1}
    poses = [localize(service, {"scan": scan}, region=region)["pose"] for scan in (clean, filled)]
    assert poses[1] == pytest.approx(poses[0], abs=0.02)


@pytest.mark.parametrize("no_return", [None, 0, 3.5, 3.499])
def test_a_wall_just_under_range_max_keeps_its_returns(service, no_return):
    wall = [round(3.45 / math.cos(math.radians(degrees)), 3) for degrees in range(-9, 10)]
    scan = {"angle_min": 0, "angle_increment": math.radians(1), "range_max": 3.5,
            "ranges": wall + [no_return] * 100}
    assert find_no_returns(service, scan) == set(range(len(wall), len(wall) + 100))


def test_a_rosbridge_envelope(service, scan):
    envelope = {"op": "publish", "topic": "/scan", "msg": scan}
    assert must_find(service, envelope) == must_find(service, scan)
    assert_found(localize(service, {"scans": [envelope]}))
    assert_refused(service.post("/v1/localize", envelope), 422, "", "`msg`")
    misplaced_mount = {"scan": envelope | {"mount": {}}}
    for perception, pointer in [(envelope, ""), (misplaced_mount, "/scan/mount")]:
        reply = service.post("/v1/localize", {"map": "warehouse", "perception": perception})
        assert_refused(reply, 422, f"/perception{pointer}", "msg")


def test_z_is_ignored_in_points_and_mounts(service, scan):
    assert must_find(service, scan | {"mount": {"z": 0.3}}) == must_find(service, scan)
    samples = [localize(service, {"points": points}, map="cross")["samples"] for points in (
        [[2, 0], [4.5, -2.5]], [[2, 0, 1], {"x": 4.5, "y": -2.5, "z": 0.2}])]
    assert samples[0] == samples[1]


def test_limits_that_are_missing_or_infinite(service, scan):
    usual = must_find(service, scan)
    assert must_find(service, without(scan, "range_min", "range_max")) == usual
    assert must_find(service, scan | {"range_min": -math.inf, "range_max": math.inf}) == usual
    assert must_find(service, scan | {"range_min": None, "range_max": None}) == usual


def test_a_whole_ros_message_with_a_byte_order_mark(service, scan):
    message = scan | {"header": {"stamp": {"sec": 1, "nanosec": 2}, "frame_id": "laser"},
                      "intensities": [47.0] * 360, "scan_time": 0.1, "time_increment": 0.0}
    body = {"map": "warehouse", "perception": {"scan": message}, "seed": 1, "count": 3}
    reply = service.post("/v1/localize", "\ufeff" + json.dumps(body, indent=1), {
        "Content-Type": "application/x-www-form-urlencoded"})
    assert (reply.json["pose"], reply.json["samples"]) == must_find(service, scan)


def test_the_length_of_ranges_counts_and_angle_max_stands_in(service, scan):
    for gaps in (358, 359, 360):
        angle_max = scan["angle_min"] + gaps * scan["angle_increment"]
        assert must_find(service, scan | {"angle_max": angle_max}) == must_find(service, scan)
    derived = without(scan, "angle_increment") | {"angle_max": -scan["angle_min"]}
    assert must_find(service, derived)[0] == pytest.approx(must_find(service, scan)[0], abs=0.01)


def test_beams_in_any_order(service, scan):
    step, ranges = scan["angle_increment"], scan["ranges"]
    must_find(service, scan | {"angle_min": -scan["angle_min"], "angle_increment": -step,
                               "ranges": ranges[::-1]})
    must_find(service, scan | {"angle_min": step / 2, "ranges": ranges[180:] + ranges[:180]})
    must_find(service, scan | {"angle_min": scan["angle_min"] + 2 * math.tau})


def test_masked_and_invalid_beams(service, scan):
    ranges = scan["ranges"]
    must_find(service, scan | {"ranges": [0] * 120 + ranges[120:]})
    dense = simulated(service, beams=3600)["scan"]
    must_find(service, dense | {"ranges": [value if i % 20 == 7 else None
                                           for i, value in enumerate(dense["ranges"])]})
    must_find(service, scan | {"range_min": 0.05,
                               "ranges": [0.02] * 20 + [0.15] * 20 + ranges[40:]})


def test_mounts_give_the_pose_of_the_robot(service):
    front = simulated(service, sweep=3, beams=180, mount={"x": 0.4, "y": 0.2, "theta": 0.5})["scan"]
    rear = simulated(service, sweep=3, beams=180, mount={"x": -0.5, "theta": 3})["scan"]
    hanging = rear | {"ranges": rear["ranges"][::-1],
                      "mount": rear["mount"] | {"upside_down": True}}
    blind = rear | {"ranges": [None] * 180}
    must_find(service, front)
    must_find(service, hanging)
    for scans in ([front, rear], [front, hanging], [blind, front]):
        assert_found(localize(service, {"scans": scans}))


@pytest.mark.parametrize("change, status, pointer, words", [
    ({"range_max": 0}, 422, "range_max", "no beam is valid"),
    ({"ranges": [None, 0, 99]}, 422, "ranges", "no valid beam"),
    ({"ranges": []}, 422, "ranges", "at least 1"),
    ({"ranges": [1.0, 2.0, "..."]}, 422, "ranges/2", "cut short"),
    ({"ranges": [1.0, "2.0"]}, 422, "ranges/1", "a number"),
    ({"ranges": [1.0, [2.0]]}, 422, "ranges/1", "a number"),
    ({"ranges": [1.0] * 50001}, 413, "ranges", "50000"),
    ({"ranges": [1, 1e200], "range_max": None}, 422, "ranges/1", "metres"),
    ({"angle_min": -180, "angle_increment": 1}, 422, "angle_increment", "degrees"),
    ({"angle_increment": None}, 422, "angle_increment", "angle_max"),
    ({"angle_min": math.nan}, 422, "angle_min", "nan"),
    ({"mount": {"theta": 180}}, 422, "mount/theta", "degrees"),
    ({"mount": {"upsidedown": True}}, 422, "mount/upsidedown", "`upside_down`"),
    ({"muont": {"x": 1}}, 422, "muont", "`mount`"),
    ({"region": {"x": [0, 5]}}, 422, "region", "beside `perception`"),
    ({"prior": {"pose": TRUTH}}, 422, "prior", "beside `perception`"),
    ({"odometry": TRUTH}, 422, "odometry", "beside `perception`"),
    ({"points": [[1, 1]]}, 422, "points", "inside `perception`"),
    ({"theta": 3.14}, 422, "theta", "inside `mount`"),
    ({"upside_down": True}, 422, "upside_down", "inside `mount`"),
])
def test_bad_scans_are_refused(service, scan, change, status, pointer, words):
    reply = service.post("/v1/localize",
                         {"map": "warehouse", "perception": {"scan": scan | change}})
    assert_refused(reply, status, f"/perception/scan/{pointer}", words)
