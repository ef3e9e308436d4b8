"""Every top-level setting of swarm.yaml. Editors and the manual take their descriptions here."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from swarm.base.durations import DAY
from swarm.base.limits import GIB
from swarm.base.text import NAME_PATTERN
from swarm.config import model
from swarm.config import values as v
from swarm.config.forge_schema import ForgeSection
from swarm.config.model import CliName, Personal
from swarm.config.node_schema import DefaultsSection, Nodes, NodeSection, Team
from swarm.config.section import Section


class OperatorSection(Section):
    email: v.Many[v.Email] = ()
    """Where approvals and alerts go, and the only senders whose replies count."""
    tasks: bool = False
    """Take a mail's subject or a Telegram message `NODE: what to do` as a task.
    Default: `false`."""


class MailSection(Section):
    address: v.Email
    """A mailbox of the swarm's own."""
    user: v.Line | None = None
    """The login. Default: the address."""
    password: v.Secret | None = None
    """The password, as a secret."""
    oauth2_token: v.Secret | None = None
    """An OAuth2 access token in place of the password, as a secret fetched at each connect."""
    smtp: Annotated[model.MailServer, v.mail_server("smtp", 465, 587, 25)]
    """`smtps://host` or `smtp+starttls://host`; plain `smtp://` only to this machine."""
    imap: Annotated[model.MailServer, v.mail_server("imap", 993, 143, 143)] | None = None
    """`imaps://host` or `imap+starttls://host`. Without it, replies are not read."""
    mailbox: v.Line = "INBOX"
    """The folder in which replies arrive. Default: `INBOX`."""
    ca_file: v.FilePath | None = None
    """The certificate of a private CA."""
    authserv_id: v.Line | None = None
    """Your provider's name in `Authentication-Results`. If set, a reply must pass DMARC there.
    `none` turns off the milder check that a known provider gets by default.
    """

    @model_validator(mode="after")
    def _one_login(self) -> "MailSection":
        if self.password and self.oauth2_token:
            raise ValueError("it has both password and oauth2_token", "keep one")
        return self


class TelegramSection(Section):
    token: v.Secret
    """The bot's token, as a secret."""
    chat_id: int
    """The chat that gets the requests."""
    user_id: int | None = None
    """The one user whose answers count. Default: `chat_id`, which fits a private chat."""
    api_url: v.ApiUrl = "https://api.telegram.org"
    """Another Bot API server: `https://`, or `http://` to this machine."""

    @model_validator(mode="after")
    def _group_names_its_user(self) -> "TelegramSection":
        if self.chat_id < 0 and self.user_id is None:
            raise ValueError("chat_id is a group's", "add user_id, to say whose answers count")
        return self


class PriceSection(Section):
    input: v.Amount
    """US dollars for a million tokens of input."""
    output: v.Amount
    """US dollars for a million tokens of output."""
    cache_read: v.Amount | None = None
    """US dollars for a million tokens that are read from a cache. Default: as `input`."""
    cache_write: v.Amount | None = None
    """US dollars for a million tokens that are written to a cache. Default: as `input`."""

    def rates(self) -> tuple[float, ...]:
        cached = (self.cache_read, self.cache_write)
        return (self.input, self.output, *(self.input if usd is None else usd for usd in cached))


class BackendSection(Section):
    cli: v.Word[CliName] | None = None
    """`claude`, `codex` or `opencode`. Implied when the entry has that name."""
    acp: v.AnchoredCommand | None = None
    """In place of `cli`: the command of any agent that speaks the Agent Client Protocol."""
    command: v.AnchoredCommand | None = None
    """In place of `cli`: any command that reads a prompt on stdin and prints its answer."""
    model: v.Line | None = None
    """The model, for nodes that name none."""
    args: v.Arguments = ()
    """More arguments for the program."""
    env: v.Env = Field(default_factory=dict)
    """Values and secrets for the program."""
    inherit: v.Many[v.Word[Personal]] = ()
    """Which of your own `instructions`, `skills` and `mcp` servers the CLI gets."""
    price: PriceSection | None = None
    """What its tokens cost, where it does not say. Default: its model's list price."""


class RetentionSection(Section):
    handoffs: v.DurationOrNever = None
    """How long finished handoffs, and events, are kept. Default: `forever`."""
    logs: v.Duration = 30 * DAY
    """How long logs, and caches in agents' homes, are kept. Default: `30d`."""
    log_size: v.Size = GIB
    """The size of all logs together, past which the oldest go. Default: `1GiB`."""
    copies: v.Count = 30
    """How many sets of files a deploy target keeps copies of, once they are older than `logs`.
    Default: 30."""
    backups: Annotated[int, Field(ge=0, le=10_000)] = 7
    """How many daily backups are kept; 0 takes none. Default: 7."""


def _spell_out_retention(value: Any) -> Any:
    return {"handoffs": value, "logs": value} if isinstance(value, str) else value


class SwarmFile(Section):
    """A tree of AI agents, run by cron."""

    name: v.Name | None = None
    """The swarm's name, unique on its machine. Required."""
    nodes: Nodes = None
    """The top-level nodes, by name. Required."""
    timezone: v.Zone | None = None
    """The zone of every schedule, such as `Europe/Berlin`. Default: the machine's."""
    defaults: Any = None
    """Settings for every node. Maps merge with a node's own; the rest is replaced."""
    backends: dict[v.Name, BackendSection] = Field(default_factory=dict)
    """Agent CLIs with their own model, arguments or environment, by name."""
    operator: OperatorSection | None = None
    """The person who runs the swarm."""
    mail: MailSection | None = None
    """The account that sends approvals and alerts, and reads the replies."""
    telegram: TelegramSection | None = None
    """A second channel for the same decisions."""
    forge: ForgeSection | None = None
    """The repository on GitHub or Gitea in which pull requests are opened, unless a node has a
    `forge` of its own."""
    notify: v.Many[v.TextOrSecret] = ()
    """Apprise URLs, or secrets that hold them, which also get the alerts."""
    heartbeat_url: Annotated[str | model.Secret, v.or_secret(v.url("https", "http"))] | None = None
    """A URL, or a secret that holds one, pinged while all is healthy."""
    daily_summary: bool = True
    """Send the operator a summary each day. Default: `true`."""
    retention: Annotated[RetentionSection, BeforeValidator(_spell_out_retention)] | None = None
    """One duration for handoffs and logs, or a map."""
    host_concurrency: v.Count | None = None
    """The most runs at once on one machine. Default: no cap."""
    team: Team = "tree"
    """`open` lets the top-level nodes send to each other and to the pool. Default: `tree`."""
    state_dir: v.FilePath | None = None
    """Where the store, logs and agents' homes are kept. Default: `.swarm`."""
    store: Annotated[str | model.Secret, v.or_secret(v.url("postgresql", "postgres"))] | None = None
    """A PostgreSQL URL, or a secret that holds one. Default: SQLite in the state folder."""
    shared_storage: bool = False
    """Whether every machine sees the same files. If so, nodes with a domain or deploys need no
    `host`."""


def json_schema() -> dict[str, Any]:
    """The JSON Schema of swarm.yaml, for editors."""
    schema, node = SwarmFile.model_json_schema(), NodeSection.model_json_schema()
    defaults = DefaultsSection.model_json_schema()
    schema["$defs"] |= node.pop("$defs") | defaults.pop("$defs")
    schema["$defs"] |= {"NodeSection": node, "DefaultsSection": defaults}
    schema["properties"]["defaults"]["$ref"] = "#/$defs/DefaultsSection"
    schema["properties"]["retention"]["anyOf"].append({"type": "string"})
    for nodes in (schema["properties"]["nodes"], node["properties"]["children"]):
        nodes["additionalProperties"] = {"$ref": "#/$defs/NodeSection"}
        nodes["propertyNames"] = {"pattern": f"^{NAME_PATTERN}$"}
    for section in (schema, *schema["$defs"].values()):
        for setting in section["properties"].values():
            # These defaults are in seconds and bytes, which is not how they are written.
            setting.pop("default", None)
            setting["description"] = " ".join(setting["description"].split())
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "swarm.yaml",
        "required": ["name", "nodes"],
        "patternProperties": {"^x-": {}},
    }
