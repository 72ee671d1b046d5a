"""Asks the service the usual questions, and judges its answers."""
import math

TRUTH = {"x": 18.6, "y": 12.3, "theta": -0.6}  # among the example warehouse's stock


def accepted(reply):
    """The JSON of a success. openapi.yaml says which operations may answer 201."""
    assert reply.status in (200, 201), reply.body
    return reply.json


def simulated(service, pose=TRUTH, map="warehouse", **scanner):
    body = {"map": map, "pose": pose, "scanner": scanner, "seed": 1}
    return accepted(service.post("/v1/simulate", body))["perception"]


def localize(service, perception, **options):
    where = {} if "maps" in options else {"map": "warehouse"}
    body = where | {"perception": perception, "seed": 1, "count": 3} | options
    return accepted(service.post("/v1/localize", body))


def advance_pose(pose, distance):
    return pose | {"x": pose["x"] + distance * math.cos(pose["theta"]),
                   "y": pose["y"] + distance * math.sin(pose["theta"])}


def assert_found(answer, truth=TRUTH, metres=0.06):
    assert answer["status"] == "localized", answer
    pose = answer["pose"]
    assert math.hypot(pose["x"] - truth["x"], pose["y"] - truth["y"]) < metres
    assert abs(math.remainder(pose["theta"] - truth["theta"], math.tau)) < 0.02


def assert_refused(reply, status, pointer, words=""):
    assert (reply.status, reply.json.get("pointer")) == (status, pointer), reply.body
    assert words in reply.json["detail"]
