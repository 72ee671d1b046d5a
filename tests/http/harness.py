"""Starts the real binary and talks to it. Every answer is held against openapi.yaml."""
import http.client
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from contract import check_response

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("RELOCD", ROOT / "build/relocd")).resolve()
PATIENCE = 60  # seconds; sanitized builds on a busy machine are slow


def wait_for(condition, what="the condition"):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return result


def environment(extra=None):
    """This process's environment, without the developer's own relocd settings."""
    return {k: v for k, v in os.environ.items() if not k.startswith("RELOCD_")} | (extra or {})


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage  # looked up without regard to case
    body: bytes

    @cached_property
    def json(self):
        return json.loads(self.body)


class Service:
    """One relocd process on a free port. Any number of threads may send requests."""

    def __init__(self, *flags, env=None, **popen):
        self.scratch = tempfile.TemporaryDirectory()
        self.log_path = Path(self.scratch.name) / "log"
        self.headers = {}  # sent with every request
        self.links = {}
        self.ended = False
        defaults = {"RELOCD_PORT": "0", "RELOCD_DATA": f"{self.scratch.name}/data"}
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen([BINARY, *map(str, flags)], stdout=log, stderr=log,
                                            env=environment(defaults | (env or {})), **popen)
        self.port = wait_for(self._announced_port, "the service to listen")
        self.url = f"http://127.0.0.1:{self.port}"

    def _announced_port(self):
        self.check()
        return next((line["port"] for line in self.log() if line["event"] == "listening"), None)

    def log_text(self):
        return self.log_path.read_text(errors="replace")

    def log(self):
        """The log's complete lines, decoded."""
        return [json.loads(line) for line in self.log_text().split("\n")[:-1] if line[:1] == "{"]

    def request(self, method, path, body=None, headers=None):
        """A dict or a list is sent as JSON; text and bytes go as they are."""
        if isinstance(body, (dict, list)):
            body = json.dumps(body)
        if isinstance(body, str):
            body = body.encode()
        link = self.links.setdefault(
            threading.get_ident(),
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE))
        try:
            try:
                link.request(method, path, body, self.headers | (headers or {}))
            except (BrokenPipeError, ConnectionResetError):
                pass  # a refusal may come before the whole body has gone
            answer = link.getresponse()
            reply = Reply(answer.status, answer.headers, answer.read())
        except (OSError, http.client.HTTPException):
            link.close()
            raise
        check_response(method, path, reply.status, reply.headers, reply.body)
        return reply

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, path, body=None, headers=None):
        return self.request("POST", path, body, headers)

    def put(self, path, body=None, headers=None):
        return self.request("PUT", path, body, headers)

    def delete(self, path, headers=None):
        return self.request("DELETE", path, None, headers)

    def hang_up(self):
        """Closes the kept connections; the next request opens a new one."""
        for link in list(self.links.values()):
            link.close()

    def check(self):
        """Fails if the service has crashed or a sanitizer has reported."""
        crashed = not self.ended and self.process.poll() is not None
        text = self.log_text()
        assert not crashed, f"relocd ended with {self.process.returncode}:\n{text[-8000:]}"
        assert "Sanitizer" not in text and "runtime error:" not in text, text[-8000:]

    def kill(self):
        """Ends the service as kill -9 does."""
        self.check()
        self.ended = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Ends the service by SIGTERM, and fails unless it leaves cleanly."""
        if not self.ended:
            self.ended = True
            self.process.send_signal(signal.SIGTERM)
            try:
                assert self.process.wait(PATIENCE) == 0, self.log_text()[-8000:]
            finally:
                self.process.kill()
        self.hang_up()
        self.check()
