"""The frozen tree. Paths are absolute, durations are seconds, defaults are filled in."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, assert_never, get_args

from swarm.base.actor import OPERATOR, ChannelName
from swarm.base.errors import NotFound
from swarm.base.schedule import Schedule
from swarm.base.text import listing, nearest, quoted

Command = tuple[str, ...]
Personal = Literal["instructions", "skills", "mcp"]  # what a backend may inherit
CliName = Literal["claude", "codex", "opencode"]  # each has a record in `swarm.config.clis`


class Secret(NamedTuple):
    """Where a secret is kept. `swarm.system.secrets.reveal` fetches its value."""

    kind: Literal["file", "env", "command"]
    source: tuple[str, ...]  # one path, one variable name, or a command's words

    def __repr__(self) -> str:
        """Fixed: the store names accounts and `notify:` entries by a checksum of it."""
        return f"Secret(kind={self.kind!r}, source={self.source!r})"


Env = Mapping[str, str | Secret]


class Backend(NamedTuple):
    name: str
    cli: CliName | None  # None for a custom `command`
    model: str | None
    args: Command
    env: Env
    command: Command | None
    inherit: tuple[Personal, ...] = ()
    acp: bool = False  # its `command` speaks the Agent Client Protocol
    price: tuple[float, ...] | None = None  # as `swarm.base.spending.Rates`


class DeployTarget(NamedTuple):
    name: str
    command: Command  # words may hold `{{ param }}`
    params: Mapping[str, str]  # name to pattern
    files: tuple[str, ...]  # relative to the config's folder; may hold `{{ param }}`
    env: Env
    timeout: float
    expires: float
    ref: str | None


class Service(NamedTuple):
    name: str
    command: Command
    port: int
    timeout: float  # until the port must be open


class Hours(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]  # for `swarm.base.hours`


ReplyMode = Literal["review", "auto", "never"]
SourceKind = Literal["issues", "ci", "mail", "files", "webhook", "command", "task"]


class Trigger(NamedTuple):
    name: str
    kind: SourceKind
    watches: str  # a label, branch, address, pattern, URL's path, or the command as one line
    every: float | None  # None: it is not polled
    command: Command
    secret: Secret | None
    replies: ReplyMode = "review"
    schedule: Schedule | None = None  # of a recurring task, whose text is in `watches`

    @property
    def is_from_strangers(self) -> bool:
        return self.kind != "task"


class Budget(NamedTuple):
    runs: int | None
    tokens: int | None
    usd: float | None


class RunBudget(NamedTuple):
    tokens: int | None
    usd: float | None


class Rubric(NamedTuple):
    path: Path
    weights: Mapping[str, float]
    threshold: float


ForgeKind = Literal["github", "gitea"]
NO_CHECKOUT = Path("/.forges")  # holds each `Forge.top`


class Forge(NamedTuple):
    url: str  # of the repository's page, which ends in its owner and name
    kind: ForgeKind
    token: Secret
    # A node's `forge` has no checkout. Its files are named below this folder, which never exists.
    top: Path | None = None


class Node(NamedTuple):
    name: str
    parent: str  # "operator" at the top level
    children: tuple[str, ...]
    kind: Literal["model", "script", "external"]
    prompt: Path | None
    vars: Mapping[str, Any]
    command: Command | None
    schedule: Schedule | None
    hours: Hours | None  # None: always
    wake: bool
    wake_priority: Literal["high"] | None  # None: if it wakes, then for any handoff
    wake_gap: float
    wake_cap: int
    catch_up: bool
    backends: tuple[Backend, ...]  # in fallback order, with the node's `model` applied
    description: str | None
    domain: tuple[Path, ...]  # without the config's own folder, for which the next stands
    owns_the_rest: bool  # `domain: [.]`
    off_limits: tuple[Path, ...]  # what "the rest" leaves out
    shares: tuple[Path, ...]
    workdir: Path
    env: Env
    timeout: float
    max_attempts: int
    handoff_limit: int
    idle: Literal["work", "skip"]
    max_idle: float
    when: Command | None
    budget: Budget | None
    run_budget: RunBudget | None
    max_repeats: int | None
    max_memory: int | None  # bytes
    stale_after: float | None  # None: its keys never go stale
    renamed_from: tuple[str, ...]
    sandbox: bool
    network: tuple[str, ...] | None  # None: open
    closed_by_default: bool  # swarm.yaml says nothing of its network
    read: tuple[Path, ...]
    hide: tuple[Path, ...]
    private: bool
    workspace: Literal["shared", "worktree", "temp"]
    commit: bool
    base: str | None
    land: Literal["merge", "pull_request"]
    reviewers: tuple[str, ...]
    services: tuple[Service, ...]  # in the order in which they start
    setup: tuple[Command, ...]
    checks: tuple[Command, ...]
    tests: tuple[Path, ...]  # only of a worktree
    deploys: Mapping[str, DeployTarget]
    triggers: Mapping[str, Trigger]
    offers: tuple[str, ...]
    open_team: bool
    concurrency: int
    rubric: Rubric | None
    host: str | None
    forge: Forge | None  # the nearest at or above it, or else the top-level one
    forge_workdir: Path | None  # its `workdir`, where that is a path below `forge_top`

    @property
    def forge_top(self) -> Path | None:
        """Where its paths start, if they are those of a repository that has no checkout."""
        return self.forge.top if self.forge and self.land == "pull_request" else None

    @property
    def worktree_workdir(self) -> Path:
        """The folder of the repository in which a worktree's commands start."""
        return self.forge_workdir or self.workdir

    @property
    def commands_of_a_checkout(self) -> tuple[Command, ...]:
        """All that runs to check a change."""
        return (*(each.command for each in self.services), *self.setup, *self.checks)

    @property
    def has_domain(self) -> bool:
        return bool(self.domain or self.shares or self.owns_the_rest)

    def paths_it_changes(self, root: Path) -> tuple[Path, ...]:
        """`root` is the config's folder."""
        rest = [self.forge_top or root] if self.owns_the_rest else []
        return (*rest, *self.domain, *self.shares)

    @property
    def hears_strangers(self) -> bool:
        return any(each.is_from_strangers for each in self.triggers.values())

    @property
    def is_gated(self) -> bool:
        """Whether its task cannot be done on its word alone."""
        return bool(self.checks or self.uses_git)

    @property
    def uses_git(self) -> bool:
        return self.commit or self.workspace == "worktree"


class MailServer(NamedTuple):
    host: str
    port: int
    security: Literal["tls", "starttls", "plain"]


class Mail(NamedTuple):
    address: str
    user: str
    password: Secret | None
    oauth2_token: Secret | None  # fetched anew at each connect, in place of the password
    smtp: MailServer
    imap: MailServer | None
    mailbox: str
    ca_file: Path | None
    authserv_id: str | None


class Telegram(NamedTuple):
    token: Secret
    chat_id: int
    user_id: int  # the chat's own id unless given, which fits a private chat
    api_url: str


class Retention(NamedTuple):
    handoffs: float | None  # None: kept for good
    logs: float
    log_bytes: int
    copies: int
    backups: int


class Config(NamedTuple):
    path: Path
    digest: str  # of the settings, so equal on machines that run the same config
    name: str
    timezone: str
    state_dir: Path
    store: str | Secret | None
    shared_storage: bool
    operator_emails: tuple[str, ...]
    operator_tasks: bool
    mail: Mail | None
    telegram: Telegram | None
    forge: Forge | None  # the top-level one; `Node.forge` says which a node works with
    forges: tuple[Forge, ...]  # that, and those on nodes
    notify: tuple[str | Secret, ...]
    heartbeat_url: str | Secret | None
    daily_summary: bool
    retention: Retention
    host_concurrency: int | None
    open_team: bool
    top_level: tuple[str, ...]
    nodes: Mapping[str, Node]  # parents first; each is decoded on first use
    renames: Mapping[str, str]  # old name to new
    private_nodes: tuple[str, ...]
    triggered_nodes: tuple[str, ...]
    secrets: tuple[Secret, ...]  # every secret that the file names
    live_domains: tuple[Path, ...] = ()  # in a rehearsal: where the real nodes write meanwhile

    @property
    def root(self) -> Path:
        return self.path.parent

    @property
    def channels(self) -> list[ChannelName]:
        """Those by which the operator is written to."""
        return [name for name in get_args(ChannelName) if self._ways_of(name)[0]]

    @property
    def reply_channels(self) -> list[ChannelName]:
        """Those on which the operator's replies are read."""
        return [name for name in get_args(ChannelName) if self._ways_of(name)[1]]

    def _ways_of(self, channel: ChannelName) -> tuple[object, object]:
        """The settings for the way out, and those for the way in."""
        match channel:
            case "mail":
                return self.mail, self.mail and self.mail.imap
            case "telegram":
                return self.telegram, self.telegram
            case _:
                assert_never(channel)

    def node(self, name: str) -> Node:
        if name in self.nodes:
            return self.nodes[name]
        guess = self.renames.get(name) or nearest(name, self.nodes)
        known = f"known nodes: {listing(self.nodes)}"
        raise NotFound(
            f"there is no node {quoted(name)}",
            f"did you mean {guess}? ({known})" if guess else known,
        )

    def children_of(self, name: str) -> tuple[str, ...]:
        return self.top_level if name == OPERATOR else self.node(name).children

    def ancestors(self, name: str) -> Iterator[str]:
        """The nodes above `name`, nearest first. The operator is not one of them."""
        while (name := self.nodes[name].parent) != OPERATOR:
            yield name

    def subtree(self, name: str) -> Iterator[str]:
        yield name
        for child in self.nodes[name].children:
            yield from self.subtree(child)

    def spends_without_cap(self, name: str) -> bool:
        """Whether it is a model with no `budget` on it or above it."""
        budgets = (self.nodes[each].budget for each in (name, *self.ancestors(name)))
        is_capped = any(most is not None for budget in budgets for most in budget or ())
        return self.nodes[name].kind == "model" and not is_capped

    def is_hidden(self, name: str | None, viewer: str) -> bool:
        """Whether `name` is a private node that `viewer` may not look into."""
        if name is None or name not in self.private_nodes:
            return False
        return viewer not in (name, self.nodes[name].parent, OPERATOR)


def names_a_file(path: Path) -> bool:
    """One that is not there yet is taken for a file if it has an extension."""
    return os.path.isfile(path) or (bool(path.suffix) and not os.path.lexists(path))  # noqa: PTH113
