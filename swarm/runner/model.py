"""One start of one backend."""

import contextlib
import threading
import time
from datetime import tzinfo
from zoneinfo import ZoneInfo

from swarm.backends.hooks import with_hooks
from swarm.backends.launch import driver_of
from swarm.backends.outcome import Outcome
from swarm.backends.reader import Reader
from swarm.base.zones import machine_zone
from swarm.config.model import Backend, Env
from swarm.runner.backend_setup import launch_in
from swarm.runner.meter import Meter
from swarm.runner.run_place import RunPlace
from swarm.system.output import StreamName
from swarm.system.paths import repository_top
from swarm.system.process import Finished
from swarm.system.process_watch import Stop


class _StopOrHopeless(Stop):
    """A CLI that waits for its provider prints nothing, so the clock has to be asked too."""

    def __init__(self, stop: threading.Event, reader: Reader, meter: Meter) -> None:
        super().__init__()
        self._run_stop = stop
        self._reader = reader
        self._meter = meter

    def is_set(self) -> bool:
        return (
            self._run_stop.is_set()
            or self._meter.must_end()
            or self._reader.is_hopeless(time.time())
        )


def start_backend(
    place: RunPlace,
    backend: Backend,
    prompt: str,
    timeout: float,
    stop: threading.Event,
    meter: Meter,
) -> tuple[Finished, Outcome]:
    driver = backend.cli and driver_of(backend.cli)
    if driver:
        project = place.as_seen(repository_top(place.workdir) or place.workdir)
        ours = (*driver.under_caps(meter.left), *driver.trusting(project))
        backend = backend._replace(args=(*ours, *backend.args))
    launch = launch_in(place, backend)
    conversation = meter.resumed_conversation
    if driver and conversation:
        launch = launch._replace(argv=driver.resuming(launch.argv, conversation))
    reader = launch.reader(_zone_under({**place.node.env, **launch.env}), place.home)
    if place.notes:
        prompt += place.notes.for_a_start(reader.repeats, is_resumed=bool(conversation))
        launch = with_hooks(backend.cli, launch, *place.programs) if backend.cli else launch

    def on_line(stream: StreamName, line: str) -> None:
        reader.read(stream, line, time.time())

    ending = _StopOrHopeless(stop, reader, meter)
    ending.interrupts = bool(driver and driver.tells_usage_on_sigint)
    with meter.following(reader):
        finished = place.execute(
            launch.argv,
            stdin=prompt.encode(errors="replace"),
            timeout=timeout,
            env=launch.env,
            login=launch.login,
            on_line=on_line,
            stop=ending,
            backend=backend,
            observer=meter.tally,
        )
    was_ended = finished.timed_out or finished.stopped
    if reader.has_finished and finished.timed_out:  # it only stayed too long
        finished = finished._replace(timed_out=False)
    return finished, reader.finish(None if was_ended else finished.exit_code, time.time())


def _zone_under(env: Env) -> tzinfo:
    """The zone in which the process prints a reset time."""
    if isinstance(name := env.get("TZ"), str):
        with contextlib.suppress(LookupError, OSError, ValueError):
            return ZoneInfo(name.removeprefix(":"))
    return ZoneInfo(machine_zone())
