"""The sections on maps, and on questions that leave no state behind."""
import json
import random

from harness import ROOT
from meter import MAP, Meter, encoded
from report import Table
from worlds import (HUGE, LANDMARK_COUNTS, LARGE, SURROUNDED, USUAL, WAREHOUSES, Landmarks,
                    end_points)

BEAM_MODEL = {"model": {"type": "beam"}}
METHODS = ["exact", "rejection", "importance", "metropolis", "metropolis_hastings",
           "metropolis_within_gibbs", "gibbs_rejection", "gibbs_grid"]


def as_points(seen):
    return {"perception": {"points": end_points(seen["perception"])}}


def with_prior(seen):
    return {"prior": {"pose": seen["pose"]}}


def within_region(seen):
    return {"region": {"near": {"x": seen["pose"]["x"], "y": seen["pose"]["y"]}, "radius": 5}}


def service(run):
    table = Table("The service itself")
    with run.serve(USUAL) as meter:
        for path in ["/healthz", "/readyz", "/metrics", "/openapi.yaml", "/openapi.json", "/",
                     "/console/main.js", "/v1/maps"]:
            table.add(f"GET {path}", "", run.repeat(meter, "GET", path))


def map_timings(run, world):
    path = f"/v1/maps/{MAP}"
    with Meter() as meter:
        return {
            "PUT": run.repeat(meter, "PUT", path, *world.upload(run.seed)),
            "GET": run.repeat(meter, "GET", path),
            "image.png": run.repeat(meter, "GET", f"{path}/image.png"),
            "simulate": meter.measure((("POST", "/v1/simulate", run.simulation(i, world.readings))
                                       for i in run.runs()), run.seconds),
            "DELETE": meter.measure([("DELETE", path)])}


def maps(run):
    table = Table("Maps")
    for kind, worlds in [("grid", WAREHOUSES), ("grid amid unknown", SURROUNDED),
                         ("landmarks", [Landmarks(count) for count in (1000, 10_000, 100_000)])]:
        timings = {world: map_timings(run, world) for world in run.sizes(worlds)}
        for name in timings[worlds[0]]:
            for world, timing in timings.items():
                table.add(f"{name}, {kind}", world, timing[name])


def localize(run, table, series, size, world, readings=None, **question):
    with run.serve(world) as meter:
        table.add(series, size,
                  *run.ask(meter, "/v1/localize", readings or world.readings, **question))


def search(run):
    table = Table("Localize on a grid")
    for series, worlds, question in [
            ("scan of irregular stock", WAREHOUSES, {"aisles": False}),
            ("scan of aisles that look alike", WAREHOUSES, {"aisles": True}),
            ("scan, amid unknown", SURROUNDED, {}),
            ("scan, beam model", WAREHOUSES[:3], {"options": BEAM_MODEL}),
            ("points", WAREHOUSES[:3], {"change": as_points}),
            ("scan and prior", WAREHOUSES[1:4], {"change": with_prior}),
            ("scan, within 5 m", WAREHOUSES[1:4], {"change": within_region})]:
        for world in run.sizes(worlds):
            localize(run, table, series, world, world, **question)
    for beams in run.sizes([180, 360, 3600]):
        localize(run, table, "by beams", beams, USUAL, beams)
    for count in run.sizes([100, 10_000, 100_000, 1_000_000]):
        with run.serve(USUAL) as meter:
            timing, _ = run.ask(meter, "/v1/localize", USUAL.readings, {"count": count})
            table.add("by samples", count, timing)
    for count in run.sizes([1, 10]):
        with run.serve(USUAL) as meter:
            others = [f"floor{i}" for i in range(1, count)]
            for i, name in enumerate(others, 1):
                meter.put(f"/v1/maps/{name}", *USUAL.upload(run.seed + i))
            table.add("by floors", count, *run.ask(meter, "/v1/localize", USUAL.readings,
                                                   {"map": None, "maps": [MAP, *others]}))


def landmarks(run):
    table = Table("Localize among landmarks")
    for series, ids, change in [("observations with ids", True, None),
                                ("observations without ids", False, None),
                                ("points", False, as_points)]:
        for count in run.sizes(LANDMARK_COUNTS):
            localize(run, table, series, count, Landmarks(count, ids), change=change)
    for ids in True, False:
        for readings in run.sizes([3, 10, 100]):
            localize(run, table, f"by observations, of 1,000 {'with' if ids else 'without'} ids",
                     readings, Landmarks(1000, ids), readings)


def sampling(run):
    cross = json.loads((ROOT / "examples/sample.json").read_text())
    cross = {name: cross[name] for name in ("map", "perception", "model", "region")}
    table = Table("Sample: the five landmarks of examples/sample.json, by samples")
    for method in METHODS:
        for count in run.sizes([100, 10_000, 100_000] + [1_000_000] * (method == "exact")):
            with Meter() as meter:
                bodies = (cross | {"method": method, "count": count, "seed": run.seed + i}
                          for i in run.runs())
                table.add(f"`{method}`", count, meter.measure(
                    (("POST", "/v1/sample", body) for body in bodies), run.seconds))
    table = Table("Sample: 1,000 samples, by map")
    for method in METHODS:
        for world in run.sizes([USUAL, LARGE]):
            with run.serve(world) as meter:
                timing, _ = run.ask(meter, "/v1/sample", world.readings, {"method": method})
                table.add(f"`{method}`", world, timing)
    for count in run.sizes([100, 1000]):
        world = Landmarks(count, False)
        with run.serve(world) as meter:
            timing, _ = run.ask(meter, "/v1/sample", world.readings)
            table.add("`exact`, landmarks without ids", count, timing)


def scoring(run):
    table = Table("Score, and the posterior on a grid")
    chance = random.Random(run.seed)
    poses = [[round(chance.uniform(0, side), 3) for side in (USUAL.width, USUAL.height, 3)]
             for _ in range(100)]
    for series, world, options, most in [
            ("likelihood field", USUAL, {}, [1_000_000]),
            ("beam model", USUAL, BEAM_MODEL, []),
            ("observations with ids", Landmarks(100), {}, []),
            ("observations without ids", Landmarks(100, False), {}, [])]:
        for count in run.sizes([100, 10_000, 100_000] + most):
            with run.serve(world) as meter:
                body = {"map": MAP, "poses": poses * (count // len(poses)),
                        "perception": run.look(meter, 0, world.readings)["perception"]}
                table.add(f"score, {series}", count,
                          run.repeat(meter, "POST", "/v1/score", encoded(body | options)))
    for series, options in [("whole", {}), ("`xy`", {"marginal": "xy"}),
                            ("PNG", {"format": "png"})]:
        for world in run.sizes([USUAL, LARGE] + [HUGE] * (series == "whole")):
            with run.serve(world) as meter:
                timing, _ = run.ask(meter, "/v1/posterior", world.readings, options)
                table.add(f"posterior, {series}", world, timing)
    for count in run.sizes([100, 1000, 10_000]):
        world = Landmarks(count, False)
        with run.serve(world) as meter:
            timing, _ = run.ask(meter, "/v1/posterior", world.readings, {"marginal": "xy"})
            table.add("posterior, `xy`, landmarks without ids", count, timing)
