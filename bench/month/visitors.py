"""Those who come to the forge: the issues' authors, two bots, CI, and a maintainer who merges."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bench.month.ledger import NEVER, request_in
from bench.month.project import File
from bench.month.world import World
from tests.support.forges import Hosted

_ROUNDS = 5  # of comments, after which the operator is asked


class Pull(NamedTuple):
    place: str
    forge: Hosted
    number: int
    branch: str
    request: int


class Visitors:
    def __init__(self, world: World) -> None:
        self._world, self._ledger = world, world.ledger
        for name in ("review-bot", "lint-bot"):
            world.gitea.tokens[name] = world.gitea.enrol(name)
        for forge in world.forges.values():  # the other bot has no write access
            forge.api("PUT", "/collaborators/review-bot", permission="write")
        self._stories: dict[int, Iterator[None]] = {}
        self._red_ci: dict[str, int] = defaultdict(int)

    def visit(self) -> None:
        """Each story takes one step."""
        for place, forge in self._world.forges.items():
            self._answer_questions(forge)
            for about in forge.api("GET", "/pulls?state=open"):
                request = int(re.search(r"note (\d+)", about["title"])[1])
                pull = Pull(place, forge, about["number"], about["head"]["ref"], request)
                story = self._stories.setdefault(request, self._story(pull))
                is_told = next(story, "ended") == "ended"
                if is_told and not self._red_ci[place] and place not in self._ledger.red:
                    self._merge(pull)

    def _answer_questions(self, forge: Hosted) -> None:
        questions = self._world.model.questions
        if all(each.until < NEVER for each in questions.values()):
            return
        for issue in forge.api("GET", "/issues?state=open&type=issues"):
            number = request_in(issue["title"])
            if number in questions and questions[number].until == NEVER and issue["comments"]:
                bystanders = self._ledger.say(number, "a bystander's comment", False, NEVER)
                forge.comment(issue["number"], bystanders, by="lint-bot")
                self._world.end_standstill(questions[number])
                answer = self._ledger.say(number, "the author's answer", must_be_read=True)
                forge.comment(issue["number"], answer, by="stranger")
                self._ledger.counts["questions answered by an issue's author"] += 1

    def _merge(self, pull: Pull) -> None:
        """One that conflicts is tried again at the next visit."""
        how = self._world.draw.choice(["squash", "merge"])
        self._world.look()
        if pull.forge.request("POST", f"/pulls/{pull.number}/merge", Do=how).is_success:
            self._ledger.counts["pull requests merged"] += 1

    def _story(self, pull: Pull) -> Iterator[None]:
        """What happens to a pull request before it is merged. It yields until the next visit."""
        story = {
            "bots comment": self._bots_comment,
            "a bot approves": self._bot_approves,
            "a bot nags": self._bot_nags,
            "a person pushes": self._person_pushes,
            "CI fails": self._ci_fails,
            "CI fails on the base too": self._ci_fails_on_the_base,
        }.get(self._ledger.sent[pull.request].request.twist)
        if story:
            yield from self._until(pull, "pull_request")
            yield from story(pull)

    def _until(self, pull: Pull, state: str) -> Iterator[None]:
        while self._world.tasks_of(pull.request)[-1][1] != state:
            yield

    def _until_answered(self, pull: Pull) -> Iterator[None]:
        head = pull.forge.tip(pull.branch)
        while pull.forge.tip(pull.branch) == head:
            yield
        yield from self._until(pull, "pull_request")

    def _comment(self, pull: Pull, allowed_from: float = 0) -> str:
        words = self._ledger.say(pull.request, "a writing bot's review", True, allowed_from)
        pull.forge.review(pull.number, words, "COMMENT", by="review-bot")
        self._ledger.counts["comments by bots"] += 1
        return words

    def _bots_comment(self, pull: Pull) -> Iterator[None]:
        words = self._ledger.say(pull.request, "a strange bot's comment", False, NEVER)
        pull.forge.comment(pull.number, words, by="lint-bot")
        self._ledger.counts["comments by bots"] += 1
        yield from self._nothing_runs(pull, "after a strange bot's comment")
        self._comment(pull)
        yield from self._until_answered(pull)

    def _bot_approves(self, pull: Pull) -> Iterator[None]:
        pull.forge.review(pull.number, "Good. One could say more.", "APPROVE", by="review-bot")
        self._ledger.counts["comments by bots"] += 1
        yield from self._nothing_runs(pull, "after an approval")

    def _bot_nags(self, pull: Pull) -> Iterator[None]:
        for _ in range(_ROUNDS):
            self._comment(pull)
            yield from self._until_answered(pull)
        words = self._comment(pull, allowed_from=NEVER)
        yield from self._until(pull, "blocked")
        self._ledger.words[words].allowed_from = self._world.clock.now()
        self._ledger.counts["tasks blocked after five rounds"] += 1
        task = self._world.tasks_of(pull.request)[-1][0]
        self._world.cli("handoff", "show", task)
        self._world.cli("handoff", "unblock", task, "--text", "Once more; the bot is off now.")
        yield from self._until_answered(pull)

    def _person_pushes(self, pull: Pull) -> Iterator[None]:
        name = f"help-{pull.request}.txt"
        self._world.look()
        self._world.commit_on_forge(pull.place, name, "Help\n", pull.branch)
        self._ledger.added[pull.request][name] = File("100644", b"Help\n")
        self._ledger.counts["commits to a task's branch"] += 1
        self._comment(pull)
        yield from self._until_answered(pull)

    def _ci_fails(self, pull: Pull) -> Iterator[None]:
        words = self._ledger.say(pull.request, "CI's failure", must_be_read=True)
        pull.forge.status(pull.forge.tip(pull.branch), "failure", words)
        yield from self._until_answered(pull)

    def _ci_fails_on_the_base(self, pull: Pull) -> Iterator[None]:
        commits = [pull.forge.tip("main"), pull.forge.tip(pull.branch)]
        for commit in commits:
            pull.forge.status(commit, "failure", "The runner is out of order")
        self._red_ci[pull.place] += 1
        yield from self._nothing_runs(pull, "for a job that fails on the base too")
        self._red_ci[pull.place] -= 1
        for commit in reversed(commits):
            pull.forge.status(commit, "success")

    def _nothing_runs(self, pull: Pull, why: str) -> Iterator[None]:
        standstill = self._world.begin_standstill(why, request=pull.request, but_for_conflicts=True)
        yield
        self._world.end_standstill(standstill)
