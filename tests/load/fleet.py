"""Many robots on one thread, each with a connection of its own to 127.0.0.1.

It shares the machine with the service, so it works on raw sockets and decodes no JSON.
"""
import heapq
import itertools
import re
import select
import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager

LENGTH = re.compile(rb"\r\ncontent-length: (\d+)", re.IGNORECASE)
VERSION = re.compile(rb'"version":(\d+)')
PAUSE = 0.01  # seconds before a request that failed is sent again


class Tally:
    """What happened over some time."""

    def __init__(self):
        self.latencies = []  # of accepted updates, in seconds from when each was due
        self.counts = Counter()

    def add(self, other):
        self.latencies += other.latencies
        self.counts += other.counts
        return self

    def latency_ms(self, share):
        ordered = sorted(self.latencies) or [float("nan")]
        return 1e3 * ordered[int(share * (len(ordered) - 1))]


class Client:
    """Sends a request each `period`. One that falls behind goes on with its newest reading."""

    def __init__(self, route, step, period):
        self.route, self.step, self.period = route, step, period
        self.due = 0
        self.link = None
        self.received = b""

    def schedule(self, now, tally):
        late = max(0, int((now - self.due) / self.period) - 1)
        tally.counts["skipped"] += late
        self.step += 1 + late
        self.due += (1 + late) * self.period


class LostRobot(Client):
    def request(self):
        return b"/v1/localize", b'{"map": "warehouse", "perception": %b}' % (
            self.route.perception(self.step))

    def answered(self, status, body, now, tally):
        tally.counts["searches" if status == 200 else status] += 1
        self.schedule(now, tally)


class Robot(Client):
    def __init__(self, service, name, route, step, period=0):
        super().__init__(route, step, period)
        self.name, self.first_step = name, step
        reply = service.put(f"/v1/beliefs/{name}",
                            {"map": "warehouse", "initial": {"pose": route.pose(step)}, "seed": 1})
        assert reply.status == 201, reply.body
        self.version = reply.json["version"]
        self.path = f"/v1/beliefs/{name}/updates".encode()

    def request(self):
        return self.path, self.route.update(self.step)

    def accept(self, body, now, tally):
        """An update that was lost, or applied twice, shows in the version of the next."""
        self.version += 1
        version = int(VERSION.search(body)[1])
        assert version == self.version, f"{self.name} is at {version}, not {self.version}"
        tally.counts["updates"] += 1
        tally.counts["localized"] += b'"status":"localized"' in body
        tally.counts["retries"] += b'"retry":true' in body
        tally.latencies.append(now - self.due)

    def answered(self, status, body, now, tally):
        if status == 200:
            self.accept(body, now, tally)
        else:
            tally.counts[status] += 1
        self.schedule(now, tally)


class StubbornRobot(Robot):
    """Sends as fast as it is answered, and repeats each update until it is acknowledged."""

    def answered(self, status, body, now, tally):
        assert status in (200, 503, "broken"), body
        if status == 200:
            self.accept(body, now, tally)
            self.step += 1
        else:
            tally.counts[status] += 1
        self.due = now + (status != 200) * PAUSE


class Fleet:
    """Connections go to each of `ports` in turn. Replace the list at any time."""

    def __init__(self, clients, ports):
        self.clients, self.ports = clients, ports
        self.tally = Tally()
        self.turns = itertools.count()
        self.waiting = []
        self.sent = {}
        self.poll = select.epoll()
        self.stopping = False
        self.failure = None

    def take_tally(self):
        tally, self.tally = self.tally, Tally()
        return tally

    def _finish(self, client, status, body=b""):
        client.received = b""
        client.answered(status, body, time.monotonic(), self.tally)
        heapq.heappush(self.waiting, (client.due, next(self.turns), client))

    def _hang_up(self, client):
        if client.link:
            self.sent.pop(client.link.fileno(), None)
            client.link.close()
            client.link = None

    def _connect(self, client):
        ports = self.ports
        if not ports:
            raise ConnectionRefusedError
        client.link = socket.create_connection(("127.0.0.1", ports[next(self.turns) % len(ports)]))
        self.poll.register(client.link, select.EPOLLIN)

    def _send(self, client):
        path, body = client.request()
        try:
            if not client.link:
                self._connect(client)
            client.link.sendall(b"POST %b HTTP/1.1\r\nHost: localhost\r\n"
                                b"Content-Length: %d\r\n\r\n%b" % (path, len(body), body))
            self.sent[client.link.fileno()] = client
        except OSError:
            self._hang_up(client)
            self._finish(client, "broken")

    def _receive(self, client):
        try:
            piece = client.link.recv(65536)
        except OSError:
            piece = b""
        if not piece:
            self._hang_up(client)
            self._finish(client, "broken")
            return
        client.received += piece
        head, blank, body = client.received.partition(b"\r\n\r\n")
        if blank and len(body) == int(LENGTH.search(head)[1]):
            del self.sent[client.link.fileno()]
            if b"Connection: close" in head:
                self._hang_up(client)
            self._finish(client, int(head[9:12]), body)

    def _run(self):
        began = time.monotonic()
        for index, client in enumerate(self.clients):
            client.due = began + client.period * index / len(self.clients)
            heapq.heappush(self.waiting, (client.due, next(self.turns), client))
        while self.sent or not self.stopping:
            now = time.monotonic()
            while not self.stopping and self.waiting and self.waiting[0][0] <= now:
                self._send(heapq.heappop(self.waiting)[2])
            rest = self.waiting[0][0] - now if self.waiting and not self.stopping else PAUSE
            for descriptor, _ in self.poll.poll(min(rest, PAUSE)):
                if descriptor in self.sent:
                    self._receive(self.sent[descriptor])
                else:  # the service has closed it between requests
                    self._hang_up(next(client for client in self.clients
                                       if client.link and client.link.fileno() == descriptor))

    def _guard(self):
        try:
            self._run()
        except Exception as failure:
            self.failure = failure

    def check(self):
        if self.failure:
            raise self.failure

    @contextmanager
    def driving(self):
        """Drives in the background, and at the end waits for the answers that are due."""
        thread = threading.Thread(target=self._guard, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self.stopping = True
            thread.join(60)
            for client in self.clients:
                self._hang_up(client)
            self.poll.close()
        assert not thread.is_alive(), "a request was never answered"
        self.check()
