"""Runs the shell blocks of docs/tutorial.md in order, and checks the outcomes that it states."""
import json
import math
import os
import re
import subprocess

import pytest

from harness import ROOT, Service

SCRIPT_TIMEOUT_SECONDS = 120
POSITION_TOLERANCE_METRES = 0.1
HEADING_TOLERANCE_RADIANS = 0.05


def extract_scripts(markdown):
    """Returns the concatenated `sh` blocks of each section, the introduction first."""
    return ["".join(re.findall(r"^```sh\n(.*?)^```$", section, re.MULTILINE | re.DOTALL))
            for section in re.split(r"^## ", markdown, flags=re.MULTILINE)]


def parse_json_stream(text):
    """Returns the values in `text`, a sequence of whitespace-separated JSON documents."""
    values = []
    while text := text.lstrip():
        value, end_index = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end_index:]
    return values


@pytest.fixture(scope="module")
def service():
    running_service = Service("--examples")
    yield running_service
    running_service.stop()


@pytest.fixture(scope="module")
def step_outputs(service, tmp_path_factory):
    """The JSON values that each step prints, indexed by step number. All steps share one shell."""
    scripts = extract_scripts((ROOT / "docs/tutorial.md").read_text())
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "printf '\\0'\n".join(scripts)],
        cwd=tmp_path_factory.mktemp("tutorial"),
        env=os.environ | {"RELOCD_URL": service.url, "no_proxy": "127.0.0.1"},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=SCRIPT_TIMEOUT_SECONDS)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return [parse_json_stream(output) for output in result.stdout.split("\0")]


def assert_localized_at(response, x, y):
    """Asserts that `response` is localized at (`x`, `y`) with heading 0."""
    assert response["status"] == "localized", response
    pose = response["pose"]
    assert math.dist((pose["x"], pose["y"]), (x, y)) < POSITION_TOLERANCE_METRES, response
    assert abs(pose["theta"]) < HEADING_TOLERANCE_RADIANS, response


def test_exported_map_uploads_without_warnings(step_outputs):
    [summary] = step_outputs[1]
    assert (summary["id"], summary["warnings"]) == ("floor1", [])
    assert summary["bounds"]["x"] == pytest.approx([0, 30], abs=0.1)
    assert summary["bounds"]["y"] == pytest.approx([0, 20], abs=0.1)


def test_one_scan_localizes_globally(step_outputs):
    [response] = step_outputs[2]
    assert_localized_at(response, 16, 18)
    assert None not in response.values(), response


def test_identical_aisles_are_ambiguous(step_outputs):
    response, *hypotheses = step_outputs[3]
    assert response["status"] == "ambiguous"
    assert len(hypotheses) == 3
    for hypothesis in hypotheses:
        assert hypothesis["fit"] > 0.9 and hypothesis["probability"] < 0.5, hypotheses


def test_belief_corrects_odometry_drift(step_outputs):
    initial, *updates = step_outputs[4]
    assert_localized_at(initial, 16, 18)
    assert [update["status"] for update in updates] == ["localized"] * 5
    assert_localized_at(updates[-1], 20, 18)


def test_belief_recovers_from_kidnapping(step_outputs):
    *updates, ros_message = step_outputs[5]
    assert_localized_at(updates[-1], 27, 9)
    position = ros_message["pose"]["pose"]["position"]
    assert (position["x"], position["y"]) == pytest.approx((27, 9), abs=POSITION_TOLERANCE_METRES)


def test_cleanup_deletes_belief_and_map(service, step_outputs):
    assert step_outputs[6] == []
    assert service.get("/v1/beliefs/robot1").status == 404
    assert service.get("/v1/maps/floor1").status == 404
