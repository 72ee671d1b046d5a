"""Judges answers, and prints the tables."""
import math
import re
from collections import Counter

RIGHT_METRES = 0.5
RIGHT_RADIANS = math.radians(10)
CUT_OFF = re.compile(rb'"complete":\s*false')
NOT_MIXED = re.compile(rb'"converged":\s*false')
# The service may decline a job that it cannot do. Any other error is a fault.
REFUSALS = {"job_too_large", "grid_too_large", "timed_out", "cut_off"}


def distance(pose, truth):
    return math.hypot(pose["x"] - truth["x"], pose["y"] - truth["y"])


def is_right(pose, truth):
    return bool(pose and distance(pose, truth) <= RIGHT_METRES and
                abs(math.remainder(pose["theta"] - truth["theta"], math.tau)) <= RIGHT_RADIANS)


def verdicts(timing, truths):
    """Counts how the answers of localize, or of a belief, stand to the true poses."""
    counts = Counter(found=0)  # updating an empty Counter would copy the booleans
    for answer, truth in zip(timing.answers, truths):
        right = is_right(answer.get("pose"), truth)
        localized = answer["status"] == "localized"
        counts.update(found=right, right=localized and right, wrong=localized and not right,
                      listed=any(is_right(each["pose"], truth)
                                 for each in answer.get("hypotheses", [])))
    return counts


def troubles(timing):
    """What kept answers from being whole, without decoding the large ones."""
    counts = Counter()
    for reply in timing.replies:
        if reply.status >= 300:
            code = reply.json["code"]
            assert code in REFUSALS, reply.body.decode()
            counts[f"`{code}`"] += 1
        elif CUT_OFF.search(reply.body):
            counts["cut off"] += 1
        elif NOT_MIXED.search(reply.body):
            counts["not mixed"] += 1
    return [f"{count} {name}" for name, count in counts.items()]


def figure(value):
    """Three digits, or all those before the point."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---|" + "".join("---|" if name == "Answers" else "---:|" for name in columns[1:]))


class Table:
    """Timings. Each row's growth is its CPU time over that of the last row of the same series."""

    def __init__(self, title):
        print_heading(title, "Request", "Size", "Runs", "Median ms", "p99 ms", "CPU ms", "Growth",
                      "Peak MB", "Answers")
        self.series, self.last_cpu_ms = None, None

    def add(self, series, size, timing, truths=None):
        notes = troubles(timing)
        if truths:
            counts = verdicts(timing, truths)
            notes.insert(0, f"{counts['found']} found, {counts['right']} localized")
            if counts["wrong"]:
                notes.append(f"**{counts['wrong']} localized and wrong**")
        goes_on = series == self.series
        print_row("" if goes_on else series, f"{size:,}" if isinstance(size, int) else size,
                  len(timing.replies), figure(timing.median_ms), figure(timing.p99_ms),
                  figure(timing.mean_cpu_ms),
                  f"{timing.mean_cpu_ms / self.last_cpu_ms:.1f}" if goes_on else "",
                  f"{timing.peak_mb:,.0f}", ", ".join(notes))
        self.series, self.last_cpu_ms = series, timing.mean_cpu_ms
