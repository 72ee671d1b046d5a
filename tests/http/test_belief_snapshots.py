"""A snapshot carries a belief whole to another name or another service."""
import json
import math

import pytest

from answers import TRUTH, accepted, advance_pose, assert_found, assert_refused, simulated
from beliefs import POSTS, Belief, lasting, put_posts, restored
from harness import ROOT

SETTINGS = {
    "particles": {"min": 50, "max": 400}, "recovery": False, "min_probability": 0.9,
    "motion": {"type": "omnidirectional", "xy_per_metre": 1 / 7, "xy_per_radian": 0.02,
               "theta_per_metre": 0.03, "theta_per_radian": 0.04, "walk_xy": 0.5, "walk_theta": 0},
    "model": {"type": "beam", "sigma": 0.1 + 0.2, "outlier": 0.25},
    "resample": {"scheme": "residual", "when": "below_count", "threshold": 20.5},
    "tolerance": {"distance": 0.4, "angle": math.pi}}
LOCAL = "id", "version", "updated_at", "map_revision"


@pytest.mark.parametrize("settings", [{}, SETTINGS])
def test_a_snapshot_goes_on_as_the_original_does(service, start_service, settings):
    scan = simulated(service)
    original = Belief(service, **settings)
    original.update(odometry=[3, 4, 1])
    last = {"odometry": [3.01, 4, 1], "perception": scan, "sequence": 5}
    original.update(**last)
    snapshot = original.snapshot()
    assert snapshot == snapshot | settings
    copy = restored(start_service("--examples"), snapshot)
    assert copy.snapshot() == snapshot
    assert lasting(copy.first, *LOCAL) == lasting(original.summary(), *LOCAL)
    assert copy.update(**last)["diagnostics"]["retry"]
    for belief in (original, copy):
        belief.update(odometry=[3.05, 4.02, 1.01], perception=scan)
    assert copy.snapshot()["initial"] == original.snapshot()["initial"]


def test_a_snapshot_of_format_1_is_restored(service):
    put_posts(service, "posts", POSTS[:3])
    text = (ROOT / "tests/fixtures/snapshot-1.json").read_bytes()
    answer = accepted(service.put("/v1/beliefs/old", text))
    assert (answer["status"], answer["sequence"]) == ("localized", 41)
    again = service.post("/v1/beliefs/old/updates", {"odometry": [10, 20, 0.5], "sequence": 41})
    assert again.json["diagnostics"]["retry"]


@pytest.mark.parametrize("snapshot_format", [1, 2])
def test_stored_snapshot_continues_tracking(service, snapshot_format):
    """Each fixture is of a robot that has driven 2 m through the example warehouse to TRUTH."""
    snapshot = json.loads(
        (ROOT / f"tests/fixtures/tracking-snapshot-{snapshot_format}.json").read_text())
    belief = restored(service, snapshot)
    assert_found(belief.first)
    assert belief.snapshot()["initial"] == snapshot["initial"]
    ahead = advance_pose(TRUTH, 0.3)
    assert_found(belief.update(odometry=[2.3, 0, 0], perception=simulated(service, ahead)), ahead)


def test_particles_are_kept_to_the_last_bit(service):
    initial = {"particles": [[0.1 + 0.2, 5400000.123456789, -math.pi], [-0.0, 5e-324, math.pi],
                             [1 / 3, 1e8, 1e-300]],
               "log_weights": [-1234.5678901234567, None, -1230.0000000000002]}
    kept = Belief(service, initial=initial).snapshot()["initial"]
    assert kept == initial and math.copysign(1, kept["particles"][1][0]) == -1


def test_a_seed_forks_a_snapshot(service):
    snapshot = Belief(service).snapshot()
    forks = [restored(service, snapshot, seed=seed) for seed in (7, 7, 8)]
    for fork in forks:
        fork.update(delta=[1, 0, 0])
    particles = [fork.snapshot()["initial"] for fork in forks]
    assert particles[0] == particles[1] != particles[2]


def test_an_edited_snapshot_is_judged_anew(service):
    snapshot = Belief(service).snapshot()
    split = restored(service, snapshot, initial={"particles": [[1, 1, 0], [9, 1, 0]]})
    assert (split.first["status"], split.first["probability"]) == ("ambiguous", 0.5)
    assert restored(service, snapshot, tolerance={"distance": 0.01}).first["status"] == "ambiguous"
    assert restored(service, snapshot, map="cross").first["status"] == "ambiguous"


def test_a_damaged_state_is_refused(service):
    snapshot = Belief(service).snapshot()
    state = snapshot["state"]
    for wrong, words in [(state[:-2], "unchanged"), (state + "00", "unchanged"), ("", "unchanged"),
                         (state[:-1] + "x", "unchanged"), (state[:8] + "03" + state[10:], "newer")]:
        reply = service.put("/v1/beliefs/damaged", snapshot | {"state": wrong})
        assert_refused(reply, 422, "/state", words)
