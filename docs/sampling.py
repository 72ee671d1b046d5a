"""Draws the pictures of sampling.md and prints its table, from the answers of `make run`.

Usage: /usr/bin/python3 docs/sampling.py [URL]. It needs python3-matplotlib.
"""
import io
import json
import sys
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.error import HTTPError
from urllib.request import urlopen

from matplotlib.figure import Figure  # type: ignore[import]
from PIL import Image  # type: ignore[import]

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080"
RUNS = 20
METHODS = ("exact", "rejection", "importance", "metropolis", "metropolis_hastings",
           "metropolis_within_gibbs", "gibbs_rejection", "gibbs_grid")


def example(name: str) -> Json:
    body: Json = json.loads((ROOT / f"examples/{name}.json").read_text())
    return body


def post(path: str, body: Json) -> bytes:
    with urlopen(URL + path, json.dumps(body).encode()) as reply:
        return bytes(reply.read())


def sample(body: Json, **options: object) -> Json:
    answer: Json = json.loads(post("/v1/sample", body | options))
    return answer


def save(png: bytes, name: str) -> None:
    """With a palette, which makes the file a third of the size."""
    picture = Image.open(io.BytesIO(png)).convert("RGB").quantize(128)
    picture.save(ROOT / f"docs/images/{name}.png", optimize=True)


def save_figure(figure: Any, name: str) -> None:
    png = io.BytesIO()
    figure.savefig(png, dpi=80)
    save(png.getvalue(), name)


def draw_samples(cross: Json) -> None:
    figure = Figure(figsize=(11, 5.8), layout="constrained")
    for axes, method in zip(figure.subplots(2, 4, sharex=True, sharey=True).flat, METHODS):
        answer = sample(cross, method=method, count=2000)
        x, y, theta = zip(*answer["samples"])
        sizes = [4 * len(x) * weight for weight in answer.get("weights", [1 / len(x)] * len(x))]
        axes.scatter(x, y, sizes, theta, cmap="hsv", vmin=-3.15, vmax=3.15, linewidths=0)
        axes.scatter(*zip(*cross["map"]["landmarks"]), 30, "black", marker="+")
        axes.set(title=method, xlim=(2, 18), ylim=(2, 18), aspect="equal")
    save_figure(figure, "samples")


def draw_headings(cross: Json) -> None:
    figure = Figure(figsize=(11, 5), layout="constrained")
    methods = ("metropolis", "metropolis_hastings", "gibbs_grid")
    for axes, method in zip(figure.subplots(3, sharex=True), methods):
        answer = sample(cross, method=method, chains=1, count=3000)
        axes.plot([theta for _, _, theta in answer["samples"]], ".", markersize=2)
        converged = json.dumps(answer["diagnostics"]["converged"])
        axes.set(title=f"{method} (converged: {converged})", ylabel="heading", ylim=(-3.3, 3.3))
    axes.set(xlabel="step")
    save_figure(figure, "headings")


def cpu_ms() -> float:
    with urlopen(URL + "/metrics") as reply:
        lines = reply.read().decode().splitlines()
    return next(1e3 * float(line.split()[1]) for line in lines
                if line.startswith("process_cpu_seconds_total"))


def measure(body: Json, method: str) -> str:
    """Two cells of the table: the CPU time of a request, and its effective samples a second."""
    before = cpu_ms()
    try:
        runs = [sample(body, method=method, count=5000, seed=seed)["diagnostics"]
                for seed in range(RUNS)]
    except HTTPError:
        return "refused | "
    spent = (cpu_ms() - before) / RUNS
    rate = 1e3 * fmean(run["effective_sample_size"] for run in runs) / spent
    mixed = all(run.get("converged", True) for run in runs)
    return f"{spent:,.1f} | " + (f"{float(f'{rate:.2g}'):,.0f}" if mixed else "not mixed")


def main() -> None:
    cross = example("sample")
    scan = {key: example("localize")[key] for key in ("map", "perception")}
    draw_samples(cross)
    draw_headings(cross)
    save(post("/v1/posterior?size=360", example("posterior")), "posterior")
    for method in METHODS:
        print(f"| `{method}` | {measure(cross, method)} | {measure(scan, method)} |", flush=True)


if __name__ == "__main__":
    main()
