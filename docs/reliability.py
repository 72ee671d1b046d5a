"""Draws the reliability plot of verdict.md and prints its table, from the answers of `make run`.

The buildings are drawn afresh from the seed, as exact line segments. The service only sees their
grids, so its errors include a real map's rounding to cells.

Usage: /usr/bin/python3 docs/reliability.py [URL [SEED]]. It needs python3-matplotlib.
"""
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any, Callable
from urllib.request import Request, urlopen

import numpy as np
from matplotlib.figure import Figure  # type: ignore[import]
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Box = tuple[float, float, float, float]  # left, bottom, right, top

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080"
RANDOM = np.random.default_rng(int(sys.argv[2]) if len(sys.argv) > 2 else 1)
WORLDS, SCANS = 8, 60
CELL, RANGE_MAX, NOISE = 0.05, 15.0, 0.015
ANGLES = np.linspace(-2.35, 2.35, 361)
ELLIPSE_95 = 5.991  # chi-squared, two dimensions


@dataclass
class World:
    width: float
    height: float
    fixed: list[Box]
    movable: list[Box]  # furniture and stock


def box_at(x: float, y: float, width: float, height: float) -> Box:
    return x, y, x + width, y + height


def offices() -> World:
    """Rooms of one size on both sides of a corridor, some of them furnished."""
    room, depth, hall = RANDOM.uniform((3, 3.5, 1.8), (4.5, 5, 2.6))
    world = World(9 * room, 2 * depth + hall, [], [])
    for left in np.arange(9) * room:
        for floor, front in ((0, depth), (depth + hall, depth + hall)):
            world.fixed += [box_at(left, floor, 0.12, depth), box_at(left, front, room - 1.3, 0.12),
                            box_at(left + room - 0.4, front, 0.4, 0.12)]
            for _ in range(RANDOM.integers(5)):
                x, y, *size = RANDOM.uniform((0, 0, 0.3, 0.3), (room - 1.2, depth - 1.2, 1.2, 1.2))
                world.movable.append(box_at(left + x, floor + y, *size))
    return world


def warehouse() -> World:
    """Identical solid racks in one half, and pallets in the other."""
    pitch, length = RANDOM.uniform((3.6, 14), (5, 22))
    world = World(12 * pitch, length + 8, [], [])
    for rack in range(1, 12):
        if rack < 7:
            world.fixed.append(box_at(rack * pitch, 4, 1.1, length))
        else:
            world.movable += [box_at(rack * pitch, y, 1.1, 0.9)
                              for y in np.arange(4, 4 + length, 1.2) if RANDOM.random() < 0.7]
    return world


def inside(boxes: list[Box], x: Any, y: Any, margin: float) -> Any:
    found = np.zeros(np.shape(x), bool)
    for left, bottom, right, top in boxes:
        found |= ((x > left - margin) & (x < right + margin)
                  & (y > bottom - margin) & (y < top + margin))
    return found


def grid_of(world: World, yaw: float) -> dict[str, Any]:
    """An OccupancyGrid at `yaw` to the walls. Cells that a surface crosses are occupied."""
    side = math.ceil((world.width + 0.3 * world.height + 2) / CELL)
    rows = math.ceil((world.height + 0.3 * world.width + 2) / CELL)
    cos, sin = math.cos(yaw), math.sin(yaw)
    below = sin * world.width + 1
    origin = np.array([-cos + sin * below, -sin - cos * below]) + RANDOM.uniform(0, CELL, 2)
    u, v = np.meshgrid((np.arange(side) + 0.5) * CELL, (np.arange(rows) + 0.5) * CELL)
    x, y = origin[0] + cos * u - sin * v, origin[1] + sin * u + cos * v
    hull, boxes = [box_at(0, 0, world.width, world.height)], world.fixed + world.movable
    reach = CELL / 2 * (cos + sin)
    free = inside(hull, x, y, -reach) & ~inside(boxes, x, y, reach)
    seen = inside(hull, x, y, reach) & ~inside(boxes, x, y, -reach)
    turn = {"x": 0, "y": 0, "z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    pose = {"position": {"x": origin[0], "y": origin[1], "z": 0}, "orientation": turn}
    return {"info": {"resolution": CELL, "width": side, "height": rows, "origin": pose},
            "data": np.where(free, 0, np.where(seen, 100, -1)).ravel().tolist()}


def cast(world: World, boxes: list[Box], pose: Floats) -> Floats:
    """Exact ranges, by the slab method."""
    ahead = np.stack([np.cos(pose[2] + ANGLES), np.sin(pose[2] + ANGLES)], 1)[:, None, :]
    corners = np.array([box_at(0, 0, world.width, world.height), *boxes])
    one, other = (corners[:, :2] - pose[:2]) / ahead, (corners[:, 2:] - pose[:2]) / ahead
    enter, leave = np.minimum(one, other).max(2), np.maximum(one, other).min(2)
    hits = np.where((enter < leave) & (enter > 0), enter, np.inf).min(1)
    ranges: Floats = np.minimum(hits, leave[:, 0])
    return ranges


def free_pose(world: World) -> Floats:
    while True:
        pose = RANDOM.uniform((0.4, 0.4, -math.pi),
                              (world.width - 0.4, world.height - 0.4, math.pi))
        if not inside(world.fixed + world.movable, pose[0], pose[1], 0.35):
            return np.array(pose)


def clean(world: World, pose: Floats) -> Floats:
    return cast(world, world.fixed + world.movable, pose)


def crowded(world: World, pose: Floats) -> Floats:
    """People and pallets, until they hide 30% of the beams."""
    clear, boxes = clean(world, pose), world.fixed + world.movable
    for _ in range(60):
        away, angle, size = RANDOM.uniform((1, -math.pi, 0.3), (6, math.pi, 0.9))
        x, y = pose[0] + away * math.cos(angle), pose[1] + away * math.sin(angle)
        boxes.append(box_at(x - size / 2, y - size / 2, size, size))
        ranges = cast(world, boxes, pose)
        if np.mean(ranges < clear) >= 0.3:
            break
    return ranges


def changed(world: World, pose: Floats) -> Floats:
    """A quarter of the furniture and stock has gone."""
    return cast(world, world.fixed + [b for b in world.movable if RANDOM.random() > 0.25], pose)


def call(method: str, path: str, body: Any = None) -> Any:
    data = json.dumps(body).encode() if body else None
    with urlopen(Request(URL + path, data, method=method)) as reply:
        return json.loads(reply.read() or "null")


@dataclass
class Outcome:
    probability: float
    status: str
    right: bool
    error: float
    in_ellipse: bool


def localize(ranges: Floats, truth: Floats) -> Outcome:
    scan = {"angle_min": ANGLES[0], "angle_increment": ANGLES[1] - ANGLES[0],
            "range_max": RANGE_MAX,
            "ranges": (ranges + RANDOM.normal(0, NOISE, len(ranges))).round(3).tolist()}
    answer = call("POST", "/v1/localize", {"map": "reliability", "perception": {"scan": scan}})
    if not answer["pose"]:
        return Outcome(answer["probability"], answer["status"], False, math.inf, False)
    miss = np.array([answer["pose"]["x"], answer["pose"]["y"]]) - truth[:2]
    turn = abs(math.remainder(answer["pose"]["theta"] - truth[2], math.tau))
    error = math.hypot(*miss)
    sigmas = miss @ np.linalg.solve(np.array(answer["covariance"])[:2, :2], miss)
    return Outcome(answer["probability"], answer["status"], error < 0.5 and turn < math.radians(10),
                   error, sigmas < ELLIPSE_95)


def measure() -> dict[str, list[Outcome]]:
    conditions: list[Callable[[World, Floats], Floats]] = [clean, crowded, changed]
    outcomes: dict[str, list[Outcome]] = {condition.__name__: [] for condition in conditions}
    for number in range(WORLDS):
        world = warehouse() if number % 2 else offices()
        yaw = RANDOM.uniform(0, 0.3) if number < WORLDS / 2 else 0
        call("PUT", "/v1/maps/reliability", {"grid": grid_of(world, yaw)})
        for pose in (free_pose(world) for _ in range(SCANS)):
            for condition in conditions:
                outcomes[condition.__name__].append(localize(condition(world, pose), pose))
    call("DELETE", "/v1/maps/reliability")
    return outcomes


def print_table(outcomes: dict[str, list[Outcome]]) -> None:
    print("| Scans | Mean `probability` | Right | `localized` | of them wrong | `lost` "
          "| Median error | Truth in the 95% ellipse |\n|---|---|---|---|---|---|---|---|")
    for name, some in outcomes.items():
        sure = [o for o in some if o.status == "localized"]
        right = [o for o in some if o.right]
        print(f"| {name} | {fmean(o.probability for o in some):.1%} | {len(right) / len(some):.1%} "
              f"| {len(sure)} | {sum(not o.right for o in sure)} "
              f"| {sum(o.status == 'lost' for o in some)} "
              f"| {median(o.error for o in right) * 100:.1f} cm "
              f"| {fmean(o.in_ellipse for o in right):.1%} |")


def draw(outcomes: dict[str, list[Outcome]]) -> None:
    figure = Figure(figsize=(5.6, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    edges = [0, 0.15, 0.35, 0.6, 0.8, 0.95, 1.01]
    for name, some in outcomes.items():
        bins = [[o for o in some if low <= o.probability < high]
                for low, high in zip(edges, edges[1:])]
        bins = [held for held in bins if len(held) >= 10]
        shares = np.array([fmean(o.right for o in held) for held in bins])
        errors = np.sqrt(shares * (1 - shares) / [len(held) for held in bins])
        axes.errorbar([fmean(o.probability for o in held) for held in bins], shares, errors,
                      marker="o", capsize=3, label=name)
    axes.set(xlabel="probability given", ylabel="share that were right", aspect="equal")
    axes.legend()
    figure.savefig(Path(__file__).parent / "images/reliability.png", dpi=90)


if __name__ == "__main__":
    results = measure()
    print_table(results)
    draw(results)
