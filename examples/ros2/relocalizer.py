"""ROS 2 messages in, the fields of an /initialpose message out. Imports nothing from ROS."""
import json
import math
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


class NoPose(Exception):
    """Why there is nothing to publish."""


def pick(message: Any, *names: str) -> Json:
    return {name: getattr(message, name) for name in names}


def mount_of(transform: Any) -> Json:
    """From the geometry_msgs/Transform that holds the scanner's pose in the robot's frame."""
    q = transform.rotation
    return pick(transform.translation, "x", "y") | {
        "theta": math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z)),
        "upside_down": q.x * q.x + q.y * q.y > 0.5}


@dataclass
class Relocalizer:
    url: str
    token: str
    map_id: str
    map_frame: str | None = None  # known once a map is stored

    def call(self, method: str, path: str, body: Json) -> Any:
        # The service takes the NaN and Infinity that scanners report and json.dumps writes.
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), method=method,
                                         headers={"Authorization": f"Bearer {self.token}"})
        try:
            with urllib.request.urlopen(request, timeout=30) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as refusal:
            raise NoPose(f"relocd refused: {refusal.read().decode()}") from refusal
        except OSError as error:
            raise NoPose(f"relocd cannot be reached: {error}") from error

    def store_map(self, grid: Any) -> None:
        """Takes a nav_msgs/OccupancyGrid."""
        origin = {"position": pick(grid.info.origin.position, "x", "y"),
                  "orientation": pick(grid.info.origin.orientation, "x", "y", "z", "w")}
        info = pick(grid.info, "resolution", "width", "height") | {"origin": origin}
        self.call("PUT", f"/v1/maps/{self.map_id}", {"info": info, "data": list(grid.data)})
        self.map_frame = grid.header.frame_id or "map"

    def initial_pose(self, scan: Any, transform: Any) -> Json:
        """The fields of a PoseWithCovarianceStamped, for a sensor_msgs/LaserScan."""
        if self.map_frame is None:
            raise NoPose("no map has arrived")
        fields = pick(scan, "angle_min", "angle_increment", "range_min", "range_max")
        fields |= {"ranges": list(scan.ranges), "mount": mount_of(transform)}
        answer = self.call("POST", "/v1/localize", {
            "map": self.map_id, "perception": {"scan": fields}, "count": 0,
            "forward": {"ros": {"frame_id": self.map_frame}}})
        message: Json | None = answer["forward"]["ros"]
        if message is None:
            raise NoPose(f"the robot is {answer['status']}; move it a little")
        message["header"]["stamp"] = pick(scan.header.stamp, "sec", "nanosec")
        return message
