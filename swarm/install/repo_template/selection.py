"""Which of the jobs to take, so that each gate is run once."""

import re
from collections.abc import Iterable
from dataclasses import replace

from swarm.install.repo_template.jobs import Omission, Variants
from swarm.install.repo_template.lines import NO_GATES, Reading, read_job
from swarm.install.repo_template.project import Project

_USUAL = ("test", "tests", "ci", "build")
_MEASURES = re.compile(r"\b(bench\w*|perf|performance|codspeed|\w*fuzz\w*)\b")
# Such a job runs the same tests under other conditions, which would spoil the one checkout.
_SIDE_JOB = re.compile(
    r"\b(min|minimum|minimal|lowest|oldest|legacy|nightly|latest|canary|next|pre|prerelease|"
    r"upstream|downstream|ecosystem|compat\w*|pypy\w*|pyodide|wasm|conda|bun|deno|e2e|browsers?|"
    r"cov|coverage|codecov|examples?|published|wheels?|sdist|release|publish|smoke|musl|alpine|"
    r"emscripten|freethread\w*|alternative|redistribut\w*)\b"
)


def select(
    jobs: Iterable[Variants], project: Project, within: str
) -> tuple[list[Reading], list[Omission]]:
    chosen: list[Reading] = []
    left_out: list[Omission] = []
    for variants in sorted(jobs, key=lambda each: (_is_side_job(each), -_usual_words(each))):
        if _MEASURES.search(_name(variants)):
            left_out.append(Omission("the job", variants[0].source, NO_GATES))
            continue
        readings = [read_job(job, project, within) for job in variants]
        useful = _useful(readings)
        runnable = [each for each in readings if not each.job.fault] or readings
        if not useful:
            left_out += runnable[0].left_out
        for reading in useful:
            known = {line.identity for each in chosen for line in each.checks}
            gates = {gate for each in chosen for gate in each.gates}
            if _is_side_job(variants) and (
                "tests" in gates & reading.gates or reading.gates <= gates
            ):
                reason = "it runs the tests again, under other conditions"
            elif all(line.identity in known for line in reading.checks if line.gates):
                reason = "another job runs the same"
            else:
                chosen.append(reading)
                left_out += reading.left_out
                continue
            left_out.append(Omission("the job", reading.job.source, reason))
    return chosen, list(dict.fromkeys(left_out))


def _useful(readings: list[Reading]) -> list[Reading]:
    """The nearest entry of a matrix, and those that add another gate or another package."""
    useful: list[Reading] = []
    covered: set[tuple[object, ...]] = set()
    for reading in readings:
        new = {
            line.text: kinds
            for line in reading.checks
            if (kinds := {(gate, line.folder, reading.job.parts) for gate in line.gates} - covered)
        }
        if new:
            checks = [line for line in reading.checks if line.text in new or not line.gates]
            useful.append(replace(reading, checks=checks))
            covered.update(*new.values())
    return useful


def _is_side_job(variants: Variants) -> bool:
    return bool(_SIDE_JOB.search(_name(variants)))


def _usual_words(variants: Variants) -> int:
    """Of two jobs that run the same, the one with the plainest names is likelier the main one."""
    return sum(word.strip() in _USUAL for word in re.split(r"\.ya?ml:", _name(variants)))


def _name(variants: Variants) -> str:
    """Those of its file and of the job."""
    name = variants[0].source.rpartition("/")[2].lower()
    return name.replace("pre-commit", "").replace("_", "-")
