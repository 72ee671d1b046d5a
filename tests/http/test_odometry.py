"""Odometry in a request: `previous_steps`, and the twist that deskews a scan."""
import math

import pytest

from answers import TRUTH, accepted, assert_found, assert_refused, localize, simulated
from beliefs import Belief
from map_files import room
from ros_messages import make_odometry, make_transform_stamped

ORIGIN = {"x": 0, "y": 0, "theta": 0}


def make_hall():
    """A hall with a block in each corner of one end. One block is within a map's usual error."""
    hall = room(120, 40, pillar=True)
    for row in range(28, 40):
        hall["grid"]["data"][120 * row:120 * row + 25] = [100] * 25
    return hall


HALL = make_hall()
# The last scan reaches only the hall's long walls; the first ones reach the blocks.
PATH = [{"x": 2 + step, "y": 1.6, "theta": 0} for step in range(5)]
VELOCITY = (1.0, 0.5, 2.0)
SWEEP_SECONDS = 0.2
SKEW_POSE = {"x": 2.6, "y": 1.9, "theta": 0.4}
SKEW_ROOM = room(60, 40)
SKEW_REGION = {"near": SKEW_POSE, "radius": 1, "theta": [-0.6, 1.4]}


def to_odometry_frame(pose):
    """The odometry frame is the map frame, turned by a quarter turn and translated."""
    return {"x": 100 - pose["y"], "y": pose["x"] - 50, "theta": pose["theta"] + math.pi / 2}


@pytest.fixture
def steps(service):
    return [{"odometry": to_odometry_frame(pose),
             "perception": simulated(service, pose, HALL, range_max=3)} for pose in PATH]


def localize_last_step(service, steps, **options):
    return localize(service, **steps[-1], previous_steps=steps[:-1], map=HALL, **options)


def test_previous_steps_resolve_an_ambiguous_scan(service, steps):
    assert localize_last_step(service, steps[-1:])["status"] == "ambiguous"
    answer = localize_last_step(service, steps, explain=True)
    assert_found(answer, PATH[-1], 0.25)
    ranges = steps[-1]["perception"]["scan"]["ranges"]
    assert [reading == "no_return" for reading in answer["readings"]] == [
        value is None or value >= 3 for value in ranges]
    assert localize_last_step(service, steps[-1:])["status"] == "ambiguous"


@pytest.mark.parametrize("perception", [
    None, {}, {"scan": None}, {"scans": []}, {"points": []}, {"observations": []},
    {"scan": {"ranges": []}}, {"scan": {"angle_min": 0, "angle_increment": 1, "ranges": [None, 0]}},
])
def test_a_step_may_have_no_measurement(service, steps, perception):
    halfway = to_odometry_frame(PATH[3] | {"x": PATH[3]["x"] - 0.5})
    steps.insert(3, {"odometry": halfway, "perception": perception})
    assert_found(localize_last_step(service, steps), PATH[-1], 0.25)


def test_256_steps_are_accepted(service, steps):
    padding = [{"odometry": steps[0]["odometry"]}] * (257 - len(steps))
    assert_found(localize_last_step(service, padding + steps), PATH[-1], 0.25)


def test_a_transform_is_odometry(service, steps):
    steps = [step | {"odometry": make_transform_stamped(step["odometry"])} for step in steps]
    assert_found(localize_last_step(service, steps), PATH[-1], 0.25)


@pytest.mark.parametrize("change, status, pointer, words", [
    ({"odometry": None}, 422, "/odometry", "required with `previous_steps`"),
    ({"previous_steps": [{"perception": {}}]}, 422, "/previous_steps/0/odometry", "required"),
    ({"previous_steps": [{"odometry": ORIGIN, "scan": {}}]}, 422, "/previous_steps/0/scan",
     "perception"),
    ({"previous_steps": [{"odometry": ORIGIN, "perception": {"points": [[1]]}}]}, 422,
     "/previous_steps/0/perception/points/0", "2 items"),
    ({"previous_steps": {"odometry": ORIGIN}}, 422, "/previous_steps", "array"),
    ({"previous_steps": [{"odometry": ORIGIN}] * 257}, 413, "/previous_steps", "256"),
    ({"perception": {"points": []}}, 422, "/perception/points", "at least 1"),
])
def test_bad_steps_are_rejected(service, change, status, pointer, words):
    body = {"map": "cross", "perception": {"points": [[2, 0]]}, "odometry": ORIGIN,
            "previous_steps": [{"odometry": ORIGIN}]}
    assert_refused(service.post("/v1/localize", body | change), status, pointer, words)


def make_skewed_scan(beam_count=360):
    """Casts each beam in SKEW_ROOM from the pose at its time, starting at SKEW_POSE."""
    x, y, theta = SKEW_POSE.values()
    forward, left, turn = (rate * SWEEP_SECONDS / beam_count for rate in VELOCITY)
    ranges = []
    for index in range(beam_count):
        angle = theta - 3 + index * math.tau / beam_count
        ranges.append(min(((high if direction > 0 else 0.05) - start) / direction
                          for start, high, direction in ((x, 5.95, math.cos(angle)),
                                                         (y, 3.95, math.sin(angle)))))
        x += forward * math.cos(theta) - left * math.sin(theta)
        y += forward * math.sin(theta) + left * math.cos(theta)
        theta += turn
    return {"angle_min": -3, "angle_increment": math.tau / beam_count, "ranges": ranges,
            "time_increment": SWEEP_SECONDS / beam_count}


def test_localize_deskews_a_scan(service):
    perception = {"scan": make_skewed_scan()}
    options = {"map": SKEW_ROOM, "region": SKEW_REGION}
    answer = localize(service, perception, odometry=make_odometry(ORIGIN, VELOCITY), **options)
    assert_found(answer, SKEW_POSE)
    assert answer["fit"] > 0.95
    skewed = localize(service, perception, odometry=ORIGIN, **options)
    assert skewed["pose"] != pytest.approx(SKEW_POSE, abs=0.05)


def test_a_previous_step_is_deskewed_with_its_own_twist(service):
    step = {"odometry": make_odometry(ORIGIN, VELOCITY), "perception": {"scan": make_skewed_scan()}}
    current = simulated(service, SKEW_POSE, SKEW_ROOM, beams=3, sweep=0.05)
    assert_found(localize(service, current, odometry=ORIGIN, previous_steps=[step], map=SKEW_ROOM,
                          region=SKEW_REGION), SKEW_POSE, 0.1)


def test_a_belief_update_deskews_a_scan(service):
    accepted(service.put("/v1/maps/skew", SKEW_ROOM))
    belief = Belief(service, map="skew", initial={"pose": SKEW_POSE})
    answer = belief.update(odometry=make_odometry(ORIGIN, VELOCITY),
                           perception={"scan": make_skewed_scan()})
    assert_found(answer, SKEW_POSE)
    assert answer["fit"] > 0.95


@pytest.mark.parametrize("time_increment, velocity, pointer, words", [
    (0.1, (0, 0, 1), "/perception/scan/time_increment", "sweep of 36 s"),
    (math.nan, (1, 0, 0), "/perception/scan/time_increment", "seconds"),
    (1e-4, (0, 0, 115), "/odometry/twist/twist/angular/z", "20"),
    (1e-4, (math.nan, 0, 0), "/odometry/twist/twist/linear/x", "100"),
    (0.1, (0, 0, 0), None, None),
    (0.1, None, None, None),
    (0, (math.nan, 0, 115), None, None),
    (None, (math.nan, 0, 115), None, None),
])
def test_skew_inputs_are_validated_only_if_used(service, time_increment, velocity, pointer, words):
    body = {"perception": {"scan": simulated(service)["scan"] | {"time_increment": time_increment}},
            "odometry": make_odometry(ORIGIN, velocity) if velocity else ORIGIN}
    for reply in (service.post("/v1/localize", body | {"map": "warehouse", "seed": 1}),
                  Belief(service).post("updates", body)):
        if pointer:
            assert_refused(reply, 422, pointer, words)
        else:
            assert_found(accepted(reply), TRUTH)
