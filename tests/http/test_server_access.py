"""Tokens, and the protection of a loopback service that has none."""
import pytest

from server_tools import POSTS, run_relocd


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize("headers", [
    {"Host": "example.com"},
    {"Host": "localhost.example.com:8080"},
    {"Host": "127.0.0.1.example.com"},
    {"Origin": "https://example.com"},
    {"Origin": "null"},
    {"Host": "localhost:8080", "Origin": "http://localhost:3000"},
    {"Sec-Fetch-Site": "cross-site"},
    {"Sec-Fetch-Site": "same-site"},
])
def test_other_pages_are_refused(service, headers):
    assert service.put("/v1/maps/foreign", POSTS, headers).status == 403
    assert service.get("/v1/maps/foreign").status == 404


@pytest.mark.parametrize("headers", [
    {"Host": "LocalHost"},
    {"Host": "[::1]:8080"},
    {"Host": "localhost:9000", "Origin": "http://localhost:9000"},
    {"Sec-Fetch-Site": "same-origin"},
    {"Sec-Fetch-Site": "none"},
])
def test_own_pages_are_served(service, headers):
    assert service.get("/v1/maps", headers).status == 200


def test_a_token_guards_all_but_health(start_service):
    service = start_service(env={"RELOCD_TOKEN": "s3cret"})
    for wrong in ({}, bearer(""), bearer("s3cre"), bearer("s3crets3cret"), bearer("S3cret"),
                  {"Authorization": "s3cret"}):
        reply = service.put("/v1/maps/posts", POSTS, wrong)
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    paths = ("/healthz", "/readyz", "/metrics", "/v1/maps", "/absent")
    assert [service.get(path).status for path in paths] == [200, 200, 401, 401, 401]
    through_proxy = {"Authorization": "bearer s3cret", "Host": "relocd.example.com"}
    assert service.put("/v1/maps/posts", POSTS, through_proxy).status == 201
    service.stop()
    assert "s3cre" not in service.log_text()


def test_a_token_file_as_an_editor_saves_it(start_service, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfs3cret \r\n")
    service = start_service("--token-file", tmp_path / "token")
    assert service.get("/v1/maps").status == 401
    assert service.get("/v1/maps", bearer("s3cret")).status == 200


@pytest.mark.parametrize("content", [None, b"", b"\n", b"two words", "s3cret".encode("utf-16-le")])
def test_an_unusable_token_file_stops_the_start(tmp_path, content):
    if content is not None:
        (tmp_path / "token").write_bytes(content)
    result = run_relocd("--data", tmp_path / "data", "--token-file", tmp_path / "token")
    assert result.returncode == 1 and str(tmp_path / "token") in result.stderr


def test_beyond_loopback_a_token_is_made_and_kept(start_service, store, request):
    first = start_service(*store, "--host", "0.0.0.0")
    assert first.get("/v1/maps").status == 401
    assert "To read it" in first.log_text()
    if store.is_sqlite:
        token = (store.place / "token").read_text().strip()
        assert (store.place / "token").stat().st_mode & 0o777 == 0o600
    else:
        postgres = request.getfixturevalue("postgres")
        token = postgres.sql(store.place, "SELECT token FROM relocd_settings")
    first.stop()
    assert len(token) >= 32 and token not in first.log_text()
    assert start_service(*store, "--host", "0.0.0.0").get("/v1/maps", bearer(token)).status == 200
