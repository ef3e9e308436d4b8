"""A clock that runs at real speed, and leaps over the idle hours. Real cron follows it."""

import math
import os
import signal
import struct
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from tests.support.cron import PrivateCron
from tests.support.programs import require
from tests.support.waiting import processes_naming, wait_for

# Cron takes a leap of over three hours for a new time, and runs the jobs of that minute.
SCHEDULE = "0 8 * * *"
_MORNING, _DAY = 8 * 3600, 24 * 3600


def sleeps_in(process: int, call: str) -> bool:
    with suppress(OSError):
        return call in Path(f"/proc/{process}/wchan").read_text()
    return False


class Clock:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "offset"
        self._for_cron, self._struck = folder / "faketime", folder / "struck"
        self.own_job = f"0 * * * * touch {self._struck}\n".encode()
        self.file.touch()
        self._set((time.time() // 86400 + 1) * 86400 + 600)

    def now(self) -> float:
        return time.time() + self.offset

    def today(self) -> str:
        return f"{datetime.fromtimestamp(self.now(), UTC):%F}"

    def start(self, cron: PrivateCron) -> None:
        ask = [require("faketime"), "-f", "+0", "printenv", "LD_PRELOAD"]
        settings = [
            f"LD_PRELOAD={subprocess.check_output(ask, text=True).strip()}",
            f"FAKETIME_TIMESTAMP_FILE={self._for_cron}",
            *("FAKETIME_NO_CACHE=1", "NO_FAKE_STAT=1", f"PATH={os.defpath}:/usr/sbin"),
        ]
        cron.daemon = subprocess.Popen(cron.command(["env", "-i", *settings, cron.cron, "-f"]))
        named = f"{cron.cron}\0-f\0"
        [self._cron] = wait_for(
            lambda: [each for each in processes_naming(named) if sleeps_in(each, "nanosleep")],
            "cron",
            300,
        )

    def is_morning(self) -> bool:
        return self.now() % _DAY < _DAY / 2

    def leap(self, to_the_morning: bool = False) -> None:
        """To the next morning or evening, whose jobs cron has started when this returns."""
        gap = _DAY if to_the_morning else _DAY // 2
        self._struck.unlink(missing_ok=True)
        self._set(((self.now() - _MORNING) // gap + 1) * gap + _MORNING)

        def has_struck() -> bool:
            os.kill(self._cron, signal.SIGCHLD)  # ends its sleep
            return self._struck.exists()

        wait_for(has_struck, "cron to start its jobs", 300)

    def has_jobs(self) -> bool:
        return bool(Path(f"/proc/{self._cron}/task/{self._cron}/children").read_text())

    def _set(self, instant: float) -> None:
        self.offset = math.ceil(instant - time.time())
        with self.file.open("r+b") as file:
            file.write(struct.pack("q", self.offset))
        draft = self._for_cron.with_suffix(".new")
        draft.write_text(f"+{self.offset}\n")
        draft.replace(self._for_cron)
