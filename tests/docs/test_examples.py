"""Runs the docs. A page's `sh` fences run in order in a fresh swarm, and its `yaml` must be valid.

A `yaml` fence that starts with `name:` becomes the swarm.yaml. In a `console` fence, each `$` line
runs too, and must print the lines below it, but for their numbers. What cannot be run here, such as
sudo or a real mail account, is in `text` fences, whose `cron-swarm` lines must still parse.
The comment `<!-- new swarm -->` starts afresh within a page, and `<!-- wait for deploy N -->`
stands for the moment that a reader takes.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from swarm.base.errors import BadConfig
from swarm.config.compiler import compile_config
from swarm.config.node_schema import RubricFile
from swarm.config.schema import SwarmFile
from tests.docs.reference import parse
from tests.support.programs import REPO, require_sandbox

PAGES = [REPO / "README.md", *sorted((REPO / "docs").rglob("*.md"))]
_FILES_THAT_THE_READER_WRITES = re.compile(r"does not exist|is not on PATH")
_WAIT_FOR_DEPLOY = r"""```sh
timeout 60 sh -c 'until cron-swarm deploy show \1 | grep -q succeeded; do sleep 0.2; done'
```"""


def fences(text, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.S | re.M)
    return [(language, body) for language, body in found if language in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if fences(page.read_text(), *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def walkthroughs():
    for page in PAGES:
        for number, text in enumerate(page.read_text().split("<!-- new swarm -->"), 1):
            timed = re.sub(r"<!-- wait for deploy (\d+) -->", _WAIT_FOR_DEPLOY, text)
            if fences(timed, "sh", "console"):
                steps = fences(timed, "sh", "console", "yaml")
                yield pytest.param(steps, id=f"{page.name}-{number}")


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {page.name for page in PAGES[1:]}


def test_every_page_that_the_code_names_exists():
    folders = [REPO / name for name in ("swarm", "prompts", "deploy", "bench", ".ci")]
    files = [path for folder in folders for path in folder.rglob("*") if path.suffix != ".pyc"]
    named = {
        name
        for path in [*files, REPO / "swarm.yaml", REPO / "Makefile", REPO / "pyproject.toml"]
        if path.is_file()
        for name in re.findall(r"docs/[\w-]+\.md", path.read_text(errors="replace"))
    }
    assert "docs/platforms.md" in named
    assert [name for name in named if not (REPO / name).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_to_sections_find_their_heading(page):
    for file, section in re.findall(r"\]\((?!\w+:)([^)#]*)#([^)]+)\)", page.read_text()):
        text = (page.parent / (file or page.name)).read_text().lower()
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert section in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pages_with("yaml")
def test_its_yaml_is_valid(page, tmp_path):
    for _, body in fences(page.read_text(), "yaml"):
        settings = yaml.safe_load(body)
        if "weights" in settings:
            RubricFile.model_validate(settings, context={"root": tmp_path})
            continue
        try:
            compile_config(tmp_path / "swarm.yaml", yaml.safe_dump(_whole(settings)).encode())
        except BadConfig as error:
            faults = str(error).splitlines()
            assert [f for f in faults if not _FILES_THAT_THE_READER_WRITES.search(f)] == [], body


@pytest.mark.parametrize("steps", list(walkthroughs()))
def test_its_commands_run(steps, make_swarm, tmp_path_factory):
    require_sandbox()
    swarm = make_swarm({"none": {}})
    swarm.path.unlink()
    if not any("cron-swarm init" in body for _, body in steps):
        assert swarm.cli("init", "--template", "minimal").code == 0
    outputs, lines, shown = tmp_path_factory.mktemp("outputs"), [], {}
    for language, body in steps:
        if language == "sh":
            lines.append(body)
        elif language == "console":
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                file = outputs / str(len(shown))
                shown[file] = output
                lines.append(f"{{ {command}; }} 2>&1 | tee {file} >&2")
        elif body.startswith("name:"):
            lines.append(f"printf %s {shlex.quote(body)} >swarm.yaml")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-exc", "\n".join(lines)],
        cwd=swarm.root,
        env=os.environ | {"PATH": path, "TZ": "UTC"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    for file, output in shown.items():
        printed = _without_numbers(file.read_text())
        assert [line for line in _without_numbers(output) if line not in printed] == [], printed


@pages_with("text")
def test_the_commands_that_it_only_shows_parse(page):
    text = "".join(body for _, body in fences(page.read_text(), "text"))
    text = text.replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?(?:\w+=\S+ )*(cron-swarm .*)", text, re.M):
        parse(line)


def _without_numbers(output):
    """Its lines, less what differs between runs: times, ages, and so the widths of columns."""
    lines = (" ".join(re.sub(r"\d+[smhd]?", "#", line).split()) for line in output.splitlines())
    return [line for line in lines if line not in ("", "…")]


def _whole(settings):
    """A fence may hold a whole file, some top-level keys, named nodes, or one node's settings."""
    if not set(settings) <= set(SwarmFile.model_fields):
        is_nodes = all(isinstance(v, dict) and _has_a_kind(v) for v in settings.values())
        node = settings if _has_a_kind(settings) else {"prompt": "role.md", **settings}
        settings = {"nodes": settings if is_nodes else {"node": node}}
    around = {"name": "example", "operator": {"email": "me@example.com"}}
    return around | {"nodes": {"node": {"external": True}}} | settings


def _has_a_kind(node):
    return {"prompt", "command", "external"} & set(node)
