"""Beliefs whose maps are replaced, deleted or left for another."""
import pytest

from answers import TRUTH, accepted, assert_found, simulated
from beliefs import POSTS, Belief, lasting, put_posts, restored

AMONG_POSTS = {"x": 1, "y": 1, "theta": 0}
SEEN_AMONG_POSTS = {"points": [[x - 1, y - 1] for x, y in POSTS]}


def among_posts(service, map):
    return Belief(service, map=map, initial={"pose": AMONG_POSTS})


def listed(service, query):
    return accepted(service.get(f"/v1/beliefs?{query}"))["beliefs"]


def test_a_replaced_map_puts_its_beliefs_in_doubt(start_service, store):
    service = start_service(*store)
    other = service if store.is_sqlite else start_service(*store)
    for name in ("floor", "untouched"):
        put_posts(service, name)
    belief, bystander = among_posts(service, "floor"), among_posts(service, "untouched")
    assert_found(belief.update(perception=SEEN_AMONG_POSTS), AMONG_POSTS)
    snapshot = belief.snapshot()
    put_posts(other, "floor", [*POSTS, [-6, -6], [14, 2], [-8, 12]])

    doubted = belief.summary()
    assert (doubted["status"], doubted["map_revision"], doubted["version"]) == ("ambiguous", 2, 2)
    assert listed(service, "status=ambiguous") == listed(service, "map=floor") == [doubted]
    assert listed(service, "status=localized") == [bystander.summary()]
    assert accepted(belief.post("sample", {}))["status"] == "ambiguous"
    assert accepted(belief.post("resample", {}))["status"] == "ambiguous"
    assert belief.update(delta=[0, 0, 0])["status"] == "ambiguous"
    assert restored(service, snapshot).first["status"] == "ambiguous"
    assert_found(belief.update(perception=SEEN_AMONG_POSTS), AMONG_POSTS)
    assert len(listed(service, "status=localized")) == 2


def test_distant_map_edit_keeps_status(start_service, store):
    service = start_service(*store)
    put_posts(service, "floor")
    belief = among_posts(service, "floor")
    before = belief.update(perception=SEEN_AMONG_POSTS)
    put_posts(service, "floor", [*POSTS, [90, 90]])
    after = belief.summary()
    assert after == lasting(before) | {"map_revision": 2}
    assert listed(service, "status=localized") == [after]
    assert not listed(service, "status=ambiguous")
    answer = belief.update(perception=SEEN_AMONG_POSTS)
    assert_found(answer, AMONG_POSTS)
    assert not answer["diagnostics"]["searched"]


def test_a_belief_checks_itself_against_the_new_map(service):
    put_posts(service, "shifting")
    belief = among_posts(service, "shifting")
    put_posts(service, "shifting", [[x + 30, y] for x, y in POSTS])
    answer = belief.update(perception=SEEN_AMONG_POSTS)
    assert answer["status"] != "localized" or answer["pose"]["x"] == pytest.approx(31, abs=0.2)
    assert answer["diagnostics"]["searched"]


def test_a_map_in_use_stays_until_the_robot_changes_floors(start_service, store):
    service = start_service("--examples", *store)
    put_posts(service, "ground")
    belief = among_posts(service, "ground")
    refusal = service.delete("/v1/maps/ground")
    assert (refusal.status, refusal.json["code"]) == (409, "map_in_use")
    moved = belief.update(map="warehouse")
    assert (moved["map"], moved["status"]) == ("warehouse", "ambiguous")
    assert service.delete("/v1/maps/ground").status == 204
    assert_found(belief.update(perception=simulated(service), map="warehouse"), TRUTH)
