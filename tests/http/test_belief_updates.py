"""Updates: what they take, and that each is applied exactly once or not at all."""
import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from answers import TRUTH, accepted, assert_found, assert_refused, simulated
from beliefs import Belief, lasting

EXACT = {"xy_per_metre": 0, "xy_per_radian": 0, "theta_per_metre": 0, "theta_per_radian": 0}
STEP = [0.5, 0, 0]


def on_rails(service, **body):
    """One particle at the origin that moves exactly as told."""
    return Belief(service, initial={"particles": [[0, 0, 0]]}, particles=1, motion=EXACT, **body)


def place(answer):
    return pytest.approx(list(answer["pose"].values()), abs=2e-3)


def ros_odometry(x, y, theta):
    pose = {"position": {"x": x, "y": y, "z": 0},
            "orientation": {"x": 0, "y": 0, "z": math.sin(theta / 2), "w": math.cos(theta / 2)}}
    return {"header": {"frame_id": "odom"}, "child_frame_id": "base_link",
            "pose": {"pose": pose, "covariance": [0] * 36}, "twist": {"twist": {}}}


@pytest.mark.parametrize("form", [ros_odometry, lambda *pose: list(pose)])
def test_odometry_is_a_running_pose(service, form):
    belief = on_rails(service)
    assert place(belief.update(odometry=form(100, 50, math.pi / 2))) == [0, 0, 0]
    assert place(belief.update(odometry=form(99, 52, math.pi / 2 + 0.3))) == [2, 1, 0.3]
    assert place(belief.update(odometry=form(0, 0, 0), odometry_reset=True)) == [2, 1, 0.3]
    assert place(belief.update(odometry=form(0, 0, -0.3))) == [2, 1, 0]
    assert place(belief.update(delta=[-1, 0, 0])) == [1, 1, 0]


@pytest.mark.parametrize("method, model", [
    ("importance", {}), ("importance", {"type": "beam"}), ("rejection", {})])
def test_a_scan_corrects_odometry(service, method, model):
    belief = Belief(service, model=model, particles=60 if method == "rejection" else None)
    truth = TRUTH | {"x": TRUTH["x"] + 0.3 * math.cos(-0.6), "y": TRUTH["y"] + 0.3 * math.sin(-0.6)}
    answer = belief.update(delta=[0.35, 0, 0], perception=simulated(service, truth), method=method,
                           explain=True, timeout_ms=60000)
    assert_found(answer, truth, metres=0.03)
    assert answer["perceived_at"] == answer["updated_at"]
    assert answer["readings"].count("explained") > 300
    assert ("acceptances" in answer["diagnostics"]) == (method == "rejection")
    later = belief.update(delta=STEP, explain=True)
    assert (later["perceived_at"], later["readings"]) == (answer["perceived_at"], None)


def test_rejection_gives_up_on_an_impossible_perception(service):
    belief = Belief(service, map="cross", initial={"pose": [100, 100, 0]}, particles=10,
                    model={"sigma": 0.01, "outlier": 0})
    reply = belief.post("updates", {"perception": {"points": [[1, 0]]}, "method": "rejection"})
    assert_refused(reply, 422, "/perception", "kept 0 of")
    assert belief.summary() == lasting(belief.first)


@pytest.mark.parametrize("stamp", [
    b"1700000000123456789", b"1.50e3", b'"a \\"b\\""', b'{"sec":1,"nanosec":999999999}'])
def test_a_stamp_comes_back_as_it_went(service, stamp):
    reply = Belief(service).post("updates", b'{"delta": [0, 0, 0], "stamp": %b}' % stamp)
    assert b'"stamp":%b,' % stamp in reply.body


def test_a_retry_is_applied_once(service):
    belief = on_rails(service)
    body = {"sequence": 0, "delta": STEP, "stamp": 7}
    first = accepted(belief.post("updates", body, {"If-Match": '"1"'}))
    respelt = json.dumps(body, sort_keys=True, indent=2)
    again = belief.post("updates", respelt, {"If-Match": '"1"'})
    assert (lasting(again.json), again.headers["ETag"]) == (lasting(first), '"2"')
    assert again.json["diagnostics"]["retry"] and "retry" not in first["diagnostics"]
    assert place(belief.summary()) == STEP


def test_a_sequence_only_rises(service):
    belief = on_rails(service)
    belief.update(sequence=2**63 + 1, delta=STEP)
    assert belief.update(delta=STEP)["sequence"] == 2**63 + 1
    for body, code in [({"sequence": 2**63, "delta": STEP}, "stale_sequence"),
                       ({"sequence": 2**63 + 1, "delta": [0, 0.5, 0]}, "sequence_reused"),
                       ({"sequence": 2**63 + 1, "odometry": STEP}, "sequence_reused")]:
        reply = belief.post("updates", body)
        assert (reply.status, reply.json["code"]) == (409, code)
    assert belief.summary()["version"] == 3
    assert on_rails(service, name=belief.name).update(sequence=1, delta=STEP)["version"] == 5


@pytest.mark.parametrize("method, action, body", [
    ("POST", "/updates", {"delta": STEP}), ("POST", "/resample", {}),
    ("POST", "/transform", {"pose": STEP}), ("PUT", "", {"map": "cross"}), ("DELETE", "", None)])
def test_if_match_guards_every_change(service, method, action, body):
    belief = Belief(service)
    for tags in ('"2"', '"11"', '""'):
        reply = service.request(method, belief.path + action, body, {"If-Match": tags})
        assert (reply.status, reply.json["code"]) == (412, "version_mismatch")
    assert belief.summary() == lasting(belief.first)
    assert service.request(method, belief.path + action, body,
                           {"If-Match": '"7", W/"1"'}).status < 300


def test_a_put_can_insist_on_creating_or_replacing(service):
    statuses = [service.put("/v1/beliefs/once", {"map": "cross"}, {header: "*"}).status
                for header in ("If-Match", "If-None-Match", "If-None-Match", "If-Match")]
    assert statuses == [412, 201, 412, 200]


SCAN = {"angle_min": -1, "angle_increment": 0.5, "ranges": [1, 2, 3, 4]}


@pytest.mark.parametrize("body, status, pointer", [
    ({"perception": {"scan": SCAN | {"range_max": 0}}}, 422, "/perception/scan/range_max"),
    ({"perception": {"scan": SCAN | {"ranges": [1, "..."]}}}, 422, "/perception/scan/ranges/1"),
    ({"perception": {"scan": SCAN | {"angle_increment": 45}}},
     422, "/perception/scan/angle_increment"),
    ({"delta": STEP}, 422, "/delta"),
    ({"odometry": [math.nan, 0, 0]}, 422, "/odometry/0"),
    ({"odometry": None}, 422, ""),
    ({"method": "magic"}, 422, "/method"),
    ({"stamp": [1]}, 422, "/stamp"),
    ({"sequence": -1}, 422, "/sequence"),
    ({"map": "nowhere"}, 404, "/map"),
])
def test_a_refused_update_changes_nothing(service, body, status, pointer):
    belief = Belief(service)
    belief.update(odometry=[0, 0, 0])
    before = belief.snapshot(), belief.summary()
    assert_refused(belief.post("updates", {"odometry": STEP, "sequence": 1} | body),
                   status, pointer)
    assert (belief.snapshot(), belief.summary()) == before


def test_a_cut_off_change_is_not_applied(service):
    belief = Belief(service, particles=50000)
    late = {"perception": simulated(service), "timeout_ms": 1}
    for reply in (belief.post("updates", late | {"delta": STEP, "sequence": 1}),
                  service.put(belief.path, {"map": "warehouse", "timeout_ms": 1, "particles": 50000,
                                            "initial": {"perception": late["perception"]}})):
        assert (reply.status, reply.json["code"]) == (503, "cut_off")
    assert belief.summary() == lasting(belief.first)


def test_updates_that_race_are_each_applied_once(start_service, store):
    services = [start_service("--examples", *store)]
    services.append(services[0] if store.is_sqlite else start_service(*store))
    belief = on_rails(services[0])

    def send(turn, **more):
        return accepted(services[turn % 2].post(f"{belief.path}/updates", {"delta": STEP} | more))

    with ThreadPoolExecutor(6) as pool:
        assert sorted(answer["version"] for answer in pool.map(send, range(60))) == [*range(2, 62)]
        for sequence in range(5):
            copies = list(pool.map(lambda turn: send(turn, sequence=sequence), range(6)))
            assert sum("retry" not in answer["diagnostics"] for answer in copies) == 1
    assert belief.summary()["pose"]["x"] == pytest.approx(65 * STEP[0], abs=0.1)
