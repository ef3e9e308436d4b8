"""Drafts made into nodes: backends looked up, starts staggered, defaults worked out."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from swarm.base.actor import OPERATOR
from swarm.base.hosts import Host, is_listed, parse_entry
from swarm.base.hours import longest_break
from swarm.base.schedule import Schedule, longest_gap, shortest_gap
from swarm.base.stagger import Sibling, stagger
from swarm.base.text import listing
from swarm.config.deploys import build_deploys
from swarm.config.drafts import KIND_KEYS, Draft
from swarm.config.faults import Findings
from swarm.config.model import (
    Backend,
    Budget,
    Command,
    Forge,
    Node,
    RunBudget,
    Service,
    Trigger,
)
from swarm.config.rubrics import Rubrics
from swarm.config.words import PLACEHOLDER, script_positions
from swarm.config.workspaces import changes_files, on_the_forge, real_paths, workspace_of


class NodeBuilder:
    def __init__(
        self, root: Path, backends: Mapping[str, Backend] | None, findings: Findings
    ) -> None:
        self.root = root
        self.backends = backends  # None when that section is faulty
        self.findings = findings
        self.rubrics = Rubrics(findings)

    def build(
        self, swarm: str, drafts: Mapping[str, Draft], top_forge: Forge | None
    ) -> dict[str, Node]:
        schedules = _schedules(swarm, drafts)
        nodes: dict[str, Node] = {}
        for name, draft in drafts.items():
            above = nodes[draft.parent].forge if draft.parent in nodes else top_forge
            own = draft.settings.forge
            forge = own.settings_on_a_node() if own else above
            node = self._node(draft, schedules.get(name), forge)
            nodes[name] = on_the_forge(node, draft, self.root, self.findings)
        return nodes

    def _node(self, draft: Draft, schedule: Schedule | None, forge: Forge | None) -> Node:
        given = draft.settings
        kind = self._kind(draft)
        workspace = workspace_of(draft, self.root, self.findings)
        domain, (root,) = real_paths(given.domain), real_paths([self.root])
        shares = given.shares if workspace == "worktree" and changes_files(draft) else ()
        workdir = given.workdir.resolve() if given.workdir else self.root
        elsewhere = workdir != self.root or workspace != "shared"
        says_network = "network" in given.model_fields_set
        closed_by_default = kind == "model" and given.sandbox and not says_network
        network = () if closed_by_default else self._network(draft)
        return Node(
            name=draft.name,
            parent=draft.parent,
            children=tuple(draft.children),
            kind=kind,
            prompt=given.prompt,
            vars=given.vars,
            command=given.command and self._command(draft, "command", given.command, elsewhere),
            schedule=schedule,
            hours=None if given.external else given.hours,
            wake=not given.external
            and bool(schedule is None if given.wake is None else given.wake),
            wake_priority="high" if schedule and given.wake == "high" else None,
            wake_gap=float(given.wake_gap),
            wake_cap=given.wake_cap,
            catch_up=given.catch_up and schedule is not None,
            backends=self._backends(draft) if kind == "model" else (),
            description=given.description,
            domain=tuple(path for path in domain if path != root),
            owns_the_rest=root in domain,
            off_limits=(),  # the file checks find them
            shares=real_paths(shares),
            workdir=workdir,
            env=given.env,
            timeout=float(given.timeout),
            max_attempts=given.max_attempts,
            handoff_limit=given.handoff_limit or max(5, given.concurrency),
            idle=given.idle,
            max_idle=float(given.max_idle),
            when=given.when and self._command(draft, "when", given.when, elsewhere),
            budget=Budget(**given.budget.model_dump()) if given.budget else None,
            run_budget=_run_budget(draft),
            max_repeats=given.max_repeats,
            max_memory=given.max_memory,
            stale_after=_stale_after(draft, schedule),
            renamed_from=given.renamed_from,
            sandbox=given.sandbox,
            network=network,
            closed_by_default=closed_by_default,
            read=given.read,
            hide=given.hide,
            private=given.private,
            workspace=workspace,
            commit=given.commit,
            base=given.base,
            land=(workspace == "worktree" and given.land) or "merge",
            reviewers=tuple(dict.fromkeys(map(_reviewer, given.reviewer))),
            services=self._services(draft, network),
            setup=tuple(self._command(draft, "setup", each, False) for each in given.setup),
            checks=self._checks(draft),
            tests=real_paths(given.tests) if workspace == "worktree" else (),
            deploys=build_deploys(draft, self.findings),
            triggers={name: self._trigger(draft, name, elsewhere) for name in given.triggers},
            offers=given.offers,
            open_team=given.team == "open",
            concurrency=given.concurrency,
            rubric=self.rubrics.read(given.rubric, draft.line_of("rubric"))
            if given.rubric
            else None,
            host=given.host,
            forge=forge,
            forge_workdir=None,
        )

    def _kind(self, draft: Draft) -> Literal["model", "script", "external"]:
        given = draft.settings
        chosen = sorted(key for key in KIND_KEYS if getattr(given, key))
        if len(chosen) > 1 or not (chosen or draft.faulty & KIND_KEYS):
            self.findings.fault(
                draft.place.line,
                f"{draft.name} has {' and '.join(chosen) or 'nothing to run'}",
                "give it exactly one of prompt, command and `external: true`",
            )
        for key in ("schedule", "hours"):
            if given.external and getattr(given, key) and key in draft.own:
                self.findings.fault(
                    draft.line_of(key),
                    f"{draft.name} is external, so cron-swarm never starts it",
                    f"remove its {key}",
                )
        return "external" if given.external else "script" if given.command else "model"

    def _checks(self, draft: Draft) -> tuple[Command, ...]:
        """They belong to a run, so an external node has none, and must not seem to have."""
        given = draft.settings
        if not given.external:
            return tuple(self._command(draft, "checks", each, False) for each in given.checks)
        if given.checks:
            is_own = "checks" in draft.own
            (self.findings.fault if is_own else self.findings.warn)(
                draft.line_of("checks") if is_own else draft.place.line,
                f"{draft.name} is external, so cron-swarm runs no checks on its work",
                ("remove them" if is_own else "give it `checks: []` in place of the default")
                + ", and send its tasks with --reviewer or --expect",
            )
        return ()

    def _services(self, draft: Draft, network: tuple[str, ...] | None) -> tuple[Service, ...]:
        given = draft.settings
        if not given.services or (given.external and "services" not in draft.own):
            return ()
        if network is None and not draft.faulty & {"network", "sandbox", *KIND_KEYS}:
            if given.external:
                why, hint = "is external, so cron-swarm starts nothing for it", "remove them"
            else:
                why = "has an open network, where their ports would be this machine's own"
                hint = 'give it a list of hosts, such as `network: []` or `network: ["*"]`'
                hint += "" if given.sandbox else ", and remove `sandbox: false`"
                hint += "" if "services" in draft.own else "; or give it `services: {}`"
            self.findings.fault(
                draft.line_of("services"), f"{draft.name} has services, but {why}", hint
            )
        by_port: dict[int, str] = {}
        for name, each in given.services.items():
            if is_listed(Host("localhost", each.port), map(parse_entry, network or ())):
                self.findings.fault(
                    draft.line_of("services", name, "port"),
                    f"{draft.name} has port {each.port} both for its service {name} and under "
                    "`network`, where it is this machine's",
                    "remove it from `network`, since a service needs no entry",
                )
            if (first := by_port.setdefault(each.port, name)) != name:
                self.findings.fault(
                    draft.line_of("services", name, "port"),
                    f"{draft.subject('services')}: {first} and {name} both have port {each.port}",
                    "give each a port of its own",
                )
        return tuple(
            Service(
                name,
                self._command(draft, "services", each.command, False),
                each.port,
                float(each.timeout),
            )
            for name, each in given.services.items()
        )

    def _trigger(self, draft: Draft, name: str, elsewhere: bool) -> Trigger:
        given = draft.settings.triggers[name]
        (kind,) = given.kinds
        if given.task and given.schedule:
            times = Schedule(given.schedule.text, given.schedule.fields, stagger=0)
            every = min(float(given.every), shortest_gap(times))
            return Trigger(name, kind, given.task, every, (), None, schedule=times)
        if given.webhook:
            return Trigger(name, kind, f"/hooks/{draft.name}/{name}", None, (), given.webhook)
        command = given.command and self._command(draft, "triggers", given.command, elsewhere)
        watches = shlex.join(given.command) if given.command else getattr(given, kind)
        return Trigger(name, kind, watches, float(given.every), command or (), None, given.replies)

    def _network(self, draft: Draft) -> tuple[str, ...] | None:
        given = draft.settings
        if given.network is None or (given.external and "network" not in draft.own):
            return None
        if given.external or not given.sandbox:
            why = "is external" if given.external else "has `sandbox: false`"
            self.findings.fault(
                draft.line_of("network"),
                f"{draft.name} {why}, so nothing can close its network",
                "give it `network: open`",
            )
        return given.network

    def _backends(self, draft: Draft) -> tuple[Backend, ...]:
        given = draft.settings
        if self.backends is None:
            return ()
        models = given.model if isinstance(given.model, dict) else {given.backend[0]: given.model}
        named = [("backend", name) for name in given.backend]
        named += [("model", name) for name in models if name not in given.backend]
        for setting, name in named:
            if name not in self.backends and name.lower() not in self.backends:
                hint = self.findings.suggestion(name, self.backends)
                self.findings.fault(
                    draft.line_of(setting),
                    f"{draft.subject(setting)}: there is no backend {name}",
                    hint or f"write {listing(self.backends)}",
                )
        return tuple(
            backend._replace(model=models.get(name) or models.get(backend.name) or backend.model)
            for name in dict.fromkeys(given.backend)
            if (backend := self.backends.get(name) or self.backends.get(name.lower()))
        )

    def _command(self, draft: Draft, setting: str, words: Command, elsewhere: bool) -> Command:
        """Fill in `vars`. Other braces stay, since programs have templates of their own."""
        values = draft.settings.vars

        def fill(found: re.Match[str]) -> str:
            written = found[1].strip()
            name = written.removeprefix("vars.")
            if written == "node":
                return draft.name
            if name in values:
                text = str(values[name])
                self.findings.count_copy(draft.place.line, len(text))
                return text.lower() if isinstance(values[name], bool) else text
            if name != written and "vars" not in draft.faulty:
                self.findings.fault(
                    draft.line_of(setting),
                    f"{draft.name}.{setting}: there is no value for {found[0]}",
                    f"add {name} to its vars",
                )
            return found[0]

        filled = [PLACEHOLDER.sub(fill, word) for word in words]
        filled[0] = os.path.expanduser(filled[0])  # noqa: PTH111
        if elsewhere:
            # Paths start at the config's folder, though the run does not.
            for index in script_positions(tuple(filled)):
                if os.path.isfile(self.root / filled[index]):  # noqa: PTH113
                    filled[index] = os.path.normpath(self.root / filled[index])
        return tuple(filled)


def _reviewer(name: str) -> str:
    return OPERATOR if name.lower() == OPERATOR else name


def _schedules(swarm: str, drafts: Mapping[str, Draft]) -> dict[str, Schedule]:
    schedules: dict[str, Schedule] = {}
    minutes: dict[str, int | None] = {OPERATOR: None}
    top_level = [name for name, draft in drafts.items() if draft.parent == OPERATOR]
    for parent, names in [(OPERATOR, top_level), *((n, d.children) for n, d in drafts.items())]:
        timings = {
            name: timing
            for name in names
            if (timing := drafts[name].settings.schedule) and not drafts[name].settings.external
        }
        siblings = [Sibling(n, t.period, bool(drafts[n].children)) for n, t in timings.items()]
        minutes |= dict.fromkeys(names, minutes[parent])
        for name, delay in stagger(swarm, siblings, minutes[parent]).items():
            schedules[name] = Schedule(timings[name].text, timings[name].fields, delay)
            minute = timings[name].fields.partition(" ")[0]
            minutes[name] = delay + (int(minute) if minute.isdigit() else 0)
    return schedules


def _run_budget(draft: Draft) -> RunBudget | None:
    given = draft.settings.run_budget
    return RunBudget(given.tokens, given.usd) if given and (given.tokens or given.usd) else None


def _stale_after(draft: Draft, schedule: Schedule | None) -> float | None:
    given = draft.settings
    if "stale_after" in given.model_fields_set or schedule is None:
        return given.stale_after
    gap = max(longest_gap(schedule), given.max_idle if given.idle == "skip" else 0.0)
    return 2 * gap + (longest_break(given.hours.spans) if given.hours else 0)
