"""Full queues, large bodies, slow and vanishing clients, and shutdown."""
import select
import signal
import socket
from contextlib import suppress

import pytest

from harness import PATIENCE, wait_for
from server_tools import POSTS, Wire, await_metric, request_lines, stalled_writes

RUNNING, WAITING = 'relocd_queue_running{lane="heavy"}', 'relocd_queue_waiting{lane="heavy"}'
CHUNKED = {"Transfer-Encoding": "chunked"}


def chunks(*parts):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (*parts, b""))


def queue_up(service, *names):
    """Uploads in order of arrival, of which the first is on its worker."""
    uploads = []
    for name in names:
        uploads.append(Wire(service, "PUT", f"/v1/maps/{name}", POSTS))
        await_metric(service, RUNNING, 1)
        await_metric(service, WAITING, len(uploads) - 1)
    return uploads


def test_a_full_lane_refuses_and_starves_no_other(start_service, tmp_path):
    service = start_service("--data", tmp_path, "--threads", 1, "--queue", 2)
    with stalled_writes(tmp_path):
        uploads = queue_up(service, "a", "b", "c")
        refusal = service.put("/v1/maps/d", POSTS)
        assert (refusal.status, refusal.json["code"]) == (503, "overloaded")
        assert int(refusal.headers["Retry-After"]) > 0
        assert [service.get(path).status for path in ("/healthz", "/v1/maps")] == [200, 200]
    assert [upload.reply().status for upload in uploads] == [201] * 3
    assert service.put("/v1/maps/d", POSTS).status == 201


def test_changes_to_one_record_keep_their_order(start_service, tmp_path):
    service = start_service("--data", tmp_path, "--threads", 4)
    with stalled_writes(tmp_path):
        uploads = queue_up(service, *["same"] * 4)
    assert [upload.reply().json["revision"] for upload in uploads] == [1, 2, 3, 4]


def test_the_job_of_a_client_that_has_gone_is_dropped(start_service, tmp_path):
    service = start_service("--data", tmp_path, "--threads", 1)
    with stalled_writes(tmp_path):
        kept, gone = queue_up(service, "kept", "gone")
        gone.socket.close()
        await_metric(service, WAITING, 0)
    assert kept.reply().status == 201
    assert service.get("/v1/maps/gone").status == 404
    assert [line["status"] for line in request_lines(service) if line["method"] == "PUT"] \
        == [499, 201]


def test_a_signal_lets_requests_in_hand_finish(start_service, tmp_path):
    service = start_service("--data", tmp_path, "--threads", 1)
    with stalled_writes(tmp_path):
        uploads = queue_up(service, "a", "b")
        service.ended = True
        service.process.send_signal(signal.SIGTERM)
        wait_for(lambda: "Stopping" in service.log_text())
        assert service.get("/readyz").status == 503
        with pytest.raises(ConnectionError):
            Wire(service, "GET", "/healthz").reply()
    assert [upload.reply().status for upload in uploads] == [201, 201]
    assert service.process.wait(PATIENCE) == 0


def test_large_bodies_share_an_allowance(start_service):
    service = start_service("--body-memory-mb", 1)
    large = POSTS + b" " * 700_000
    slow = Wire(service, "PUT", "/v1/maps/slow", large[:10], {"Content-Length": len(large)})
    await_metric(service, 'relocd_body_bytes{lane="heavy"}', len(large))
    assert service.put("/v1/maps/large", large).status == 503
    assert Wire(service, "PUT", "/v1/maps/large", chunks(large), CHUNKED).reply().status == 503
    assert service.put("/v1/maps/small", POSTS).status == 201
    slow.socket.sendall(large[10:])
    assert slow.reply().status == 201
    assert service.put("/v1/maps/alone", large + b" " * 700_000).status == 201
    await_metric(service, 'relocd_body_bytes{lane="heavy"}', 0)


def test_too_large_a_body_is_refused_before_it_is_sent(service):
    reply = Wire(service, "PUT", "/v1/maps/huge", headers={"Content-Length": 1 << 40}).reply()
    assert reply.status == 413 and "bytes" in reply.json["detail"]


def test_a_client_that_sends_on_regardless_hears_the_refusal(service):
    assert Wire(service, "DELETE", "/v1/maps/huge", b" " * (24 << 20)).reply().status == 413


def test_chunked_bodies(service):
    whole = Wire(service, "PUT", "/v1/maps/chunked", chunks(POSTS[:7], POSTS[7:]), CHUNKED)
    assert whole.reply().status == 201
    long = Wire(service, "DELETE", "/v1/maps/chunked", chunks(b" " * (2 << 20)), CHUNKED)
    assert long.reply().status == 413
    both = Wire(service, "PUT", "/v1/maps/chunked", headers=CHUNKED | {"Content-Length": 5})
    assert both.reply().status == 400


def test_idle_and_trickling_clients_are_dropped(start_service):
    service = start_service("--client-timeout", 1)
    idle, in_headers = (socket.create_connection(("127.0.0.1", service.port)) for _ in range(2))
    in_headers.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
    in_body = Wire(service, "PUT", "/v1/maps/slow", headers={"Content-Length": 100_000}).socket
    stalled = Wire(service, "PUT", "/v1/maps/slow", b" " * (8 << 20),
                   {"Content-Length": 9 << 20}).socket
    still_open = {idle, in_headers, in_body, stalled}

    def trickle():
        for closed in select.select(still_open, [], [], 0.1)[0]:
            still_open.remove(closed)
            closed.close()
        for link in still_open - {idle, stalled}:
            with suppress(ConnectionError):
                link.send(b"x")
        return not still_open

    wait_for(trickle, "the clients to be dropped")
    await_metric(service, "relocd_connections", 1)
