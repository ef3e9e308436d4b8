"""Work that starts from the forge's copy of the base, and ends in a pull request."""

from contextlib import AbstractContextManager
from pathlib import Path

from swarm.base.text import listing, storable
from swarm.config.model import Config, Node
from swarm.core.pull_requests import followed_for
from swarm.forge.ownership import refuse_another_repository
from swarm.forge.remote import Remote, copy_of_the_forge
from swarm.forge.token import forge_of
from swarm.repo.branches import Branch, is_a_tasks
from swarm.repo.destination import Destination, Ready
from swarm.repo.endings import send_back
from swarm.repo.large_files import large_files
from swarm.repo.outages import Doing, noting_outage
from swarm.repo.pull_requests.commits import next_update, take_in
from swarm.repo.pull_requests.delivery import deliver
from swarm.session import Swarm
from swarm.store.shapes.work import Work
from swarm.store.tables.handoffs import Handoff
from swarm.system.git.command import Git, GitFailed
from swarm.system.git.repository import Repository


class ToTheForge(Destination):
    shows_checkout = False

    def __init__(self, config: Config, node: Node, top: Path) -> None:
        self._forge = forge = forge_of(config, node.name)
        if forge.top is None:
            refuse_another_repository(config, node, top)
        store = copy_of_the_forge(config, forge)
        super().__init__(Repository(config, node, top, store, f"{forge.url}.git"))
        self._remote = Remote(config, forge)

    def reaching(
        self, swarm: Swarm, doing: Doing, task_id: int | None = None
    ) -> AbstractContextManager[None]:
        return noting_outage(swarm, doing, task_id, self._forge)

    def has_branch(self, name: str) -> bool:
        return self._remote.fetch_base(name) is not None

    def default_base(self) -> str:
        """The branch that is checked out, if the forge has it."""
        ref = "" if self._forge.top else Git(self.repository.top).head_ref()
        name = ref.removeprefix("refs/heads/")
        if name and not is_a_tasks(name) and self.has_branch(name):
            return name
        return self._remote.default_branch() or "main"

    def head(self, base: str) -> str:
        if head := self._remote.fetch_base(base):
            return head
        raise GitFailed(
            f"the base {base} is not a branch on the forge",
            f"push it there, or give {self.repository.node.name} another `base`",
        )

    def catch_up(self, swarm: Swarm, task: Handoff, work: Work, base: str, head: str) -> str | None:
        if theirs := self._fetch_work(swarm, task):
            take_in(Branch.of(self.repository, task), base, head, work.get("carried"), theirs)
        return theirs or work.get("carried")

    def outcome(self, swarm: Swarm, task: Handoff, ready: Ready) -> str:
        """It holds what people have pushed to the pull request since the run began."""
        theirs = self._fetch_work(swarm, task)
        update = next_update(ready, (task.work or {}).get("carried"), theirs)
        return self.repository.tree_of(update.commit) if update.commit else ready.tree

    def deliver(self, swarm: Swarm, task: Handoff, ready: Ready) -> None:
        if names := [name for name, _ in large_files(self.repository, ready.head, ready.tree)]:
            why = f"Git LFS files cannot be pushed, so put back: {listing(map(storable, names))}"
            send_back(swarm, task.id, "change_refused", why)
        else:
            deliver(swarm, self._remote, task, ready)

    def _fetch_work(self, swarm: Swarm, task: Handoff) -> str | None:
        with swarm.store.read() as tx:
            followed = followed_for(tx, task.id)
        return self._remote.fetch_work(followed.branch) if followed else None
