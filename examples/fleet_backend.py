#!/usr/bin/env python3
"""A fleet backend in small: tracks simulated robots, and recovers one that is kidnapped.

Needs a service with the example maps (`make run`). RELOCD_URL and RELOCD_TOKEN say where it is.
"""
import json
import math
import os
import random
import sys
import urllib.error
import urllib.request
from typing import Any

MAP = "warehouse"
STEPS, KIDNAP_STEP = 30, 12
Json = dict[str, Any]


def call(method: str, path: str, body: Json | None = None) -> Any:
    request = urllib.request.Request(
        os.environ.get("RELOCD_URL", "http://127.0.0.1:8080") + path, method=method,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {os.environ.get('RELOCD_TOKEN', '')}"})
    try:
        with urllib.request.urlopen(request, timeout=30) as answer:
            return json.loads(answer.read() or "null")
    except urllib.error.HTTPError as refusal:
        sys.exit(f"{method} {path}: {json.load(refusal)['detail']}")


def moved(pose: Json, forward: float, turn: float) -> Json:
    return {"x": pose["x"] + forward * math.cos(pose["theta"]),
            "y": pose["y"] + forward * math.sin(pose["theta"]), "theta": pose["theta"] + turn}


class Robot:
    """Stands in for a real robot: it wanders, and reports drifting odometry and a scan."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.odometry: Json = {"x": 0, "y": 0, "theta": 0}
        self.put_down(None)

    def put_down(self, pose: Json | None) -> None:
        """Anywhere, without a pose."""
        seen = call("POST", "/v1/simulate",
                    {"map": MAP, "pose": pose, "seed": self.random.getrandbits(32)})
        self.truth: Json = seen["pose"]
        self.perception: Json = seen["perception"]

    def drive(self) -> None:
        ahead = self.perception["scan"]["ranges"][150:210]
        forward, turn = (0.2, 0.0) if all(not r or r > 0.8 for r in ahead) else (0.0, 0.3)
        self.put_down(moved(self.truth, forward, turn))
        self.odometry = moved(self.odometry, forward * self.random.gauss(1, 0.05),
                              turn + self.random.gauss(0, 0.01))


def main() -> None:
    robots = {f"example-{number}": Robot(number) for number in (1, 2, 3)}
    beliefs: dict[str, Json] = {}
    for name, robot in robots.items():
        # No starting pose is needed: the first scan is searched for on the whole map.
        beliefs[name] = call("PUT", f"/v1/beliefs/{name}",
                             {"map": MAP, "initial": {"perception": robot.perception}, "seed": 1})

    for step in range(1, STEPS + 1):
        if step == KIDNAP_STEP:
            print(f"step {step}: example-2 is carried off, unknown to its odometry")
            robots["example-2"].put_down(None)
        for name, robot in robots.items():
            robot.drive()
            before = beliefs[name]
            # With a sequence, a request whose answer went missing is safe to send again.
            belief = beliefs[name] = call("POST", f"/v1/beliefs/{name}/updates", {
                "odometry": robot.odometry, "perception": robot.perception, "sequence": step})
            jump = separation(before["pose"], belief["pose"])
            if belief["status"] != before["status"] or jump > 1:
                print(f"step {step}: {name} is {belief['status']}, {jump:.1f} m from where it was")

    for name, belief in beliefs.items():
        error = separation(belief["pose"], robots[name].truth)
        print(f"{name} ends {belief['status']}, {error:.3f} m from the truth")
        call("DELETE", f"/v1/beliefs/{name}")


def separation(a: Json, b: Json) -> float:
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"])


if __name__ == "__main__":
    main()
