"""How the console is served. tests/console drives it in a browser."""
import json

from contract import SPEC
from harness import ROOT


def test_its_files_need_no_token_and_allow_nothing_from_elsewhere(start_service):
    service = start_service(env={"RELOCD_TOKEN": "secret"})
    folder = ROOT / "api/console/static"
    paths = {f"/console/{file.name}": file for file in folder.iterdir()}
    for path, file in (paths | {"/": folder / "index.html"}).items():
        reply = service.get(path)
        assert (reply.status, reply.body) == (200, file.read_bytes()), path
        rules = [rule.split() for rule in reply.headers["Content-Security-Policy"].split(";")]
        assert ["default-src", "'none'"] in rules
        assert {source for rule in rules for source in rule[1:]} == {"'none'", "'self'", "'script'"}
    assert service.get("/console/console.c").status == 404
    assert service.get("/openapi.json").status == 401


def test_the_document_as_json_is_the_same_document(service):
    assert service.get("/openapi.json").json == json.loads(json.dumps(SPEC))
