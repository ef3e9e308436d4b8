"""Which of the project's credentials are hidden, and which node seems to need one."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from swarm.base.text import listing, one_line
from swarm.config.model import Config, Node
from swarm.doctor.findings import Finding
from swarm.system.credentials import Credentials
from swarm.system.hidden_credentials import (
    always_hides_credentials,
    hidden_from,
    line_that_shows,
    name_of,
)
from swarm.system.view import View

CHECK = "hidden"
_MOST_LISTED = 50


def try_hidden(config: Config, nodes: list[Node]) -> Iterator[Finding]:
    nodes_by_list: dict[str, list[str]] = {}
    for node in filter(always_hides_credentials, nodes):
        hidden = hidden_from(View(config, node, ""))
        if hidden.paths:
            nodes_by_list.setdefault(_described(config, hidden), []).append(node.name)
        if needed := _named_by(node, hidden.files):
            yield Finding(
                CHECK,
                "warning",
                f"{node.name} cannot read {_names(config, needed)}, which it seems to need",
                f"if it may, give {node.name} `{line_that_shows(config, needed)}`",
            )
    for described, names in nodes_by_list.items():
        yield Finding(CHECK, "ok", f"hidden from {listing(names)}: {described}")


def _described(config: Config, hidden: Credentials) -> str:
    files, cleaned = sorted(hidden.files), sorted(hidden.cleaned)
    parts = [_names(config, files)] if files else []
    parts += [f"the passwords in {_names(config, cleaned)}"] if cleaned else []
    line = line_that_shows(config, (files or cleaned)[:1])
    return f"{'; '.join(parts)}. To show one, give the node `{line}`"


def _names(config: Config, paths: list[Path]) -> str:
    return listing((one_line(name_of(config, path), 200) for path in paths), _MOST_LISTED)


def _named_by(node: Node, files: set[Path]) -> list[Path]:
    """Those that its prompt, commands or variables mention."""
    commands = (node.command, node.when, *node.commands_of_a_checkout)
    texts = [shlex.join(words) for words in commands if words]
    envs = (node.env, *(backend.env for backend in node.backends))
    texts += [value for env in envs for value in env.values() if isinstance(value, str)]
    if node.prompt:
        with contextlib.suppress(OSError):
            texts.append(node.prompt.read_text(errors="replace"))
    text = "\n".join(texts)
    # A bare word, such as "credentials", is more likely prose.
    named = (path for path in files if not path.name.isalpha())
    return sorted(p for p in named if re.search(rf"(?<![\w.]){re.escape(p.name)}(?!\.?\w)", text))
