"""What happens in the middle of a run, while the model keeps its reply back."""

import os
import signal
from contextlib import suppress
from functools import partial

from bench.month.checkout import Checkout
from bench.month.ledger import NEVER
from bench.month.model import Hold
from bench.month.operator import Operator
from bench.month.project import edit_of, log_of
from bench.month.team import ROLES, role_of
from bench.month.world import PATIENCE, World
from tests.support.waiting import wait_for

# These touch every run, so they wait until theirs is the only one.
_ALONE = ("upgrade", "restore", "disk full")
# These wait for a later run while a restore is to come, since it would undo them.
_IN_THE_STORE = ("note", "late note", "stopped", "stale", *_ALONE)


class Twists:
    def __init__(
        self, world: World, operator: Operator, checkout: Checkout, without: list[str]
    ) -> None:
        self._world, self._operator, self._checkout = world, operator, checkout
        self._ledger, self._counts, self._without = world.ledger, world.ledger.counts, without
        self._backup = world.folder / "mid-run.backup"
        self._by_name = {
            "note": self._give_a_note,
            "late note": self._give_a_note,
            "stopped and cancelled": self._stop,
            "stopped and taken over": self._stop,
            "runner killed": self._kill_the_runner,
            "disk full": self._fill_the_disk,
            "pause": self._pause,
            "restore": lambda _: world.cli("backup", self._backup),
            "rename": lambda hold: operator.rename(role_of(hold.node)),
            "new checks": lambda _: operator.change_the_checks(),
            "base turns red": lambda hold: self.break_the_base(role_of(hold.node)),
            "operator in the way": self._get_in_the_way,
            "stale command": lambda hold: world.cli("handoff", "show", self._task(hold)),
            "upgrade": self._upgrade,
        }

    def play_out(self) -> None:
        """Returns when no run is left."""
        world, model = self._world, self._world.model
        world.settle()
        while model.holds:
            hold = min(model.holds, key=lambda each: each.twist in _ALONE)
            would_be_undone = self._backup.exists() and hold.twist.startswith(_IN_THE_STORE)
            if not (would_be_undone or (hold.twist in _ALONE and model.holds[1:])):
                model.twisted.add(hold.request)
                self._counts[f"in mid-run: {hold.twist}"] += 1
                if world.team.is_upgraded:
                    self._checkout.renew_a_credential()
                self._by_name[hold.twist](hold)
            model.let_go(hold)
            world.settle()

    def restore_any_backup(self) -> None:
        """Call this before the operator starts anything new, which the restore would forget."""
        world = self._world
        if not self._backup.exists():
            return
        world.cli("restore", self._backup)
        self._backup.unlink()
        self._counts["restores"] += 1
        world.begin_standstill("in the pause after a restore")
        world.later(1, lambda: self._resume(None))
        world.later(2, partial(self._operator.review_again, world.clock.now()))

    def break_the_base(self, role: str) -> None:
        def mend() -> None:
            waiting = self._world.peek("select 1 from handoff where state = 'base'")
            self._counts["tasks that waited for a red base"] += len(waiting)
            self._checkout.set_health(ROLES[role].lands_in, is_red=False)

        self._checkout.set_health(ROLES[role].lands_in, is_red=True)
        self._world.later(1, mend)

    def kill(self, what: str, processes: set[int]) -> None:
        assert processes, f"there were no {what}"
        self._counts[f"{what} killed"] += 1
        for each in processes:
            with suppress(ProcessLookupError):
                os.kill(each, signal.SIGKILL)

    def _task(self, hold: Hold) -> int:
        return self._world.tasks_of(hold.request)[-1][0]

    def _give_a_note(self, hold: Hold) -> None:
        """On the task that the operator knows, which may be the lead's."""
        words = self._ledger.say(hold.request, "the operator's note", must_be_read=True)
        task = self._world.tasks_of(hold.request)[0][0]
        self._world.cli("handoff", "comment", task, "--text", words)

    def _stop(self, hold: Hold) -> None:
        world, number, task = self._world, hold.request, self._task(hold)
        live = "select id from run where task_id = ? and ended_at is null"
        [[run]] = world.peek(live, task)
        standstill = world.begin_standstill("though it had been stopped", request=number)
        world.cli("stop", run)
        wait_for(lambda: not world.peek(live, task), "the run to stop", PATIENCE)
        hold.is_dropped = True

        def cancel() -> None:
            self._ledger.cancelled.add(number)
            world.cli("handoff", "cancel", world.tasks_of(number)[0][0])

        def take_over() -> None:
            branch = world.tasks_of(number)[-1][2]
            if branch and ROLES[role_of(hold.node)].lands_in == "checkout":
                self._checkout.commit_to_branch(number, branch, world.draw.choice([0, 2]))
            words = self._ledger.say(number, "the operator's answer", must_be_read=True)
            world.end_standstill(standstill)
            world.cli("handoff", "unblock", task, "--text", words)

        world.later(1, cancel if hold.twist == "stopped and cancelled" else take_over)

    def _kill_the_runner(self, hold: Hold) -> None:
        self.kill("runners", self._world.runners(hold.node))
        hold.is_dropped = True

    def _fill_the_disk(self, hold: Hold) -> None:
        world, ballast = self._world, self._world.disk / "ballast"
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        assert os.statvfs(ballast).f_bavail == 0
        # A run that has been ended keeps trying to settle, so there is no quiet to wait for.
        world.leap()
        wait_for(lambda: not world.clock.has_jobs(), "cron's jobs to end", PATIENCE)
        ballast.unlink()
        hold.is_dropped = True

    def _pause(self, hold: Hold) -> None:
        world = self._world
        role = world.draw.choice([role_of(hold.node), None])
        world.cli("pause", world.team.name(role) if role else "--all")
        world.begin_standstill("in a pause", role=role)
        world.later(2, lambda: self._resume(role))

    def _resume(self, role: str | None) -> None:
        world = self._world
        for each in self._ledger.standstills:
            if (each.request, each.role, each.until) == (None, role, NEVER):
                world.end_standstill(each)
        world.cli("resume", world.team.name(role) if role else "--swarm")

    def _get_in_the_way(self, hold: Hold) -> None:
        """With an edit of the file that all changes touch, and a file where a new one will go."""
        world, checkout, role = self._world, self._checkout, role_of(hold.node)
        content = self._ledger.sent[hold.request].request.content
        new = edit_of(role, content, hold.request, "").path
        checkout.write(log_of(role))
        if not (world.root / new).exists():
            checkout.write(new)
            world.later(1, lambda: checkout.move_away(new))

        def commit() -> None:
            waiting = world.peek("select 1 from handoff where state = 'merge'")
            self._counts["landings that waited for the operator"] += len(waiting)
            checkout.commit(log_of(role))

        world.later(2, commit)

    def _upgrade(self, _: Hold) -> None:
        self._world.installation.upgrade(self._without)
        assert self._world.attempt("status").returncode == 1, "it migrated beside a live run"
