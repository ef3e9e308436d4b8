"""Every setting of a node. Editors and the manual take their descriptions from here."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

from swarm.base.durations import DAY, HOUR, MINUTE
from swarm.base.errors import BadInput
from swarm.base.hosts import GATEWAY_PORT, Host, can_be_forwarded
from swarm.base.hours import parse_hours
from swarm.config import model
from swarm.config import values as v
from swarm.config.forge_schema import ForgeSection
from swarm.config.section import Section
from swarm.config.trigger_schema import TriggerSection
from swarm.config.values import reader, text

# Nodes are checked one at a time, so that a fault in one hides none in another.
Nodes = Annotated[Any, WithJsonSchema({"type": "object"})]
Team = v.Word[Literal["tree", "open"]]
_MOST_HOURS = 50
_MOST_SERVICES = 20
_STRING = {"type": "string"}


def _hours(value: Any, _: Path) -> model.Hours | None:
    given = [] if value is None else value if isinstance(value, list) else [value]
    if len(given) > _MOST_HOURS:
        raise BadInput(f"there are over {_MOST_HOURS} entries", "join some: mon-thu 9:00-17:00")
    texts = [" ".join(text(each).split()) for each in given]
    if not texts or "always" in map(str.lower, texts):
        return None
    return model.Hours("; ".join(texts), tuple(span for t in texts for span in parse_hours(t)))


def _wake(value: Any, as_boolean: ValidatorFunctionWrapHandler) -> Any:
    try:
        return as_boolean(value.strip().lower() if isinstance(value, str) else value)
    except ValidationError:
        raise ValueError("this does not say when to wake", "write true, false or high") from None


def _port(port: int) -> int:
    if port >= 2**16 or not can_be_forwarded(Host("localhost", port)):
        raise ValueError(
            f"a run cannot listen on port {port}",
            f"use one from 1024 to 65535, other than {GATEWAY_PORT}",
        )
    return port


Hours = Annotated[
    model.Hours | None, reader(_hours, {"anyOf": [_STRING, {"type": "array", "items": _STRING}]})
]
Wake = Annotated[bool | Literal["high"] | None, WrapValidator(_wake)]


class BudgetSection(Section):
    runs: Annotated[int, Field(ge=0)] | None = None
    """Runs a day."""
    tokens: Annotated[int, Field(ge=0)] | None = None
    """Tokens a day."""
    usd: v.Amount | None = None
    """US dollars a day, as the backends report them or else estimated or assumed."""


class RunBudgetSection(Section):
    tokens: v.Count | None = None
    """Tokens in one run."""
    usd: Annotated[float, Field(gt=0, le=10**9, allow_inf_nan=False)] | None = None
    """US dollars in one run, as the backends report them or else estimated or assumed."""


class DeploySection(Section):
    command: v.Command
    """What runs, outside the sandbox, once approved. A word may hold `{{ param }}`."""
    params: dict[v.Variable, v.Pattern] = Field(default_factory=dict)
    """Each parameter, with a regular expression that its whole value must match."""
    files: v.Many[v.Line] = ()
    """Paths that a request copies. The command finds the copy under `$SWARM_FILES`."""
    ref: v.Line | None = None
    """A branch or tag, whose commit a request freezes as `{{ commit }}` and `$SWARM_COMMIT`."""
    env: v.Env = Field(default_factory=dict)
    """Values and secrets for the command."""
    timeout: v.Duration = 10 * MINUTE
    """How long the command may run. Default: `10m`."""
    expires: v.Duration = 72 * HOUR
    """How long a request waits for a decision. Default: `72h`."""


class ServiceSection(Section):
    command: v.Command
    """What runs, in the sandbox and in the foreground."""
    port: Annotated[int, AfterValidator(_port)]
    """The TCP port of `localhost` that it opens when it is ready."""
    timeout: v.Duration = MINUTE
    """How long it may take to open its port. Default: `1m`."""


class RubricFile(Section):
    weights: Annotated[dict[v.Line, v.Amount], Field(min_length=1)]
    """Each criterion, with its weight."""
    threshold: Annotated[float, Field(ge=0, le=100)]
    """The weighted score, from 0 to 100, under which a proposal is shelved."""


class DefaultsSection(Section):
    prompt: v.FilePath | None = None
    """A Jinja2 file with the node's role. A node has one of `prompt`, `command` and `external`."""
    vars: dict[v.Text, v.Data] = Field(default_factory=dict)
    """Values for `{{ name }}` in the prompt, `command`, `when`, `services`, `setup` and
    `checks`."""
    command: v.Command | None = None
    """A script in place of a model. It reads the briefing as JSON and prints its answer."""
    external: bool = False
    """Never started by cron-swarm: it acts through the CLI, MCP or HTTP."""
    schedule: v.When | None = None
    """`hourly`, `daily`, `weekly`, `monthly`, `every 15m`, `daily at 07:30`, `weekdays at 9:00`,
    or five cron fields."""
    hours: Hours = None
    """When it may start, such as `weekdays 9:00-17:00`, or a list of these. `run` ignores it.
    Default: `always`."""
    wake: Wake = None
    """Whether it starts as soon as a handoff arrives. With `high`, a scheduled node does so only
    for `high` and `urgent` work. Default: `true` without a schedule, else `false`."""
    wake_gap: v.Duration = MINUTE
    """The least time between two wakes. Default: `1m`."""
    wake_cap: v.Count = 48
    """The most wakes in a day. A further wake is delayed, not dropped. Default: `48`."""
    catch_up: bool = False
    """Run once for the ticks missed while the machine was off or asleep. Default: `false`."""
    backend: Annotated[v.Many[v.Name], Field(min_length=1)] = ("claude",)
    """`claude`, `codex`, `opencode` or an entry of `backends`; a list is tried in order.
    Default: `claude`."""
    model: v.ModelChoice | None = None
    """The model of its first backend, or a map from backend to model."""
    workdir: v.FilePath | None = None
    """Where a run starts. Default: the config's folder."""
    env: v.Env = Field(default_factory=dict)
    """Values and secrets for this node's runs."""
    timeout: v.Duration = 30 * MINUTE
    """How long a run may take. Default: `30m`."""
    max_attempts: v.Count = 3
    """Attempts after which a task has failed. Default: `3`."""
    handoff_limit: v.Count | None = None
    """How many tasks it may have open or in progress. Default: `5`, or `concurrency` if that is
    larger."""
    idle: v.Word[Literal["work", "skip"]] = "work"
    """What a tick does when no handoff waits. `work` runs the node anyway. `skip` starts nothing,
    unless someone else has changed a key in its briefing. Default: `work`."""
    max_idle: v.Duration = DAY
    """With `idle: skip`, run at least this often. Default: `24h`."""
    when: v.Command | None = None
    """A cheap command that runs first. Exit 0 lets the run start, exit 1 skips it, and any other
    failure is reported."""
    budget: BudgetSection | None = None
    """Daily caps for the node and those below it. At 80% only runs that have a handoff start, and
    at 100% a live run is ended."""
    run_budget: RunBudgetSection | None = None
    """Caps that end one run, over all its backends and subagents. Default: none."""
    max_repeats: v.RepeatsOrNever = 10
    """How often an agent may make the same tool call with the same result, in a row and with no
    wait, before it is warned. Twice as many end its run. `never` turns this off. Default: `10`."""
    max_memory: v.Memory | None = None
    """The most memory, such as `4GiB`, that a run's processes may hold together before the run is
    ended. Default: none."""
    stale_after: v.DurationOrNever = None
    """The age at which keys that it wrote are stale, or `never`. Default: twice the longest gap
    between its runs."""
    sandbox: bool = True
    """Run under bubblewrap. Default: `true`."""
    network: v.Network = None
    """`open`, or the only hosts that it may reach besides its model: `host`, `*.host`,
    `host:port`, or `"*"` for every public host. Default: `[]` with a `prompt` and the sandbox,
    else `open`."""
    read: v.Many[v.FilePath] = ()
    """Paths that it may read although the sandbox would hide them: in your home, or among the
    project's credentials."""
    hide: v.Many[v.FilePath] = ()
    """Paths that the sandbox hides."""
    private: bool = False
    """Hide its domain, keys and handoffs from all but its parent and the operator."""
    workspace: v.Word[Literal["shared", "worktree", "temp"]] | None = None
    """`shared`, a git `worktree` for each task, or an empty `temp` folder. Default: `shared`;
    under `concurrency`, `worktree` with a domain and `temp` without."""
    commit: bool = False
    """Commit the domain's changes after a successful run. Default: `false`."""
    base: v.Branch | None = None
    """The branch that a task starts from and lands on. Default: the one checked out at its
    first run."""
    land: v.Word[Literal["merge", "pull_request"]] | None = None
    """`merge` makes one commit on the base; `pull_request` opens one. Default: `merge`."""
    reviewer: v.Many[v.Name] = ()
    """A node, or `operator`, who must accept each of its tasks. A list is asked in turn."""
    services: Annotated[dict[v.Name, ServiceSection], Field(max_length=_MOST_SERVICES)] = Field(
        default_factory=dict
    )
    """Up to 20 servers that its work needs, by name. Each is started afresh for the agent and for
    the checks, and ends with them. They need a closed `network`."""
    setup: v.Many[v.Command] = ()
    """Commands that prepare a fresh worktree, before the agent starts and before the checks."""
    shares: v.Many[v.FilePath] = ()
    """Paths that several worktree nodes may change, such as a changelog."""
    checks: v.Many[v.Command] = ()
    """Commands that must pass before a task counts as done."""
    tests: v.Many[v.FilePath] = ()
    """The paths that hold the project's tests. A change's tests are also tried without the rest
    of it."""
    offers: v.Many[v.Line] = ()
    """Its skills. It may take a task from the pool if it has all that the task needs."""
    team: Team = "tree"
    """`open` lets its children send to each other and to the pool. Default: `tree`."""
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 1
    """How many tasks it may hold at once, each in its own run. Default: `1`."""
    rubric: v.FilePath | None = None
    """A YAML file with the `weights` and `threshold` by which its proposals are scored."""
    host: v.Name | None = None
    """The one machine that runs it, by host name. Default: any."""


class NodeSection(DefaultsSection):
    description: Annotated[v.Line, Field(max_length=300)] | None = None
    """One line on what it is for, which its parent is shown."""
    domain: v.Many[v.FilePath] = ()
    """The paths that it, and no other node, may write. `.` means everything that is not in another
    node's domain. Default: none."""
    forge: ForgeSection | None = None
    """The repository of this node and those under it. The paths of a `pull_request` node there are
    that repository's, and it needs no checkout. Default: the one above it."""
    deploys: dict[v.Name, DeploySection] = Field(default_factory=dict)
    """The deploy targets that it may request, by name."""
    triggers: dict[v.Name, TriggerSection] = Field(default_factory=dict)
    """The outside sources whose events become its tasks, by name."""
    renamed_from: v.Many[v.Name] = ()
    """Its former name. It takes over that name's queue, keys, holds and history."""
    children: Nodes = None
    """The nodes under it, by name."""
