"""`pipx install` and `uv tool install`, as the `pip install` that does the same in a worktree."""

import re

from swarm.install.repo_template.shell import masked

_INSTALL = re.compile(r"\b(?:pipx|uv tool) install\b((?:\$\([^()]*\)|[^;&|\n])*)")
_WORD = re.compile(r"(?:\$\([^()]*\)|\S)+")
# Any other option is taken to have a value, since a value mistaken for a package would install
# whatever a stranger has published under that name.
_STANDS_ALONE = re.compile(
    r"-[efnqUv]+|--(no-[\w-]+|force|quiet|verbose|upgrade|reinstall|refresh|editable|offline|"
    r"global|preview|managed-python|native-tls|compile-bytecode|include-deps|"
    r"system-site-packages|fetch-missing-python)"
)
_NAMES_A_PACKAGE = ("--with", "-w", "--with-editable", "--with-executables-from", "--preinstall")
_IN_PIP = {
    "--with-requirements": "-r",
    **dict.fromkeys(("-c", "--constraint", "--constraints"), "-c"),
    **dict.fromkeys(("-i", "--index-url", "--default-index"), "--index-url"),
    **dict.fromkeys(("--index", "--extra-index-url"), "--extra-index-url"),
}


def with_pip(text: str) -> str:
    return _INSTALL.sub(_as_pip, text)


def _as_pip(found: re.Match[str]) -> str:
    given = found[1]
    words = (given[each.start() : each.end()] for each in _WORD.finditer(masked(given)))
    tools: list[str] = []
    sources: list[str] = []
    more: list[str] = []
    for word in words:
        if not word.startswith("-"):
            tools.append(_requirement(word))
        elif not _STANDS_ALONE.fullmatch(word):
            option, _, value = word.partition("=")
            value = value or next(words, "")
            if option == "--from":
                sources.append(value)
            elif option in _NAMES_A_PACKAGE:
                more.append(_requirement(value))
            elif option in _IN_PIP:
                more += [_IN_PIP[option], value]
    return " ".join(("pip install", *(sources or tools), *more)) + " " * given.endswith(" ")


def _requirement(word: str) -> str:
    return re.sub(r"^([^:@]+)@(?=\d)", r"\1==", word.removesuffix("@latest"))
