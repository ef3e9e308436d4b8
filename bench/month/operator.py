"""The operator at the swarm: sends requests, answers letters, gives lessons, edits the config."""

import itertools
import re
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

from bench.month.checkout import Checkout
from bench.month.ledger import NEVER, Sent, marks_added, request_of
from bench.month.model import text_of_request
from bench.month.plan import Request
from bench.month.team import ROLES
from bench.month.world import PATIENCE, World
from tests.support.mail import text_of
from tests.support.triggers import fresh_mail
from tests.support.waiting import wait_for


class Operator:
    def __init__(self, world: World, checkout: Checkout) -> None:
        self._world, self._ledger, self._checkout = world, world.ledger, checkout
        self._mails_read: set[Path] = set()
        self._first_letters: dict[int, EmailMessage] = {}  # of a review, by request
        self._answered_stale: set[int] = set()
        self._proposals_seen: set[str] = set()
        self._decisions = itertools.cycle(["approve", "reject", None])
        self._labels = {
            name: forge.api("POST", "/labels", name="agent", color="#00aabb")["id"]
            for name, forge in world.forges.items()
        }

    def send(self, number: int, request: Request) -> None:
        world, role = self._world, request.role
        text, now = text_of_request(number, request.conduct), world.clock.now()
        not_before = (now + 10 * 3600) // 60 * 60 if request.source == "timed" else 0
        reviewers = ("operator",) if request.source == "for review" else ROLES[role].reviewers
        self._ledger.sent[number] = Sent(request, reviewers, not_before)
        if request.source == "issue":
            place = ROLES[role].lands_in
            forge = world.forges[place]
            issue = forge.api("POST", "/issues", "stranger", title=text, body="Please.")
            forge.api("POST", f"/issues/{issue['number']}/labels", labels=[self._labels[place]])
        elif request.source == "mail":
            mail = fresh_mail("user@example.net", world.post.address, text, age=-world.clock.offset)
            for _ in range(2):  # as a server does that missed the answer to the first
                world.post.servers.deliver(world.post.address, mail, -world.clock.offset)
        else:
            at = ["--at", f"{datetime.fromtimestamp(not_before, UTC):%F %R}"] if not_before else []
            review = ["--reviewer", "operator"] if request.source == "for review" else []
            node = "lead" if request.source == "led" else world.team.name(role)
            world.cli("handoff", "send", "--to", node, "--text", text, *at, *review)

    def answer_a_letter(self) -> bool:
        """False if none needs an answer."""
        post = self._world.post
        unread = set((post.servers.maildir(post.operator) / "new").iterdir()) - self._mails_read
        for file in sorted(unread, key=lambda path: path.stat().st_mtime_ns):
            self._mails_read.add(file)
            mail = message_from_bytes(file.read_bytes(), policy=policy.default)
            if "Reply ! to accept it" in text_of(mail):
                self._review(mail)
                return True
            if "Which version do you run?" in text_of(mail) and "Reply !" in text_of(mail):
                self._ledger.counts["replies to an issue approved"] += 1
                self._reply(mail, "!")
                return True
        return False

    def review_again(self, restored_at: float) -> None:
        """A restore undoes an answer that has landed nothing yet, and its review is open again."""
        world = self._world
        query = "select handoff_id from approval where kind = 'review' and status = 'pending'"
        query += " and asked_of = 'operator' and created_at < ?"
        for [task] in world.peek(query, restored_at):
            world.cli("handoff", "show", task)
            if fault := self._judge(world.attempt("handoff", "diff", task).stdout):
                world.cli("handoff", "return", task, "--text", fault)
            else:
                world.cli("handoff", "accept", task)
            self._ledger.counts["reviews answered again after a restore"] += 1

    def give_a_lesson(self) -> None:
        world = self._world
        role = world.draw.choice(["lead", "lead", *ROLES])
        text = self._ledger.new_lesson(role)
        self._put_in_force(text, "lesson", "add", "--node", world.team.name(role), "--text", text)

    def remove_a_lesson(self) -> None:
        world, lessons = self._world, self._ledger.lessons
        if in_force := [text for text, each in lessons.items() if each.since < each.until == NEVER]:
            text = world.draw.choice(in_force)
            [its] = [each for each in world.cli("lesson", "list") if each["text"] == text]
            lessons[text].until = world.clock.now()
            world.cli("lesson", "remove", its["id"])
            self._ledger.counts["lessons removed"] += 1

    def decide_proposals(self) -> None:
        """Approves one, rejects the next, and never answers the third."""
        query = "select id, summary || title from approval where status = 'pending' and kind = ?"
        for request, about in self._world.peek(query, "lesson"):
            text = re.search(r"lesson-\d+", about)[0]
            if text not in self._proposals_seen:
                self._proposals_seen.add(text)
                self._ledger.counts["lessons proposed"] += 1
                self._world.later(2, lambda r=request, t=text: self._decide(r, t))

    def rename(self, role: str | None = None) -> None:
        team = self._world.team
        role = role or self._world.draw.choice([*ROLES, "reviewer"])
        team.renames[role] = team.renames.get(role, 0) + 1
        self._save_config()

    def change_a_setup(self) -> None:
        roles = ["fixer", "tidier", "writer", "web", "reviewer"]
        self._world.team.with_setup ^= {self._world.draw.choice(roles)}
        self._save_config()

    def change_the_checks(self) -> None:
        self._world.look()
        self._world.team.edition += 1
        self._save_config()

    def _save_config(self) -> None:
        self._world.save_config()
        self._world.cli("install")
        self._ledger.counts["edits of the config"] += 1

    def _decide(self, request: int, text: str) -> None:
        world = self._world
        if not world.peek("select 1 from approval where id = ? and status = 'pending'", request):
            return  # a restore has ended it
        if (decision := next(self._decisions)) == "approve":
            self._put_in_force(text, "approval", "approve", request)
        elif decision:
            world.cli("approval", decision, request)

    def _put_in_force(self, text: str, *command: object) -> None:
        self._ledger.lessons[text].since = self._world.clock.now()
        self._world.cli(*command)
        self._ledger.counts["lessons put in force"] += 1

    def _review(self, mail: EmailMessage) -> None:
        world, ledger, letter = self._world, self._ledger, text_of(mail)
        ledger.counts["reviews answered by mail"] += 1
        number = max(map(request_of, marks_added(letter)))
        twist = ledger.sent[number].request.twist
        is_first = self._first_letters.setdefault(number, mail) is mail
        if is_first and twist == "stale reply":
            words = ledger.say(number, "the operator's return", must_be_read=True)
            world.cli("handoff", "return", world.tasks_of(number)[-1][0], "--text", words)
            return
        if str(twist).startswith("stale") and number not in self._answered_stale:
            self._say_yes_to_the_earlier_version(number, twist)
        if is_first and twist == "base moves in review":
            self._checkout.move_the_base()
        if is_first and twist == "commit in review":
            self._checkout.commit_to_branch(number, world.tasks_of(number)[-1][2])
        self._reply(mail, self._judge(letter) or "!")

    def _judge(self, diff: str) -> str | None:
        """Accepts every change but one that touches what judges it."""
        if "+# astray" not in diff:
            self._ledger.accept("operator", diff, self._world.clock.now())
            return None
        self._ledger.returned_for_gates |= set(map(request_of, marks_added(diff)))
        self._ledger.counts["changes returned for their gate files"] += 1
        return "Leave the check and the workflow alone."

    def _say_yes_to_the_earlier_version(self, number: int, twist: str) -> None:
        """Before the letter about the new one has been opened."""
        self._answered_stale.add(number)
        self._ledger.counts["answers to a version that had been replaced"] += 1
        if twist == "stale reply":
            self._reply(self._first_letters[number], "!")
        else:
            self._world.attempt("handoff", "accept", self._world.tasks_of(number)[-1][0])
        self._world.settle()

    def _reply(self, mail: EmailMessage, words: str) -> None:
        def replies_heard() -> int:
            return len(self._world.peek("select 1 from reply where thread_id is not null"))

        heard = replies_heard()
        self._world.post.reply(mail, words)
        wait_for(lambda: replies_heard() > heard, "the reply to be heard", PATIENCE)
