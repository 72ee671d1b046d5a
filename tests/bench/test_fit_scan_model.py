"""The fit's gradient, and a whole run on two simulated sites."""
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from fit_scan_model import (LABEL_ERROR_RATE, LinearModel, compute_loss_gradient, parse_model,
                            read_default_model, start_service)
from meter import MAP
from worlds import USUAL, Run


def compute_loss(linear, step):
    total = 0
    for logits, labels in zip(linear.log_probabilities + linear.jacobian @ step, linear.is_correct):
        probabilities = np.exp(logits) / np.exp(logits).sum()
        total -= np.log(probabilities[labels].sum() + LABEL_ERROR_RATE)
        total -= np.log(1 - probabilities[~labels] + LABEL_ERROR_RATE).sum()
    return total / len(linear.is_correct)


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(1)
    linear = LinearModel(random.normal(size=(20, 5)), random.random((20, 5)) < 0.3,
                         random.normal(size=(20, 5, 3)))
    step = random.normal(size=3) / 5
    expected = [(compute_loss(linear, step + delta) - compute_loss(linear, step - delta)) / 2e-6
                for delta in 1e-6 * np.eye(3)]
    np.testing.assert_allclose(compute_loss_gradient(linear, step), expected, atol=1e-6)


def write_site(directory, seed, query_count):
    run = Run(seed=seed, quick=True, seconds=1)
    with run.serve(USUAL) as service:
        views = [run.look(service, index, USUAL.readings) for index in range(query_count)]
    directory.mkdir()
    (directory / "map.pgm").write_bytes(subprocess.check_output(USUAL.command("cells", seed)))
    (directory / "map.yaml").write_text("image: map.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n")
    (directory / "queries.jsonl").write_text(
        "".join(json.dumps(view["perception"] | {"truth": view["pose"]}) + "\n" for view in views))


def test_a_model_that_is_too_flat_gets_more_weight(tmp_path):
    for seed, name in enumerate(["north", "south"], 1):
        write_site(tmp_path / name, seed, 3)
    script = Path(__file__).with_name("fit_scan_model.py")
    result = subprocess.run([sys.executable, script, tmp_path,
                             "--iterations", "1", "--start", "surface_weight=0.3"],
                            capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    _, validation = result.stdout.split("### Leave-one-site-out")
    assert "| north | 3 |" in validation and "| south | 3 |" in validation
    fitted = parse_model(validation.split("RELOCD_SCAN_MODEL=")[1])
    assert fitted.keys() == read_default_model().keys()
    assert fitted["surface_weight"] > 0.33


def test_the_setting_changes_scores():
    run = Run(seed=1, quick=True, seconds=1)
    gaps = []
    for weight in 1, 2:
        with start_service({"surface_weight": weight}) as service:
            service.put(f"/v1/maps/{MAP}", *USUAL.upload(1))
            service.world = USUAL
            view = run.look(service, 0, USUAL.readings)
            scores = service.post("/v1/score", {"map": MAP, "perception": view["perception"],
                                                "poses": [view["pose"]]}).json
        gaps.append(scores["log_likelihoods"][0] - scores["off_map_log_likelihood"])
    assert 0 < gaps[0] < gaps[1]
