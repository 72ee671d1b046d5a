"""The routes and openapi.yaml say the same."""
import re

import pytest
from jsonschema import ValidationError

from contract import SPEC, check_response, operations, resolve, validate
from harness import ROOT


def request_examples():
    """In the document's order, so an example may build on the ones before it."""
    for method, pattern, operation in operations():
        media = resolve(operation.get("requestBody", {})).get("content", {}).get("application/json")
        for example in (media or {}).get("examples", {}).values():
            yield method, pattern, media["schema"], resolve(example)["value"]


def test_the_route_table_is_what_the_document_describes():
    table = re.findall(r'\{"([A-Z]+)",\s+"(/[^"]*)"', (ROOT / "api/routes.c").read_text())
    assert sorted(table) == sorted((method, pattern) for method, pattern, _ in operations())


def test_every_request_example_is_valid_and_works(start_service):
    service = start_service("--examples")
    examples = list(request_examples())
    assert len(examples) >= 6
    for method, pattern, schema, body in examples:
        validate(body, schema)
        reply = service.request(method, pattern.replace("{id}", "example"), body)
        assert reply.status < 300, (pattern, reply.body)


def test_the_service_serves_its_document(service):
    assert service.get("/openapi.yaml").body == (ROOT / "openapi.yaml").read_bytes()


def test_other_methods_are_told_the_allowed_ones(service):
    for pattern in SPEC["paths"]:
        described = {method for method, known, _ in operations() if known == pattern}
        reply = service.request("PATCH", pattern.replace("{id}", "cross"), {})
        assert reply.status == 405
        assert set(reply.headers["Allow"].split(", ")) == (
            described | ({"HEAD"} if "GET" in described else set()))


@pytest.mark.parametrize("path", ["/v1", "/v1/maps/", "/v1/maps/cross/x", "/%ff%22%0a"])
def test_unknown_paths(service, path):
    reply = service.get(path)
    assert (reply.status, reply.json["code"]) == (404, "unknown_path")


def test_head_is_get_without_the_body(service):
    head, get = (service.request(method, "/v1/maps/cross") for method in ("HEAD", "GET"))
    assert (head.status, head.body) == (200, b"")
    assert int(head.headers["Content-Length"]) == len(get.body)


def test_the_check_itself_refuses_a_wrong_answer(service):
    reply = service.post("/v1/localize", (ROOT / "examples/localize.json").read_bytes())
    for right, wrong in [(b'"localized"', b'"found"'), (b'"samples"', b'"extra":1,"samples"')]:
        with pytest.raises(ValidationError):
            check_response("POST", "/v1/localize", 200, reply.headers,
                           reply.body.replace(right, wrong))
