"""How a process ended, in a run's terms."""

from swarm.base.durations import format_duration
from swarm.base.text import one_line, plain_text
from swarm.system.process import Finished
from swarm.tasks.run_endings import Execution


def process_ending(finished: Finished, timeout: float) -> Execution:
    if finished.survivors:
        return Execution("lost", "one of its processes could not be ended", cause="survivors")
    if finished.timed_out:
        return Execution("timeout", f"it ran past {format_duration(timeout)}")
    if finished.exit_code or finished.stopped:
        last_words = one_line(plain_text(finished.stderr).strip().rpartition("\n")[2], 300)
        reason = f"exit code {finished.exit_code}" + (f": {last_words}" if last_words else "")
        return Execution("failed", reason)
    return Execution("ok")
