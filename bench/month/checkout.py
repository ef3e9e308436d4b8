"""The operator's own work in git, none of which may be lost."""

from bench.month.project import ATTRIBUTES, BREAKAGE, BROKEN_BASE, SECRET, File
from bench.month.world import World
from tests.support.git import git, write_files

_STAGED = "src/staged.txt"


class Checkout:
    def __init__(self, world: World) -> None:
        self._world, self._ledger, self._root = world, world.ledger, world.root

    def work(self) -> None:
        """Leaves files modified, staged, untracked and ignored, and commits one."""
        for name in ("README", "src/draft.txt", "notes/draft.txt", "src/debug.log", _STAGED):
            self.write(name)
        git(self._root, "add", _STAGED)
        self._ledger.staged[_STAGED] = self._ledger.lines[_STAGED][-1]
        self.move_the_base()

    def move_the_base(self) -> None:
        self.write("TODO")
        self.commit("TODO")

    def add_attributes(self) -> None:
        write_files(self._root, {".gitattributes": ATTRIBUTES})
        self.commit(".gitattributes")
        for name in self._world.forges:
            self._world.commit_on_forge(name, ".gitattributes", ATTRIBUTES)

    def add_credentials(self) -> None:
        """One that git ignores, one in each domain that is written in place, and a password."""
        self.renew_a_credential()
        write_files(self._root, {f"{n}/.env": f"KEY={SECRET}{n}\n" for n in ("notes", "drafts")})
        git(self._root, "remote", "add", "mirror", f"https://me:{SECRET}mirror@example.org/app")

    def renew_a_credential(self) -> None:
        """As an editor saves it: a new file takes the old one's place."""
        draft = self._world.disk / "draft"
        draft.write_text(f"KEY={SECRET}{self._world.clock.now()}\n")
        draft.replace(self._root / ".env")

    def set_health(self, place: str, is_red: bool) -> None:
        if is_red == (place in self._ledger.red):
            return
        self._ledger.red ^= {place}
        text = f"{BREAKAGE}\n" if is_red else None
        if place != "checkout":
            self._world.commit_on_forge(place, BROKEN_BASE, text)
            return
        if text:
            write_files(self._root, {BROKEN_BASE: text})
        else:
            (self._root / BROKEN_BASE).unlink()
        self.commit(BROKEN_BASE)

    def commit_to_branch(self, number: int, branch: str, ticks_checked_out: int = 0) -> None:
        side, name = self._world.disk / f"side-{number}", f"help-{number}.txt"
        git(self._root, "worktree", "add", "--quiet", side, branch)
        write_files(side, {name: "Help\n"})
        git(side, "add", name)
        git(side, "commit", "--quiet", "-m", "My help", name)
        self._ledger.added[number][name] = File("100644", b"Help\n")
        self._ledger.counts["commits to a task's branch"] += 1

        def leave() -> None:
            git(self._root, "worktree", "remove", "--force", side)

        self._world.later(ticks_checked_out, leave) if ticks_checked_out else leave()

    def move_away(self, name: str) -> None:
        elsewhere = f"mine-{len(self._ledger.commits)}-{len(self._ledger.lines)}.txt"
        (self._root / name).rename(self._root / elsewhere)
        self._ledger.lines[elsewhere] = self._ledger.lines.pop(name)

    def write(self, name: str) -> None:
        self._ledger.counts["edits by the operator"] += 1
        path, line = self._root / name, f"# mine {self._ledger.counts['edits by the operator']}"
        path.write_text(f"{line}\n{path.read_text() if path.exists() else ''}")
        self._ledger.lines[name].append(line)

    def commit(self, name: str) -> None:
        git(self._root, "add", name)
        git(self._root, "commit", "--quiet", "--allow-empty", "-m", "My own work", name)
        self._ledger.commits.append(git(self._root, "rev-parse", "HEAD"))

    def look_for_losses(self) -> None:
        lost = []
        for name, lines in self._ledger.lines.items():
            path = self._root / name
            found = path.read_text(errors="replace").splitlines() if path.exists() else []
            if [each for each in found if each.startswith("# mine ")] != lines[::-1]:
                lost.append(f"lines of {name}")
            if "# astray" in found:
                lost.append(f"{name}, to an agent that strayed")
        for name, line in self._ledger.staged.items():
            if not git(self._root, "show", f":{name}", check=False).startswith(line):
                lost.append(f"what was staged of {name}")
        history = git(self._root, "rev-list", "main").split()
        lost += [f"commit {each}" for each in self._ledger.commits if each not in history]
        self._ledger.violations += [f"the operator lost {each}" for each in lost]
