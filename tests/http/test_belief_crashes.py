"""No acknowledged update is lost or applied twice, whatever dies under load.

Each robot checks the version in every answer. At the end, some drive their way again undisturbed,
and must arrive at the very same particles.
"""
import random
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest

from fleet import Fleet, StubbornRobot
from harness import PATIENCE, wait_for
from routes import make_routes
from server_tools import KILLS

OUTAGES = max(1, KILLS // 10)
ROBOTS = 12
REPLAYED = 2


@pytest.fixture(scope="module")
def routes(shared_service):
    return make_routes(shared_service, 1, beams=90, steps=30)


def make_fleet(routes, *services):
    robots = [StubbornRobot(services[0], f"robot{i}", routes[0], i) for i in range(ROBOTS)]
    return Fleet(robots, [service.port for service in services])


def await_progress(fleet):
    """Until every robot has had a new answer, and then for a moment that differs each time."""
    before = [robot.step for robot in fleet.clients]
    wait_for(lambda: fleet.failure or all(
        robot.step > step + 1 for robot, step in zip(fleet.clients, before)), "updates")
    fleet.check()
    time.sleep(random.Random(sum(before)).uniform(0, 0.02))


def kill(fleet, service):
    fleet.ports = [port for port in fleet.ports if port != service.port]
    service.kill()


def particles(service, name):
    return service.get(f"/v1/beliefs/{name}/snapshot").json["initial"]


def assert_whole(fleet, service):
    for robot in fleet.clients:
        stored = service.get(f"/v1/beliefs/{robot.name}").json
        assert (stored["version"], stored["sequence"]) == (robot.version, robot.step - 1)
    for robot in fleet.clients[:REPLAYED]:
        twin = StubbornRobot(service, f"twin-{robot.name}", robot.route, robot.first_step)
        # Holding each answer against openapi.yaml would take most of the test's time.
        with closing(HTTPConnection("127.0.0.1", service.port, timeout=PATIENCE)) as link:
            for step in range(robot.first_step, robot.step):
                link.request("POST", twin.path.decode(), robot.route.update(step))
                assert b'"version"' in link.getresponse().read()
        assert particles(service, twin.name) == particles(service, robot.name)
    counts = fleet.take_tally().counts
    assert counts["broken"] + counts[503] > 0, "nothing was disturbed"
    print(f"\n{counts['updates']} updates acknowledged and none lost; {counts['retries']} had been "
          "stored by an attempt whose answer never came")


def test_kills_lose_nothing(start_service, store, routes):
    service = start_service("--examples", *store)
    with make_fleet(routes, service).driving() as fleet:
        for _ in range(KILLS):
            await_progress(fleet)
            kill(fleet, service)
            service = start_service(*store)
            fleet.ports = [service.port]
        await_progress(fleet)
    assert_whole(fleet, service)


def test_killing_one_of_two_replicas_loses_nothing(start_service, postgres, routes):
    flags = "--examples", "--database", postgres.new_database()
    older, newer = start_service(*flags), start_service(*flags)
    with make_fleet(routes, older, newer).driving() as fleet:
        for _ in range(KILLS):
            await_progress(fleet)
            kill(fleet, older)
            await_progress(fleet)  # the other carries the whole fleet
            older, newer = newer, start_service(*flags)
            fleet.ports = [older.port, newer.port]
        await_progress(fleet)
    assert_whole(fleet, newer)


def test_restarting_postgresql_loses_nothing(start_service, postgres, routes):
    flags = "--examples", "--database", postgres.new_database()
    replicas = start_service(*flags), start_service(*flags)
    with make_fleet(routes, *replicas).driving() as fleet:
        for _ in range(OUTAGES):
            await_progress(fleet)
            postgres.stop()
            postgres.start()
        await_progress(fleet)
    wait_for(lambda: replicas[0].get("/readyz").status == 200, "the replica to reconnect")
    assert_whole(fleet, replicas[0])
