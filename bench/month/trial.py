"""Plays the days."""

import os
import random
import shutil
import sys
import time
from argparse import Namespace
from contextlib import ExitStack, suppress
from pathlib import Path

from bench.month.checkout import Checkout
from bench.month.operator import Operator
from bench.month.plan import Day, Plan, plan_of
from bench.month.twists import Twists
from bench.month.verdict import judge
from bench.month.visitors import Visitors
from bench.month.world import PATIENCE, World
from tests.support.waiting import wait_for

_TICKS_TO_FINISH = 16


def run_trial(options: Namespace) -> dict:
    began, plan = time.monotonic(), plan_of(options.form, options.seed)
    requests = [each for day in (*plan.on_the_release, *plan.days) for each in day.requests]
    with ExitStack() as stack:
        draw = random.Random(options.seed)
        world = World(options.inside, stack, dict(enumerate(requests, 1)), draw)
        try:
            try:
                Trial(world, options.without).play(plan)
            except AssertionError as error:
                world.ledger.violations.append(f"stuck on {world.clock.today()}: {error}")
            result = judge(world)
            result["figures"]["CPU seconds"] = round(_cpu_seconds())
        finally:
            if options.keep:
                _keep(world, options.keep)
    result["figures"]["real seconds"] = round(time.monotonic() - began)
    return result


def _keep(world: World, folder: Path) -> None:
    with suppress(shutil.Error):  # for the sockets of live runs
        shutil.copytree(world.root, folder, symlinks=True)
    (folder / "letters.txt").write_text("\n".join(map(str, world.post.received())))


def _cpu_seconds() -> float:
    """Of all in the trial's namespace, with the children that they have waited for."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            ticks += sum(map(int, stat.read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


class Trial:
    def __init__(self, world: World, without: list[str]) -> None:
        self._world, self._without = world, without
        self._checkout = Checkout(world)
        self._operator = operator = Operator(world, self._checkout)
        self._visitors = Visitors(world)
        self._twists = Twists(world, operator, self._checkout, without)
        self._happenings = {
            "forge down": lambda: self._take_down(world.to_forge),
            "mail down": lambda: self._take_down(world.smtp, world.imap),
            "model down": lambda: self._take_down(world.model),
            "daemon killed": self._kill_the_daemon,
            "gives a lesson": operator.give_a_lesson,
            "removes a lesson": operator.remove_a_lesson,
            "renames": operator.rename,
            "changes a setup": operator.change_a_setup,
        }

    def play(self, plan: Plan) -> None:
        world = self._world
        world.clock.start(world.cron)
        if plan.on_the_release:
            self._play_on_the_release(plan.on_the_release)
        else:
            world.installation.upgrade(self._without)
        world.look()
        world.team.is_upgraded = True
        world.save_config()
        world.cli("install")
        self._checkout.add_attributes()
        self._checkout.add_credentials()
        for day in plan.days:
            self._play_day(day)
        for _ in range(_TICKS_TO_FINISH):
            if world.is_idle():
                break
            self._tick()
            self._attend()
        self._tick()
        # Until its first turn after a leap, a daemon has been silent for hours.
        wait_for(lambda: all(p["kind"] != "daemon" for p in world.problems()), "daemon", PATIENCE)

    def _play_on_the_release(self, days: list[Day]) -> None:
        """On the last of them nobody answers or merges, so that work is under way."""
        world, [*earlier, last] = self._world, days
        world.installation.install_release()
        world.save_config()
        world.cli("install")
        for day in earlier:
            self._play_day(day)
        self._begin_day(last._replace(requests=last.requests[:-1]))
        self._tick()
        self._operator.send(len(world.ledger.sent) + 1, last.requests[-1])
        self._twists.play_out()
        assert world.ledger.counts["in mid-run: upgrade"], "no run was live for the upgrade"

    def _play_day(self, day: Day) -> None:
        self._begin_day(day)
        self._attend()
        if self._world.clock.is_morning() and (day.requests or not self._world.is_idle()):
            self._tick()
            self._attend()

    def _begin_day(self, day: Day) -> None:
        world = self._world
        self._tick(to_the_morning=True)
        cpu = f"{time.strftime('%T')}, {_cpu_seconds():.0f} s of CPU"
        print(f"{cpu}. {world.clock.today()}:", *day.happenings, file=sys.stderr)
        if day.requests:
            self._twists.restore_any_backup()
            self._checkout.work()
        for happening in day.happenings:
            self._happenings[happening]()
        for request in day.requests:
            if request.twist == "base is red":
                self._twists.break_the_base(request.role)
        for number, request in enumerate(day.requests, len(world.ledger.sent) + 1):
            print(f"  {number}: {', '.join(filter(None, request))}", file=sys.stderr)
            self._operator.send(number, request)
        self._twists.play_out()

    def _tick(self, to_the_morning: bool = False) -> None:
        self._twists.restore_any_backup()
        self._world.leap(to_the_morning)
        self._twists.play_out()
        for deed in self._world.due_now():
            self._twists.restore_any_backup()
            deed()
            self._twists.play_out()

    def _attend(self) -> None:
        """The people do what has come up."""
        while self._replies_are_heard() and self._operator.answer_a_letter():
            self._twists.play_out()
        self._operator.decide_proposals()
        self._visitors.visit()
        self._twists.play_out()
        self._checkout.look_for_losses()

    def _replies_are_heard(self) -> bool:
        return not self._world.imap.is_down and bool(self._world.daemons())

    def _take_down(self, *parts) -> None:
        def set_down(is_down: bool) -> None:
            for part in parts:
                part.is_down = is_down

        set_down(True)
        self._world.later(1, lambda: set_down(False))

    def _kill_the_daemon(self) -> None:
        """It may be dead already: the keeper starts it again at the next tick."""
        if daemons := self._world.daemons():
            self._twists.kill("daemons", daemons)
