"""A throwaway PostgreSQL server, from the binaries that are installed."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


def binaries():
    """The folder that holds initdb, or None."""
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = Path(on_path).resolve() if on_path else debian[-1] if debian else None
    return found and found.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, *, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="decisis-postgres-"))
        self.port = free_port()
        self._durable = durable
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        # A linguistic collation, so that any text which is sorted by locale shows up.
        locale = ["--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        self._run("initdb", "-U", "decisis", "-A", "trust", "-E", "UTF8", "--no-sync", *locale)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c max_connections=200"
        options += "" if self._durable else " -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def new_database(self, template="/template1"):
        import psycopg

        name, server = f"test_{secrets.token_hex(6)}", f"postgresql://decisis@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template.rpartition('/')[2]}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)
