"""What the tests of the server's own behaviour share."""
import http.client
import json
import os
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager

from contract import check_response
from harness import BINARY, PATIENCE, Reply, environment, wait_for

KILLS = int(os.environ.get("KILLS", 3))  # of the service, in each test of crashes
POSTS = json.dumps({"landmarks": [[0, 0], [3, 0], [0, 2]]}).encode()


def run_relocd(*flags, env=None):
    """For a run that ends by itself."""
    result = subprocess.run([BINARY, *map(str, flags)], capture_output=True, text=True,
                            env=environment({"RELOCD_PORT": "0"} | (env or {})), timeout=PATIENCE)
    assert "Sanitizer" not in result.stderr, result.stderr
    return result


def metric(service, series):
    lines = service.get("/metrics").body.decode().splitlines()
    return next((float(line.split()[-1]) for line in lines if line.startswith(series + " ")), 0)


def await_metric(service, series, value):
    wait_for(lambda: metric(service, series) == value, f"{series} to be {value}")


def request_lines(service):
    return [line for line in service.log() if line["event"] == "request"]


@contextmanager
def stalled_writes(data):
    """Holds the SQLite store's write lock, so that a PUT stays on its worker."""
    with closing(sqlite3.connect(data / "relocd.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


class Wire:
    """A request that the test sends byte by byte, and whose answer it reads when it likes."""

    def __init__(self, service, method, path, body=b"", headers=None):
        self.method, self.path = method, path
        self.socket = socket.create_connection(("127.0.0.1", service.port), PATIENCE)
        headers = {"Host": "localhost"} | (headers or {"Content-Length": len(body)})
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.socket.sendall(f"{method} {path} HTTP/1.1\r\n{head}\r\n".encode() + body)

    def reply(self):
        with self.socket, http.client.HTTPResponse(self.socket) as answer:
            answer.begin()
            reply = Reply(answer.status, answer.headers, answer.read())
        check_response(self.method, self.path, reply.status, reply.headers, reply.body)
        return reply
