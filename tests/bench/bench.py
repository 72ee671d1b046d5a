"""Times relocd through HTTP, and prints Markdown tables. `make bench` runs this."""
import argparse
import os
import platform
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import comparisons
import queries
import recordings
import tracking
from harness import BINARY
from worlds import FLOOR_PER_LANDMARK, RESOLUTION, USUAL, Landmarks, Run

SECTIONS = {section.__name__: section for section in [
    queries.service, queries.maps, queries.search, queries.landmarks, queries.sampling,
    queries.scoring, tracking.updates, tracking.beliefs, tracking.fleet, comparisons.isa,
    comparisons.threads, comparisons.textbook, comparisons.mrpt]}
LEGEND = f"""
Requests go one at a time to a service on one core. Latency is the client's, and with under 100 runs
p99 is the slowest. CPU is the service's mean for a request, growth is that over the row above, and
peak memory is the whole process's. An answer is found within 0.5 m and 10 degrees of the truth.

Unless a row says otherwise, the map is a {USUAL} warehouse in {RESOLUTION} m cells, and a scan
has {USUAL.readings} beams. Every second robot is in aisles that look alike, where `ambiguous` may
be the right answer. There is a landmark to {FLOOR_PER_LANDMARK} square metres, and a robot sees
the nearest {Landmarks.readings}."""


def print_machine(seed):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    version = subprocess.check_output([BINARY, "--version"], text=True).strip()
    print(f"## {version} on {model[1] if model else platform.machine()}, "
          f"{len(os.sched_getaffinity(0))} cores, {comparisons.supported_isas()[0]}; seed {seed}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--seconds", type=float, default=0.4, help="after which a row stops")
    parser.add_argument("--quick", action="store_true", help="only the smallest sizes, twice each")
    parser.add_argument("--recordings", type=Path, metavar="FOLDER",
                        help="measure these sites, and only the sections that are named")
    options = parser.parse_args()
    names = " ".join(options.sections).replace(",", " ").split()
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}; there are {', '.join(SECTIONS)}")
    sites = options.recordings and recordings.find_sites(options.recordings)
    if not names and not sites:
        names = list(SECTIONS)

    print_machine(options.seed)
    if names:
        print(LEGEND)
    for name in names:
        began = time.monotonic()
        SECTIONS[name](Run(options.seed, options.quick, options.seconds))
        print(f"({name} took {time.monotonic() - began:.0f} s)", file=sys.stderr)
    if sites:
        recordings.report(sites, options.seed)


if __name__ == "__main__":
    main()
