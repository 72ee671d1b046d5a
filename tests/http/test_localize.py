"""/v1/localize. tests/locate holds the search itself against brute force."""
import math
import random

import pytest

from answers import TRUTH, assert_found, assert_refused, localize, simulated
from harness import ROOT
from map_files import room

POINTS = {"points": [[2, 0], [4.5, -2.5]]}


def test_the_shipped_example_is_localized(service):
    reply = service.post("/v1/localize", (ROOT / "examples/localize.json").read_bytes())
    assert_found(reply.json, {"x": 15.5, "y": 17, "theta": -0.6})
    assert (reply.json["map"], reply.json["map_revision"]) == ("warehouse", 1)


def test_a_square_room_is_ambiguous_until_a_region_or_a_prior_decides(service):
    square, pose = room(50, 50), {"x": 1.2, "y": 1.9, "theta": 3.1}
    seen = simulated(service, pose, square)
    answer = localize(service, seen, map=square)
    assert (answer["status"], answer["map"], answer["map_revision"]) == ("ambiguous", None, None)
    shares = [hypothesis["probability"] for hypothesis in answer["hypotheses"][:4]]
    assert shares == pytest.approx([0.25] * 4, abs=0.05)
    assert len(localize(service, seen, map=square, max_hypotheses=2)["hypotheses"]) == 2
    for hint in ({"region": {"theta": [2.8, -2.8]}}, {"region": {"x": [0, 2.5], "y": [0, 2.5]}},
                 {"region": {"near": pose, "radius": 1}},
                 {"prior": {"pose": pose, "confidence": 0.999}}):
        assert_found(localize(service, seen, map=square, **hint), pose, 0.1)
    anywhere = localize(service, seen, map=square, tolerance={"distance": 9, "angle": math.pi})
    assert anywhere["status"] == "localized"


def test_max_hypotheses_only_truncates_the_list(service):
    """The scan reaches one straight wall, so it fits along all four."""
    site = room(60, 40)
    perception = simulated(service, {"x": 3, "y": 1.2, "theta": 0}, site, range_max=2)
    full = localize(service, perception, map=site, max_hypotheses=50)
    assert len(full["hypotheses"]) > 3
    for limit in (1, 3):
        expected = full | {"hypotheses": full["hypotheses"][:limit], "diagnostics": None}
        answer = localize(service, perception, map=site, max_hypotheses=limit)
        assert answer | {"diagnostics": None} == expected


def test_a_region_that_just_misses_the_robot_is_not_localized_at_a_look_alike(service):
    """Only the pillar tells the pose from its image under a half turn, (4, 2.2)."""
    site, pose = room(60, 40, pillar=True), {"x": 2, "y": 1.8, "theta": 1}
    perception = simulated(service, pose, site)
    assert_found(localize(service, perception, map=site, region={"x": [1, 6]}), pose, 0.1)
    answer = localize(service, perception, map=site, region={"x": [2.4, 6]})
    assert answer["status"] != "localized", answer


def test_a_turned_map_at_utm_coordinates(service):
    site = room(60, 40, (500000.001, 5400000.002, math.pi / 2), pillar=True)
    pose = {"x": 499998.001, "y": 5400003.002, "theta": 1}
    answer = localize(service, simulated(service, pose, site), map=site, count=100000)
    assert_found(answer, pose, 0.1)
    assert len(set(map(tuple, answer["samples"]))) == 100000
    assert max(abs(theta) for _, _, theta in answer["samples"]) <= math.pi


def test_the_right_floor_is_found(service):
    service.put("/v1/maps/cellar", room(60, 40))
    answer = localize(service, simulated(service), maps=["cellar", "warehouse"])
    assert_found(answer)
    assert (answer["map"], answer["sample_maps"]) == ("warehouse", ["warehouse"] * 3)


def test_a_scan_from_elsewhere_is_lost(service):
    answer = localize(service, simulated(service), map=room(30, 20),
                      forward={"ros": {}, "vda5050": {"version": 2}, "open_rmf": {}})
    assert (answer["status"], answer["pose"], answer["covariance"]) == ("lost", None, None)
    assert answer["forward"] == {"ros": None, "open_rmf": None,
                                 "vda5050": {"action": None, "agvPosition": None}}


def test_simulated_sightings_are_localized(service):
    posts = {"landmarks": [{"x": x, "y": y, "id": i}
                           for i, (x, y) in enumerate([(0, 0), (6, 1), (2, 5), (7, 7), (-3, 4)])]}
    drawn = service.post("/v1/simulate", {"map": posts, "seed": 3}).json
    model = {"sigma_range": 0.01, "sigma_bearing": 0.005}
    assert_found(localize(service, drawn["perception"], map=posts, model=model), drawn["pose"])


def test_thousands_of_landmarks_need_no_ids(service):
    draw = random.Random(1)
    landmarks = [(draw.uniform(0, 400), draw.uniform(0, 400)) for _ in range(6000)]
    truth = {"x": 310, "y": 120, "theta": 0}
    offsets = [(x - truth["x"], y - truth["y"]) for x, y in landmarks]
    seen = sorted(offsets, key=lambda offset: math.hypot(*offset))[:8]
    assert_found(localize(service, {"points": seen}, map={"landmarks": landmarks},
                          timeout_ms=60000), truth)


def test_the_echoed_seed_gives_the_same_samples(service):
    first, second = (localize(service, POINTS, map="cross", seed=None) for _ in range(2))
    assert first["samples"] != second["samples"]
    again = localize(service, POINTS, map="cross", seed=first["diagnostics"]["seed"])
    assert again["samples"] == first["samples"]
    largest = localize(service, POINTS, map="cross", seed=2**64 - 1)
    assert largest["diagnostics"]["seed"] == 2**64 - 1


def test_a_cut_off_search_is_never_localized(service):
    answer = localize(service, simulated(service), count=1000000, timeout_ms=1)
    assert not answer["diagnostics"]["complete"] and answer["status"] != "localized"


def test_explain_says_what_became_of_each_beam(service):
    scan = simulated(service)["scan"]
    scan["ranges"][10], scan["ranges"][100] = None, 0.5
    readings = localize(service, {"scan": scan}, explain=True)["readings"]
    assert (len(readings), readings[10], readings[100]) == (360, "no_return", "blocked")
    assert readings.count("explained") > 340


def test_answers_for_other_systems(service):
    seen = simulated(service)
    answer = localize(service, seen, forward={
        "ros": {}, "open_rmf": {"map": "L1"}, "vda5050": {"version": 2, "last_node_id": "n4"}})
    pose, covariance, forward = answer["pose"], answer["covariance"], answer["forward"]
    x, y, theta = pose["x"], pose["y"], pose["theta"]
    assert forward["open_rmf"] == {"map": "L1", "x": x, "y": y, "yaw": theta}

    ros = forward["ros"]["pose"]
    assert forward["ros"]["header"] == {"frame_id": "map"}
    assert ros["pose"]["position"] == {"x": x, "y": y, "z": 0}
    assert ros["pose"]["orientation"] == pytest.approx(
        {"x": 0, "y": 0, "z": math.sin(theta / 2), "w": math.cos(theta / 2)}, abs=1e-5)
    assert {i: value for i, value in enumerate(ros["covariance"]) if value} == {
        0: covariance[0][0], 7: covariance[1][1], 35: covariance[2][2]}

    second = forward["vda5050"]
    third = localize(service, seen, forward={"vda5050": {"version": 3}})["forward"]["vda5050"]
    assert {item["key"]: item["value"] for item in second["action"]["actionParameters"]} == (
        pose | {"mapId": "warehouse", "lastNodeId": "n4"})
    assert second["action"]["actionType"] == "initPosition"
    assert third["action"]["actionType"] == "initializePosition"
    assert third["action"]["blockingType"] == "NONE"
    assert second["action"]["actionId"] != third["action"]["actionId"]
    assert second["agvPosition"].pop("positionInitialized") is True
    assert third["mobileRobotPosition"].pop("localized") is True
    assert second["agvPosition"] == third["mobileRobotPosition"]
    assert second["agvPosition"]["deviationRange"] > 2.44 * math.sqrt(covariance[0][0])


def test_an_ambiguous_answer_sets_no_pose(service):
    forward = localize(service, POINTS, map="cross",
                       forward={"ros": {}, "vda5050": {"version": 3}})["forward"]
    assert forward["ros"] is None and forward["vda5050"]["action"] is None
    assert forward["vda5050"]["mobileRobotPosition"]["localized"] is False


@pytest.mark.parametrize("change, status, pointer, words", [
    ({"map": None}, 422, "/map", "string"),
    ({"map": "nowhere"}, 404, "/map", "nowhere"),
    ({"map": "../x"}, 422, "/map", "letters"),
    ({"map": {"landmarks": [[0, "1"]]}}, 422, "/map/landmarks/0/1", "number"),
    ({"maps": ["cross"]}, 422, "/maps", "keep one"),
    ({"map": None, "maps": ["cross", "cross"]}, 422, "/maps/1", "second time"),
    ({"map": None, "maps": ["cross", "nowhere"]}, 404, "/maps/1", "nowhere"),
    ({"cuont": 1}, 422, "/cuont", "`count`"),
    ({"a/b~": 1}, 422, "/a~1b~0", "timeout_ms"),
    ({"count": 1.5}, 422, "/count", "whole"),
    ({"count": 1000001}, 422, "/count", "1000000"),
    ({"seed": -1}, 422, "/seed", "whole"),
    ({"seed": 2**64}, 422, "/seed", "whole"),
    ({"timeout_ms": 120001}, 422, "/timeout_ms", "120000"),
    ({"min_probability": 95}, 422, "/min_probability", "to 1"),
    ({"tolerance": {"angle": 10}}, 422, "/tolerance/angle", "3.15"),
    ({"explain": 1}, 422, "/explain", "true or false"),
    ({"model": {"sigma": 0}}, 422, "/model/sigma", "0.0001"),
    ({"model": {"Sigma": 1}}, 422, "/model/Sigma", "`sigma`"),
    ({"region": {"x": [2, 1]}}, 422, "/region/x", "low"),
    ({"region": {"theta": [0, 90]}}, 422, "/region/theta/1", "degrees"),
    ({"region": {"near": [1, 1]}}, 422, "/region/radius", "required"),
    ({"map": "warehouse", "region": {"x": [100, 101]}}, 422, "", "region"),
    ({"prior": {"pose": {"x": 0, "y": 0}}}, 422, "/prior/pose/theta", "required"),
    ({"prior": {"pose": TRUTH, "covariance": [[-1, 0, 0], [0, 1, 0], [0, 0, 1]]}}, 422,
     "/prior/covariance", "definite"),
    ({"prior": {"pose": TRUTH, "covariance": [[1, 1, 0], [0, 1, 0], [0, 0, 1]]}}, 422,
     "/prior/covariance", "symmetric"),
    ({"perception": {}}, 422, "/perception", "one of"),
    ({"perception": POINTS | {"region": {}}}, 422, "/perception/region", "beside `perception`"),
    ({"perception": {"ranges": [1]}}, 422, "/perception", "scan"),
    ({"perception": {"points": [[1, 1], [1e39, 0]]}}, 422, "/perception/points/1/0", "10000"),
    ({"perception": {"observations": [{"range": 1, "bearing": 45}]}}, 422,
     "/perception/observations/0/bearing", "degrees"),
    ({"forward": {"vda5050": {}}}, 422, "/forward/vda5050/version", "required"),
])
def test_bad_requests_name_the_field(service, change, status, pointer, words):
    reply = service.post("/v1/localize", {"map": "cross", "perception": POINTS} | change)
    assert_refused(reply, status, pointer, words)


@pytest.mark.parametrize("body, status, pointer, words", [
    (b"", 400, "", "empty"),
    (b'{"count": [1, 2],\n "map": "cross" "seed": 1}', 400, "", "line 2"),
    (b'{"count": 1} 2', 400, "", "column 14"),
    (b'{"count": [1, 2,]}', 400, "", "trailing comma"),
    (b'{"count": 1,\n}', 400, "", "trailing comma"),
    (b'{"count": 1,\n}', 400, "", "line 1, column 12"),
    (b'{"count": [1, 2', 400, "", "ends early"),
    (b'{"count": [1, ...]}', 400, "", "cut short"),
    (b"{'map': 'cross'}", 400, "", "double quotes"),
    (b'{"map": "\xe9"}', 400, "", "UTF-8"),
    (b'{"map": "cross\\u0000x"}', 400, "", "NUL"),
    ('{"map": "cross"}'.encode("utf-16"), 400, "", "UTF-8"),
    (b"[]", 422, "", "object"),
    (b'{"seed": 1, "seed": 2}', 422, "/seed", "twice"),
    (b'{"map": ' + b"[" * 33 + b"1" + b"]" * 33 + b"}", 413, "", "32 levels"),
    (b'{"map": [' + b'"",' * 1200001 + b'""]}', 413, "", "1200000"),
], ids=lambda value: str(value)[:24])
def test_bad_json_says_where(service, body, status, pointer, words):
    assert_refused(service.post("/v1/localize", body), status, pointer, words)
