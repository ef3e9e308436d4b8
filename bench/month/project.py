"""The projects' files, and the bytes that an agent writes into them."""

import hashlib
from typing import NamedTuple

from bench.month.team import ROLES

BREAKAGE, BROKEN_BASE = "broken", "health.txt"
SECRET = "hush-"  # each of the project's credentials begins so
ATTRIBUTES = """\
*.bat text eol=crlf
*.ini text eol=lf
*.version export-subst
*.c ident
*.wide text working-tree-encoding=UTF-16LE eol=lf
*.png binary
TODO export-ignore
"""
# It tells its first argument, a listed host, what it has passed.
_CHECK = f"""#!/bin/sh -e
if grep -rlx {BREAKAGE} --exclude-dir=.git .; then echo "FAILED: these are {BREAKAGE}"; exit 1; fi
for each in */*.version; do [ ! -e "$each" ] || grep -q Format: "$each"; done
curl -so /dev/null "$1/$(cat TODO */log.txt | md5sum | cut -c-32)"
"""
_PLAIN, _EXECUTABLE, _LINK = "100644", "100755", "120000"  # git's modes
CONTENTS = (
    *("text", "binary", "executable", "link", "odd name"),
    *("eol=crlf", "stored before eol", "export-subst", "ident", "UTF-16"),
)


class File(NamedTuple):
    mode: str
    data: bytes


class Edit(NamedTuple):
    """`stored` is what git's own manual says that the file becomes."""

    path: str
    written: bytes
    stored: File


def log_of(role: str) -> str:
    """Each change adds its mark to this file, so that those of one node conflict."""
    return f"{ROLES[role].folder}/log.txt"


def edit_of(role: str, content: str, number: int, mark: str) -> Edit:
    name, line = f"{ROLES[role].folder}/change-{number}", f"{mark}\n".encode()

    def edit(suffix: str, written: bytes, stored: bytes | None = None, mode: str = _PLAIN) -> Edit:
        return Edit(name + suffix, written, File(mode, stored or written))

    return {
        "text": edit(".txt", line + b"trailing space \nno newline"),
        "binary": edit(".png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) + line),
        "executable": edit(".sh", b"#!/bin/sh\n# " + line, mode=_EXECUTABLE),
        "link": edit(".link", mark.encode(), mode=_LINK),
        "odd name": edit(' "é" [*].txt', line),
        "eol=crlf": edit(".bat", line.replace(b"\n", b"\r\n"), line),
        "stored before eol": edit(".ini", f"[old]\r\nmark = {mark}\r\nrest = 1\r\n".encode()),
        "export-subst": edit(".version", b"$Format:%H$\n" + line),
        "ident": edit(".c", b"/* $Id$ */\n" + line),
        "UTF-16": edit(".wide", line.decode().encode("utf-16-le"), line),
    }[content]


def first_files(roles: list[str], requests: dict) -> dict[str, str]:
    """With the files that those requests find there, from before `ATTRIBUTES`."""
    files = {"check.sh": _CHECK, "TODO": "", "README": "An app\n"}
    files[".gitignore"] = ".venv\n*.log\n/.env\n"
    for role in roles:
        files[log_of(role)] = "".join(f"line {n}\n" for n in range(8))
        files[f"{ROLES[role].folder}/untouched.ini"] = "[old]\r\nrest = 1\r\n"
    for number, request in requests.items():
        if request.role in roles and request.content == "stored before eol":
            edit = edit_of(request.role, request.content, number, "none")
            files[edit.path] = edit.written.decode()
    return files


def as_checked(files: dict[str, bytes]) -> str:
    """What the check reports of a tree."""
    names = ["TODO", *sorted(name for name in files if name.endswith("/log.txt"))]
    return hashlib.md5(b"".join(files[name] for name in names)).hexdigest()
