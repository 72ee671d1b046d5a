"""Nothing acknowledged is lost: to a crash, a full disk, an outage or an upgrade."""
import http.client
import random
import resource
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness import ROOT, wait_for
from server_tools import KILLS, POSTS, run_relocd


def marked(mark, extra=0):
    """A map that shows its mark in its bounds, and grows with `extra`."""
    return {"landmarks": [[0, 0], [mark, 1]] + [
        {"x": 0.5, "y": i / extra, "id": f"{i:0>120}"} for i in range(extra)]}


def load(service, name):
    """Makes the service load the map itself, not just its summary."""
    return service.get(f"/v1/maps/{name}/image.png").status


def test_kills_under_load_lose_nothing(start_service, store, request):
    extras = {"a": 0, "b": 100, "c": 1000, "d": 6000}
    acknowledged = dict.fromkeys(extras, 0)

    def write_until_killed(service, name):
        try:
            while True:
                reply = service.put(f"/v1/maps/{name}",
                                    marked(acknowledged[name] + 1, extras[name]))
                assert reply.json["revision"] == acknowledged[name] + 1
                acknowledged[name] += 1
        except (OSError, http.client.HTTPException):
            pass

    chance = random.Random(1)
    service = start_service(*store)
    for _ in range(KILLS):
        before = dict(acknowledged)
        with ThreadPoolExecutor(len(extras)) as pool:
            writers = [pool.submit(write_until_killed, service, name) for name in extras]
            wait_for(lambda: any(writer.done() for writer in writers)
                     or all(acknowledged[name] > before[name] for name in extras))
            time.sleep(chance.uniform(0, 0.05))
            service.kill()
        assert [writer.exception() for writer in writers] == [None] * len(extras)
        service.hang_up()
        if not store.is_sqlite:
            request.getfixturevalue("postgres").await_quiet()
        service = start_service(*store)
        for name, last in acknowledged.items():
            stored = service.get(f"/v1/maps/{name}").json
            assert stored["revision"] in (last, last + 1)
            assert stored["bounds"]["x"][1] == stored["revision"]
            assert load(service, name) == 200
            acknowledged[name] = stored["revision"]


def test_a_full_disk_fails_one_request(start_service, tmp_path):
    service = start_service("--data", tmp_path)
    assert service.put("/v1/maps/a", POSTS).status == 201
    unlimited = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (400_000, unlimited[1]))
    refusal = service.put("/v1/maps/a", marked(1, 6000))
    assert (refusal.status, refusal.json["code"]) == (503, "store_full")
    assert service.get("/v1/maps/a").json["revision"] == 1
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert service.put("/v1/maps/a", marked(1, 6000)).json["revision"] == 2


def test_a_store_in_use_is_refused(start_service, tmp_path):
    start_service("--data", tmp_path)
    result = run_relocd("--data", tmp_path)
    assert result.returncode == 1 and "Another relocd holds" in result.stderr


def test_a_newer_store_is_refused(start_service, store, request):
    start_service(*store).stop()
    if store.is_sqlite:
        with closing(sqlite3.connect(store.place / "relocd.db")) as database:
            database.execute("PRAGMA user_version = 2")
    else:
        postgres = request.getfixturevalue("postgres")
        postgres.sql(store.place, "UPDATE relocd_settings SET format = 2")
    result = run_relocd(*store)
    assert result.returncode == 1 and "newer relocd" in result.stderr


def test_what_is_no_store_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "relocd.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE recipes (name)")
    for content in (path.read_bytes(), b"not a database" * 100):
        path.write_bytes(content)
        result = run_relocd("--data", tmp_path)
        assert result.returncode == 1 and str(path) in result.stderr
        assert path.read_bytes() == content


def test_a_store_of_format_1_still_opens(start_service, tmp_path):
    shutil.copy(ROOT / "tests/fixtures/format-1.db", tmp_path / "relocd.db")
    service = start_service("--data", tmp_path)
    assert [(each["id"], each["revision"]) for each in service.get("/v1/maps").json["maps"]] \
        == [("posts", 2), ("room", 1)]
    assert [load(service, name) for name in ("posts", "room")] == [200, 200]
    assert service.put("/v1/maps/removed", POSTS).json["revision"] == 2
    belief = service.get("/v1/beliefs/robot").json
    assert (belief["map"], belief["version"], belief["sequence"]) == ("posts", 2, 7)
    del belief["diagnostics"]
    assert belief["alerts"] == [] and service.get("/v1/beliefs").json["beliefs"] == [belief]
    particles = service.get("/v1/beliefs/robot/snapshot").json["initial"]["particles"]
    assert particles == [[1, 2, 0.5], [3, 4, -0.25]]


def test_backup_while_serving_and_restore(start_service, store, tmp_path, request):
    service = start_service(*store)
    assert service.put("/v1/maps/a", marked(7, 6000)).status == 201
    stored = service.get("/v1/maps/a").json
    if store.is_sqlite:
        restored = tmp_path
        subprocess.run(["sqlite3", store.place / "relocd.db",
                        f"VACUUM INTO '{restored}/relocd.db'"], check=True)
    else:
        restored = request.getfixturevalue("postgres").new_database()
        subprocess.run(["pg_dump", "-Fc", "-f", tmp_path / "dump", store.place], check=True)
        subprocess.run(["pg_restore", "-d", restored, tmp_path / "dump"], check=True)
    copy = start_service(store.flag, restored)
    assert copy.get("/v1/maps/a").json == stored and load(copy, "a") == 200
    assert copy.put("/v1/maps/a", POSTS).json["revision"] == 2


def test_replicas_start_together_and_never_serve_a_replaced_map(start_service, postgres):
    url = postgres.new_database()
    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map(lambda _: start_service("--database", url, "--examples"), range(2))
    query = {"map": "a", "perception": {"points": [[1, 0]]}, "count": 1}
    for revision, (writer, reader) in enumerate([(one, two), (two, one), (one, two)], 1):
        assert writer.put("/v1/maps/a", marked(revision)).json["revision"] == revision
        assert reader.post("/v1/localize", query).json["map_revision"] == revision
    assert one.delete("/v1/maps/a").status == 204
    assert two.post("/v1/localize", query).status == 404


def test_recovery_after_an_outage(start_service, postgres):
    service = start_service("--database", postgres.new_database())
    assert service.put("/v1/maps/a", POSTS).status == 201
    postgres.stop()
    try:
        assert [service.get(path).status for path in ("/healthz", "/readyz", "/v1/maps/a")] \
            == [200, 503, 503]
        assert service.put("/v1/maps/a", POSTS).json["code"] == "store_unavailable"
    finally:
        postgres.start()
    wait_for(lambda: service.get("/readyz").status == 200)
    assert service.put("/v1/maps/a", POSTS).json["revision"] == 2


def test_a_database_that_cannot_be_used_is_named_without_its_password(tmp_path):
    for url in (f"postgresql://me:s3cret@/db?host={tmp_path}", "postgresql://me:s3cret@[/db",
                "postgresql://127.0.0.1:s3cret/x@127.0.0.1/db"):
        result = run_relocd("--database", url)
        assert result.returncode == 1 and "--database" in result.stderr
        assert "s3cret" not in result.stderr
