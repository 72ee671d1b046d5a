"""Starting, listing and deleting beliefs, and asking about them."""
import json
import math
import sqlite3
import struct
from collections import Counter
from contextlib import closing
from datetime import datetime, timezone
from urllib.parse import quote

import pytest

from answers import TRUTH, accepted, assert_found, assert_refused, simulated
from beliefs import Belief, lasting

THREE = {"particles": [[1, 1, 0], [5, 1, 0], [9, 1, 0]], "weights": [3, 9, 3]}


def test_a_belief_is_made_read_replaced_and_deleted(service):
    path, body = "/v1/beliefs/life", {"map": "warehouse", "initial": {"pose": TRUTH}}
    made = service.put(path, body)
    assert (made.status, made.headers["ETag"], made.json["version"]) == (201, '"1"', 1)
    assert_found(made.json)
    assert (made.json["sequence"], made.json["perceived_at"]) == (None, None)
    age = datetime.now(timezone.utc) - datetime.fromisoformat(made.json["updated_at"])
    assert abs(age.total_seconds()) < 600
    read = service.get(path)
    assert (lasting(read.json), read.headers["ETag"]) == (lasting(made.json), '"1"')
    replaced = service.put(path, body)
    assert (replaced.status, replaced.json["version"]) == (200, 2)
    assert service.delete(path).status == 204
    for reply in (service.get(path), service.delete(path), service.get(f"{path}/snapshot"),
                  service.post(f"{path}/updates", {"delta": [0, 0, 0]})):
        assert (reply.status, reply.json["code"]) == (404, "unknown_belief")
    again = service.put(path, body)
    assert (again.status, again.json["version"]) == (201, 3)


def test_a_perception_finds_the_robot(service):
    belief = Belief(service, initial={"perception": simulated(service)}, explain=True)
    assert_found(belief.first)
    assert belief.first["perceived_at"] == belief.first["updated_at"]
    assert Counter(belief.first["readings"])["explained"] > 300


def test_a_region_spreads_the_particles_over_it(service):
    region = {"x": [0.5, 2.5], "y": [0.5, 8], "theta": [3, -3]}
    belief = Belief(service, initial={"region": region}, particles=500)
    assert (belief.first["status"], belief.first["particle_count"]) == ("ambiguous", 500)
    assert accepted(belief.post("probability", {"region": region}))["probability"] == 1
    assert Belief(service, initial=None).first["probability"] < 0.05


@pytest.mark.parametrize("form", ["rows", "ros", "stamped"])
def test_a_covariance_shapes_the_start(service, form):
    entries = [0.0] * 36
    entries[0], entries[7], entries[35] = 0.01, 0.0001, 0.0004
    ros = {"pose": {"position": {"x": 5, "y": 5}, "orientation": {"z": 0, "w": 1}},
           "covariance": entries}
    initial = {"rows": {"pose": [5, 5, 0], "covariance": [[.01, 0, 0], [0, 1e-4, 0], [0, 0, 4e-4]]},
               "ros": {"pose": ros}, "stamped": {"pose": {"header": {}, "pose": ros}}}[form]
    covariance = Belief(service, initial=initial, particles=3000).first["covariance"]
    assert [covariance[i][i] for i in range(3)] == pytest.approx([0.01, 1e-4, 4e-4], rel=0.15)


def test_given_weights_are_normalized(service):
    belief = Belief(service, initial=THREE)
    kept = belief.snapshot()["initial"]
    assert kept["particles"] == THREE["particles"]
    assert list(map(math.exp, kept["log_weights"])) == pytest.approx([0.2, 0.6, 0.2])
    assert (belief.first["pose"]["x"], belief.first["status"]) == (5, "ambiguous")
    assert (belief.first["particle_count"], belief.first["total_weight"]) == (3, 1)
    uneven = Belief(service, initial=THREE | {"weights": [3.5, 3.5, 35]})
    assert uneven.first["effective_sample_size"] == pytest.approx(1.411764, abs=1e-6)


def test_probabilities_are_shares_of_the_weight(service):
    belief = Belief(service, initial=THREE)

    def ask(**question):
        answer = accepted(belief.post("probability", question))
        return answer["probability"], answer.get("holds")

    assert ask(region={"x": [4, 10]}) == (0.8, None)
    assert ask(region={"near": [20, 20], "radius": 1}) == (0, None)
    assert ask(pose=[5, 1, 0]) == (0.6, True)
    assert ask(pose=[3, 1, 0], tolerance={"distance": 2.5}) == (0.8, False)
    assert_refused(belief.post("probability", {}), 422, "", "region pose")


def test_samples_follow_the_weights_and_change_nothing(service):
    belief = Belief(service, initial=THREE)
    before = belief.snapshot()
    samples, again = (accepted(belief.post("sample", {"count": 4000, "seed": 2}))["samples"]
                      for _ in range(2))
    assert samples == again
    shares = [sum(x == at for x, _, _ in samples) / 4000 for at in (1, 5, 9)]
    assert shares == pytest.approx([0.2, 0.6, 0.2], abs=0.03)
    assert accepted(belief.post("sample", {"count": 0}))["samples"] == []
    assert belief.snapshot() == before


@pytest.mark.parametrize("scheme", ["systematic", "stratified", "residual"])
def test_resampling_gives_equal_particles(service, scheme):
    belief = Belief(service, initial=THREE, resample={"scheme": scheme})
    answer = accepted(belief.post("resample", {"count": 10}))
    assert (answer["version"], answer["effective_sample_size"]) == (2, 10)
    snapshot = belief.snapshot()
    assert Counter(x for x, _, _ in snapshot["initial"]["particles"]) == {1: 2, 5: 6, 9: 2}
    assert snapshot["resample"]["scheme"] == scheme


def test_a_transform_is_of_the_map_frame(service):
    belief = Belief(service, initial=THREE)
    moved = accepted(belief.post("transform", {"pose": [10, 0, math.pi / 2]}))
    assert moved["pose"] == pytest.approx({"x": 9, "y": 5, "theta": math.pi / 2}, abs=1e-6)
    assert_refused(belief.post("transform", {"pose": [1e8, 0, 0]}), 422, "", "from the origin")
    assert belief.summary() == lasting(moved)


def test_answers_carry_other_systems_messages(service):
    forward = {"open_rmf": {"map": "L1"}, "vda5050": {"version": 2, "action_id": "a"}}
    belief = Belief(service, forward=forward)
    pose = belief.first["pose"]
    assert belief.first["forward"]["open_rmf"] == {
        "map": "L1", "x": pose["x"], "y": pose["y"], "yaw": pose["theta"]}
    read = service.get(f"{belief.path}?forward={quote(json.dumps(forward))}")
    assert read.json["forward"] == belief.first["forward"]
    assert belief.update(delta=[0, 0, 0], forward={"ros": {}})["forward"]["ros"]
    assert service.get(f"{belief.path}?forward=ros").json["code"] == "invalid_query"
    assert Belief(service, initial=THREE, forward=forward).first["forward"]["open_rmf"] is None


@pytest.mark.parametrize("map", ["warehouse", "cross"])
def test_the_picture_shows_the_particles(service, map):
    paths = [Belief(service, map=map, initial=THREE | {"weights": weights}).path
             for weights in ([1, 9, 0], [1, 9, 5])]
    first, second = (service.get(f"{path}/image.png?size=300") for path in paths)
    assert max(struct.unpack(">II", first.body[16:24])) <= 300
    assert first.body != second.body


@pytest.mark.parametrize("given, bounds", [
    (7, (7, 7)), ({"min": 20, "max": 90}, (20, 90)), ({"max": 5}, (5, 5)),
    ({"min": 20000}, (20000, 20000))])
def test_particle_bounds(service, given, bounds):
    belief = Belief(service, particles=given, initial=THREE)
    assert tuple(belief.snapshot()["particles"].values()) == bounds


@pytest.mark.parametrize("body, status, pointer, words", [
    ({"map": "nowhere"}, 404, "/map", "no map"),
    ({"map": {"landmarks": [[0, 0]]}}, 422, "/map", "stored map"),
    ({"map": "cross", "model": {"type": "beam"}}, 422, "/model/type", "landmark"),
    ({"recovry": True}, 422, "/recovry", "recovery"),
    ({"particles": 0}, 422, "/particles", "from 1"),
    ({"particles": 1000001}, 422, "/particles", "1000000"),
    ({"particles": {"min": 9, "max": 8}}, 422, "/particles/max", "from 9"),
    ({"motion": {"type": "legs"}}, 422, "/motion/type", "omnidirectional"),
    ({"motion": {"walk_xy": -1}}, 422, "/motion/walk_xy", "from 0"),
    ({"resample": {"when": "below_count", "threshold": 0}}, 422, "/resample/threshold", "above 0"),
    ({"resample": {"when": "below_count"}}, 422, "/resample/threshold", "required"),
    ({"resample": {"threshold": 2}}, 422, "/resample/threshold", "at most 1"),
    ({"resample": {"when": "never", "threshold": 1}}, 422, "/resample/threshold", "no use"),
    ({"initial": {}}, 422, "/initial", "needs one of"),
    ({"initial": {"pose": TRUTH, "region": {}}}, 422, "/initial/region", "keep one"),
    ({"initial": {"pose": TRUTH, "weights": [1]}}, 422, "/initial/weights", "only with"),
    ({"initial": {"pose": TRUTH, "covariance": [[-1, 0, 0], [0, 1, 0], [0, 0, 1]]}},
     422, "/initial/covariance", "semidefinite"),
    ({"initial": {"region": {"x": [500, 600]}}}, 422, "", "no free place"),
    ({"initial": {"particles": []}}, 422, "/initial/particles", "at least 1"),
    ({"initial": {"particles": [[1, 2]]}}, 422, "/initial/particles/0", "3 items"),
    ({"initial": THREE | {"weights": [1, 2]}}, 422, "/initial/weights", "3 items"),
    ({"initial": THREE | {"weights": [1, -2, 1]}}, 422, "/initial/weights/1", "from 0"),
    ({"initial": THREE | {"weights": [0, 0, 0]}}, 422, "/initial/weights", "above 0"),
    ({"initial": THREE | {"log_weights": [0, 0, 0]}}, 422, "/initial/log_weights", "keep one"),
    ({"initial": {"particles": [[0, 0, 0]], "log_weights": [math.nan]}},
     422, "/initial/log_weights/0", "nan"),
    ({"state": "00"}, 422, "/state", "only with"),
])
def test_a_refused_put_changes_nothing(service, body, status, pointer, words):
    belief = Belief(service)
    reply = service.put(belief.path, {"map": "warehouse", "initial": {"pose": TRUTH}} | body)
    assert_refused(reply, status, pointer, words)
    assert belief.summary() == lasting(belief.first)


def test_too_many_particles_are_refused(service):
    rows = b",".join([b"[0,0,0]"] * 1000001)
    reply = service.put("/v1/beliefs/big", b'{"map":"cross","initial":{"particles":[%b]}}' % rows)
    assert_refused(reply, 413, "/initial/particles", "1000000")


def test_listings_page_through_the_fleet(start_service):
    service = start_service("--examples")
    names = [f"r{number:03}" for number in range(270)]
    rare = names[3], names[265], names[269]
    for name in names:
        rows = [[0, 0, 0]] + [[5, 5, 0]] * (name in rare)
        Belief(service, name, map="cross", initial={"particles": rows})

    def pages(query):
        after = ""
        while after is not None:
            page = accepted(service.get(f"/v1/beliefs?{query}&after={after}"))
            yield [belief["id"] for belief in page["beliefs"]]
            after = page["next"]

    assert list(pages("status=&map=")) == [names[:100], names[100:200], names[200:]]
    assert list(pages("limit=270")) == [names]
    assert list(pages("status=ambiguous&limit=2")) == [[*rare[:2]], [rare[2]]]
    assert list(pages("map=warehouse")) == [[]]
    for query in ("status=found", "map=a%20b", "limit=0"):
        assert service.get(f"/v1/beliefs?{query}").json["code"] == "invalid_query"


def test_a_damaged_record_can_be_replaced_or_deleted(start_service, tmp_path):
    service = start_service("--examples", "--data", tmp_path)
    first, second = Belief(service), Belief(service)
    service.stop()
    with closing(sqlite3.connect(tmp_path / "relocd.db")) as database, database:
        database.execute("UPDATE records SET data = substr(data, 1, 900) WHERE map IS NOT NULL")
    service = start_service("--data", tmp_path)
    assert service.get(first.path).json["code"] == "damaged_record"
    assert service.put(first.path, {"map": "cross"}).status == 200
    assert service.delete(second.path).status == 204
