"""A CI file as maps, lists and text."""

from swarm.base.errors import BadInput, SwarmError
from swarm.base.nested import Table, table
from swarm.config.document import read_document
from swarm.config.faults import Findings
from swarm.install.repo_template.project import Project

LARGEST_KIB = 256


def document(project: Project, name: str) -> Table:
    """Raises BadInput, whose message names the file."""
    if project.size(name) > LARGEST_KIB * 1024:
        raise BadInput(f"{name} is over {LARGEST_KIB} KiB")
    source = project.text(name).encode(errors="surrogateescape")
    try:
        found = table(read_document(source, Findings(name)))
    except SwarmError:
        raise BadInput(f"{name} cannot be read as YAML") from None
    if not found:
        raise BadInput(f"{name} cannot be read as a map of settings")
    return found
