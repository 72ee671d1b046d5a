"""The benchmark still runs, and counts rightly. Nothing here depends on a time."""
import json
import subprocess
import sys
from pathlib import Path

import pytest

from bench import SECTIONS
from worlds import USUAL, Run

QUERIES = 4


def bench(*arguments):
    return subprocess.run([sys.executable, Path(__file__).with_name("bench.py"), "--seed", "1",
                           *arguments], capture_output=True, text=True)


def rows(output):
    return [[cell.strip() for cell in line.split("|")[1:-1]]
            for line in output.splitlines() if line.startswith("| ")]


@pytest.fixture
def site(tmp_path):
    """A robot that stands still. The truth of its last line is 2 m off."""
    run = Run(seed=1, quick=True, seconds=1)
    with run.serve(USUAL) as meter:
        seen = run.look(meter, 0, USUAL.readings)
    folder = tmp_path / "depot"
    folder.mkdir()
    (folder / "floor.pgm").write_bytes(subprocess.check_output(USUAL.command("cells", 1)))
    (folder / "map.yaml").write_text("image: floor.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n")
    truths = [seen["pose"]] * (QUERIES - 1) + [seen["pose"] | {"x": seen["pose"]["x"] + 2}]
    lines = [json.dumps(seen["perception"] | {"truth": truth, "odometry": [0, 0, 0]})
             for truth in truths]
    for name in "queries.jsonl", "track.jsonl":
        (folder / name).write_text("\r\n".join(lines) + "\r\n\r\n", encoding="utf-8-sig")
    return folder


def test_every_section_prints_a_table():
    names = [name for name in SECTIONS if name != "mrpt"]  # which needs MRPT
    result = bench("--quick", *names)
    assert result.returncode == 0, result.stderr
    tables = [rows(part) for part in result.stdout.split("\n### ")[1:]]
    assert len(tables) >= len(names)
    for heading, *body in tables:
        assert body and all(len(row) == len(heading) for row in body)
    heading, room = tables[-1]
    assert dict(zip(heading, room)).items() >= {"relocd found": "2", "Textbook found": "2"}.items()


def test_recordings_count_a_wrong_pose(site):
    result = bench("--recordings", site.parent)
    assert result.returncode == 0, result.stderr
    _, queries, _, track, _, sampling = rows(result.stdout)
    assert sampling[:2] == ["depot", "1"] and 0 < float(sampling[2])
    assert queries[:6] == ["depot", "4", "75.0%", "75.0%", "75.0%", "1"]
    assert track[:3] == ["depot", "4", "75.0%"]


def test_a_sites_model_reaches_the_service(site):
    (site / "model.json").write_text('{"sigma": -1}')
    assert "model/sigma" in bench("--recordings", site).stderr


@pytest.mark.parametrize("line, reason", [
    ('{"truth": ', "JSON"), ('{"points": [[1, 0]]}', "`truth`"),
    ('{"truth": {"x": 0, "y": 0, "theta": 0}, "scan": {"ranges": [1]}}', "angle_min")])
def test_a_bad_line_is_named(site, line, reason):
    (site / "queries.jsonl").write_text(f"\n{line}\n")
    result = bench("--recordings", site)
    assert result.returncode == 1
    assert "queries.jsonl:2: " in result.stderr and reason in result.stderr
