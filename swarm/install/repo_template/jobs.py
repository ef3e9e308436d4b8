"""What a project says that it runs, whichever file says so."""

from dataclasses import dataclass, field
from typing import NamedTuple

# They stand in a script or a variable for a value that we do not have.
SECRET, UNKNOWN = "‹secret›", "‹unknown›"
TOP = "$GITHUB_WORKSPACE"  # stands for the checkout, whichever CI it is

# Reasons for leaving something out, which several kinds of file give.
MAY_FAIL = "CI goes on when it fails"
NOT_FOR_A_CHANGE = "it does not run for a pull request"
DEPLOYS = "it deploys, or needs an environment's secrets"


class Omission(NamedTuple):
    what: str
    source: str
    reason: str


@dataclass
class Step:
    script: str
    name: str = ""
    folder: str = ""
    env: dict[str, str] = field(default_factory=dict)
    fault: str = ""  # why it is left out
    is_borrowed: bool = False  # from a job whose files its own job downloads
    source: str = ""  # where that is not its job's


class Container(NamedTuple):
    """A server that CI starts beside a job."""

    name: str
    image: str
    env: dict[str, str]
    ports: list[str]
    aliases: tuple[str, ...] = ()  # its other host names


@dataclass
class Job:
    source: str
    steps: list[Step] = field(default_factory=list)
    containers: list[Container] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)  # of the tools that it sets up
    tools: set[str] = field(default_factory=set)  # that its actions put on PATH
    parts: tuple[str, ...] = ()  # the project's folders that its matrix entry names
    fault: str = ""  # why it is left out


Variants = list[Job]  # one job for each entry of its matrix, the nearest to this machine first
