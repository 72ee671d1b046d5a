"""Holds real answers against openapi.yaml."""
import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from jsonschema import Draft202012Validator

DOCUMENT = Path(__file__).resolve().parents[2] / "openapi.yaml"
SPEC = yaml.load(DOCUMENT.read_bytes(), yaml.CSafeLoader)
METHODS = ("get", "put", "post", "delete")
ITEMS_CHECKED = 40  # of each long array, since validating a sample costs far more than drawing it


def resolve(node):
    """Follows a $ref, if the node is one."""
    if "$ref" not in node:
        return node
    target = SPEC
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return resolve(target)


def operations():
    """(method, path pattern, operation) for everything that the document describes."""
    return [(method.upper(), pattern, item[method])
            for pattern, item in SPEC["paths"].items() for method in METHODS if method in item]


@cache
def find_operation(method, path):
    for known, pattern, operation in operations():
        if known == method and re.fullmatch(re.escape(pattern).replace(r"\{id\}", "[^/]+"), path):
            return operation
    return None


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(member) for key, member in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value[:ITEMS_CHECKED]]
    return value


def validate(value, schema):
    Draft202012Validator(schema | {"components": SPEC["components"]}).validate(shortened(value))


def refuse_constant(word):
    raise AssertionError(f"{word} is not JSON")


def check_response(method, path, status, headers, body):
    """Fails unless openapi.yaml allows this answer. Unknown paths may only give problems."""
    operation = find_operation("GET" if method == "HEAD" else method, urlsplit(path).path)
    responses = operation["responses"] if operation else {
        "4XX": SPEC["components"]["responses"]["Problem"],
        "5XX": SPEC["components"]["responses"]["Problem"]}
    described = responses.get(str(status)) or responses.get(f"{status // 100}XX")
    assert described, f"{method} {path} answered {status}, which openapi.yaml does not list"
    described = resolve(described)

    required = [name for name, header in described.get("headers", {}).items()
                if resolve(header).get("required")]
    for name in required + {405: ["Allow"], 503: ["Retry-After"]}.get(status, []):
        assert name in headers, f"{method} {path} answered {status} without {name}"
    if "content" not in described:
        assert not body
        return
    media_type = headers["Content-Type"].split(";")[0]
    assert media_type in described["content"], f"{method} {path} answered with {media_type}"
    if media_type.endswith("json") and method != "HEAD":
        answer = json.loads(body.decode(), parse_constant=refuse_constant)
        validate(answer, described["content"][media_type]["schema"])
        assert status < 400 or answer["status"] == status
