"""Whether a change's tests prove it: they must fail on the base without the rest of it."""

from swarm.config.check_purposes import Gate, gates_named, telling_words
from swarm.config.model import Command
from swarm.repo.changed_tests import tree_with_only_tests
from swarm.repo.destination import Destination
from swarm.runner.fresh_checkouts import all_faults
from swarm.runner.run_place import RunPlace


def fails_without_change(
    place: RunPlace, destination: Destination, commit: str, base: str, onto: str
) -> bool | None:
    """Call it once `commit` has passed the checks. None if the trial shows neither.

    A failure counts only if it is that of a check which runs tests, and which the base passes.
    """
    repository, gates = destination.repository, {c: _gates_of(c) for c in place.node.checks}
    named = {check for check in gates if "tests" in gates[check]}
    unnamed = {check for check in gates if not gates[check]}
    only_test = {check for check in named if len(gates[check]) == 1} if named else unnamed
    if not (place.node.tests and (named or unnamed)):
        return None
    if (tree := tree_with_only_tests(repository, onto, commit)) is None:
        return None

    def failing_on(what: str, tried: str) -> set[Command | None]:
        place.log.note(f"trying the checks on {what}")
        return {each.check for each in all_faults(place, destination, tried, base, onto)}

    with_tests = repository.commit_tree(tree, [onto], "Only the tests of the change")
    failing = failing_on(f"{base} with only the change's tests", with_tests)
    if failing.isdisjoint({None, *named, *unnamed}):  # None stands for `setup`
        return False
    if not (suspects := only_test & failing):
        return None
    failing_anyway = failing_on(f"{base} alone", onto)
    return True if None not in failing_anyway and suspects - failing_anyway else None


def _gates_of(check: Command) -> frozenset[Gate]:
    """A shell's script is one argument, and its words count too."""
    return gates_named(" ".join(telling_words(" ".join(check).split())))
