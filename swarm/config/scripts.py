"""The files that decide what a command does: its script, its Makefile, its package.json.

Only what the command names is found. What such a file calls in turn is not, but for the entries
of package.json, which are commands themselves.
"""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from itertools import dropwhile, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from swarm.config.model import Command
from swarm.config.source import read_source
from swarm.config.words import script_positions, wrapped_command

Reader = Callable[[Path], str | bytes]  # gives the text of a package.json


class _Tool(NamedTuple):
    defaults: tuple[str, ...]  # all that it looks for: a new one may take another's place
    file_options: tuple[str, ...] = ()
    folder_options: tuple[str, ...] = ()


def _yaml(*stems: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for stem in stems for suffix in ("yml", "yaml"))


_MAKE = _Tool(
    ("GNUmakefile", "makefile", "Makefile"), ("-f", "--file", "--makefile"), ("-C", "--directory")
)
_PACKAGES = _Tool(("package.json", ".npmrc"), (), ("-C", "--prefix", "--dir", "--cwd"))
_COMPOSE = _Tool(
    _yaml("compose", "compose.override", "docker-compose", "docker-compose.override"),
    ("-f", "--file"),
    ("--project-directory",),
)
_TOOLS = {
    **dict.fromkeys(("make", "gmake"), _MAKE),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _PACKAGES),
    **dict.fromkeys(("docker compose", "docker-compose", "podman compose"), _COMPOSE),
    "just": _Tool(("justfile", "Justfile", ".justfile"), ("-f", "--justfile")),
    "task": _Tool(_yaml("Taskfile", "taskfile"), ("-t", "--taskfile"), ("-d", "--dir")),
    "rake": _Tool(("Rakefile", "rakefile", "Rakefile.rb"), ("-f", "--rakefile"), ("-C",)),
    "deno task": _Tool(("deno.json", "deno.jsonc", "package.json"), ("-c", "--config")),
    "tox": _Tool(("tox.ini", "tox.toml"), ("-c", "--conf")),
    "nox": _Tool(("noxfile.py",), ("-f", "--noxfile")),
    **dict.fromkeys(
        ("pre-commit", "prek"), _Tool((".pre-commit-config.yaml",), ("-c", "--config"))
    ),
    "fab": _Tool(("fabfile.py",)),
    "invoke": _Tool(("tasks.py",)),
}
# Programs that are given their script as a word with this ending.
_ENDINGS = {
    "ansible-playbook": (".yml", ".yaml"),
    "go run": (".go",),
    "tsx": (".ts", ".js"),
    "ts-node": (".ts",),
    "zx": (".mjs", ".js"),
    "pwsh": (".ps1",),
    "fish": (".fish",),
    "Rscript": (".R", ".r"),
    "java": (".jar", ".java"),
}
_STARTS_A_TOOL = ("uv run", "uv tool", "pipx run", "hatch run")
_LEADS_ON = r"[!{]|if|then|elif|else|while|until|do|time|exec|command|npx|bunx|\w+=.*"
_DEEPEST = 8


def read_manifest(path: Path) -> str | bytes:
    return read_source(path) if path.is_file() else ""


def named_scripts(command: Command, folder: Path, read: Reader = read_manifest) -> list[str]:
    """Absolute paths, for a command that starts in `folder`. Some may not exist."""
    found = (os.path.normpath(path) for path in _in_command(command, folder, _DEEPEST, read))
    return [
        path
        for path in dict.fromkeys(found)
        # A variable, a pattern or a folder, as in `node --test test/`, is no one file.
        if not re.search(r"[$*]", path.removeprefix(str(folder))) and not os.path.isdir(path)  # noqa: PTH112
    ]


def _in_command(command: Command, folder: Path, depth: int, read: Reader) -> Iterator[Path]:
    words = tuple(dropwhile(lambda word: re.fullmatch(_LEADS_ON, word), command))
    if not words or not depth:
        return
    yield from (folder / words[index] for index in script_positions(words))
    program, arguments = words[0].rpartition("/")[2], words[1:]
    with_verb = " ".join((program, *arguments[:1]))
    if inner := arguments[1:] if with_verb == "bundle exec" else wrapped_command(words):
        yield from _in_command(inner, folder, depth - 1, read)
    elif with_verb in _STARTS_A_TOOL or program == "uvx":
        # Which of the options take a value is not known, so any word may be the tool.
        for at, word in enumerate(arguments):
            if word in _TOOLS or word in ("python", "sh", "bash") or word.endswith(".sh"):
                yield from _in_command(arguments[at:], folder, min(depth - 1, 1), read)
    elif program in (".", "source"):
        yield from (folder / word for word in arguments[:1])
    elif re.fullmatch(r"(?:ba|da|z|k)?sh", program):
        for option, text in pairwise(arguments):
            if re.fullmatch("-[a-zA-Z]*c[a-zA-Z]*", option):
                yield from _in_shell(text, folder, depth - 1, read)
    elif re.fullmatch(r"python[0-9.]*", program):
        for module in _values(arguments, ("-m",))[:1]:
            if module in _TOOLS:
                yield from _in_command((module, *arguments), folder, depth - 1, read)
            path = module.replace(".", "/")
            yield from (folder / f"{path}{end}" for end in (".py", "/__init__.py", "/__main__.py"))
    elif endings := _ENDINGS.get(with_verb) or _ENDINGS.get(program):
        yield from [folder / w for w in arguments if w.endswith(endings) and "=" not in w][:1]
    elif tool := _TOOLS.get(with_verb) or _TOOLS.get(program):
        folder = folder.joinpath(*_values(arguments, tool.folder_options))
        yield from (folder / f for f in _values(arguments, tool.file_options) or tool.defaults)
        if tool is _PACKAGES:
            for text in _package_entries(folder / "package.json", arguments, read):
                yield from _in_shell(text, folder, depth - 1, read)


def _in_shell(text: str, folder: Path, depth: int, read: Reader) -> Iterator[Path]:
    outer: list[Path] = []
    for is_operator, group in groupby(_tokens(text), lambda token: not token.strip("();|&`\n")):
        words = tuple(group)
        if not is_operator and words[0] in ("cd", "pushd"):
            folder /= os.path.expanduser(words[-1])  # noqa: PTH111
        elif not is_operator:
            yield from _in_command(words, folder, depth, read)
        for bracket in "".join(words) if is_operator else "":
            if bracket == "(":
                outer.append(folder)
            elif bracket == ")" and outer:
                folder = outer.pop()


def _tokens(text: str) -> Iterator[str]:
    plain = re.sub(r"(?m)^\s*#.*", "", text).replace("\\\n", "")
    plain = re.sub(r"\{\{[^{}]*\}\}", lambda found: "".join(found[0].split()), plain)
    lexer = shlex.shlex(
        re.sub(r"\$PWD\b|\$\{PWD\}|\$\(pwd\)", ".", plain), None, True, "();|&`\n<>"
    )
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        yield from filter(None, lexer)
    except ValueError:  # an unclosed quote, as in a here-document
        return


def _values(arguments: Command, options: tuple[str, ...]) -> list[str]:
    """Finds the values of `-f X`, `-fX` and `--file=X`."""
    values = []
    for word, following in pairwise((*arguments, "")):
        for option in options:
            joined = f"{option}=" if option.startswith("--") else option
            if word == option or word.startswith(joined):
                values.append(following if word == option else word.removeprefix(joined))
    return values


def _package_entries(path: Path, names: Command, read: Reader) -> list[str]:
    try:
        entries = json.loads(read(path))["scripts"]
        found = [entries.get(f"{hook}{name}") for name in names for hook in ("pre", "", "post")]
    except (OSError, RecursionError, ValueError, LookupError, TypeError, AttributeError):
        return []  # the package manager cannot run it either
    return [text for text in found if isinstance(text, str)]
