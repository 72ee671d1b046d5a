"""What the tests of beliefs share."""
import itertools

from answers import TRUTH, accepted

NAMES = (f"robot{number}" for number in itertools.count())
POSTS = [[0, 0], [6, 0], [0, 4], [7, 9]]


class Belief:
    """A new belief; by default at TRUTH in the example warehouse."""

    def __init__(self, service, name=None, **body):
        self.service = service
        self.name = name or next(NAMES)
        self.path = f"/v1/beliefs/{self.name}"
        self.first = accepted(service.put(
            self.path, {"map": "warehouse", "initial": {"pose": TRUTH}, "seed": 1} | body))

    def post(self, action, body, headers=None):
        return self.service.post(f"{self.path}/{action}", body, headers)

    def update(self, **body):
        return accepted(self.post("updates", body))

    def summary(self):
        return lasting(accepted(self.service.get(self.path)))

    def snapshot(self):
        return accepted(self.service.get(f"{self.path}/snapshot"))


def restored(service, snapshot, **changes):
    return Belief(service, **snapshot | {"seed": None} | changes)


def put_posts(service, name, posts=POSTS):
    return accepted(service.put(f"/v1/maps/{name}", {"landmarks": posts}))


def lasting(answer, *also):
    """The answer without what belongs to one request."""
    return {key: value for key, value in answer.items() if key not in ("diagnostics", *also)}
