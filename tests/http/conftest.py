from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import Service
from postgres_cluster import Postgres


class Store(NamedTuple):
    """The two words that name a store on the command line."""
    flag: str
    place: Path | str  # a folder, or the URL of a database

    @property
    def is_sqlite(self):
        return self.flag == "--data"


@pytest.fixture(scope="session")
def shared_service():
    running = Service("--examples")
    yield running
    running.stop()


@pytest.fixture
def service(shared_service):
    """A service with the example maps that all tests share, so each uses ids of its own."""
    yield shared_service
    shared_service.hang_up()
    shared_service.check()


@pytest.fixture
def start_service():
    """start_service(*flags, env={...}) gives a service of the test's own, with an empty store."""
    with ExitStack() as stack:
        def start(*flags, **options):
            running = Service(*flags, **options)
            stack.callback(running.stop)
            return running

        yield start


@pytest.fixture(scope="session")
def postgres():
    cluster = Postgres()
    yield cluster
    cluster.stop()


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    """Runs a test once on each store: start_service(*store), as often as it likes."""
    if request.param == "sqlite":
        return Store("--data", tmp_path / "data")
    return Store("--database", request.getfixturevalue("postgres").new_database())
