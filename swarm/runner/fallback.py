"""A model run: down the node's backends until one does the work, within one timeout."""

import contextlib
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from swarm.backends.outcome import ACCOUNT_FAILURES, Failure, Outcome
from swarm.backends.reader import Reader
from swarm.base.errors import StoreUnavailable, SwarmError
from swarm.base.text import one_line
from swarm.config.model import Backend
from swarm.core import runs
from swarm.holds import cooldowns
from swarm.holds.obstacles import cool_down_of, describe, scopes_of
from swarm.runner.endings import process_ending
from swarm.runner.meter import Meter
from swarm.runner.model import start_backend
from swarm.runner.run_place import RunPlace
from swarm.runner.traffic import locked_out
from swarm.session import Caller
from swarm.store.retries import with_retries
from swarm.store.tables.holds import CoolDownCause
from swarm.store.tables.runs import Run
from swarm.store.transaction import Tx
from swarm.system.logs import keep_briefing
from swarm.system.process import Finished
from swarm.system.sandbox import SandboxUnavailable
from swarm.tasks.run_endings import Execution, claim_of

_CAUSES: dict[str, CoolDownCause] = {
    "usage_limit": cooldowns.LIMIT,
    "quota": cooldowns.LIMIT,
    "auth": cooldowns.LOGIN,
}
_LIMITED = ("usage_limit", "quota", "rate_limit")
_PARTIAL_WORK = """

## This work was already begun
A model has worked on it earlier in this run. It may have changed files, set keys or \
sent handoffs. Look at how things stand before you act, and do nothing twice.
"""


class _Try(NamedTuple):
    ending: Execution
    goes_on: bool  # the next backend should have its turn
    found_no_conversation: bool = False  # if it was to resume one


class _Resumed(NamedTuple):
    meter: Meter  # of the conversation's last start
    text: str


def _summed_up(tried: list[tuple[Backend, Execution]]) -> Execution:
    backend, last = tried[-1]
    reason = "; ".join(f"{each.name}: {ending.reason}" for each, ending in tried if ending.reason)
    was_limited = last.excused and any(ending.status == "limited" for _, ending in tried)
    return last._replace(
        status="limited" if was_limited else last.status,
        reason=last.reason if last.status == "ok" else reason,
        backend=backend.name,
        model=backend.model,
    )


class ModelRun:
    """All the starts of one run. They share its timeout and its caps."""

    def __init__(self, caller: Caller, place: RunPlace, stop: threading.Event) -> None:
        self._caller = caller
        self._place = place
        self._stop = stop
        self._deadline = time.monotonic() + place.node.timeout
        self._prompt = ""
        self._said_since = ""  # all that it has been told after the prompt
        self._has_worked = False  # some backend called a tool
        self._is_begun = False
        self._last_words = ""
        self._readers: list[Reader] = []
        self._last: tuple[Backend, Meter] | None = None  # the last start, if it ended well

    def start(self, prompt: str) -> Execution:
        self._prompt = prompt
        reason = "every backend began to cool down while it was starting"
        cooling = Execution("limited", reason, excused=True, cause="backend")
        return self._down(self._place.node.backends) or cooling

    @property
    def can_go_on(self) -> bool:
        """Whether the agent ended well, and the run's limits leave it room for more."""
        is_within_caps = self._last is not None and self._last[1].ending is None
        return is_within_caps and not self._must_end

    @property
    def is_stopped(self) -> bool:
        return self._stop.is_set()

    def go_on(self, text: str) -> Execution | None:
        """Says more to the agent, in its conversation. Returns None if no backend could start.

        A backend that cannot resume one gets the whole prompt again, with the text.
        """
        if self._last is None or not self.can_go_on:
            return None
        backend, meter = self._last
        backends = self._place.node.backends
        self._keep(text := f"\n\n{text}")
        self._said_since += text
        self._is_begun = True
        resumed = _Resumed(meter, text.lstrip()) if meter.reader.conversation_id else None
        return self._down(backends[backends.index(backend) :], resumed)

    def close(self) -> None:
        for reader in self._readers:
            reader.forget()

    @property
    def _time_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def _must_end(self) -> bool:
        return self._stop.is_set() or self._time_left <= 0

    def _down(
        self, backends: Sequence[Backend], resumed: _Resumed | None = None
    ) -> Execution | None:
        """Tries each in turn. Only the first can have a conversation to go on with."""
        tried: list[tuple[Backend, Execution]] = []
        for backend in backends:
            this = self._attempt(backend, resumed)
            if resumed and this and this.found_no_conversation and not self._must_end:
                self._place.log.note(f"it could not go on, and starts anew: {this.ending.reason}")
                this = self._attempt(backend, None)
            resumed = None
            if this:
                tried.append((backend, this.ending))
                if not this.goes_on or self._must_end:
                    break
        if not tried:
            return None
        ending = _summed_up(tried)
        # The task waits for the operator's answer only if no other backend could do it meanwhile.
        waits = sum(each.awaits_hosts for _, each in tried) == len(self._place.node.backends)
        ending = ending._replace(awaits_hosts=waits)
        # Work that is cut off time after time is paid for each time, so it backs the node off.
        is_wasted = ending.cause == "backend" and self._has_worked
        return ending._replace(cause=None) if is_wasted else ending

    def _attempt(self, backend: Backend, resumed: _Resumed | None) -> _Try | None:
        """Returns None if it is cooling down."""
        log, earlier = self._place.log, resumed.meter if resumed else None
        meter = Meter(self._caller.swarm.store, self._place.node, backend, earlier)
        started_at = with_retries(lambda: self._begin(backend, meter))
        if started_at is None:
            return None
        self._last = None
        name = backend.name + (f" with {backend.model}" if backend.model else "")
        log.note(f"{'resuming' if resumed else 'starting'} {name}")
        if resumed:
            prompt = resumed.text
        else:
            self._keep(addition := self._addition())
            prompt = self._prompt + addition + self._said_since
        try:
            finished, outcome = start_backend(
                self._place, backend, prompt, self._time_left, self._stop, meter
            )
        except SwarmError as error:
            with contextlib.suppress(StoreUnavailable), self._caller.swarm.store.write() as tx:
                meter.never_started(tx)
            stops_all = isinstance(error, SandboxUnavailable | StoreUnavailable)
            this = _Try(Execution("failed", str(error), excused=True, cause="start"), not stops_all)
        else:
            self._readers.append(meter.reader)
            this = with_retries(lambda: self._end(backend, started_at, finished, outcome, meter))
            self._last = (backend, meter) if this.ending.status == "ok" else None
        if this.goes_on:
            log.note(f"{backend.name} failed: {this.ending.reason}")
        return this

    def _keep(self, text: str) -> None:
        if text:
            place = self._place
            keep_briefing(place.config.state_dir, place.run_id, place.redactor, text)

    def _addition(self) -> str:
        if not self._is_begun:
            return ""
        words = f"Its last words:\n> {one_line(self._last_words, 1000)}\n"
        return _PARTIAL_WORK + (words if self._last_words else "")

    def _begin(self, backend: Backend, meter: Meter) -> float | None:
        with self._caller.swarm.store.write(self._caller.actor) as tx:
            run = runs.still_live(tx, self._place.run_id)
            by_hand = run.trigger == "manual"
            if hold := cool_down_of(tx, self._place.node, backend, by_hand=by_hand):
                self._place.log.note(f"passing over {backend.name}: {describe(tx, hold)}")
                return None
            tx.update(run, backend=backend.name, model=backend.model)
            meter.begin(tx, run)
            return tx.now

    def _end(
        self,
        backend: Backend,
        started_at: float,
        finished: Finished,
        outcome: Outcome,
        meter: Meter,
    ) -> _Try:
        """Stored at once, so that other runs spare the backend and a crash loses no usage."""
        node = self._place.node
        with self._caller.swarm.store.write(self._caller.actor) as tx:
            run = tx.need(Run, self._place.run_id)
            meter.finish(tx, outcome)
            self._has_worked |= outcome.acted
            self._is_begun |= outcome.acted or run.acted
            self._last_words = outcome.answer or self._last_words
            this = self._judge(finished, outcome, run, meter.ending)
            if this.ending.status == "ok":
                cooldowns.backend_works(tx, scopes_of(node, backend), started_at)
            elif this.ending.cause == "backend" and outcome.failure:
                self._cool_down(tx, backend, outcome.failure)
            claim = claim_of(tx, run)
            is_settled = run.task_id is not None and (claim is None or claim.declared is not None)
            ending = this.ending._replace(answer=outcome.answer)
            is_open = not is_settled and run.ended_at is None
            gave_up = outcome.failure is not None and outcome.failure.kind in ("error", "context")
            is_lost = gave_up and not outcome.acted and meter.ending is None
            return _Try(ending, this.goes_on and is_open, is_lost and is_open)

    def _judge(
        self, finished: Finished, outcome: Outcome, run: Run, at_a_limit: Execution | None
    ) -> _Try:
        failure = outcome.failure
        is_the_account = failure is not None and failure.kind in ACCOUNT_FAILURES
        # A run that only ever waited for its provider did not overrun by its own fault.
        overran = finished.timed_out and (outcome.acted or not is_the_account)
        was_stopped = finished.stopped and self._stop.is_set() and failure is not None
        is_untouched = not (outcome.acted or run.acted or finished.survivors or was_stopped)
        if failure and is_untouched and (ending := locked_out(self._place, failure, finished)):
            return _Try(ending, True)
        if finished.survivors or overran or was_stopped:
            return _Try(process_ending(finished, self._place.node.timeout), False)
        if failure is None or (failure.kind == "empty" and run.acted):
            return _Try(Execution("ok", outcome.note or None), False)
        if at_a_limit:
            return _Try(at_a_limit, False)
        reason = f"{failure.kind}: {one_line(failure.message, 500)}"
        if is_the_account:
            ending = Execution("failed", reason, excused=True, cause="backend")
            is_limited = failure.kind in _LIMITED
            return _Try(ending._replace(status="limited") if is_limited else ending, True)
        goes_on = failure.cut_off or not (self._is_begun or failure.kind == "permission_denied")
        return _Try(Execution("failed", reason, excused=failure.cut_off), goes_on)

    def _cool_down(self, tx: Tx, backend: Backend, failure: Failure) -> None:
        account, model = scopes_of(self._place.node, backend)
        # Every node can read a cool-down, so it takes no words from a private node's process.
        is_private = self._place.node.private and backend.cli is None
        reason = failure.kind if is_private else one_line(failure.message, 200)
        cause = _CAUSES.get(failure.kind, cooldowns.OUTAGE)
        scope = model if failure.one_model else account
        cooldowns.cool_down(tx, scope, cause, self._caller.swarm.redact(reason), failure.reset_at)
