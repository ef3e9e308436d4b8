"""Commands, split into words before any value is filled in."""

import re
import shlex
from typing import Any

from swarm.base.errors import BadInput
from swarm.base.text import quoted
from swarm.config.model import Command

PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_LONGEST = 128 * 1024  # what Linux allows one argument
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
# Not `a|b`, `a&b`, `a;b`, `>=1` or `*.py`: programs take those in patterns, URLs and versions.
_SHELL_SYNTAX = (
    r"&&|\|\||(?<!\S)(?:[0-9&]?>(?!=)[>&0-9]*|<<+|<(?!=|\S*>)|\|&?|#(?!\S))|[;|&](?!\S)|"
    r"`|\$(?:\(|\{?[A-Za-z_]\w*\}?)"
)
# A line goes on with the one above it if it is indented or starts with an option.
_NEXT_COMMAND = r"\S\s*\n(?=[^\s-])"
_HOW = "move it to a script, or write [sh, -c, '…']; if it is meant as text, put it in quotes"
_INTERPRETER = r"(?:ba|da|z|k)?sh|python[0-9.]*|node|ruby|perl|php|lua(?:jit)?|deno|bun"
# Programs that run the rest of the command, with the options of theirs that are understood.
_WRAPPER = (
    r"env(?: -i| -u \S+| \w+=\S*)*|(?:sudo|doas)(?: -[nEH]| -[ug] \S+| \w+=\S*)*|nohup|"
    r"nice(?: -n \S+)?|timeout \d\S*|flock(?: -n| -w \S+)* \S+|(?:uv|poetry|pdm|pipenv) run"
)


def split_command(value: Any) -> Command:
    words = _split(value) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise BadInput("this is not a command", "write a string, or a list of words in quotes")
    if not words or not words[0] or words[0].startswith("-"):
        raise BadInput("the command names no program", "start it with one: python3 script.py")
    if any("\0" in word or len(word) > _LONGEST for word in words):
        raise BadInput("a word of the command is too long or holds a NUL", "move it to a script")
    return tuple(str(word) for word in words)


def split_arguments(value: Any) -> Command:
    """Arguments alone. No line of them can be mistaken for a second command."""
    words = ["x", *value] if isinstance(value, list) else _split(f"x {value}", is_command=False)
    return split_command(words)[1:]


def script_positions(command: Command) -> list[int]:
    """Which words name a file that is run: `deploy/ship.sh`, or `ship.py` after `python3`."""
    positions = [0] if "/" in command[0] else []
    program = command[0].rpartition("/")[2]
    if re.fullmatch(_INTERPRETER, program):
        return positions + _interpreted(program, command)
    if wrapped := wrapped_command(command):
        start = len(command) - len(wrapped)
        inner = [0] if wrapped[0].endswith(".py") else script_positions(wrapped)
        # What is named in full may be for root alone to read.
        positions += [start + at for at in inner if not command[start + at].startswith("/")]
    return positions


def wrapped_command(command: Command) -> Command:
    """What `env`, `sudo` or the like goes on to run. Empty for any other program."""
    words = (command[0].rpartition("/")[2], *command[1:])
    line = " ".join(re.sub(r"\s", "_", word) for word in words)
    wrapper = re.match(rf"(?:{_WRAPPER}) (?=[^-\s])", line)
    return command[wrapper[0].count(" ") :] if wrapper else ()


def _interpreted(program: str, command: Command) -> list[int]:
    is_shell = program.endswith("sh")
    inline = "-[a-zA-Z]*[cs]" if is_shell else "-[a-zA-Z]*[cemprE]|--eval|-"
    for index, word in enumerate(command[1:], 1):
        if re.fullmatch(inline, word):
            break
        # Any other bare word may be an option's value, or a subcommand.
        if is_shell:
            is_certain = not re.fullmatch(r"[-+][a-zA-Z]*[oO]", command[index - 1])
        else:
            is_certain = index == 1 and program not in ("deno", "bun")
        if not word.startswith(("-", "+")) and (is_certain or "." in word or "/" in word):
            return [index]
    return []


def _split(text: str, *, is_command: bool = True) -> list[str]:
    if len(text) > _LONGEST or "\0" in text:
        return [text]
    placeholders = iter([found[0] for found in PLACEHOLDER.finditer(text)])
    masked = PLACEHOLDER.sub("\0", text)
    masked = re.sub(
        _QUOTED, lambda found: "" if found[0] == "\\\n" else found[0], masked, flags=re.DOTALL
    )
    try:
        words = shlex.split(masked)
    except ValueError:
        raise BadInput(
            f"{quoted(text)} has an unclosed quote", "close it, or write a list of words"
        ) from None
    bare = re.sub(_QUOTED, lambda found: "_" * len(found[0]), masked, flags=re.DOTALL)
    if syntax := re.search(_SHELL_SYNTAX, bare):
        raise BadInput(f"no shell runs a command, so {syntax[0]} would be a plain argument", _HOW)
    if is_command and (above := re.search(_NEXT_COMMAND, bare)):
        line = masked[above.end() :].partition("\n")[0].replace("\0", "{{ … }}")
        raise BadInput(
            f"no shell runs a command, so the line {quoted(line)} would be plain arguments",
            "move the lines to a script, or write [sh, -ec, '…']; checks and setup take a list; "
            "a line that goes on with one command is indented, or follows a \\",
        )
    if re.match(r"\s*\w+=", bare):
        raise BadInput("no shell runs a command, so it cannot set a variable", "put env in front")
    return [re.sub("\0", lambda _: next(placeholders), word) for word in words]
