"""Updates from failing sensors: what they apply, and the alerts that they raise."""
import pytest

from answers import TRUTH, accepted, advance_pose, assert_found, simulated
from beliefs import Belief, put_posts


def start_tracking(service):
    belief = Belief(service, initial={"pose": advance_pose(TRUTH, -0.2)})
    belief.update(odometry=[5, 5, 0], perception=simulated(service, advance_pose(TRUTH, -0.2)))
    assert belief.update(odometry=[5.2, 5, 0], perception=simulated(service))["alerts"] == []
    return belief


@pytest.mark.parametrize("value, alert", [
    (None, "scanner_blocked"), (0, "scanner_blocked"), (0.08, "scanner_blocked"),
    ("unchanged", "scan_repeated")])
def test_faulty_scan_applies_only_motion(service, value, alert):
    belief = start_tracking(service)
    perceived_at = belief.summary()["perceived_at"]
    scan = simulated(service)["scan"]
    if value != "unchanged":
        scan["ranges"] = [value] * len(scan["ranges"])
    answer = belief.update(odometry=[5.6, 5, 0], perception={"scan": scan}, explain=True)
    assert_found(answer, advance_pose(TRUTH, 0.4))
    assert (answer["alerts"], answer["perceived_at"]) == ([alert], perceived_at)
    assert belief.update(odometry=[5.6, 5, 0])["alerts"] == [alert]
    listed = accepted(service.get("/v1/beliefs?limit=1000"))["beliefs"]
    assert [each["alerts"] for each in listed if each["id"] == belief.name] == [[alert]]
    assert belief.update(perception=simulated(service, advance_pose(TRUTH, 0.4)))["alerts"] == []


def test_empty_observations_apply_motion(service):
    put_posts(service, "sparse")
    belief = Belief(service, map="sparse", initial={"pose": [1, 1, 0]})
    answer = belief.update(delta=[0.5, 0, 0], perception={"observations": []}, explain=True)
    assert_found(answer, {"x": 1.5, "y": 1, "theta": 0})
    assert (answer["alerts"], answer["perceived_at"], answer["readings"]) == ([], None, None)


def test_odometry_restart_raises_alert(service):
    belief = start_tracking(service)
    ahead = advance_pose(TRUTH, 0.2)
    answer = belief.update(odometry=[0, 0, 0], perception=simulated(service, ahead))
    assert_found(answer, ahead)
    assert answer["alerts"] == ["odometry_jump"]


def test_kidnapping_raises_alert(service):
    belief = start_tracking(service)
    elsewhere = accepted(service.post("/v1/simulate", {"map": "warehouse", "seed": 3}))
    answer = belief.update(perception=elsewhere["perception"])
    assert_found(answer, elsewhere["pose"])
    assert answer["alerts"] == ["pose_jump"]
