"""A throwaway OpenSearch server on loopback, from the build that `make programs` installs."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx

PROGRAMS = Path(__file__).parents[2] / ".programs"


class OpenSearch:
    def __init__(self, heap="512m"):
        self.folder = Path(tempfile.mkdtemp(prefix="decisis-opensearch-"))
        self._heap, self._home = heap, PROGRAMS / "libexec/opensearch"
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self):
        # Its own copy, since it writes beside itself, and `nobody` may not reach the original.
        for name, source in (("home", self._home), ("java", PROGRAMS / "lib/jvm")):
            shutil.copytree(source, self.folder / name)
        for name in ("home/plugins", "tmp"):
            (self.folder / name).mkdir(exist_ok=True)
        for path in (self.folder, *self.folder.rglob("*")) if self._user else ():
            shutil.chown(path, self._user)
        settings = {"discovery.type": "single-node", "network.host": "127.0.0.1"}
        settings |= {"http.port": 0, "transport.port": 0, "node.portsfile": "true"}
        settings |= {"cluster.routing.allocation.disk.threshold_enabled": "false"}
        env = {"PATH": os.environ["PATH"], "OPENSEARCH_TMPDIR": str(self.folder / "tmp")}
        env["OPENSEARCH_JAVA_HOME"] = str(self.folder / "java")
        env["LD_LIBRARY_PATH"] = str(PROGRAMS / "lib")
        env["OPENSEARCH_JAVA_OPTS"] = f"-Xms{self._heap} -Xmx{self._heap}"
        command = ["bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder / "home", env=env, user=self._user, stdout=log, stderr=log
            )
        try:
            self._wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _wait(self):
        deadline = time.monotonic() + 240
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, IndexError, httpx.HTTPError):
                self.url = "http://" + (self.folder / "home/logs/http.ports").read_text().split()[0]
                httpx.get(f"{self.url}/_cluster/health?wait_for_status=yellow").raise_for_status()
                return
            time.sleep(0.2)
        raise AssertionError((self.folder / "log").read_text()[-3000:])

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    with OpenSearch(*sys.argv[1:]) as server, suppress(KeyboardInterrupt):
        print(f"export DECISIS_SEARCH=opensearch DECISIS_OPENSEARCH_URL={server.url}", flush=True)
        server.process.wait()
