"""/v1/sample, /v1/score and /v1/posterior. tests/sampler holds the methods against integration."""
import json
import math
import random
import struct
from itertools import product

import pytest

from answers import TRUTH, accepted, assert_found, assert_refused, localize, simulated
from harness import ROOT

EXAMPLE = json.loads((ROOT / "examples/sample.json").read_text())
CROSS = {key: EXAMPLE[key] for key in ("map", "perception", "model")}
CHAINS = ["metropolis", "metropolis_hastings", "metropolis_within_gibbs", "gibbs_rejection",
          "gibbs_grid"]
METHODS = ["exact", "rejection", "importance"] + CHAINS
MEAN_MISFIT = 1.867  # by numerical integration
WIDE = {"pose": [10, 10, 0], "covariance": [[25, 0, 0], [0, 25, 0], [0, 0, 6]]}


def misfit(x, y, theta):
    c, s = math.cos(theta), math.sin(theta)
    return sum(min(math.dist((x + c * u - s * v, y + s * u + c * v), mark)
                   for mark in EXAMPLE["map"]["landmarks"]) ** 2
               for u, v in EXAMPLE["perception"]["points"]) / 2


def ask(service, path, body):
    return accepted(service.post(path, body))


def sample(service, **options):
    return ask(service, "/v1/sample", EXAMPLE | options)


def warehouse(service, **options):
    return {"map": "warehouse", "perception": simulated(service), "seed": 1} | options


@pytest.mark.parametrize("options", [{"method": method} for method in METHODS] + [
    {"method": "rejection", "proposal": WIDE}, {"method": "rejection", "k": 30}])
def test_the_example_by_every_method(service, options):
    count = 1500 if options["method"] == "rejection" else 5000
    answer = sample(service, count=count, **options)
    rows, diagnostics = answer["samples"], answer["diagnostics"]
    assert (len(rows), diagnostics["warnings"], diagnostics["seed"]) == (count, [], 100)
    weights = answer.get("weights", [1 / count] * count)
    assert sum(weights) == pytest.approx(1)
    mean = sum(weight * misfit(*row) for weight, row in zip(weights, rows))
    assert mean == pytest.approx(MEAN_MISFIT, abs=0.2)
    for mode in range(4):
        share = sum(w for w, row in zip(weights, rows) if round(2 * row[2] / math.pi) % 4 == mode)
        assert share == pytest.approx(0.25, abs=0.1)
    if options["method"] in CHAINS:
        assert diagnostics["converged"] and diagnostics["r_hat"] <= 1.1
        assert (sum(diagnostics["chain_lengths"]), diagnostics["modes"]) == (count, 4)


@pytest.mark.parametrize("method", METHODS)
def test_any_count_and_the_seed(service, method):
    for count in (1, 7, 101):
        first, again, other = (sample(service, method=method, count=count, seed=seed)["samples"]
                               for seed in (1, 1, 2))
        assert len(first) == count and first == again != other


def test_a_rejected_move_records_the_pose_again(service):
    answer = sample(service, method="metropolis", chains=3, count=3002)
    assert answer["diagnostics"]["chain_lengths"] == [1001, 1001, 1000]
    rows = answer["samples"]
    moved = sum(a != b for a, b in zip(rows, rows[1:])) / len(rows)
    assert moved == pytest.approx(answer["diagnostics"]["acceptance_rate"], abs=0.005)


@pytest.mark.parametrize("options, words", [
    ({"method": "metropolis", "initial": [2, 2, 0], "burn_in": 0, "count": 80}, "not mixed"),
    ({"method": "metropolis", "initial": [5.5, 10, 0], "model": {"sigma": 0.1}, "thin": 5},
     "out of proportion"),
    ({"method": "gibbs_grid", "chains": 10, "count": 20}, "too short"),
    ({"method": "importance", "proposal": "uniform", "count": 2000}, "weights"),
    ({"method": "importance", "proposal": {"pose": [5.5, 10, 0]}}, "weights"),
])
def test_bad_samples_are_called_bad(service, options, words):
    diagnostics = sample(service, **options)["diagnostics"]
    [warning] = diagnostics["warnings"]
    assert words in warning and "`exact`" in warning and not diagnostics.get("converged")


@pytest.mark.parametrize("options, pointer, words", [
    ({"method": "rejection", "k": 20}, "/k", "at least 25.39"),
    ({"method": "rejection", "model": {"sigma": 0.01}}, "/method", "`exact`"),
    ({"method": "gibbs_grid", "steps": {"x": 0.01, "y": 0.01}}, "/steps", "2000 x 2000 x 32"),
    ({"method": "metropolis", "initial": [-1, 2, 0]}, "/initial", "outside the region"),
    ({"method": "metropolis", "thin": 1000000, "count": 1000000}, "/count", "`exact`"),
    ({"method": "metropolis", "chains": 6, "count": 5}, "/chains", "5"),
    ({"method": "importance", "proposal": {"pose": [99, 0, 0]}}, "/proposal", "possible"),
    ({"method": "gibbs"}, "/method", "gibbs_grid"),
    ({"thin": 2}, "/thin", "only for"),
    ({"count": 0}, "/count", ""),
    ({"model": {"type": "beam"}}, "/model/type", "grid"),
])
def test_refusals(service, options, pointer, words):
    assert_refused(service.post("/v1/sample", EXAMPLE | options), 422, pointer, words)


@pytest.mark.parametrize("method", METHODS)
def test_the_time_limit(service, method):
    answer = sample(service, method=method, count=400000, timeout_ms=1)
    diagnostics = answer["diagnostics"]
    assert len(answer["samples"]) < 400000 and not diagnostics["complete"]
    assert "timeout_ms" in diagnostics["warnings"][0] and not diagnostics.get("converged")


def test_a_scan_in_a_building(service):
    body = warehouse(service, count=100)
    for method in ("exact", "metropolis_hastings", "gibbs_grid"):
        answer = ask(service, "/v1/sample", body | {"method": method})
        assert answer["diagnostics"]["warnings"] == []
        assert all(math.dist(row, TRUTH.values()) < 0.3 for row in answer["samples"])
    assert_refused(service.post("/v1/sample", body | {"method": "rejection"}), 422, "/method")
    stuck = ask(service, "/v1/sample", body | {"method": "metropolis", "initial": [1.2, 1.2, 0]})
    assert stuck["diagnostics"]["converged"] is False


def test_scores_are_the_closed_form(service):
    poses = [[5.5, 10, 0], [2, 2, 0], [11, 5.2, 8]]
    answer = ask(service, "/v1/score", CROSS | {"poses": poses})
    peak = -2.5 * math.log(math.tau)
    assert answer["log_likelihoods"] == pytest.approx([peak - misfit(*pose) for pose in poses])
    assert answer["fits"][:2] == [1, 0]
    assert_refused(service.post("/v1/score", CROSS | {"poses": [[1, 2]]}), 422, "/poses/0")


@pytest.mark.parametrize("kind", ["likelihood_field", "beam"])
def test_a_remembered_pose_is_checked(service, kind):
    body = warehouse(service, model={"type": kind})
    poses = [TRUTH, TRUTH | {"theta": 1}, [1e8, -1e8, 0]]
    answer = ask(service, "/v1/score", body | {"poses": poses, "explain": True})
    assert answer["fits"][0] > 0.95 and answer["fits"][1] < 0.6
    assert answer["log_likelihoods"][0] > answer["log_likelihoods"][1] + 20
    assert [len(readings) for readings in answer["readings"]] == [360] * 3
    assert "through_wall" in set(answer["readings"][1]) - set(answer["readings"][0])
    assert_found(localize(service, body["perception"], model=body["model"]))
    too_many = body | {"poses": [[0, 0, 0]] * 6000, "explain": True}
    assert_refused(service.post("/v1/score", too_many), 422, "/explain", "limit")


def centres(axis, parts=1):
    return [axis["low"] + (i + 0.5) * axis["step"] / parts for i in range(axis["count"] * parts)]


def test_the_grid_and_its_marginals(service):
    body = CROSS | {"region": {"x": [13, 16.5], "y": [8, 12], "theta": [2.6, -2.5]},
                    "steps": {"x": 0.5, "y": 0.5, "theta": 0.2}}
    grid, xy, theta = (ask(service, "/v1/posterior", body | {"marginal": marginal})
                       for marginal in ("none", "xy", "theta"))
    assert [grid[axis]["count"] for axis in ("x", "y", "theta")] == [7, 8, 6]
    cells, layer = grid["probabilities"], 7 * 8
    masses = [0] * len(cells)
    for (i, x), (j, y), (k, t) in product(*(enumerate(centres(grid[axis], 4))
                                            for axis in ("x", "y", "theta"))):
        masses[k // 4 * layer + j // 4 * 7 + i // 4] += math.exp(-misfit(x, y, t))
    total = sum(masses)
    assert sum(abs(cell - mass / total) for cell, mass in zip(cells, masses)) < 0.025
    assert sum(cells) == pytest.approx(1)
    assert xy["probabilities"] == pytest.approx([sum(cells[i::layer]) for i in range(layer)])
    assert theta["probabilities"] == pytest.approx(
        [sum(cells[k * layer:(k + 1) * layer]) for k in range(6)])
    too_fine = body | {"steps": {"x": 0.001, "y": 0.001}}
    assert_refused(service.post("/v1/posterior", too_fine), 422, "/steps")


def test_a_peak_narrower_than_a_cell_keeps_its_mass(service):
    body = warehouse(service, marginal="xy", steps={"x": 1, "y": 1})
    answer = ask(service, "/v1/posterior", body)
    cells = [(x, y) for y in centres(answer["y"]) for x in centres(answer["x"])]
    assert sum(probability for cell, probability in zip(cells, answer["probabilities"])
               if math.dist(cell, (TRUTH["x"], TRUTH["y"])) < 1) > 0.99
    cut = ask(service, "/v1/posterior", body | {"timeout_ms": 1})
    assert (cut["probabilities"], cut["diagnostics"]["complete"]) == ([], False)


def test_the_posterior_among_thousands_of_landmarks_without_ids(service):
    chance = random.Random(1)
    landmarks = [[chance.uniform(0, 400), chance.uniform(0, 400)] for _ in range(6000)]
    seen = sorted(landmarks, key=lambda mark: math.dist(mark, (205, 105)))[:10]
    body = {"map": {"landmarks": landmarks},
            "perception": {"points": [[x - 205, y - 105] for x, y in seen]}}
    whole = ask(service, "/v1/posterior", body | {
        "region": {"x": [0, 400], "y": [0, 400]}, "marginal": "xy", "steps": {"x": 10, "y": 10}})
    assert whole["probabilities"][20 + 40 * 10] > 0.99
    # That cell is one of 1,600, and holds all of the evidence.
    cell = ask(service, "/v1/sample", body | {
        "region": {"x": [200, 210], "y": [100, 110]}, "count": 10000, "seed": 1})
    assert whole["diagnostics"]["log_evidence"] == pytest.approx(
        cell["diagnostics"]["log_evidence"] - math.log(1600), abs=0.05)


def test_the_heat_map(service):
    body = json.loads((ROOT / "examples/posterior.json").read_text())
    near, far = (service.post("/v1/posterior?size=200", body | {"model": {"sigma": sigma}})
                 for sigma in (0.5, 1))
    assert near.headers["Content-Type"] == "image/png" and near.body != far.body
    assert struct.unpack(">II", near.body[16:24]) == (200, 200)
    assert_refused(service.post("/v1/posterior", body | {"marginal": "theta"}), 422, "/marginal")
