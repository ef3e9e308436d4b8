"""Results in lines that read the same on a terminal, in a mail and in a briefing."""

from swarm.base.durations import format_duration
from swarm.base.text import count_of, listing
from swarm.health.results import Results, TaskResult, dearest_first
from swarm.health.spend import Spend, price_text

_RUNS_NAMED = 3
_SPENDING = "Where it went"
_FRUITLESS = "Paid runs with no task that sent, set and committed nothing"


def headline(found: Results) -> str:
    done = sum(task["status"] == "done" for task in found["results"])
    undone = len(found["results"]) - done
    return f"{count_of(done, 'task')} done" + (f", {undone} not" if undone else "") + "."


def sections(found: Results, most: int) -> dict[str, list[str]]:
    """Finished work, failures, then the rest. Each list is cut to `most` lines, and says so."""
    done = [task for task in found["results"] if task["status"] == "done"]
    undone = [task for task in found["results"] if task["status"] != "done"]
    fruitless = [
        f"{each['node']}: {spend_text(each)} (latest: "
        f"{', '.join(f'run {n}' for n in each['ids'][: -_RUNS_NAMED - 1 : -1])})"
        for each in found["changed_nothing"]
    ]
    titled = {
        "Done": _task_lines(done, most),
        "Not done": _task_lines(undone, most),
        _SPENDING: _spending_lines(found),
        _FRUITLESS: cut(fruitless, most),
    }
    return {title: lines for title, lines in titled.items() if lines}


def in_brief(found: Results) -> list[str]:
    """Words the results for a briefing, where each line is paid for."""
    lines = [f"{headline(found)} {spend_text(found['total'])}."]
    for title, listed in sections(found, 3).items():
        if title == _SPENDING and len(listed) == 1:  # it would only repeat the total
            continue
        lines += [f"{title}:", *(f"- {line}" for line in listed)]
    return lines


def cut(lines: list[str], most: int) -> list[str]:
    return lines[:most] + ([f"and {len(lines) - most:,} more"] if len(lines) > most else [])


def spend_text(spend: Spend) -> str:
    runs = count_of(spend["runs"], "run")
    if not (spend["tokens"] or spend["cost_usd"] or spend["cost_is_unknown"]):
        return runs
    tokens = f", {spend['tokens']:,} tokens" if spend["tokens"] else ""
    return f"{runs}{tokens}, cost {price_text(spend)}"


def _task_lines(tasks: list[TaskResult], most: int) -> list[str]:
    """What landed or shipped comes first, then the dearest, then the latest."""
    ordered = sorted(
        tasks, key=lambda t: (not (t["commits"] or t["deploys"]), dearest_first(t), -t["id"])
    )
    return cut([_task_line(task) for task in ordered], most)


def _task_line(task: TaskResult) -> str:
    facts: list[str] = [task["status"]] if task["status"] != "done" else []
    if task["commits"]:
        facts.append(f"landed {listing((sha[:8] for sha in task['commits']), 3)}")
    if task["deploys"]:
        facts.append(f"shipped {listing((f'deploy {n}' for n in task['deploys']), 3)}")
    if task["reverted_by"]:
        facts.append(f"reverted by task {task['reverted_by']}")
    took = f", {format_duration(task['seconds'])}" if task["seconds"] >= 1 else ""
    facts.append(spend_text(task) + took if task["runs"] else "no runs")
    title = ("(a stranger's words) " if task["from_stranger"] else "") + task["title"]
    return f"task {task['id']} ({task['node']}) {title} — {'; '.join(facts)}"


def _spending_lines(found: Results) -> list[str]:
    split = found["spending"]
    named = {
        "tasks that are done": split["done"],
        "tasks that failed or were dropped": split["failed"],
        "unfinished tasks": split["unfinished"],
        "no task": split["idle"],
        "of that, on runs or tasks now pruned or hidden": found["untraced"],
        "rehearsals": split["rehearsals"],
    }
    return [
        f"{name}: {spend_text(spend)}"
        for name, spend in named.items()
        if spend["runs"] or spend["tokens"] or spend["cost_usd"]
    ]
