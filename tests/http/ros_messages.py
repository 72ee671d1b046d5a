"""Builds ROS messages from {"x", "y", "theta"} poses."""
import math

HEADER = {"stamp": {"sec": 1, "nanosec": 2}, "frame_id": "map"}


def make_ros_pose(pose):
    half_angle = pose["theta"] / 2
    return {"position": {"x": pose["x"], "y": pose["y"], "z": 0},
            "orientation": {"x": 0, "y": 0, "z": math.sin(half_angle), "w": math.cos(half_angle)}}


def make_transform_stamped(pose):
    translation, rotation = make_ros_pose(pose).values()
    return {"header": HEADER, "child_frame_id": "base_link",
            "transform": {"translation": translation, "rotation": rotation}}


def make_amcl_pose(pose, variances):
    """Returns a PoseWithCovarianceStamped with `variances` for x, y and yaw."""
    covariance = [0] * 36
    covariance[0], covariance[7], covariance[35] = variances
    return {"header": HEADER, "pose": {"pose": make_ros_pose(pose), "covariance": covariance}}


def make_odometry(pose, velocity):
    """Returns a nav_msgs/Odometry. `velocity` has the rates of x, y and yaw in the robot frame."""
    twist = {"linear": {"x": velocity[0], "y": velocity[1], "z": 0},
             "angular": {"x": 0, "y": 0, "z": velocity[2]}}
    return make_amcl_pose(pose, (0, 0, 0)) | {
        "child_frame_id": "base_link", "twist": {"twist": twist, "covariance": [0] * 36}}
