"""A branch's newest commit and its statuses, which one request tells."""

import hashlib
from typing import NamedTuple
from urllib.parse import quote

from swarm.config.model import Forge
from swarm.forge.api import Api
from swarm.forge.shapes import ForgeError


class Head(NamedTuple):
    commit: str
    stamp: str  # changes with the commit and with its statuses, but not with GitHub's check runs


def head_of(api: Api, forge: Forge, branch: str) -> Head:
    try:
        found = api.get(f"/commits/{quote(branch, safe='')}/status")
        # Some versions of Gitea name no commit that has no status.
        commit = found["sha"] or api.get(f"/branches/{quote(branch)}")["commit"]["id"]
    except ForgeError as error:
        if error.status not in (400, 404, 422):
            raise
        api.get("")  # raises if it is the repository that is missing
        raise ForgeError(
            f"{forge.url} has no branch {branch}", "correct the trigger's `ci`, or push that"
        ) from None
    said = (found["state"], sorted(each["id"] for each in found["statuses"] or ()))
    return Head(commit, hashlib.sha256(f"{commit} {said}".encode()).hexdigest()[:16])
