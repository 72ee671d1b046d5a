#!/usr/bin/env python3
"""A ROS 2 node that finds the robot: /map and /scan in, /initialpose out.

NOT RUN AGAINST ROS. The tests cover relocalizer.py, which handles the messages; this wiring is
untested.

    python3 bridge.py --ros-args -p url:=http://127.0.0.1:8080 -p map_id:=floor1
    ros2 service call /relocalize std_srvs/srv/Trigger

It publishes one pose at start, and one after each call of /relocalize, as soon as a scan is
`localized`. The token, if the service has one, is RELOCD_TOKEN.
"""
# mypy: disable-error-code=import
import os
from typing import Any

import rclpy
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.time import Time
from rosidl_runtime_py import set_message_fields
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger
from tf2_ros import Buffer, TransformException, TransformListener

from relocalizer import NoPose, Relocalizer


class Bridge:
    def __init__(self, node: Any) -> None:
        self.log = node.get_logger()
        self.base_frame = node.declare_parameter("base_frame", "base_link").value
        self.relocalizer = Relocalizer(node.declare_parameter("url", "http://127.0.0.1:8080").value,
                                       os.environ.get("RELOCD_TOKEN", ""),
                                       node.declare_parameter("map_id", "ros").value)
        self.wanted = True
        self.new_map: Any = None
        self.new_scan: Any = None
        self.transforms = Buffer()
        self.listener = TransformListener(self.transforms, node)
        self.publisher = node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(OccupancyGrid, "map", self.on_map, latched)
        node.create_subscription(LaserScan, "scan", self.on_scan, qos_profile_sensor_data)
        node.create_service(Trigger, "relocalize", self.on_request)
        node.create_timer(1.0, self.attempt)

    def on_map(self, grid: Any) -> None:
        self.new_map = grid

    def on_scan(self, scan: Any) -> None:
        self.new_scan = scan

    def on_request(self, _request: Any, response: Any) -> Any:
        self.wanted = response.success = True
        return response

    def attempt(self) -> None:
        scan, self.new_scan = self.new_scan, None
        # A pose that is published before the localizer listens would be lost.
        if not self.wanted or scan is None or self.publisher.get_subscription_count() == 0:
            return
        try:
            if self.new_map is not None:
                self.relocalizer.store_map(self.new_map)
                self.new_map = None
            mount = self.transforms.lookup_transform(self.base_frame, scan.header.frame_id, Time())
            message = PoseWithCovarianceStamped()
            set_message_fields(message, self.relocalizer.initial_pose(scan, mount.transform))
            self.publisher.publish(message)
            self.wanted = False
        except (NoPose, TransformException) as reason:
            self.log.warning(f"No pose yet: {reason}")


if __name__ == "__main__":
    rclpy.init()
    ros_node = rclpy.create_node("relocd_bridge")
    bridge = Bridge(ros_node)
    rclpy.spin(ros_node)
