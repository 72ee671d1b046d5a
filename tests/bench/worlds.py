"""The simulated worlds, and what a robot senses in them."""
import itertools
import math
import random
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from harness import BINARY
from map_files import form
from meter import MAP, Meter, encoded

SITE_PROGRAM = BINARY.parent / "tests/bench/site"
RESOLUTION = 0.05
UNKNOWN = b"\xcd"
FLOOR_PER_LANDMARK = 25  # square metres


@dataclass(frozen=True)
class Warehouse:
    """Look-alike aisles in one half and irregular stock in the other, amid `margin` unknown."""
    width: int
    height: int
    margin: int = 0
    readings = 360

    def __str__(self):
        if self.margin:
            return f"in {self.width + 2 * self.margin} x {self.height + 2 * self.margin} m"
        return f"{self.width} x {self.height} m"

    def command(self, action, seed):
        return [SITE_PROGRAM, action, *map(str, (self.width, self.height, RESOLUTION, seed))]

    @cache
    def upload(self, seed):
        image = subprocess.check_output(self.command("cells", seed))
        if self.margin:
            image = padded(image, round(self.margin / RESOLUTION))
        return form(image=image, yaml=f"resolution: {RESOLUTION}\noccupied_thresh: 0.65\n"
                    f"free_thresh: 0.196\norigin: [{-self.margin}, {-self.margin}, 0]\n")


@dataclass(frozen=True)
class Landmarks:
    """Scattered evenly over a square that grows with their number."""
    count: int
    ids: bool = True
    readings = 10

    def __str__(self):
        return f"{self.count:,}"

    @cache
    def upload(self, seed):
        chance, side = random.Random(seed), math.sqrt(self.count * FLOOR_PER_LANDMARK)
        landmarks = [{axis: round(chance.uniform(0, side), 3) for axis in "xy"}
                     | {"id": i if self.ids else None} for i in range(self.count)]
        return encoded({"landmarks": landmarks}), None


ROOM = Warehouse(10, 7)
USUAL = Warehouse(30, 20)
LARGE = Warehouse(95, 63)
HUGE = Warehouse(300, 200)
SITE = Warehouse(500, 500)
WAREHOUSES = [ROOM, USUAL, LARGE, HUGE, SITE]
# The usual one in 1, 10 and 100 times its area.
SURROUNDED = [USUAL, Warehouse(30, 20, 26), Warehouse(30, 20, 110)]
LANDMARK_COUNTS = [5, 100, 1000, 10_000, 100_000]


def padded(image, margin):
    _, size, _, cells = image.split(b"\n", 3)
    width, height = map(int, size.split())
    side, band = UNKNOWN * margin, UNKNOWN * margin * (width + 2 * margin)
    rows = (side + cells[at:at + width] + side for at in range(0, len(cells), width))
    return b"P5\n%d %d\n255\n" % (width + 2 * margin, height + 2 * margin) + band + b"".join(
        rows) + band


def end_points(perception):
    """The same readings as points in the robot's frame."""
    if scan := perception.get("scan"):
        polar = [(reach, scan["angle_min"] + i * scan["angle_increment"])
                 for i, reach in enumerate(scan["ranges"]) if reach]
    else:
        polar = [(each["range"], each["bearing"]) for each in perception["observations"]]
    return [[round(reach * math.cos(angle), 4), round(reach * math.sin(angle), 4)]
            for reach, angle in polar]


@dataclass(frozen=True)
class Run:
    """What all sections share."""
    seed: int
    quick: bool  # the smallest size of each series, twice
    seconds: float  # that a row may take

    def sizes(self, sizes):
        return sizes[:1] if self.quick else sizes

    def runs(self, most=200):
        return range(2 if self.quick else most)

    @contextmanager
    def serve(self, world, *flags, threads=1):
        """A new service that holds the world, so that no row inherits memory from another."""
        with Meter(*flags, threads=threads) as meter:
            meter.put(f"/v1/maps/{MAP}", *world.upload(self.seed))
            meter.world = world
            yield meter

    def simulation(self, index, readings):
        return {"map": MAP, "seed": self.seed + index, "scanner": {"beams": readings}}

    def look(self, meter, index, readings, aisles=None):
        """The pose and the perception of the run's `index`th robot.

        A search from a warehouse's aisles costs far more than one from its stock. So that a few
        robots give a steady mean, they take the two halves in turn, unless `aisles` names one.
        """
        aisles = index % 2 == 1 if aisles is None else aisles
        for draw in itertools.count(1000 * index):
            seen = meter.post("/v1/simulate", self.simulation(draw, readings)).json
            if (isinstance(meter.world, Landmarks) or
                    aisles == (seen["pose"]["x"] < meter.world.width / 2)):
                return seen

    def repeat(self, meter, *request):
        return meter.measure((request for _ in self.runs()), self.seconds)

    def ask(self, meter, path, readings, options=None, change=None, runs=None, aisles=None):
        """Times a question from one robot after another. Gives the timing and their true poses.

        `change` gives more fields, from a robot's pose and perception. With `runs`, just that many
        robots ask, however long it takes.
        """
        truths = []

        def requests():
            for index in self.runs(runs) if runs else self.runs():
                seen = self.look(meter, index, readings, aisles)
                truths.append(seen["pose"])
                body = {"map": MAP, "perception": seen["perception"], "seed": self.seed + index}
                yield "POST", path, body | (options or {}) | (change(seen) if change else {})

        return meter.measure(requests(), math.inf if runs else self.seconds), truths
