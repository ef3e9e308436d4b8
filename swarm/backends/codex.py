"""Codex."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from swarm.backends.codex_sessions import CodexSessions, action_of
from swarm.backends.driver import Driver
from swarm.backends.events import (
    Entry,
    Event,
    dig,
    objects_at,
    text_at,
    text_of_content,
    tool_call,
    uuid_at,
)
from swarm.backends.failures import classify
from swarm.backends.outcome import Failure
from swarm.backends.provider_usage import openai_tokens
from swarm.backends.reader import PATIENCE, Reader
from swarm.base.spending import ByModel, Spending, reported, total_of
from swarm.config.model import Backend, Command

_ACTIONS = ("command_execution", "file_change", "mcp_tool_call", "web_search", "collab_tool_call")


def argv(backend: Backend, sandboxed: bool) -> Command:
    # Its own sandbox would cut the agent off from the run's socket.
    flags = ("--json", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox")
    model = ("-m", backend.model) if backend.model else ()
    connectors = ("--disable", "apps", "-c", "features.remote_plugin=false")
    memory = ("-c", "features.memories=false")  # nobody could see what it holds
    return ("codex", "exec", *flags, *model, *memory, *backend.args, *connectors, "-")


def trusting(top: Path) -> Command:
    """It reads `.codex/config.toml` only in a project that it is told to trust."""
    name = json.dumps(str(top), ensure_ascii=False)
    return ("-c", f'projects={{{name}={{trust_level="trusted"}}}}')


def resuming(command: Command, conversation: str) -> Command:
    return (*command[:-1], "resume", conversation, command[-1])


def environment(sandboxed: bool) -> dict[str, str]:
    return {}


class CodexReader(Reader):
    _sessions: CodexSessions | None = None
    # Each of its counts is of the whole conversation, over all its starts.
    _recorded: ByModel | None = None
    _printed = _earlier_starts = Spending()
    _completed = False
    _failed: Failure | None = None
    _retrying: tuple[float, str] | None = None  # since when, and why

    def _read_event(self, event: Event, now: float) -> None:
        match event.get("type"):
            case "thread.started":
                self.conversation_id = thread = uuid_at(event, "thread_id")
                if self.home and thread:
                    self._sessions = CodexSessions(self.home, self.zone, thread, self.repeats)
            case "error":
                since = self._retrying[0] if self._retrying else now
                self._retrying = (since, text_at(event, "message"))
            case "item.started" | "item.completed" if dig(event, "item", "type") != "error":
                self._retrying = None
                if dig(event, "item", "type") in _ACTIONS:
                    self._read_action(event["item"], event["type"] == "item.completed", now)
                if dig(event, "item", "type") == "agent_message":
                    self.answer = text_at(event, "item", "text")
            case "turn.completed":
                self._completed, self._retrying = True, None
                self._printed = reported(openai_tokens(event.get("usage")))
            case "turn.failed":
                self._failed = classify(text_at(event, "error", "message"), now=now, zone=self.zone)

    def _read_action(self, item: Event, has_ended: bool, now: float) -> None:
        self.acted = True
        if has_ended:
            self.repeats.end(text_at(item, "id"), action_of(item), None, now)
        else:
            self.repeats.begin(text_at(item, "id"), now)

    def is_hopeless(self, now: float) -> bool:
        # Without a network it reconnects for ever.
        if self._retrying is None or now - self._retrying[0] < PATIENCE:
            return False
        return classify(self._retrying[1], now=now, zone=self.zone).kind == "network"

    def look_in_home(self) -> None:
        if self._sessions:
            recorded = self._sessions.look()
            self.is_answering, self._recorded = self._sessions.is_answering, recorded

    def spending(self) -> Spending:
        whole, earlier = self._conversation(), self._earlier_starts
        if whole.tokens is None or earlier.tokens is None:
            return whole
        tokens = whole.tokens.beyond(earlier.tokens)
        own = {
            name: used.beyond(earlier.unpriced.get(name)) for name, used in whole.unpriced.items()
        }
        # The two counts may not name their models alike.
        return Spending(tokens, unpriced=own) if total_of(own) == tokens else reported(tokens)

    def resume(self, earlier: Self) -> None:
        counts = (earlier._conversation(), earlier._earlier_starts)
        self._earlier_starts = max(counts, key=lambda each: each.amount("tokens"))

    def _conversation(self) -> Spending:
        recorded = self._recorded or {}
        if (tokens := total_of(recorded)) and tokens.total >= self._printed.amount("tokens"):
            return Spending(tokens, unpriced=recorded)
        return self._printed

    def forget(self) -> None:
        if self._sessions:
            self._sessions.delete()

    def _failure(self, exit_code: int | None, now: float) -> Failure | None:
        if self._failed or self._completed:
            return self._failed
        if self._retrying:
            return classify(self._retrying[1], now=now, zone=self.zone)
        return self._ended_without_verdict(exit_code, now)


def transcribe(event: Event) -> Iterator[Entry]:
    item = event.get("item")
    match event.get("type"), dig(item, "type"):
        case "item.started", "command_execution":
            yield tool_call("shell", item)
        case "item.completed", "command_execution":
            yield Entry("gets", text_at(item, "aggregated_output"))
        case "item.started", "mcp_tool_call":
            yield tool_call(text_at(item, "tool"), dig(item, "arguments"))
        case "item.completed", "mcp_tool_call":
            content = text_of_content(dig(item, "result", "content"))
            yield Entry("gets", content or text_at(item, "error", "message"))
        case "item.completed", "file_change":
            for change in objects_at(item, "changes"):
                yield Entry("calls", f"{text_at(change, 'kind')} {text_at(change, 'path')}")
        case "item.completed", "web_search":
            yield Entry("calls", f"search {text_at(item, 'query')}")
        case "item.completed", "agent_message":
            yield Entry("says", text_at(item, "text"))
        case "item.completed", "reasoning":
            yield Entry("thinks", text_at(item, "text"))
        case "item.completed", "error":
            yield Entry("note", text_at(item, "message"))
        case "error", _ if text_at(event, "message").startswith("Reconnecting"):
            yield Entry("note", text_at(event, "message"))
        case "turn.failed", _:
            yield Entry("error", text_at(event, "error", "message"))


DRIVER = Driver(
    argv=argv,
    environment=environment,
    reader=CodexReader,
    transcribe=transcribe,
    event_types=(
        *("thread.started", "turn.started", "turn.completed", "error"),
        *("item.started", "item.updated", "item.completed"),
    ),
    under_caps=lambda left: (),
    trusting=trusting,
    resuming=resuming,
    tells_usage_on_sigint=False,
)
