"""Times requests to a relocd of the benchmark's own."""
import ctypes
import http.client
import json
import math
import os
import re
import statistics
import time
from dataclasses import dataclass, field
from pathlib import Path

from harness import PATIENCE, Reply, Service

MAP = "warehouse"  # the id of whichever world is being measured, as tests/load/routes.py has it


@dataclass
class Timing:
    replies: list = field(default_factory=list)
    latencies_ms: list = field(default_factory=list)
    cpu_ms: list = field(default_factory=list)
    peak_mb: float = 0

    @property
    def answers(self):
        return [reply.json for reply in self.replies]

    @property
    def median_ms(self):
        return statistics.median(self.latencies_ms)

    @property
    def p99_ms(self):
        return sorted(self.latencies_ms)[math.ceil(0.99 * len(self.latencies_ms)) - 1]

    @property
    def mean_cpu_ms(self):
        return statistics.mean(self.cpu_ms)


class Meter(Service):
    """A service whose answers are timed, and not held against the contract."""

    def __init__(self, *flags, threads=1):
        super().__init__("--threads", threads, *flags)
        self.link = self.links[0] = http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)
        self.world = None  # that it holds as MAP
        self.proc = Path(f"/proc/{self.process.pid}")
        self.clock = ctypes.c_int()
        error = ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(self.clock))
        assert not error, os.strerror(error)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def request(self, method, path, body=None, headers=None):
        """For setting the scene: anything but success ends the run."""
        reply = self._exchange(method, path, encoded(body), headers)
        assert reply.status < 300, f"{method} {path}: {reply.body.decode()}"
        return reply

    def _exchange(self, method, path, body, headers):
        self.link.request(method, path, body, headers or {})
        answer = self.link.getresponse()
        return Reply(answer.status, answer.headers, answer.read())

    def _cpu_ms(self):
        # A thread's time reaches the process's clock when it goes to sleep.
        time.sleep(0.0001)
        return 1e3 * time.clock_gettime(self.clock.value)

    def measure(self, requests, seconds=math.inf):
        """Sends (method, path[, body[, headers]]) in turn, until they or `seconds` run out.

        Making a request is not on the clock. Three are sent, unless they take much too long.
        """
        timing = Timing()
        (self.proc / "clear_refs").write_text("5")  # forgets the peak so far
        began = time.monotonic()
        for request in requests:
            method, path, body, headers = (*request, None, None)[:4]
            body = encoded(body)
            cpu, start = self._cpu_ms(), time.perf_counter()
            timing.replies.append(self._exchange(method, path, body, headers))
            timing.latencies_ms.append(1e3 * (time.perf_counter() - start))
            timing.cpu_ms.append(self._cpu_ms() - cpu)
            if time.monotonic() - began > seconds * (1 if len(timing.replies) >= 3 else 3):
                break
        peak = re.search(r"VmHWM:\s*(\d+)", (self.proc / "status").read_text())
        timing.peak_mb = int(peak[1]) * 1024 / 1e6
        return timing


def encoded(body):
    return json.dumps(body).encode() if isinstance(body, dict) else body
