"""Reads the files that a caller names, before the operation's transaction begins."""

import io
from functools import partial
from pathlib import Path
from typing import Any

from swarm.base.errors import BadInput, SwarmError, TooLarge
from swarm.base.limits import format_size
from swarm.base.text import quoted
from swarm.ops.operation import Operation
from swarm.ops.uploads import UPLOAD_BYTES, Upload, is_url, read_upload
from swarm.session import Caller
from swarm.system.files import open_for_node
from swarm.tasks.results import note_unreadable

MOST_FILES = 50
LONGEST_URL = 2000
MOST_BYTES = 4 * UPLOAD_BYTES  # of one call


def with_files_read(
    caller: Caller, operation: Operation, arguments: dict[str, Any], cwd: Path | None
) -> dict[str, Any]:
    """Each `file` argument becomes a list of URLs and of `Upload`s."""
    names = [p.argument for p in operation.parameters if p.about.file and p.argument in arguments]
    try:
        return arguments | {name: _read_all(caller, arguments[name], cwd) for name in names}
    except SwarmError as error:
        if operation.name == "handoff done" and caller.actor.run_id:
            with caller.swarm.store.write(caller.actor) as tx:
                note_unreadable(tx, str(error))
        raise


def _read_all(caller: Caller, given: list[str | Upload], cwd: Path | None) -> list[str | Upload]:
    if len(given) > MOST_FILES:
        raise TooLarge(f"that is over the limit of {MOST_FILES} files", "put them in an archive")
    read: list[str | Upload] = []
    size = 0
    for each in given:
        if isinstance(each, str) and is_url(each):
            read.append(_checked_url(each))
            continue
        upload = _read(caller, each, cwd) if isinstance(each, str) else each
        caller.swarm.redactor.check_file(io.BytesIO(upload.content), upload.name)
        if (size := size + len(upload.content)) > MOST_BYTES:
            raise TooLarge(
                f"the files are over the limit of {format_size(MOST_BYTES)} together",
                "put the largest somewhere else, and give its URL",
            )
        read.append(upload)
    return read


def _read(caller: Caller, named: str, cwd: Path | None) -> Upload:
    config = caller.swarm.config
    path = (cwd or config.root) / named
    if caller.actor.is_node:
        node = config.node(caller.actor.name)
        return read_upload(path, partial(open_for_node, config, node, run_id=caller.actor.run_id))
    return read_upload(path)


def _checked_url(url: str) -> str:
    if len(url) > LONGEST_URL or " " in url or not url.isprintable() or url.endswith("://"):
        raise BadInput(f"{quoted(url)} is not a URL", "give one such as https://example.com/page")
    return url
