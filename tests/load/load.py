"""Drives a fleet against a relocd of its own, and holds what it sees against the targets."""
import argparse
import os
import resource
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from fleet import Fleet, LostRobot, Robot, Tally
from harness import Service
from postgres_cluster import Postgres
from routes import make_routes

PERIOD = 0.1
ROUTES = 8
ROWS = 6  # of the table, for each phase
TARGET_P99_MS = 25
FLAT = 1.1  # memory counts as flat if the second half of a phase adds less than a tenth
HEADING = "seconds  updates/s  p50 ms  p99 ms  max ms  503/s  skipped  CPU %  memory MB"


def memory_mb(service):
    pages = int(Path(f"/proc/{service.process.pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 1e6


def cpu_seconds(service):
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def print_row(label, tally, seconds, cpu, memory):
    counts = tally.counts
    print(f"{label:>7} {counts['updates'] / seconds:10.0f} {tally.latency_ms(0.5):7.2f} "
          f"{tally.latency_ms(0.99):7.2f} {tally.latency_ms(1):7.1f} {counts[503] / seconds:6.0f} "
          f"{counts['skipped']:8} {100 * cpu / seconds:6.0f} {memory:10.1f}", flush=True)


def drive(service, robots, routes, seconds, searches):
    """The tally of the whole phase, and the memory over its course."""
    print(f"\n{len(robots)} robots at {1 / PERIOD:.0f} Hz, and {searches} lost each second")
    print(HEADING)
    lost = [LostRobot(routes[i % len(routes)], 0, 1) for i in range(searches)]
    total, memory, cpu = Tally(), [], [cpu_seconds(service)]
    with Fleet(robots + lost, [service.port]).driving() as fleet:
        began = time.monotonic()
        for row in range(1, ROWS + 1):
            time.sleep(max(0, began + seconds * row / ROWS - time.monotonic()))
            fleet.check()
            tally = fleet.take_tally()
            total.add(tally)
            memory.append(memory_mb(service))
            cpu.append(cpu_seconds(service))
            print_row(f"{seconds * row / ROWS:.0f}", tally, seconds / ROWS, cpu[-1] - cpu[-2],
                      memory[-1])
    print_row("all", total, seconds, cpu[-1] - cpu[0], max(memory))
    counts = total.add(fleet.take_tally()).counts
    print(f"{counts['updates']} updates, {counts['localized']} of them localized; "
          f"{counts['searches']} searches")
    return total, memory


def errors(tally):
    return {status: count for status, count in tally.counts.items()
            if isinstance(status, int) or status == "broken"}


def is_flat(memory):
    return max(memory) < FLAT * memory[len(memory) // 2 - 1]


def judge_usual(phase, tally, memory):
    return {f"{phase}: no errors {errors(tally) or ''}": not errors(tally),
            f"{phase}: p99 under {TARGET_P99_MS} ms": tally.latency_ms(0.99) < TARGET_P99_MS,
            f"{phase}: flat memory": is_flat(memory)}


def judge_overload(tally, memory):
    return {f"overload: 503s, and no other error {errors(tally)}": set(errors(tally)) == {503},
            "overload: updates still get through": tally.counts["updates"] > 0,
            "overload: bounded memory": is_flat(memory)}


def run(service, options):
    routes = make_routes(service, ROUTES, options.beams)
    robots = [Robot(service, f"robot{i}", routes[i % ROUTES], i // ROUTES, PERIOD)
              for i in range(options.robots * options.times)]
    usual = robots[:options.robots]
    if options.times == 1:
        return judge_usual("load", *drive(service, usual, routes, options.seconds, 1))
    results = judge_overload(*drive(service, robots, routes, options.seconds, options.times))
    return results | judge_usual("recovery", *drive(service, usual, routes, options.seconds, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=200)
    parser.add_argument("--beams", type=int, default=360)
    parser.add_argument("--seconds", type=float, default=60, help="of each phase")
    parser.add_argument("--times", type=int, default=1,
                        help="overload by this factor first, and then go back to the usual load")
    parser.add_argument("--postgresql", action="store_true", help="use a private PostgreSQL")
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack:
        flags = ["--examples"]
        if options.postgresql:
            cluster = Postgres()
            stack.callback(cluster.stop)
            flags += ["--database", cluster.new_database()]
        service = Service(*flags)
        stack.callback(service.stop)
        results = run(service, options)
    print()
    for claim, holds in results.items():
        print("ok    " if holds else "FAILED", claim)
    return not all(results.values())


if __name__ == "__main__":
    sys.exit(main())
