"""A scratch swarm that is used through the command line, and what was seen of it."""

import contextlib
import io
import json
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from tests.support.programs import require
from tests.surface.shapes import Shape

PROGRAM = [sys.executable, "-P", "-m", "swarm"]
_GROUPS = ("approval", "ctx", "deploy", "handoff", "lesson", "network", "token", "trigger")


class Stage:
    def __init__(self, folder, files="files"):
        self.root = folder.resolve() / "swarm"
        shutil.copytree(Path(__file__).parent / files, self.root)
        _prepare(self.root)
        self.shapes = defaultdict(Shape)
        self.sections = defaultdict(dict)

    def __call__(self, line, by=None):
        """Runs a command that must succeed, and notes the shape of its answer."""
        answer = self.look(line + f" --as-node {by}" * bool(by))
        words = line.split()
        self.shapes[f"json {' '.join(words[: 1 + (words[0] in _GROUPS)])}"].add(answer)
        return answer

    def look(self, line):
        code, out = self.run(line)
        assert code == 0, f"`cron-swarm {line}` exits {code}: {out}"
        return json.loads(out)

    def fails(self, line):
        """Notes how a command fails."""
        code, out = self.run(line)
        answer = json.loads(out)
        error = {"error": answer["error"]["code"]} if "error" in answer else {}
        self.sections["exit codes"][line] = {"exit": code, **error}
        self.shapes["json error" if error else f"json {line.split()[0]}"].add(answer)

    def run(self, line):
        """In this process, since two hundred real ones would take a minute."""
        from swarm.cli.main import run_from_shell

        with contextlib.chdir(self.root), contextlib.redirect_stdout(io.StringIO()) as out:
            code = run_from_shell([*shlex.split(line), "--json"])
        return code, out.getvalue()

    def surface(self):
        return {**self.sections, **{name: each.entries() for name, each in self.shapes.items()}}


def _prepare(root):
    (root / "seen").mkdir()
    (root / ".gitignore").write_text("seen\n.swarm\n")
    for line in (
        "init -q -b main",
        "config user.name Test",
        "config user.email test@example.com",
        "add .",
        "commit -qm Start",
    ):
        subprocess.run([require("git"), *line.split()], cwd=root, check=True)
