"""Storing, listing, drawing and deleting maps."""
import pytest

from answers import assert_refused
from map_files import GREYS, pnm, red_rows, stored_greys, upload

POSTS = {"landmarks": [[0, 0], {"x": 8, "y": 2.5, "id": 'a"é'}, {"x": 1, "y": 1, "id": 7}]}


def test_a_map_is_created_replaced_and_deleted(service):
    created = service.put("/v1/maps/life", POSTS)
    assert created.status == 201
    assert created.json == {"id": "life", "revision": 1, "kind": "landmarks", "landmark_count": 3,
                            "bounds": {"x": [0, 8], "y": [0, 2.5]}, "warnings": []}
    assert service.get("/v1/maps/life").json == created.json | {
        "landmarks": [{"x": 0, "y": 0}, POSTS["landmarks"][1], {"x": 1, "y": 1, "id": "7"}]}
    replaced = upload(service, "life")
    assert (replaced.status, replaced.json["revision"]) == (200, 2)
    assert replaced.json["cells"] == {"occupied": 39, "free": 54, "unknown": 6}
    assert service.delete("/v1/maps/life").status == 204
    for reply in (service.get("/v1/maps/life"), service.get("/v1/maps/life/image.png"),
                  service.delete("/v1/maps/life")):
        assert (reply.status, reply.json["code"]) == (404, "unknown_map")
    again = service.put("/v1/maps/life", POSTS)
    assert (again.status, again.json["revision"]) == (201, 3)


def test_maps_survive_a_restart_and_deleted_examples_stay_deleted(start_service, tmp_path):
    first = start_service("--data", tmp_path, "--examples")
    upload(first, "floor")
    first.delete("/v1/maps/cross")
    first.stop()
    second = start_service("--data", tmp_path, "--examples")
    assert stored_greys(second, "floor") == GREYS
    maps = second.get("/v1/maps").json["maps"]
    assert [(map["id"], map["revision"]) for map in maps] == [("floor", 1), ("warehouse", 1)]


def test_the_listing_comes_in_pages(start_service):
    service = start_service()
    assert service.get("/v1/maps").json == {"maps": [], "next": None}
    for name in "dbac":
        service.put(f"/v1/maps/{name}", POSTS)
    pages = [service.get(f"/v1/maps?limit=2{after}").json for after in ("", "&after=b")]
    assert [([map["id"] for map in page["maps"]], page["next"]) for page in pages] == [
        (["a", "b"], "b"), (["c", "d"], None)]
    for query in ("limit=0", "limit=1001", "limit=-1", "limit=2x", "after=%ff"):
        assert service.get(f"/v1/maps?{query}").json["code"] == "invalid_query"


@pytest.mark.parametrize("name", ["a%20b", ".hidden", "%ff", "x" * 65, "a%22"])
def test_a_bad_id_is_refused(service, name):
    assert_refused(service.put(f"/v1/maps/{name}", POSTS), 422, "", "letters")


def test_a_large_picture_is_shrunk_and_keeps_its_walls(service):
    upload(service, "wide", pnm([[0 if x == 50 else 254 for x in range(64)]] * 8))
    reply = service.get("/v1/maps/wide/image.png?size=16")
    assert red_rows(reply.body) == [[254] * 12 + [0] + [254] * 3] * 2
    assert float(reply.headers["Image-Resolution"]) == 0.4
    assert [float(n) for n in reply.headers["Image-Origin"].split(",")] == [-1, 2, 0]


def test_landmarks_are_drawn_where_the_headers_say(service):
    service.put("/v1/maps/drawn", POSTS)
    reply = service.get("/v1/maps/drawn/image.png?size=200")
    rows, scale = red_rows(reply.body)[::-1], float(reply.headers["Image-Resolution"])
    left, bottom, _ = map(float, reply.headers["Image-Origin"].split(","))
    greys = [rows[int((y - bottom) / scale)][int((x - left) / scale)]
             for x, y in [(0, 0), (8, 2.5), (8, 0)]]
    assert (len(rows[0]), greys) == (200, [0, 0, 254])
