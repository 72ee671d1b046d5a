"""The sections that put the same work to two contenders."""
import os
import re
import statistics
import subprocess

from harness import BINARY, ROOT
from report import figure, is_right, print_heading, print_row, troubles, verdicts
from tracking import follow
from worlds import HUGE, LARGE, ROOM, USUAL, Landmarks, end_points


def supported_isas():
    """Best first."""
    return [name for name in ("avx512", "avx2", "baseline") if subprocess.run(
        [BINARY, "--isa", name, "--version"], capture_output=True).returncode == 0]


def localize(run, world, runs, *flags, threads=1, aisles=None):
    with run.serve(world, *flags, threads=threads) as meter:
        return run.ask(meter, "/v1/localize", world.readings, runs=runs, aisles=aisles)


def sameness(timings):
    """Ends the run if the services gave different whole answers to one request and seed."""
    compared = 0
    for answers in zip(*(timing.answers for timing in timings)):
        if all(answer["diagnostics"].get("complete", True) for answer in answers):
            gists = [[answer.get(name) for name in ("status", "hypotheses", "samples")]
                     for answer in answers]
            assert all(gist == gists[0] for gist in gists), f"differ: {answers[0]['diagnostics']}"
            compared += 1
    notes = [note for timing in timings for note in troubles(timing)]
    return ", ".join([f"{compared} the same", *notes])


def isa(run):
    names = supported_isas()
    print_heading(f"Instruction sets: CPU ms, and times that of {names[0]}", "Request", *names,
                  "Answers")

    def add(label, timings):
        times = [timing.mean_cpu_ms for timing in timings]
        print_row(label, *(f"{figure(each)} ({each / times[0]:.2f})" for each in times),
                  sameness(timings))

    def update(name):
        with run.serve(USUAL, "--isa", name) as meter:
            return follow(run, meter, USUAL, settings={"particles": 10_000})[0]

    for world, runs in run.sizes([(ROOM, 100), (USUAL, 100), (LARGE, 30), (HUGE, 6)]):
        add(f"localize, {world}", [localize(run, world, runs, "--isa", name)[0] for name in names])
    add("localize, 100 landmarks without ids",
        [localize(run, Landmarks(100, False), 30, "--isa", name)[0] for name in names])
    add("update, 10,000 particles", [update(name) for name in names])


def threads(run):
    print_heading("Localize on one and two cores: mean latency", "Map", "Scans", "One, ms",
                  "Two, ms", "Times as fast", "CPU ms on two", "Answers")
    for world, aisles, runs in run.sizes([(LARGE, False, 40), (LARGE, True, 40), (HUGE, False, 20),
                                          (HUGE, True, 20), (Landmarks(10_000, False), None, 4)]):
        where = {False: ", stock", True: ", aisles", None: " landmarks without ids"}[aisles]
        timings = [localize(run, world, runs, threads=count, aisles=aisles)[0] for count in (1, 2)]
        one, two = (statistics.mean(timing.latencies_ms) for timing in timings)
        print_row(f"{world}{where}", len(timings[0].replies),
                  figure(one), figure(two), f"{one / two:.2f}", figure(timings[1].mean_cpu_ms),
                  sameness(timings))


def textbook_matches(run, world, perceptions):
    """The pose and the CPU milliseconds for each."""
    lines = [" ".join(map(str, [len(points), *(part for point in points for part in point)]))
             for points in map(end_points, perceptions)]
    output = subprocess.check_output(world.command("search", run.seed), text=True,
                                     input="\n".join(lines) + "\n")
    rows = [list(map(float, line.split())) for line in output.splitlines()]
    return [{"x": x, "y": y, "theta": theta} for x, y, theta, _ in rows], [row[3] for row in rows]


def textbook(run):
    print_heading("Against a textbook branch and bound: median CPU time on the same scans", "Map",
                  "Scans", "relocd ms", "Textbook ms", "Ratio", "Ratio of means", "relocd found",
                  "Textbook found")
    for world, runs in run.sizes([(ROOM, 50), (USUAL, 30), (LARGE, 8)]):
        with run.serve(world) as meter:
            timing, truths = run.ask(meter, "/v1/localize", world.readings, runs=runs)
            scans = [run.look(meter, i, world.readings)["perception"] for i in range(len(truths))]
        poses, cpu_ms = textbook_matches(run, world, scans)
        ours, theirs = statistics.median(timing.cpu_ms), statistics.median(cpu_ms)
        print_row(world, len(truths), figure(ours), figure(theirs), figure(theirs / ours),
                  figure(sum(cpu_ms) / sum(timing.cpu_ms)), verdicts(timing, truths)["found"],
                  sum(map(is_right, poses, truths)))
    print("\nrelocd's time is the whole request. The textbook's is its search alone, for the one "
          "best pose,\nwith Cartographer's default depth, voxel filter and score threshold.")


def mrpt(run):
    # The job slots of the make that started this run are not passed on.
    output = subprocess.check_output(["make", "--silent", "bench-filter", f"SEED={run.seed}"],
                                     cwd=ROOT, text=True, env=os.environ | {"MAKEFLAGS": ""})
    # Installing and building may have printed before the table.
    title, columns, *rows = output[output.index("One filter update"):].splitlines()
    print_heading(title, *re.findall(r"\S+(?: ms?\b)?", columns))
    for row in rows:
        print_row(*row.split())
