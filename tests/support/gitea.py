"""A real Gitea of our own, on loopback."""

import contextlib
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx2

from tests.support.forges import HTTP, PEOPLE
from tests.support.programs import free_port, require
from tests.support.waiting import wait_for

_PASSWORD = "a-password-for-tests"
_SETTINGS = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$16
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
"""


class GiteaServer:
    kind = "gitea"

    def __enter__(self):
        self._program = require("gitea")
        self.folder = Path(tempfile.mkdtemp(prefix="cron-swarm-gitea-"))
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.api_url = f"{self.url}/api/v1"
        (self.folder / "app.ini").write_text(_SETTINGS.format(folder=self.folder, port=port))
        self._as_owner = ["setpriv", "--pdeathsig=KILL"]  # it ends with us, even if we are killed
        if os.geteuid() == 0:  # which Gitea refuses to run as
            nobody = pwd.getpwnam("nobody")
            for path in (self.folder, self.folder / "app.ini"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
            ids = [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
            self._as_owner += ids
        with (self.folder / "log").open("w") as self._log:
            self._process = self._start("web")
            wait_for(self._answers, "Gitea", timeout=180)
            person = ["--username=owner", "--email=owner@example.com", f"--password={_PASSWORD}"]
            admin = ["--admin", "--must-change-password=false"]
            assert self._start("admin", "user", "create", *person, *admin).wait() == 0, self._said()
        self.tokens = {name: self.enrol(name) for name in PEOPLE}
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def create(self, name):
        self._call("POST", "/user/repos", name=name, default_branch="main")
        for person in ("writer", "bot"):
            self._call("PUT", f"/repos/owner/{name}/collaborators/{person}", permission="write")
        return self.folder / f"repositories/owner/{name}.git"

    def _start(self, *arguments):
        user = pwd.getpwuid(self.folder.stat().st_uid).pw_name
        return subprocess.Popen(
            [*self._as_owner, self._program, "--config", self.folder / "app.ini", *arguments],
            env={"PATH": os.defpath, "HOME": str(self.folder), "USER": user},
            cwd=self.folder,
            stdout=self._log,
            stderr=self._log,
        )

    def _answers(self):
        assert self._process.poll() is None, self._said()
        with contextlib.suppress(httpx2.TransportError):
            return HTTP.get(f"{self.api_url}/version").is_success

    def _said(self):
        return (self.folder / "log").read_text()[-4000:]

    def enrol(self, name):
        if name != "owner":
            person = {"username": name, "email": f"{name}@example.com", "password": _PASSWORD}
            self._call("POST", "/admin/users", **person, must_change_password=False)
        scopes = ["write:repository", "write:issue"]
        made = self._call("POST", f"/users/{name}/tokens", name, name="tests", scopes=scopes)
        return made.json()["sha1"]

    def _call(self, method, path, by="owner", /, **fields):
        login = (by, _PASSWORD)
        response = HTTP.request(method, self.api_url + path, json=fields, auth=login)
        assert response.is_success, response.text
        return response
