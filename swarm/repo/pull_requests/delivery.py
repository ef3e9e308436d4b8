"""Pushes a change and opens its pull request. It may be killed at any step, and tried again."""

import re
from zlib import crc32

from swarm.base.durations import MINUTE
from swarm.base.errors import SwarmError
from swarm.base.text import excerpt
from swarm.core import problems
from swarm.core.problems import Subject
from swarm.core.pull_requests import known_for, request_look
from swarm.forge.client import Client, forge_at, open_forge
from swarm.forge.remote import Remote
from swarm.forge.safe_text import inert, markdown, quotation
from swarm.forge.shapes import BranchQueued, Pull
from swarm.forge.token import forge_of
from swarm.repo.changes import conflict_text
from swarm.repo.destination import Ready
from swarm.repo.pull_requests.commits import next_update
from swarm.repo.pull_requests.outcomes import follow_its_end, follow_its_reopening, show_on_task
from swarm.repo.pull_requests.rehearsed import withhold
from swarm.repo.pull_requests.visits import Visit, pull_requests_lock
from swarm.repo.secret_scan import known_secrets
from swarm.repo.verdicts import needs_checks
from swarm.session import Swarm
from swarm.store.tables.handoffs import Handoff
from swarm.store.tables.pull_requests import PullRequest
from swarm.store.transaction import Tx
from swarm.tasks import cards, changes, landings, lifecycle
from swarm.tasks.findings import findings_of

_QUEUE_IS_ASKED_EVERY = 5 * MINUTE
# An agent's words are quoted and a file's name is indented, so neither can start such a line.
_OPENING, _CLOSING = "<!-- findings -->", "<!-- /findings -->"
_OUR_PART = re.compile(f"^{_OPENING}.*?^{_CLOSING}", re.MULTILINE | re.DOTALL)


def deliver(swarm: Swarm, remote: Remote, task: Handoff, ready: Ready) -> None:
    if swarm.is_rehearsal:
        withhold(swarm, task, ready, *_title_and_body(swarm, task, ready))
        return
    forge = forge_of(swarm.config, task.receiver)
    with pull_requests_lock(swarm), open_forge(swarm.config, forge) as client:
        with swarm.store.write() as tx:
            if changes.waiting_task(tx, task.id) is None:
                return
            row = known_for(tx, task.id) or _begin(tx, task, ready)
        visit = Visit(swarm, client, remote, row)
        pull = visit.find()
        if row.closed_at is not None:  # The task has been retried since.
            with swarm.store.write() as tx:
                if pull and pull.state != "closed":
                    follow_its_reopening(tx, row, pull)
                else:
                    tx.delete(tx.need(PullRequest, row.id))
                    visit, pull = visit._replace(row=_begin(tx, task, ready)), None
        try:
            if pull is None or pull.state == "open":
                pull = _push(visit, task, ready, pull)
        except BranchQueued:
            # Nothing is wrong. If the queue merges it, the newer work gets a pull request too.
            with swarm.store.write() as tx:
                changes.land_later(tx, task.id, _QUEUE_IS_ASKED_EVERY)
        if pull and pull.state != "open":
            follow_its_end(visit, pull)


def _begin(tx: Tx, task: Handoff, ready: Ready) -> PullRequest:
    """The branch's name comes again for a restored task, and for no other pull request."""
    earlier = cards.of(task).get("pull_request")
    mark = crc32(f"{ready.branch.identity} {earlier and earlier['number']}".encode())
    return tx.insert(
        PullRequest,
        task_id=task.id,
        branch=f"{ready.branch.name}-{mark:08x}",
        first_onto=ready.head,
        heard=[],
    )


def _push(visit: Visit, task: Handoff, ready: Ready, pull: Pull | None) -> Pull | None:
    swarm, client, remote, row = visit
    theirs = remote.fetch_work(row.branch)
    update = next_update(ready, (task.work or {}).get("carried"), theirs, client.address())
    base = pull.base if pull else ready.base
    if update.conflicts or base != ready.base:
        moved = f"its pull request now goes to {base}, so see that the work holds there"
        why = conflict_text(update.conflicts) if base == ready.base else moved
        with swarm.store.write() as tx:
            if waiting := changes.waiting_task(tx, task.id):
                changes.note_work(tx, waiting, base=base)
                landings.send_back(tx, waiting, "conflict", swarm.redact(why))
        return None
    if update.commit:
        repository = ready.branch.repository
        if needs_checks(repository.node, task.work or {}, repository.tree_of(update.commit)):
            raise SwarmError(f"someone has just pushed to {row.branch}, so it is checked again")
        remote.push(update.commit, row.branch)
    at = update.commit or theirs
    if pull is None:
        pull = client.open_pull(row.branch, ready.base, *_title_and_body(swarm, task, ready, at))
    elif (pull := client.pull(pull.number)).state != "open":  # it ended just before the push
        return pull
    else:
        found, run = _findings(swarm, task, at), (task.work or {}).get("run")
        _renew_findings(client, pull, found)
        if row.number:
            answers = f"`{task.receiver}` answers, in run {run}, at {at}:"
            visit.say_once(pull, f"{found}\n\n{answers}\n\n{_words(swarm, task)}")
    with swarm.store.write() as tx:
        _note_pushed(tx, row, pull, update.carried)
    return pull


def _title_and_body(
    swarm: Swarm, task: Handoff, ready: Ready, commit: str | None = None
) -> tuple[str, str]:
    title, found = inert(ready.message.partition("\n")[0]), _findings(swarm, task, commit)
    theirs = _introduction(swarm, task) + _words(swarm, task)
    return title, f"{_its_issue(swarm, task)}{_marked(found)}\n\n{theirs}"


def _findings(swarm: Swarm, task: Handoff, commit: str | None) -> str:
    with swarm.store.read() as tx:
        findings = known_secrets(swarm).text("\n".join(findings_of(tx, task, commit)))
    return f"cron-swarm found:\n\n{quotation(excerpt(findings, 4000))}"


def _marked(findings: str) -> str:
    return f"{_OPENING}\n{findings}\n\n{_CLOSING}"


def _renew_findings(client: Client, pull: Pull, findings: str) -> None:
    """The rest of the description stays as people have edited it, and so does one without ours."""
    body = _OUR_PART.sub(lambda _: _marked(findings), pull.body, count=1)
    if body != pull.body:
        client.describe_pull(pull.number, body)


def _words(swarm: Swarm, task: Handoff) -> str:
    return markdown(known_secrets(swarm).text(task.result or ""))


def _its_issue(swarm: Swarm, task: Handoff) -> str:
    """A part must not close it ahead of the others. We close it once its task is done."""
    with swarm.store.read() as tx:
        top = tx.get(Handoff, task.tree) or task
    if (issue := cards.of(top).get("issue")) is None:
        return ""
    its_forge = forge_at(swarm.config, issue["url"], issue["number"])
    is_here = its_forge == forge_of(swarm.config, task.receiver)
    if is_here and top.id == task.id:
        return f"Closes #{issue['number']}.\n\n"
    name = f"#{issue['number']}" if is_here else issue["url"]  # a number would mean another there
    return f"For {name}. That is closed once its last change is merged.\n\n"


def _introduction(swarm: Swarm, task: Handoff) -> str:
    return (
        f"Task {task.id} of the swarm `{swarm.config.name}`. A review or comment by someone with "
        f"write access sends it back to the agent `{task.receiver}`, which wrote:\n\n"
    )


def _note_pushed(tx: Tx, row: PullRequest, pull: Pull, carried: str) -> None:
    task = tx.need(Handoff, row.task_id)
    if row.number != pull.number:
        tx.update(tx.need(PullRequest, row.id), number=pull.number)
        show_on_task(tx, task, pull)
        text = f"Task {task.id} of {task.receiver} has a pull request: {pull.url}"
        problems.report(tx, "pull-request", Subject(task=task.id), text)
    changes.note_work(tx, task, carried=carried)
    if task.waiting_on == changes.MERGE:
        lifecycle.apply(tx, task, "pushed", pull.url)
    else:  # cancelled meanwhile
        request_look(tx, task.id)
