"""The forge's token, and what to say when it does not serve."""

from swarm.base.errors import SwarmError
from swarm.config.model import Config, Forge
from swarm.forge.shapes import ForgeError
from swarm.system.secrets import reveal

BAD_TOKEN = "see that forge.token has not expired, and may push and open pull requests there"
TRIED_AGAIN = "nothing is lost, and it is tried again"


def find_forge(config: Config, name: str) -> Forge | None:
    """The one that covers a node. A node that has left the tree has the top-level one."""
    node = config.nodes.get(name) or config.nodes.get(config.renames.get(name, ""))
    return node.forge if node else config.forge


def forge_of(config: Config, name: str) -> Forge:
    if forge := find_forge(config, name):
        return forge
    raise ForgeError(
        f"{config.path.name} names no forge for {name}", "add `forge:`, with url and token"
    )


def token_of(config: Config, forge: Forge) -> str:
    try:
        token = reveal(forge.token, config.root).strip()
    except SwarmError as error:
        raise ForgeError(f"forge.token: {error.message}", error.hint) from None
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise ForgeError("forge.token is not one word", "it should hold the token and nothing else")
    return token
