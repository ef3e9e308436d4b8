"""What the operator's reply, by mail or Telegram, does to the question that it answers."""

from swarm.base.errors import BadInput
from swarm.base.letters import YES, Said
from swarm.base.text import listing
from swarm.core import approvals
from swarm.core.messages import notify
from swarm.questions.answers import answer, close_if_stale
from swarm.questions.batch_answers import HOW, Answer, read_answers
from swarm.questions.kinds import kind_named
from swarm.session import Swarm
from swarm.store.tables.approvals import Approval, Decision
from swarm.store.tables.threads import Thread
from swarm.store.transaction import Tx
from swarm.tasks.batches import STATUS_OF

_IN_A_BATCH = {
    "pending": "still waiting",
    "superseded": "sent back for a tweak",
}


def reply_in_thread(swarm: Swarm, tx: Tx, thread: Thread, said: Said) -> str | None:
    """Returns what the operator is told, or None if news is sure to follow."""
    asked = approvals.asked_in(tx, thread)
    if not asked:
        return "Nothing was done: what that message asked is no longer open."
    if thread.kind in ("proposal", "lesson"):
        return _reply_to_batch(swarm, tx, asked, said)
    return reply_to(swarm, tx, asked[0], said)


def reply_to(swarm: Swarm, tx: Tx, question: Approval, said: Said) -> str | None:
    kind = kind_named(question.kind)
    if close_if_stale(swarm, tx, question, said.channel, is_a_yes=said.verdict == "yes"):
        told = f"Nothing ran: {question.reason}. Answer that message."
    elif question.status != "pending":
        late = kind.late_reply(tx, question, said)
        if late is None:
            return None
        told = late
    elif decision := _decision(question, said):
        answer(tx, question, *decision, said.channel)
        return kind.outcome(swarm, tx, question, said)
    else:
        told = f"{_still_waits(question)}\n\n{kind.how_to_reply}"
    return "\n\n".join(filter(None, (told, _pass_on(tx, question, said))))


def for_an_agent(said: Said) -> str:
    """Gives the reply as it was typed, with what a bare yes means."""
    if said.verdict == "yes":
        return f"{said.typed}\n\n({YES} is how the operator says yes.)"
    return said.typed


def _decision(question: Approval, said: Said) -> tuple[Decision, str] | None:
    words_mean = kind_named(question.kind).words_mean
    if said.verdict == "yes":
        return "approved", for_an_agent(said) if words_mean == "approved" else said.words
    if words_mean:
        return None if said.is_thanks or not said.typed else (words_mean, said.typed)
    return ("rejected", said.words) if said.verdict == "no" else None


def _still_waits(question: Approval) -> str:
    if approvals.is_request(question):
        return (
            f"That was neither a yes nor a no, so nothing ran, and request {question.id} "
            "still waits."
        )
    state = "in review" if question.kind == "review" else "blocked"
    return f"Task {question.handoff_id} is still {state}."


def _pass_on(tx: Tx, question: Approval, said: Said) -> str | None:
    """Words that have decided nothing still reach the node that made the request."""
    has_reader = approvals.is_request(question) and kind_named(question.kind).is_from_node
    if not (has_reader and question.node in tx.config.nodes) or not said.words or said.is_thanks:
        return None
    about = f"request {question.id} ({question.title}), which is {question.status}"
    notify(tx, question.node, f"The operator writes about {about}:\n\n{said.words}")
    return f"Your words have gone to {question.node}."


def _reply_to_batch(swarm: Swarm, tx: Tx, batch: list[Approval], said: Said) -> str:
    """A `!` or a `no` in front stands for every proposal that no line names."""
    ids = [each.id for each in batch]
    answers, for_the_rest = _read_batch(said)
    if unknown := [str(each) for each in answers if each not in ids]:
        raise BadInput(
            f"this batch has no proposal {listing(unknown)}", f"it has {listing(map(str, ids))}"
        )
    if for_the_rest:
        answers = dict.fromkeys(ids, for_the_rest) | answers
    if not answers:
        raise BadInput("your reply has no answer in it", HOW)
    lines = []
    for question in batch:
        given = answers.get(question.id)
        is_a_yes = given is not None and given.verdict == "approve"
        close_if_stale(swarm, tx, question, said.channel, is_a_yes=is_a_yes)
        already = "" if question.status == "pending" else "already "
        if given and not already:
            answer(tx, question, STATUS_OF[given.verdict], given.words, said.channel)
        is_shelved = (question.kind, question.status) == ("proposal", "rejected")
        state = "shelved" if is_shelved else _IN_A_BATCH.get(question.status, question.status)
        lines.append(f"{question.id}. {question.title}: {already}{state}")
    return "\n".join(lines)


def _read_batch(said: Said) -> tuple[dict[int, Answer], Answer | None]:
    first_line, _, below = said.typed.partition("\n")
    if said.verdict == "words" or read_answers(first_line):  # `no: 7` is about one
        return read_answers(said.typed), None
    answers = read_answers(below)
    if said.verdict == "yes":
        return answers, Answer("approve", "" if answers else said.words)
    return answers, Answer("shelf", first_line if answers else said.words)
