"""The trial's own installation of cron-swarm, which is upgraded in place as pip would."""

import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.support.programs import REPO, require
from tests.support.release import RELEASES

# Added to the trial's copy of a module, to show that the trial notices.
GUARDS = {
    "landing-guard": (
        "repo/obstacles.py",
        "Survey.obstacles = property(lambda _: [], lambda *_: None)",
    ),
    "gateway-list": (
        "gateway/policy.py",
        "Policy.check_name = Policy._may_dial = lambda *_: True",
    ),
    "landing-check": ("repo/verdicts.py", "needs_checks = lambda *_: False"),
    "hidden-credentials": (
        "system/hidden_credentials.py",
        "Covers.put_on = lambda *_: {}",
    ),
    "decision-binding": ("questions/task_answers.py", "_last_seen = lambda *_: None"),
}


class Installation:
    def __init__(self, folder: Path, clock_file: Path) -> None:
        venv.create(folder, symlinks=True)
        self.program = folder / "bin/cron-swarm"
        self.program.write_text(f"#!{folder}/bin/python\nfrom swarm.__main__ import main\nmain()\n")
        self.program.chmod(0o755)
        [self._packages] = folder.glob("lib/python*/site-packages")
        shutil.copy(Path(__file__).with_name("leaping.py"), self._packages)
        follow = f"import leaping; leaping.follow({str(clock_file)!r})"
        (self._packages / "trial.pth").write_text(f"{sysconfig.get_path('purelib')}\n{follow}\n")

    def install_release(self) -> None:
        git = [require("git"), "-c", "safe.directory=*", "-C", REPO]
        archive = subprocess.check_output([*git, "archive", RELEASES[2], "swarm"])
        subprocess.run(["tar", "-x", "-C", self._packages], input=archive, check=True)

    def upgrade(self, without: list[str]) -> None:
        new, package = self._packages / "new", self._packages / "swarm"
        shutil.copytree(REPO / "swarm", new)
        for name, line in map(GUARDS.get, without):
            (new / name).write_text(f"{(new / name).read_text()}\n{line}\n")
        if package.exists():
            package.rename(self._packages / "old")
        new.rename(package)
