"""`init` reads each CI file as its maker's reference says that it is read."""

import json

import pytest

from swarm.install.repo_template.ci.expressions import filled
from swarm.install.repo_template.ci.filters import admits
from swarm.install.repo_template.ci.gitlab_rules import fault_of_rules
from swarm.install.repo_template.jobs import MAY_FAIL, NOT_FOR_A_CHANGE
from tests.support.workflows import CI, job, proposal_fixture, workflow

proposal = pytest.fixture(proposal_fixture)


@pytest.mark.parametrize(
    ("pattern", "taken", "others"),
    [
        ("release/*", ["release/3"], ["release/3/fix", "release"]),
        ("release/**", ["release/3", "release/3/fix"], ["main"]),
        ("v[0-9]+.x", ["v1.x", "v12.x"], ["v.x", "v1+.x"]),
        ("releases?", ["release", "releases"], ["releasesx", "releasess"]),
        (r"c\+\+", ["c++"], ["cc"]),
        ("**" * 500 + "x", ["a/long/branch/x"], ["a/long/branch/y"]),
    ],
    ids=range(6),
)
def test_a_branch_filter_is_no_shell_pattern(pattern, taken, others):
    assert [each for each in taken + others if admits({"branches": pattern}, each)] == taken
    assert [each for each in taken + others if admits({"branches-ignore": pattern}, each)] == others


def test_a_filter_of_tags_alone_admits_no_branch():
    assert not admits({"tags-ignore": ["rc*"]}, "main")
    assert admits({"tags-ignore": ["rc*"], "branches": ["**"]}, "main")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("case(1 == 2, 'a', 2 == 2, 'b', 'c')", "b"),
        ("case(false, 'a', 'c')", "c"),
        ("format('{{{0}}}', 'a')", "{a}"),
        ("join('abc', '-')", "abc"),
        ("0x10", "16"),
        ("1.5e3", "1500"),
        ("true && 1234567", "1234567"),
    ],
)
def test_expressions(expression, value):
    assert filled(f"${{{{ {expression} }}}}", {}) == value


def test_a_job_is_skipped_with_one_that_it_needs(proposal):
    jobs = (
        job("make lint", name="last", needs="[smoke]")
        + job("make test-published", name="smoke", needs="release")
        + job("make dist", name="release", **{"if": "github.ref_type == 'tag'"})
        + job("make test", needs="release", **{"if": "always()"})
    )
    assert proposal(jobs).checks == ["make test"]


def test_a_containers_variables_and_a_mapped_port_reach_the_step(proposal):
    made = proposal(
        job(
            "./test $A $B ${{ job.services.cache.ports[6379] }}",
            container="{image: python, env: {A: one, B: hidden}}",
            env="{B: two}",
            services="{cache: {image: redis, ports: ['6380:6379']}}",
        )
    )
    assert made.checks == ["export A=one B=two; ./test $A $B 6380"]


def test_a_switch_that_the_caller_leaves_out_is_false(proposal):
    on = "{workflow_call: {inputs: {slow: {type: boolean}}}}"
    called = workflow(job("./test --slow=${{ inputs.slow }}"), on)
    caller = workflow("all: {uses: ./.github/workflows/called.yml}")
    made = proposal({CI: caller, ".github/workflows/called.yml": called})
    assert made.checks == ["./test --slow=false"]


@pytest.mark.parametrize(
    ("action", "inputs", "package", "checks"),
    [
        (
            "py-actions/flake8",
            "{max-line-length: 100, ignore: 'E1,W2', flake8-version: 6.1.0}",
            "flake8==6.1.0",
            ["flake8 --ignore E1,W2 --max-line-length 100 ."],
        ),
        (
            "isort/isort-action",
            "{sortPaths: src, isortVersion: 5.13.2}",
            "isort==5.13.2",
            ["isort --check-only --diff src"],
        ),
        (
            "jakebailey/pyright-action",
            "{project: strict.json, warnings: true}",
            "pyright",
            ["pyright --project strict.json --warnings"],
        ),
        ("j178/prek-action", "{install-only: true, prek-version: 0.2.1}", "prek==0.2.1", []),
    ],
)
def test_an_actions_inputs_reach_its_command(proposal, action, inputs, package, checks):
    made = proposal(job(f"{{uses: {action}@v2, with: {inputs}}}", "./test"))
    assert (made.setup, made.checks) == ([f"pip install {package}"], [*checks, "./test"])


def test_an_action_starts_its_server_on_the_port_that_it_is_given(proposal):
    steps = (
        "{uses: supercharge/redis-github-action@1, with: {redis-port: 12345}}",
        "{uses: supercharge/mongodb-github-action@1, with: {mongodb-port: 42069}}",
        "{uses: ikalnytskyi/action-setup-postgres@v7, with: {port: 34837, username: ci}}",
    )
    services = proposal(job(*steps, "./test")).found.services
    ports = {each.name: each.port for each in services}
    assert ports == {"redis": 12345, "mongo": 42069, "postgres": 34837}


HOOKS = """
repos:
  - repo: https://example.com/ruff
    rev: v0.9.1
    hooks: [{id: ruff, alias: looks, types_or: [python, jupyter]}]
  - repo: local
    hooks:
      - {id: message, entry: lint-message, language: system, pass_filenames: false,
         stages: [commit-msg]}
      - {id: slow, entry: pytest, language: system, pass_filenames: False, stages: [pre-push]}
      - {id: types, entry: mypy, language: system, types: [python], stages: [pre-commit]}
"""
RUFF = "git ls-files -z '*.py' '*.ipynb' | xargs -0r uvx ruff@0.9.1 check --no-fix --force-exclude"
MYPY = "git ls-files -z '*.py' | xargs -0r mypy"


@pytest.mark.parametrize(
    ("step", "checks"),
    [
        ("pre-commit run -a", [RUFF, MYPY]),
        ("pre-commit run -a --hook-stage push", [RUFF, "pytest"]),
        ("pre-commit run looks -a", [RUFF]),
        ("{run: pre-commit run -a, env: {SKIP: 'slow, looks'}}", [MYPY]),
    ],
)
def test_hooks_run_at_their_stage_on_their_types_of_file(proposal, step, checks):
    made = proposal({CI: workflow(job(step)), ".pre-commit-config.yaml": HOOKS})
    assert [each.rpartition("; ")[2] for each in made.checks] == checks


def test_a_script_whose_post_script_publishes_is_left_out(proposal):
    scripts = {"build": "tsc", "postbuild": "gh-pages -d out", "test": "jest"}
    files = {"package.json": json.dumps({"scripts": scripts})}
    made = proposal({CI: workflow(job("npm run build", "npm test"))} | files)
    assert made.checks == ["npm test"]
    assert "publishes" in made.why("npm run build")


def test_a_nox_session_goes_by_the_name_that_it_is_given(proposal):
    noxfile = "@nox.session(name='tests')\ndef run_all(s):\n  s.run('pytest')"
    assert proposal({"setup.py": "", "noxfile.py": noxfile}).checks == ["nox -s tests"]


REQUEST = '$CI_PIPELINE_SOURCE == "merge_request_event"'


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        ([{"if": '$CI_PIPELINE_SOURCE != "schedule"'}], ""),
        ([{"if": "$CI_COMMIT_TAG == null"}], ""),
        ([{"if": "$CI_COMMIT_TAG", "when": "never"}, {"when": "on_success"}], ""),
        ([{"if": "$CI_COMMIT_MESSAGE =~ /wip/i", "when": "never"}, {"if": REQUEST}], ""),
        ([{"changes": ["docs/*"], "when": "never"}, {"if": "$SUITE == 'unit'"}], ""),
        ([{"if": '$CI_PIPELINE_SOURCE == "web"'}, {"if": "$NIGHTLY"}], NOT_FOR_A_CHANGE),
        ([{"if": r"$CI_COMMIT_TAG =~ /^v\d/"}], NOT_FOR_A_CHANGE),
        ([{"if": "$CI_COMMIT_REF_NAME == $CI_DEFAULT_BRANCH"}], NOT_FOR_A_CHANGE),
        ([{"if": "$CI_COMMIT_TAG == null", "when": "manual"}, {}], NOT_FOR_A_CHANGE),
        ([{"if": REQUEST, "allow_failure": "true"}], MAY_FAIL),
    ],
)
def test_the_first_of_gitlabs_rules_that_matches_decides(rules, fault):
    assert fault_of_rules({"rules": rules}, rules, {"SUITE": "unit"}) == fault


def test_gitlabs_jobs_inherit_what_they_ask_for_and_reach_a_service_by_any_alias(proposal):
    file = """
    default: {before_script: [pip install .]}
    variables: {IMAGE: "postgres:16"}
    .tags: {rules: [{if: $CI_COMMIT_TAG}]}
    unit:
      inherit: {default: false}
      variables: {DATABASE_URL: "postgres://postgres@pg/app"}
      services: [{name: $IMAGE, alias: "db,pg", variables: {POSTGRES_DB: app}}]
      script: ./test
    tagged: {script: make lint, rules: [!reference [.tags, rules]]}
    other: {script: make typecheck, except: [branches]}
    """
    made = proposal({".gitlab-ci.yml": file})
    assert [each.rpartition("; ")[2] for each in made.setup + made.checks] == ["./test"]
    assert made.found.env["DATABASE_URL"] == "postgres://postgres@localhost/app"
    [service] = made.found.services
    assert service.name == "db"
    assert 'CREATE DATABASE "app"' in service.command[-1]
