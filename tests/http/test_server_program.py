"""Flags, start-up, logs and metrics."""
import json
import os
import shutil
import subprocess

import pytest

from harness import ROOT, wait_for
from server_tools import POSTS, metric, request_lines, run_relocd


def test_help_and_version():
    assert run_relocd("--version").stdout.startswith("relocd 0.")
    documented = (ROOT / "docs/deployment.md").read_text()
    flags = [line.split()[0] for line in run_relocd("--help").stdout.splitlines() if "  --" in line]
    assert "--database" in flags
    assert [flag for flag in flags if f"`{flag}" not in documented] == []


@pytest.mark.parametrize("flags, env, cause", [
    (["--port", "http"], {}, "--port must be a whole number"),
    (["--threads", "0"], {}, "--threads must be a whole number from 1"),
    ([], {"RELOCD_QUEUE": "-1"}, "RELOCD_QUEUE must be"),
    ([], {"RELOCD_EXAMPLES": "maybe"}, "RELOCD_EXAMPLES must be"),
    (["--isa", "mmx"], {}, "baseline"),
    (["--scan-model", "sigma=0.1,sgima=1"], {}, '"sgima=1"'),
    (["--scan-model", "sigma=0"], {}, "from 0.001 to 100"),
    ([], {"RELOCD_SCAN_MODEL": "sigma=0.1m"}, "RELOCD_SCAN_MODEL must be"),
    (["--data", ""], {}, "--data needs a value"),
    (["--prot", "1"], {}, "--help"),
    (["8080"], {}, "unexpected argument"),
])
def test_a_bad_setting_is_named(flags, env, cause):
    result = run_relocd(*flags, env=env)
    assert result.returncode == 2 and cause in result.stderr


def test_a_flag_wins_over_its_variable(start_service):
    service = start_service("--threads", 3, env={
        "RELOCD_THREADS": "5", "RELOCD_ISA": "baseline", "RELOCD_DATABASE": ""})
    assert (service.log()[0]["threads"], service.log()[0]["isa"]) == (3, "baseline")


def test_threads_follow_the_cores_allowed(start_service):
    core = min(os.sched_getaffinity(0))
    service = start_service(preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert metric(service, "relocd_threads") == 1


def test_a_port_in_use_is_named(service, tmp_path):
    result = run_relocd("--port", service.port, "--data", tmp_path)
    assert result.returncode == 1 and "Cannot listen" in result.stderr


def test_health_check(start_service):
    service = start_service(env={"RELOCD_TOKEN": "secret"})
    assert run_relocd("--check-health", "--port", service.port).returncode == 0
    service.stop()
    assert run_relocd("--check-health", "--port", service.port).returncode == 1


def test_one_log_line_a_request(start_service):
    service = start_service()
    made = service.put("/v1/maps/posts", POSTS).headers["X-Request-Id"]
    given = service.get("/a%22%0A%FF?b=c", {"X-Request-Id": 'mine"1'}).headers["X-Request-Id"]
    replaced = service.get("/healthz", {"X-Request-Id": "x" * 100}).headers["X-Request-Id"]
    service.stop()
    assert given == 'mine"1' and replaced not in (made, "x" * 100)
    assert all(json.loads(line) for line in service.log_path.read_bytes().splitlines())
    assert [(line["id"], line["method"], line["path"], line["status"], line["bytes_in"])
            for line in request_lines(service)] == [
        (made, "PUT", "/v1/maps/posts", 201, len(POSTS)),
        (given, "GET", '/a"%0A%FF', 404, 0),
        (replaced, "GET", "/healthz", 200, 0)]


def test_an_encoded_nul_does_not_shorten_an_id(service):
    assert service.put("/v1/maps/whole", POSTS).status == 201
    assert service.delete("/v1/maps/whole%00rest").status == 422
    assert service.delete("/v1/maps/%77hole").status == 204


def test_metrics(start_service):
    service = start_service()
    service.put("/v1/maps/posts", POSTS)
    query = {"map": "posts", "perception": {"points": [[1, 0]]}, "seed": 1}
    verdict = [service.post("/v1/localize", query) for _ in range(2)][0].json["status"]
    service.get("/v1/maps/absent")
    service.request("BREW", "/coffee")
    wait_for(lambda: len(request_lines(service)) == 5)
    localize = 'method="POST",route="/v1/localize"'
    for series, value in {
        f'relocd_requests_total{{{localize},status="200"}}': 2,
        f'relocd_verdicts_total{{{localize},verdict="{verdict}"}}': 2,
        f'relocd_request_duration_seconds_bucket{{{localize},le="60"}}': 2,
        'relocd_requests_total{method="GET",route="/v1/maps/{id}",status="404"}': 1,
        'relocd_requests_total{method="OTHER",route="unknown",status="404"}': 1,
    }.items():
        assert metric(service, series) == value, series
    assert metric(service, "relocd_map_cache_bytes") > 0


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool, which .ci/run installs")
def test_prometheus_accepts_the_metrics(service):
    service.post("/v1/localize", {"map": json.loads(POSTS), "perception": {"points": [[1, 0]]}})
    subprocess.run(["promtool", "check", "metrics"], input=service.get("/metrics").body, check=True)
