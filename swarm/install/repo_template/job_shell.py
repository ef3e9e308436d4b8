"""Follows a job's shell from step to step, so that each statement can be run by itself."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from swarm.install.repo_template import purposes
from swarm.install.repo_template.jobs import SECRET, UNKNOWN, Step
from swarm.install.repo_template.shell import commands, masked, statements
from swarm.system.secrets import is_named_as_secret

LONGEST_STEP = 21_000  # characters, as on GitHub
LONGEST_STATEMENT = 4000  # and so many for all that sets its shell up
_SETS_STATE = re.compile(
    r"(export|unset|set|shopt|source|\.|ulimit|umask|cd|pushd) |\w+ *\(\) *\{|"
    r"""\w+=("[^"]*"|'[^']*'|\$\(.*\)|\(.*\)|\S*)$"""
)
_FOR_LATER_STEPS = re.compile(r"""\becho ([^\n;>]+?) *>> *"?\$\{?GITHUB_(ENV|PATH)\}?"?""")
# Options that choose a part of the work. A check does all of it.
_PART = re.compile(r" --(shard|splits|shard-id|num-shards|to-ref)[= ]\S+( --group[= ]\d+)?")
# A step may note each failure and exit with it last. A check has to fail by itself.
_NOTES_A_FAILURE = re.compile(r""" *\|\| *\w+=(\w+|"?\$\?"?|\$\(\([^()]*\)\))$""")
_EXITS_WITH_A_VARIABLE = re.compile(r"""exit "?\$\{?\w+(:?-\d)?\}?"?""")
# These only change how CI's log looks, or say where its own machine keeps things.
_OF_NO_USE = re.compile(
    r".*COLOR.*|CI|TERM|.*_NO_PROGRESS|PIP_\w*VERSION\w*|UV_(SYSTEM_)?PYTHON\w*|\w*CACHE_DIR"
)


class Statement(NamedTuple):
    text: str
    folder: str  # from the top of the repository
    env: dict[str, str]
    prelude: tuple[str, ...]  # the statements before it that set its shell up


class JobShell:
    def __init__(self, leave_out: Callable[[str, str], None]) -> None:
        self._leave_out = leave_out
        self._exported: list[str] = []  # what steps have set for all later ones
        self._lacking: set[str] = set()  # variables whose values we do not have

    def statements(self, step: Step) -> Iterator[Statement]:
        if len(step.script) > LONGEST_STEP:
            self._leave_out(step.script, f"it is over {LONGEST_STEP:,} characters")
            return
        env = {
            name: value
            for name, value in step.env.items()
            if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and not _OF_NO_USE.fullmatch(name)
            if SECRET not in value and UNKNOWN not in value and _fits(value)
        }
        folders, prelude = [step.folder], list(self._exported)
        for whole in statements(step.script):
            if not _fits(whole) or not _fits("".join(prelude)):
                self._leave_out(whole, f"it is over {LONGEST_STATEMENT:,} characters, or no text")
                continue
            text, passed_on = _FOR_LATER_STEPS.subn(_as_export, _PART.sub("", whole))
            text = re.sub(r" --from-ref[= ]\S+", " --all-files", text)
            if purposes.only_shows(text) or self._lacks_a_value(text, step):
                continue
            if _EXITS_WITH_A_VARIABLE.fullmatch(text):
                continue
            if text in ("popd", "cd -"):
                folders = folders[:-1] or folders
            elif moved := re.fullmatch(r"""(?:cd|pushd) (["']?)([\w./ @-]+)\1""", text):
                folders.append(posixpath.normpath(posixpath.join(folders[-1], moved[2])))
            elif _only_sets_state(text):
                prelude += [] if re.fullmatch(r"set -[eux]+", text) else [text]
                if passed_on:
                    used = _variables(" ".join(prelude))
                    given = [f"{k}={shlex.quote(v)}" for k, v in env.items() if k in used]
                    self._exported = list(dict.fromkeys(given + prelude))
            else:
                folder = "" if folders[-1] == "." else folders[-1]
                yield _able_to_fail(Statement(text, folder, env, (*prelude,)))

    def _lacks_a_value(self, text: str, step: Step) -> bool:
        """If so it is left out, and what it would have set is lacking too."""
        used = _variables(text)
        values = " ".join((text, *(step.env.get(name, "") for name in used)))
        is_of_ci = any(re.match(r"(GITHUB|RUNNER|CI)_(?!WORKSPACE$)", name) for name in used)
        # GitLab's secrets are variables that its file does not set.
        unset = (name for name in used - set(step.env) if f"{name}=" not in step.script)
        if SECRET in values or any(map(is_named_as_secret, unset)):
            reason = "it needs a secret"
        elif UNKNOWN in values or used & self._lacking or is_of_ci or "::set-output" in text:
            reason = "it needs a value that only CI has"
        elif "$(" in text and _only_sets_state(text):
            own = list(commands(text.replace('"', "")))
            reason = purposes.fault_of("", own, own)
        else:
            reason = ""
        if reason:
            self._lacking.update(
                set(re.findall(r"\b(\w+)=", text)) - {"PATH"} if _only_sets_state(text) else ()
            )
            if not text.startswith(("echo ", "printf ")):
                self._leave_out(text, reason)
        return bool(reason)


def _able_to_fail(statement: Statement) -> Statement:
    """`pytest | tee log` would pass whatever the tests do."""
    text, prelude = statement.text, statement.prelude
    own = list(commands(text))
    if not purposes.gates_of(own):
        return statement
    is_piped = re.search(r"(?<!\|)\|(?!\|)", masked(text)) and purposes.gates_of(own[:1])
    # Behind a pipe, `grep` may be the judge, and `head` cuts its writer short.
    is_judged_later = any(words[0] in ("grep", "head") for words in own)
    if is_piped and not is_judged_later and "pipefail" not in " ".join(prelude):
        prelude = (*prelude, "set -o pipefail")
    return statement._replace(text=_NOTES_A_FAILURE.sub("", text), prelude=prelude)


def _fits(text: str) -> bool:
    return len(text) <= LONGEST_STATEMENT and "\0" not in text


def _variables(text: str) -> set[str]:
    return set(re.findall(r"\$\{?(\w+)", text))


def _as_export(found: re.Match[str]) -> str:
    if found[2] == "ENV":
        return f"export {found[1]}"
    is_absolute = found[1].lstrip("\"'").startswith(("/", "$", "~"))
    return f"export PATH={'' if is_absolute else '$GITHUB_WORKSPACE/'}{found[1]}:$PATH"


def _only_sets_state(text: str) -> bool:
    """So does an `if` that chooses a variable's value."""
    if _SETS_STATE.match(text):
        return True
    programs = {words[0] for words in commands(re.sub(r"\$\([^()]*\)", "", text))}
    return "=" in text and ">" not in text and programs <= {"export", "[", "[[", "test", "echo"}
