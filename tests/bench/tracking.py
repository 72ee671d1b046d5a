"""The sections on beliefs."""
from meter import MAP
from report import Table
from routes import Route, open_places
from worlds import HUGE, LARGE, USUAL, Landmarks, Warehouse

BELIEF = "/v1/beliefs/robot0"
LAP = 50  # updates


def follow(run, meter, world, readings=None, settings=None, method=b"importance"):
    """Times the updates of a robot that drives laps. Gives the timing and its true poses."""
    is_grid = isinstance(world, Warehouse)
    centre = open_places(meter, 1)[0] if is_grid else run.look(meter, 0, 1)["pose"]
    route = Route(meter, centre, readings or world.readings, LAP)
    meter.put(BELIEF, {"map": MAP, "initial": {"pose": route.pose(0)}, "seed": run.seed}
              | (settings or {}))
    path, steps = f"{BELIEF}/updates", [1 + i for i in run.runs()]
    meter.post(path, route.update(0))  # narrows the starting cloud, and is not timed
    bodies = (b'{"method": "%b", %b' % (method, route.update(step)[1:]) for step in steps)
    timing = meter.measure((("POST", path, body) for body in bodies), run.seconds)
    return timing, [route.pose(step) for step in steps]


def updates(run):
    table = Table("Update a belief: odometry, a perception and the durable write")

    def add(series, size, world, **how):
        with run.serve(world) as meter:
            table.add(series, size, *follow(run, meter, world, **how))

    for world in run.sizes([USUAL, LARGE, HUGE]):
        add("scan", world, world)
    for beams in run.sizes([180, 360, 3600]):
        add("by beams", beams, USUAL, readings=beams)
    for count in run.sizes([100, 1000, 10_000, 100_000, 1_000_000]):
        add("by particles", count, USUAL, settings={"particles": count})
    for count in run.sizes([1000, 10_000]):
        add("beam model, by particles", count, USUAL,
            settings={"particles": count, "model": {"type": "beam"}})
    for count in run.sizes([1000, 10_000]):
        add("`rejection`, by particles", count, USUAL, settings={"particles": count},
            method=b"rejection")
    for ids in True, False:
        for count in run.sizes([100, 10_000, 100_000]):
            add(f"landmarks {'with' if ids else 'without'} ids", count, Landmarks(count, ids))


def belief_timings(run, count):
    with run.serve(USUAL) as meter:
        seen = run.look(meter, 0, USUAL.readings)
        pose = seen["pose"]

        def put(initial):
            return run.repeat(meter, "PUT", BELIEF,
                              {"map": MAP, "initial": initial, "particles": count})

        def post(action, body):
            return run.repeat(meter, "POST", f"{BELIEF}/{action}", body)

        timings = {
            "PUT, anywhere": put(None),
            "PUT, from a scan": put({"perception": seen["perception"]}),
            "PUT, at a pose": put({"pose": pose}),
            "GET": run.repeat(meter, "GET", BELIEF),
            "sample": post("sample", {"count": 100}),
            "probability": post("probability", {"pose": pose}),
            "resample": post("resample", {"count": count}),
            "transform": post("transform", {"pose": {"x": 0.001, "y": 0, "theta": 0}}),
            "image.png": run.repeat(meter, "GET", f"{BELIEF}/image.png"),
            "snapshot": run.repeat(meter, "GET", f"{BELIEF}/snapshot")}
        snapshot = timings["snapshot"].replies[0].body
        return timings | {"PUT, a snapshot": run.repeat(meter, "PUT", BELIEF, snapshot),
                          "DELETE": meter.measure([("DELETE", BELIEF)])}


def beliefs(run):
    table = Table("Other requests to a belief, by particles")
    timings = {count: belief_timings(run, count) for count in run.sizes([10_000, 100_000])}
    for name in timings[10_000]:
        for count, timing in timings.items():
            table.add(name, count, timing[name])


def fleet(run):
    table = Table("A fleet, by beliefs")
    rows, stored = [], 0
    with run.serve(USUAL) as meter:
        start = {"map": MAP, "initial": {"pose": run.look(meter, 0, 1)["pose"]}, "particles": 500}
        for count in run.sizes([100, 1000, 10_000]):
            for i in range(stored, count):
                meter.put(f"/v1/beliefs/robot{i}", start)
            stored = count
            rows.append(("update", count, *follow(run, meter, USUAL)))
            for path in "/v1/beliefs", "/v1/beliefs?status=lost", "/metrics":
                rows.append((f"GET {path}", count, run.repeat(meter, "GET", path)))
    for row in sorted(rows, key=lambda row: row[:2]):
        table.add(*row)
