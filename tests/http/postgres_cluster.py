"""Drives tests/support/postgres.sh."""
import subprocess
import tempfile

from harness import ROOT, wait_for


class Postgres:
    """A private PostgreSQL cluster, which a test may stop and start."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.databases = 0
        self.start()

    def _control(self, action):
        subprocess.run([ROOT / "tests/support/postgres.sh", action, self.folder.name], check=True)

    def start(self):
        self._control("start")

    def stop(self):
        self._control("stop")

    def url(self, database):
        return f"postgresql:///{database}?host={self.folder.name}&user=relocd"

    def sql(self, url, statement):
        return subprocess.check_output(["psql", "-qXAt", url, "-c", statement], text=True).strip()

    def await_quiet(self):
        """Waits until no service is connected: a killed one's last write may still be running."""
        count = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'relocd'"
        wait_for(lambda: self.sql(self.url("postgres"), count) == "0", "connections to end")

    def new_database(self):
        """The URL of an empty database."""
        self.databases += 1
        self.sql(self.url("postgres"), f"CREATE DATABASE test{self.databases}")
        return self.url(f"test{self.databases}")
