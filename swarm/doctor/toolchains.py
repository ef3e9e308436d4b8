"""Whether a run's Python or Node is older than the project says that it needs."""

import json
import re
import tomllib
from contextlib import suppress

from swarm.base.limits import MIB
from swarm.runner.run_place import RunPlace
from swarm.system.paths import read_plain_file
from swarm.system.process import LaunchFailed

Version = tuple[int, ...]

_VERSION = r"\d{1,4}(?:\.\d{1,4}){0,2}"
# A program, and where a manifest says which of its versions will do.
_WISHES = (
    ("node", "package.json", json.loads, ("engines", "node")),
    ("python3", "pyproject.toml", tomllib.loads, ("project", "requires-python")),
)


def old_toolchain(place: RunPlace) -> str | None:
    """Says so in a sentence. The place is in a checkout."""
    for program, file, parse, (table, key) in _WISHES:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError, LaunchFailed):
            manifest = read_plain_file(place.workdir / file, MIB) or b""
            wish = str(parse(manifest.decode("utf-8-sig"))[table][key])[:100]
            if lowest := lowest_version(wish):
                said = place.execute([program, "--version"], stdin=b"", timeout=60).stdout
                if (found := re.search(_VERSION, said)) and _parsed(found[0]) < lowest:
                    return f"{file} asks for {wish}, and a run's {program} is {found[0]}"
    return None


def lowest_version(wish: str) -> Version | None:
    """The first version that a range such as `^22.13 || >=24` or `>=3.9,!=3.9.1,<4` admits."""
    bounds = re.findall(rf"(<=?|!=|)\s*v?({_VERSION})", wish)
    return min((_parsed(version) for upper, version in bounds if not upper), default=None)


def _parsed(version: str) -> Version:
    return tuple(map(int, version.split(".")))
