"""Accuracy and time on recorded sites, laid out as docs/recordings.md describes."""
import json
import math
import statistics
import sys

import yaml

from map_files import form
from meter import MAP, Meter
from report import distance, figure, print_heading, print_row, troubles, verdicts

PERCEPTIONS = ("scan", "scans", "points", "observations")
MAP_FILES = ("map.yaml", "landmarks.json")
BELIEF = "/v1/beliefs/robot"
SLOW_STRIDE = 10  # sampling is timed on every so many queries


def find_sites(folder):
    """The folder itself if it is a site, or else those in it."""
    sites = [each for each in [folder, *sorted(folder.glob("*"))]
             if any((each / name).is_file() for name in MAP_FILES)]
    return sites or sys.exit(f"{folder}: no {' or '.join(MAP_FILES)} here or one folder down")


def map_upload(site):
    path = site / "map.yaml"
    if not path.is_file():
        return (site / "landmarks.json").read_bytes(), None
    try:
        image = site / yaml.safe_load(path.read_bytes())["image"]
        return form(yaml=path.read_bytes(), image=image.read_bytes())
    except (OSError, KeyError, TypeError, yaml.YAMLError) as error:
        sys.exit(f"{path}: cannot read the file that `image` names: {error}")


def read_model(site):
    path = site / "model.json"
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        sys.exit(f"{path}: not JSON: {error}")


def finite(value):
    if not math.isfinite(float(value)):
        raise ValueError(value)
    return float(value)


def read_lines(path):
    """Each record by its line number."""
    records = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            records[number] = json.loads(line)
            records[number]["truth"] = {part: finite(records[number]["truth"][part])
                                        for part in ("x", "y", "theta")}
        except json.JSONDecodeError as error:
            sys.exit(f"{path}:{number}: not one whole JSON object: {error.msg}")
        except (KeyError, TypeError, ValueError):
            sys.exit(f"{path}:{number}: needs a `truth` with the finite numbers x, y and theta")
    return records or sys.exit(f"{path}: has no lines")


def perception(record):
    """None at a step where the robot sensed nothing."""
    return {name: record[name] for name in PERCEPTIONS if record.get(name)} or None


def require_success(timing, places):
    for reply, place in zip(timing.replies, places):
        if reply.status >= 300:
            sys.exit(f"{place}: {reply.json['detail']}")


def replay(path, requests_for, seed, may_refuse=False):
    """The timing and the true poses of a file's lines."""
    records = read_lines(path)
    with Meter() as meter:
        upload = ("PUT", f"/v1/maps/{MAP}", *map_upload(path.parent))
        require_success(meter.measure([upload]), [path.parent])
        common = {"map": MAP, "model": read_model(path.parent), "seed": seed}
        timing = meter.measure(requests_for(meter, list(records.values()), common))
    if not may_refuse:
        require_success(timing, (f"{path}:{number}" for number in records))
    return timing, [record["truth"] for record in records.values()]


def query_requests(_, records, common):
    return (("POST", "/v1/localize", common | {"perception": perception(each)}) for each in records)


def unnamed_requests(meter, records, common):
    for each in records:
        for seen in each.get("observations") or []:
            seen["id"] = None
    return query_requests(meter, records, common)


def has_ids(path):
    return any(seen.get("id") is not None for each in read_lines(path).values()
               for seen in each.get("observations") or [])


def slow_requests(route, options):
    return lambda meter, records, common: (
        ("POST", route, body | options)
        for _, _, body in query_requests(meter, records[::SLOW_STRIDE], common))


def track_requests(meter, records, common):
    start = ("PUT", BELIEF, common | {"initial": {"pose": records[0]["truth"]}})
    require_success(meter.measure([start]), ["starting the track"])
    return (("POST", f"{BELIEF}/updates",
             {"odometry": each.get("odometry"), "perception": perception(each)})
            for each in records)


def errors(timing, truths):
    """Metres from the truth; without a pose, infinitely many."""
    return [distance(answer["pose"], truth) if answer["pose"] else math.inf
            for answer, truth in zip(timing.answers, truths)]


def site_name(path):
    return path.parent.resolve().name.replace("|", "\\|")


def print_site(name, timing, truths, shares, *metres):
    counts = verdicts(timing, truths)
    print_row(name, len(truths),
              *(f"{counts[each] / len(truths):.1%}" for each in shares), counts["wrong"],
              *(f"{each:.3f}" for each in metres),
              *map(figure, (timing.median_ms, timing.p99_ms, timing.mean_cpu_ms)),
              f"{timing.peak_mb:,.0f}")


def report_sampling(queries, seed):
    print_heading("Sampling from recorded queries", "Site", "Queries", "`exact`: median ms",
                  "Slowest", "Posterior: median ms", "Slowest", "Answers")
    for path in queries:
        timings = [replay(path, slow_requests(*request), seed, may_refuse=True)[0]
                   for request in [("/v1/sample", {}), ("/v1/posterior", {"marginal": "xy"})]]
        print_row(site_name(path), len(timings[0].replies),
                  *(figure(ms) for each in timings for ms in (each.median_ms, each.p99_ms)),
                  ", ".join(note for each in timings for note in troubles(each)))


def report(sites, seed):
    verdict_columns = "Localized and right", "Localized and wrong", "Median error m"
    time_columns = "Median ms", "p99 ms", "CPU ms", "Peak MB"
    queries, tracks = ([site / name for site in sites if (site / name).is_file()]
                       for name in ("queries.jsonl", "track.jsonl"))
    if not queries and not tracks:
        sys.exit(f"{sites[0]}: no queries.jsonl or track.jsonl beside the map")
    if queries:
        print_heading("Recorded queries", "Site", "Queries", "Found", "Listed", *verdict_columns,
                      *time_columns)
    for path in queries:
        unnamed = [(", without ids", unnamed_requests)] if has_ids(path) else []
        for note, requests_for in [("", query_requests), *unnamed]:
            timing, truths = replay(path, requests_for, seed)
            print_site(site_name(path) + note, timing, truths, ("found", "listed", "right"),
                       statistics.median(errors(timing, truths)))
    if tracks:
        print_heading("Recorded tracks", "Site", "Updates", "Found", *verdict_columns,
                      "RMS error m", *time_columns)
    for path in tracks:
        timing, truths = replay(path, track_requests, seed)
        metres = errors(timing, truths)
        print_site(site_name(path), timing, truths, ("found", "right"), statistics.median(metres),
                   math.sqrt(statistics.mean(each ** 2 for each in metres)))
    if queries:
        report_sampling(queries, seed)
