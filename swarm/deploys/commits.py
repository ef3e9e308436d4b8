"""The commit that a target with a `ref` ships: finding it, reading it, and keeping it from gc."""

from zlib import crc32

from swarm.base.errors import NotFound
from swarm.base.text import one_line, printable, storable
from swarm.config.model import Config
from swarm.deploys.copies import NOTHING, CopiedFile, Version
from swarm.store.tables.approvals import PENDING, Approval, Deploy
from swarm.store.transaction import Tx
from swarm.system.git.command import Git, GitFailed
from swarm.system.paths import repository_top

MOST_LISTED = 100
_LINK, _SUBMODULE, _EXECUTABLE = "120000", "160000", "100755"


def git_of(config: Config) -> Git:
    if top := repository_top(config.root):
        return Git(top)
    raise GitFailed(
        f"a deploy target has a `ref`, but {config.root} is in no repository",
        "the operator must take `ref` off the target, or move the swarm into the repository",
    )


def commit_of(config: Config, ref: str) -> str:
    """A branch comes before a tag of the same name."""
    git = git_of(config)
    if commit := git.commit_at(f"refs/heads/{ref}") or git.commit_at(ref):
        return commit
    raise NotFound(f"{git.top} has no branch or tag {ref}", "the operator must correct `ref`")


def version_at(git: Git, commit: str) -> Version:
    """Read from the objects, so that no .gitattributes can hide a change."""
    files = {}
    for entry in git.names("ls-tree", "-r", "-l", "-z", commit):
        facts, _, path = entry.partition("\t")
        mode, _, blob, size = facts.split()
        digest = f"{mode if mode in (_LINK, _SUBMODULE) else ''}:{blob}"
        files[path] = CopiedFile(path, digest, 0 if size == "-" else int(size), mode == _EXECUTABLE)

    def read(file: CopiedFile) -> bytes:
        mode, _, blob = file.digest.partition(":")
        if mode == _SUBMODULE:
            return f"(a submodule at {blob})\n".encode()
        # Plain `cat-file` would lose its last line ending on the way here.
        content = git("cat-file", "--batch", stdin=blob).partition("\n")[2]
        text = f"(a link to {content})\n" if mode == _LINK else content
        return text.encode(errors="surrogateescape")

    return Version(files, read)


def version_shipped(tx: Tx, approval: Approval) -> Version:
    """The files of a request's commit. It has none once git has cleared the commit away."""
    commit, top = approval.details.get("commit"), repository_top(tx.config.root)
    if commit and top and (git := Git(top)).commit_at(commit):
        return version_at(git, commit)
    return NOTHING


def commits_between(git: Git, live: str | None, commit: str) -> list[str]:
    """Lists them newest first, with `+` for one that ships, and `-` for one that is live and
    would go.
    """
    spans = [("+", f"{live}..{commit}"), ("-", f"{commit}..{live}")] if live else [("+", commit)]
    lines = []
    for sign, span in spans:
        found = git("rev-list", f"-{MOST_LISTED}", "--format=%h %an: %s", span, "--")
        shown = found.split("\n")[1::2]  # each follows a line with its full name
        lines += [f"{sign} {one_line(printable(storable(line)), 200)}" for line in shown]
        if more := int(git("rev-list", "--count", span, "--")) - len(shown):
            lines.append(f"{sign} and {more:,} more")
    return lines


def pin(tx: Tx, commit: str) -> None:
    """Gives it a ref, and drops those that nothing needs. Call it before any request ends."""
    git = git_of(tx.config)
    # A copy of the swarm in a linked worktree shares the refs, and has another store.
    folder = f"refs/cron-swarm/deploys/{crc32(bytes(tx.config.path)):08x}/"
    kept = Deploy.select(Deploy.id).where(Deploy.has_copy)
    needed = tx.all(Approval.select().where(PENDING | Approval.id.in_(kept)))
    commits = {commit, *(each.details.get("commit") for each in needed)}
    pinned = git("for-each-ref", "--format=%(refname)", folder).split()
    orders = [f"delete {ref}\n" for ref in pinned if ref.removeprefix(folder) not in commits]
    git("update-ref", "--stdin", stdin="".join([*orders, f"update {folder}{commit} {commit}\n"]))
