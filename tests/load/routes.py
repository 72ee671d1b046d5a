"""Simulated drives in the example warehouse, ready to send."""
import json
import math
import random

from answers import accepted

RADIUS = 0.8  # metres; a lap of STEPS at 10 Hz is half a metre a second
STEPS = 100
CLEARANCE = 0.4


def simulate(service, seed, beams, **where):
    body = {"map": "warehouse", "seed": seed, "scanner": {"beams": beams}} | where
    return accepted(service.post("/v1/simulate", body))


def open_places(service, count):
    """Poses with room for a lap around them."""
    places = []
    for seed in range(1000):
        drawn = simulate(service, seed, 90)
        if min(filter(None, drawn["perception"]["scan"]["ranges"])) > RADIUS + CLEARANCE:
            places.append(drawn["pose"])
        if len(places) == count:
            return places
    raise AssertionError("the warehouse has too few open places")


class Route:
    """Laps of a circle. Odometry overstates each step a little, so it drifts without bound."""

    def __init__(self, service, centre, beams, steps=STEPS):
        self.turn = math.tau / steps
        self.poses = [{"x": centre["x"] + RADIUS * math.sin(step * self.turn),
                       "y": centre["y"] - RADIUS * math.cos(step * self.turn),
                       "theta": step * self.turn} for step in range(steps)]
        chance = random.Random(centre["x"])
        self.perceptions = [
            json.dumps(simulate(service, chance.getrandbits(32), beams, pose=pose)["perception"])
            .encode() for pose in self.poses]

    def pose(self, step):
        return self.poses[step % len(self.poses)]

    def perception(self, step):
        return self.perceptions[step % len(self.poses)]

    def update(self, step):
        """The body of the update at this step, which is its sequence number too."""
        radius, angle = 1.03 * RADIUS, 1.02 * step * self.turn
        return b'{"sequence": %d, "odometry": [%.5f, %.5f, %.5f], "perception": %b}' % (
            step, radius * math.sin(angle), -radius * math.cos(angle), angle, self.perception(step))


def make_routes(service, count, beams=360, steps=STEPS):
    return [Route(service, centre, beams, steps) for centre in open_places(service, count)]
