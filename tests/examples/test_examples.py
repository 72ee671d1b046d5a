"""The examples, run as a user would, against a service that wants a token."""
import json
import math
import re
import subprocess
from array import array
from types import SimpleNamespace as Message

import pytest

from harness import PATIENCE, ROOT, Service, environment
from relocalizer import NoPose, Relocalizer

TOKEN = "for-the-examples"


@pytest.fixture(scope="module")
def service():
    running = Service("--examples", env={"RELOCD_TOKEN": TOKEN})
    running.headers["Authorization"] = f"Bearer {TOKEN}"
    yield running
    running.stop()


def run(service, *command):
    settings = {"RELOCD_URL": service.url, "RELOCD_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
    output = subprocess.check_output(command, cwd=ROOT / "examples", env=environment(settings),
                                     text=True, timeout=PATIENCE)
    assert service.get("/v1/beliefs").json["beliefs"] == []
    return output


def near(point, x, y):
    return math.hypot(point["x"] - x, point["y"] - y) < 0.1


def test_the_walkthrough_shows_what_it_says(service):
    lines = run(service, "./walkthrough.sh").splitlines()
    stored, verdict, first, second, settled, forwarded, started, driven, mistake = (
        json.loads(line) for line in lines if not line[0].isdigit())
    assert (stored["id"], verdict) == ("tour", "ambiguous")
    assert [first["probability"], second["probability"]] == pytest.approx([0.5, 0.5], abs=0.1)
    assert {answer["status"] for answer in (settled, forwarded, started)} == {"localized"}
    assert near(settled["pose"], 1, 1)
    assert near(forwarded["position"], 15.5, 17)
    assert near(driven["pose"], 15.5 + 0.5 * math.cos(-0.6), 17 + 0.5 * math.sin(-0.6))
    assert mistake["code"] == "unknown_field"
    assert service.get("/v1/maps/tour").status == 404


def test_the_fleet_backend_recovers_its_kidnapped_robot(service):
    output = run(service, "./fleet_backend.py")
    jumps = re.findall(r"example-2 is \w+, ([\d.]+) m from where", output)
    assert max(map(float, jumps)) > 3, output
    errors = re.findall(r"ends localized, ([\d.]+) m from the truth", output)
    assert len(errors) == 3 and max(map(float, errors)) < 0.15, output


def test_the_scored_pose_fits_and_the_other_does_not(service):
    reply = service.post("/v1/score", (ROOT / "examples/score.json").read_bytes())
    assert reply.json["fits"] == [1, 0]
    assert reply.json["readings"][0] == ["explained"] * 5


def test_the_typescript_client_localizes(service):
    answer = json.loads(run(service, "node", "typescript/build/client.js"))
    assert answer["status"] == "localized" and near(answer["pose"], 15.5, 17)


def room(with_corner):
    """An OccupancyGrid as rclpy gives it. Without the corner it is the same turned half round."""
    width, height = 160, 100
    cells = [100 if x in (0, width - 1) or y in (0, height - 1) or (
        with_corner and x > 100 and y > 55) else 0 for y in range(height) for x in range(width)]
    origin = Message(position=Message(x=-2.0, y=-1.0, z=0.0),
                     orientation=Message(x=0.0, y=0.0, z=0.0, w=1.0))
    return Message(header=Message(frame_id="site"), data=array("b", cells),
                   info=Message(resolution=0.05, width=width, height=height, origin=origin))


def laser_scan(service, upside_down):
    """What a scanner at (0.3, 0.1) on the robot, turned by 0.5, sees from (1, 0.5, 0.7)."""
    scan = service.post("/v1/simulate", {
        "map": "ros", "pose": [1, 0.5, 0.7], "seed": 1,
        "scanner": {"mount": {"x": 0.3, "y": 0.1, "theta": 0.5}}}).json["perception"]["scan"]
    ranges, start, step = scan["ranges"], scan["angle_min"], scan["angle_increment"]
    ranges[5:7] = math.inf, math.nan
    cos, sin = math.cos(0.25), math.sin(0.25)
    rotation = Message(x=0.0, y=0.0, z=sin, w=cos)
    if upside_down:
        rotation = Message(x=cos, y=sin, z=0.0, w=0.0)
        ranges, start = ranges[::-1], -(start + step * (len(ranges) - 1))
    return (Message(header=Message(stamp=Message(sec=12, nanosec=34)), angle_min=start,
                    angle_increment=step, range_min=0.1, range_max=30.0, ranges=array("f", ranges)),
            Message(translation=Message(x=0.3, y=0.1, z=0.2), rotation=rotation))


@pytest.mark.parametrize("upside_down", [False, True])
def test_the_ros_bridge_makes_an_initial_pose(service, upside_down):
    bridge = Relocalizer(service.url, TOKEN, "ros")
    bridge.store_map(room(with_corner=True))
    message = bridge.initial_pose(*laser_scan(service, upside_down))
    assert message["header"] == {"frame_id": "site", "stamp": {"sec": 12, "nanosec": 34}}
    pose = message["pose"]["pose"]
    assert near(pose["position"], 1, 0.5)
    heading = 2 * math.atan2(pose["orientation"]["z"], pose["orientation"]["w"])
    assert heading == pytest.approx(0.7, abs=0.03)


def test_the_ros_bridge_says_why_it_has_no_pose(service):
    bridge = Relocalizer(service.url, TOKEN, "ros")
    with pytest.raises(NoPose, match="no map"):
        bridge.initial_pose(None, None)
    bridge.store_map(room(with_corner=False))
    with pytest.raises(NoPose, match="ambiguous"):
        bridge.initial_pose(*laser_scan(service, upside_down=False))
    with pytest.raises(NoPose, match="token is missing or wrong"):
        Relocalizer(service.url, "stale", "ros").store_map(room(with_corner=True))
