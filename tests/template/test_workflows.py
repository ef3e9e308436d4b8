"""`init` proposes what a project's own CI runs for a pull request."""

import json
import random
import re
import shutil
import subprocess

import pytest
import yaml

from swarm.install.repo_template.ci.expressions import Open, filled, holds
from swarm.install.repo_template.jobs import SECRET, UNKNOWN
from swarm.install.repo_template.shell import statements
from tests.support.workflows import CI, job, proposal_fixture, workflow

proposal = pytest.fixture(proposal_fixture)
PYTHON = "{uses: actions/setup-python@v5, with: {python-version: '${{ matrix.python }}'}}"
LATER_PYTHON = "{uses: actions/setup-python@v5, with: {python-version: 3.13}}"


def package(**scripts):
    return {
        "package.json": json.dumps({"scripts": scripts, "devDependencies": {"typescript": "5"}})
    }


def test_every_gate_of_every_job_is_proposed_with_its_source(proposal):
    tests = job("pip install '.[test]'\npip list\npytest -v && coverage xml")
    lint = job(
        "pip install ruff mypy", "ruff check .\nruff format --check", "mypy src", name="lint"
    )
    made = proposal({CI: workflow(tests), ".forgejo/workflows/lint.yaml": workflow(lint)})
    assert made.setup == ["pip install -e '.[test]'", "pip install ruff mypy"]
    assert made.checks == ["ruff check .", "ruff format --check", "mypy src", "pytest -v"]
    assert made.found.checks[0].source == ".forgejo/workflows/lint.yaml: lint"
    assert made.commands[0] == "python3 -m venv .venv"
    assert made.commands[-1] == ["bash", "-ec", ". .venv/bin/activate; pytest -v"]


@pytest.mark.parametrize(
    ("on", "is_taken"),
    [
        ("[push, pull_request]", True),
        ("push", True),
        ("{pull_request: {branches: ['ma*'], paths: ['src/**']}}", True),
        ("{pull_request: {branches: ['*', '!main']}}", False),
        ("{pull_request: {branches-ignore: [main]}}", False),
        ("{pull_request: {types: [closed]}}", False),
        ("{push: {branches: [main]}}", False),
        ("{push: {tags: ['v*']}}", False),
        ("[pull_request_target, release, workflow_dispatch]", False),
    ],
)
def test_only_what_a_pull_request_starts_counts(proposal, on, is_taken):
    other = {".github/workflows/other.yml": workflow(job("make lint", name="lint"), on)}
    assert ("make lint" in proposal({CI: workflow(job("make test"))} | other).checks) == is_taken


def test_a_project_that_tests_only_its_main_branch_is_still_read(proposal):
    assert proposal({CI: workflow(job("./runtests"), "{push: {branches: [main]}}")}).checks == [
        "./runtests"
    ]


@pytest.mark.parametrize(
    ("matrix", "version", "python"),
    [
        (
            "{os: [windows-latest, ubuntu-latest], python: [3.9, 3.10, 3.11, 3.12]}",
            "3.11",
            "python3",
        ),
        ("{python: [pypy3.11, 3.12, 3.13]}", "3.13", "/opt/python3.13"),
        ("{python: [3.10, 3.11], exclude: [{python: 3.11}]}", "3.10", "python3"),
        ("{include: [{python: 3.11, os: macos-14}, {python: 3.10, os: linux}]}", "3.10", "python3"),
        ("{python: '${{ fromJSON(needs.a.outputs.all) }}'}", "3.11", "python3"),
    ],
)
def test_the_linux_entry_nearest_to_this_machine_is_taken(proposal, matrix, version, python):
    steps = PYTHON, "pip install tox", "./test ${{ matrix.python }}", LATER_PYTHON
    made = proposal(job(*steps, runs_on="${{ matrix.os }}", strategy=f"{{matrix: {matrix}}}"))
    assert (made.checks, made.commands[0]) == ([f"./test {version}"], f"{python} -m venv .venv")


def test_other_entries_add_only_another_gate_or_another_package(proposal):
    by_task = job(
        "npm run ${{ matrix.task }} -- --shard=${{ matrix.shard }}/2",
        "{run: npx tsc, if: matrix.node == 24}",
        strategy="{matrix: {node: [18, 20, 24], task: [lint, test], shard: [1, 2]}}",
    )
    by_package = job(
        "{run: go test, working-directory: 'libs/${{ matrix.lib }}'}",
        name="libs",
        strategy="{matrix: {lib: [a, b]}}",
    )
    made = proposal({CI: workflow(by_task + by_package), "libs/a/go.mod": "", "libs/b/go.mod": ""})
    assert sorted(made.checks) == [
        *("cd ./libs/a; go test", "cd ./libs/b; go test"),
        *("npm run lint --", "npm run test --", "npx tsc"),
    ]


@pytest.mark.parametrize(
    ("step", "named", "reason"),
    [
        ("./upload ${{ secrets.TOKEN }}", "./upload", "secret"),
        ("{run: pytest live, env: {KEY: '${{ secrets.KEY }}'}}", "pytest live", "secret"),
        ("./sync --as $FROM_THE_JOB", "./sync", "secret"),
        ("npm publish --tag test", "npm publish", "publishes"),
        ("npm run ship", "npm run ship", "publishes"),
        ("npx wrangler@3 pages deploy out", "wrangler", "publishes"),
        ("npx --yes vercel --prod", "vercel", "publishes"),
        ("terraform apply -auto-approve", "terraform", "publishes"),
        ("uv run twine upload dist/*", "twine", "publishes"),
        ("sudo apt-get install -y libpq-dev", "libpq-dev", "changes the system"),
        ("curl -s https://example.com/x.sh | sh", "curl", "downloads"),
        ("{uses: codecov/codecov-action@v5}", "codecov", "action"),
        ("npx codecov", "codecov", "coverage"),
        ("{run: mypy ., continue-on-error: true}", "mypy", "goes on"),
        ("pylint src || true", "pylint", "goes on"),
        ("ruff check --fix", "ruff", "rewrites"),
        ("flake8 --exit-zero", "flake8", "goes on"),
        ("npm run lint:fix", "lint:fix", "rewrites"),
        ("hadolint Dockerfile", "hadolint", "this machine has no"),
        ("black .", "black", "rewrites"),
        ("npm run format", "format", "rewrites"),
        ("npm i typescript@4", "typescript", "rewrites"),
        ("rm package.json", "rm ", "rewrites"),
        ("eslint --since ${{ github.event.pull_request.base.sha }}", "eslint", "only CI has"),
        ("{run: 'print(1)', shell: python}", "print", "written for python"),
        ("awk '{print \"::set-output\"}' a", "awk", "only CI has"),
        ("npm audit", "audit", "depends on the day"),
    ],
)
def test_a_step_that_no_worktree_should_run_is_left_out_and_named(proposal, step, named, reason):
    steps = job("npm ci", step, "npm test", env="{FROM_THE_JOB: '${{ secrets.OTHER }}'}")
    files = package(ship="npm test && changeset publish", format="prettier --write .")
    made = proposal({CI: workflow(steps)} | files)
    assert made.commands == ["npm ci", "npm test"]
    assert reason in made.why(named)


def test_a_blank_shell_is_the_usual_one(proposal):
    steps = job("npm ci", "{run: npm test, shell: ' '}")
    assert proposal({CI: workflow(steps)} | package()).commands == ["npm ci", "npm test"]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (job("pytest a", name="other", runs_on="windows-2022"), "Linux"),
        (job("pytest a", name="other", environment="production"), "deploys"),
        (
            job("pytest a", name="other", **{"if": "github.ref == 'refs/heads/main'"}),
            "pull request",
        ),
        (job("pip install 'a<2'", "pytest a", name="other-min-versions"), "other conditions"),
        (job("pip install b", "npm test", name="other"), "the same"),
        (job("pip install b", "mkdocs build", name="other"), "no tests"),
        (job("pytest a", name="other", services="{db: {image: 'mysql:8'}}"), "mysql:8"),
        (job("docker compose up -d", "pytest a", name="other"), "Docker"),
        (job("npx playwright install", "npm run test:ui", name="other"), "browser"),
        (job("npm start &", "pytest a", name="other"), "background"),
        ("other: {uses: them/ci/.github/workflows/test.yml@v1}\n", "not read"),
    ],
)
def test_a_job_that_is_left_out_installs_nothing(proposal, other, reason):
    made = proposal(other + job("npm ci", "npm test"))
    assert made.commands == ["npm ci", "npm test"]
    assert reason in made.why("other")


def test_a_formatter_is_a_gate_where_git_then_looks_at_its_work(proposal):
    steps = "npx prettier --write .", "git diff --exit-code", "npm test"
    assert proposal(job(*steps)).checks == list(steps)


def test_what_is_built_from_the_change_is_built_by_a_check(proposal):
    made = proposal(
        job("cp .env.test .env", "npm ci", "npm run build", "npm test", "npm run test:perf")
    )
    assert made.setup == ["cp .env.test .env", "npm ci"]
    assert made.checks == ["npm run build", "npm test"]


def test_a_job_gets_the_files_of_the_job_whose_artifact_it_downloads(proposal):
    build = job("npm ci", "npm run build", "{uses: actions/upload-artifact@v4}", name="make")
    tests = job("{uses: actions/download-artifact@v4}", "npm test", needs="make")
    assert proposal(build + tests).commands == ["npm ci", "npm run build", "npm test"]


def test_the_code_stands_in_for_a_package_that_an_action_builds(proposal):
    steps = "tar xf dist/*.tar.gz", "pip install $(ls dist/*.whl)[test]"
    made = proposal(job(*steps, "tox --installpkg dist/*.whl -e py"))
    assert (made.setup, made.checks) == (["pip install -e '.[test]'"], ["tox -e py"])


def test_a_job_that_tests_its_packed_package_tests_the_code(proposal):
    stamp = "{name: Set the version, run: node stamp.js}"
    tests = "{run: npm test, env: {FROM_THE_PACKAGE: 'true'}}"
    made = proposal(job("npm ci", stamp, "npm pack", "npm install ./package.tgz", tests))
    assert made.commands == ["npm ci", "npm test"]


def test_local_actions_and_workflows_are_followed_with_their_inputs(proposal):
    action = """
    inputs: {group: {default: dev}, docs: {default: 'false'}}
    runs:
      using: composite
      steps:
        - {run: 'uv sync --group ${{ inputs.group }}', shell: bash}
        - {run: uv sync --group docs, shell: bash, if: inputs.docs == 'true'}
    """
    steps = "{uses: ./.github/actions/prepare, with: {group: test}}", "uv run ${{ inputs.tool }}"
    called = workflow(job(*steps), "{workflow_call: {inputs: {tool: {default: mypy}}}}")
    caller = workflow("all: {uses: ./.github/workflows/called.yml, with: {tool: pytest}}")
    files = {".github/actions/prepare/action.yml": action, ".github/workflows/called.yml": called}
    assert proposal(files | {CI: caller}).commands == ["uv sync --group test", "uv run pytest"]


def test_well_known_actions_become_commands_of_the_projects_own_version(proposal):
    ruff = "{uses: astral-sh/ruff-action@v3, with: {args: format --check, src: src}}"
    steps = job(ruff, "{uses: pre-commit/action@v3.0.1}", "make test")
    made = proposal({CI: workflow(steps), "uv.lock": 'name = "ruff"\nversion = "0.9.1"\n'})
    assert made.setup == ["pip install ruff==0.9.1", "pip install pre-commit"]
    assert made.checks == ["ruff format --check src", "pre-commit run --all-files", "make test"]


HOOKS = """
exclude: ^vendor/
repos:
  - {repo: https://example.com/hooks, rev: v5.0.0, hooks: [{id: check-yaml}]}
  - repo: https://example.com/ruff
    rev: 0123abc  # frozen: v0.9.1
    hooks: [{id: ruff-check, args: [--fix, --preview]}, {id: ruff-format, stages: [manual]}]
  - repo: local
    hooks: [{id: looks, entry: uv run black ., language: system, pass_filenames: false}]
"""


@pytest.mark.parametrize(
    ("step", "files"),
    [
        ("uv run --group pre-commit pre-commit run --all-files", {}),
        ("uvx tox -e style", {"tox.ini": "[testenv:style]\ncommands =\n  pre-commit run -a"}),
        ("uvx nox -s a", {"noxfile.py": "@nox.session\ndef a(s):\n  s.run('prek', 'run')"}),
        ("make lint", {"Makefile": "lint:\n\tpre-commit run -a"}),
    ],
)
def test_well_known_hooks_need_no_way_to_their_forge(proposal, step, files):
    made = proposal({CI: workflow(job(step)), ".pre-commit-config.yaml": HOOKS} | files)
    assert made.checks == [
        "git ls-files -z '*.py' '*.pyi' | grep -zvP -e '^vendor/' | "
        "xargs -0r uvx ruff@0.9.1 check --no-fix --force-exclude --preview",
        "uv run black --check .",
    ]
    assert "clone" in made.why("check-yaml")


def test_the_gates_that_tox_runs_with_another_python_are_proposed_too(proposal):
    tox = "[gh-actions]\npython =\n  3.11: py311\n  3.13: py313, lint, docs\n"
    steps = job(PYTHON, "pip install tox", "tox", strategy="{matrix: {python: [3.11, 3.13]}}")
    made = proposal({CI: workflow(steps), "tox.ini": tox + "[testenv:lint]\n[testenv:docs]"})
    assert made.checks == ["tox -e lint", "export GITHUB_ACTIONS=true; tox"]


def test_an_agent_gets_a_venv_where_ci_leaves_that_to_uv_run(proposal):
    made = proposal({CI: workflow(job("uv run pytest")), "uv.lock": ""})
    assert made.commands == ["uv sync --frozen", "uv run pytest"]


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="the system is not of Debian's family")
def test_a_system_package_that_this_machine_lacks_is_named(proposal):
    [warning] = proposal(job("sudo apt-get install -y dpkg no-such-package", "ava")).found.warnings
    assert warning.startswith("CI installs no-such-package with apt")


def test_a_step_that_may_fail_is_a_gate_if_a_later_one_reads_its_outcome(proposal):
    lint = (
        "{id: l, continue-on-error: true, run: prek run --from-ref $GITHUB_BASE_REF --to-ref HEAD}"
    )
    made = proposal(job(lint, "{run: exit 1, if: steps.l.outcome == 'failure'}"))
    assert made.checks == ["prek run --all-files"]


@pytest.mark.parametrize(("install", "script"), [("npm ci", "npm run ci"), ("yarn", "yarn ci")])
def test_a_script_named_ci_is_not_the_install(proposal, install, script):
    made = proposal({CI: workflow(job(install, script))} | package(ci="eslint . && vitest"))
    assert (made.setup, made.checks) == ([install], [script])


@pytest.mark.parametrize(
    "script",
    [
        "./test.sh 2>&1 | tee log",
        "./test.sh || status=$?\nexit $status",
        "./test.sh | cat || failed=1\nexit ${failed:-0}",
    ],
)
def test_a_check_fails_when_its_gate_does(proposal, tmp_path, script):
    [check] = proposal(job(script)).commands
    (tmp_path / "test.sh").write_text("#!/bin/sh\nexit 3")
    (tmp_path / "test.sh").chmod(0o755)
    assert subprocess.run(check, cwd=tmp_path).returncode == 3


@pytest.mark.parametrize("step", ["npx prisma migrate deploy", "psql -f a.sql", "npm run db:seed"])
def test_what_fills_the_database_is_setup(proposal, step):
    steps = job("npm ci", step, "npm run build", "npm test", services="{db: {image: postgres}}")
    made = proposal({CI: workflow(steps)} | package(build="vite build"))
    assert (made.setup, made.checks) == (["npm ci", step], ["npm run build", "npm test"])


def test_a_task_that_only_installs_is_setup(proposal):
    files = {"Makefile": "first:\n\tpip install -r dev.txt\nci:\n\tpytest\n"}
    made = proposal({CI: workflow(job("echo 'a; b'", "make", "make ci"))} | files)
    assert (made.setup, made.checks) == (["make"], ["make ci"])


def test_the_machines_own_tool_is_used_if_it_is_the_version_named(proposal):
    steps = "{uses: pnpm/action-setup@v4, with: {version: 9}}", "pnpm install", "pnpm test"
    assert proposal(job(*steps)).commands == ["pnpm install", "pnpm test"]


def test_one_jobs_sync_removes_nothing_of_anothers(proposal):
    lint = job("uv sync --group lint", "uv run ruff check", name="lint")
    made = proposal(lint + job("uv sync --all-packages", "uv run pytest"))
    assert made.setup == ["uv sync --all-packages", "uv sync --group lint --inexact"]


@pytest.mark.parametrize(
    ("steps", "files", "lacking", "line"),
    [
        (["uv pip install x", "uv run pytest"], {}, ["uv"], ".tools/bin/pip install -q uv"),
        (["{uses: pdm-project/setup-pdm@v4}", "./test"], {}, [], "pip install -q pdm"),
        (
            ["uvx -p $(cat .python-version-ci) nox -s tests-3.9"],
            {},
            [],
            "-p 3.11 nox -s tests-3.11",
        ),
        (["{run: tox, env: {TOXENV: py39-a}}"], {}, [], "TOXENV=py311-a; tox"),
        (["{uses: pnpm/setup@v1, with: {version: 11}}", "./test"], {}, [], "pnpm@11"),
        (["poetry install", "poetry run pytest"], {}, [], ".tools/bin/pip install -q poetry"),
        (["make test"], {"Makefile": "test:\n\t@tox"}, [], ".venv/bin/pip install -q tox"),
        (["pip install flake8", "flake8"], {}, [], "python3 -m venv .tox/ci"),
        (
            ["pnpm test"],
            {"package.json": '{"packageManager": "pnpm@9.1.0+sha1.0"}'},
            [],
            "pnpm@9.1.0",
        ),
        (["pnpm test"], {"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, [], "--prefix .tools pnpm@8"),
        (["yarn test"], {".yarnrc.yml": ""}, [], "@yarnpkg/cli-dist@4"),
        (["npm i -g mocha", "mocha"], {}, [], "npm i -g mocha --prefix .tools"),
        (["uv tool install tox --with tox-uv", "tox"], {}, [], "pip install tox tox-uv"),
        (["uv pip install --system pytest", "pytest"], {}, [], "activate; uv pip install pytest"),
        (["uv run pytest"], {".python-version": "3.14"}, [], "UV_PYTHON=3.13; uv run pytest"),
        (["export LANG=xx_XX.UTF-8\nava"], {}, [], "export LANG=C.UTF-8; ava"),
    ],
)
def test_what_cis_machine_has_is_put_in_the_worktree(proposal, steps, files, lacking, line):
    made = proposal({CI: workflow(job(*steps))} | files, lacking=lacking)
    assert any((c if isinstance(c, str) else c[-1]).endswith(line) for c in made.commands)


def test_the_manifest_installs_what_someone_elses_action_did(proposal):
    made = proposal(
        {CI: workflow(job("{uses: them/node@v1}", "npm run lint"))} | package(test="ava")
    )
    assert made.commands == ["npm install --no-package-lock", "npm run lint", "npm run test"]


def test_a_step_or_a_script_may_say_what_a_command_is(proposal):
    steps = job("{run: ./go.py, name: Run the tests}", "scripts/all", "./other")
    made = proposal({CI: workflow(steps), "scripts/all": "#!/bin/sh\n${PREFIX}mypy src"})
    assert made.checks == ["./go.py", "scripts/all"]


def test_a_swarm_in_a_folder_gets_that_folders_gates(proposal):
    steps = job("npm ci", "npm run lint", "cd web\nnpm test")
    made = proposal({CI: workflow(steps), "web/package.json": "{}"}, folder="web/")
    assert (made.setup, made.checks) == (["cd ./..; npm ci"], ["npm test"])


def test_gitlabs_file_is_read_too(proposal):
    made = proposal(
        {
            ".gitlab-ci.yml": """
            variables: {POSTGRES_DB: app, DATABASE_URL: "postgres://postgres@db/$POSTGRES_DB"}
            .python: {before_script: [pip install -r requirements.txt]}
            unit: {extends: .python, services: [{name: "postgres:16", alias: db}], script: pytest}
            lint: {script: [!reference [.python, before_script], ruff check, ./tell $CHAT_TOKEN]}
            loose: {script: mypy, allow_failure: true}
            tagged: {script: pytest slow, rules: [{if: $CI_COMMIT_TAG}]}
            """
        }
    )
    assert made.setup == ["pip install -r requirements.txt"]
    assert [each.rpartition("; ")[2] for each in made.checks] == ["ruff check", "pytest"]
    assert made.found.env["DATABASE_URL"] == "postgres://postgres@localhost/app"
    assert "secret" in made.why("./tell")


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        (
            {"Makefile": "test: lint\n\tgo test\nlint:\n\tgo vet\nformat:\n\tgofmt -w ."},
            ["make lint", "make test"],
        ),
        ({"setup.py": "", "app.py": "", "tests/__init__.py": ""}, []),
        ({"Makefile": "test:\n\tdocker compose run app", "go.mod": ""}, ["go test ./..."]),
        (
            {"justfile": "typecheck:\n  mypy\ntest *args:\n  pytest"},
            ["just typecheck", "just test"],
        ),
        ({"setup.py": "", "tox.ini": "[testenv]\n[testenv:lint]"}, ["tox -e lint", "tox -e py"]),
        ({"setup.py": "", "noxfile.py": "@nox.session\ndef tests(s): ..."}, ["nox -s tests"]),
        (
            {"setup.py": "", ".pre-commit-config.yaml": ""},
            ["pre-commit run -a", "python -m pytest -q"],
        ),
        (
            package(build="b", test="t", lint="l", format="prettier -w .", **{"format:check": "f"}),
            ["npm run build", "npm run lint", "npm run format:check", "npm run test"],
        ),
    ],
)
def test_without_ci_the_task_runners_come_before_the_manifests(proposal, files, checks):
    assert proposal(files).checks == checks


def test_tests_are_found_in_folders_and_beside_the_code(proposal):
    names = ["tests/test_a.py", "src/a.test.ts", "src/app/testing/tools.py", "docs/spec/a.md"]
    names += [f"libs/{each}/__tests__/a.js" for each in "abcd"]
    assert proposal(dict.fromkeys(names, "")).found.tests == [
        "**/*.test.ts",
        "**/__tests__",
        "tests",
    ]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("on: [", "cannot be read"),
        ("- a list", "cannot be read"),
        ("on: \x01", "cannot be read"),
        ("on: push", "no jobs"),
        ("#" * 300_000, "over 256 KiB"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "read",
        ),
        (workflow(job("#" * 70_000, strategy=f"{{matrix: {{n: {list(range(99))}}}}}")), "4 MiB"),
    ],
    ids=range(7),
)
def test_a_workflow_that_cannot_be_used_is_named_and_passed_over(proposal, text, fault):
    good = "\ufeff" + workflow(job("make test")).replace("\n", "\r\n")
    made = proposal({".github/workflows/bad.yml": text, CI: good})
    [warning] = made.found.warnings
    assert (made.checks, "bad.yml" in warning, fault in warning) == (["make test"], True, True)


def test_no_shape_of_a_workflow_breaks_the_proposal(proposal):
    whole = yaml.load(
        workflow(
            job(
                *(
                    PYTHON,
                    "{uses: ./.github/workflows}",
                    "{uses: actions/checkout@v4, with: {path: a}}",
                ),
                "{run: pytest, name: T, if: a, env: {A: b}, working-directory: a, shell: sh}",
                strategy="{matrix: {python: [3.9], include: [{a: b}], exclude: [{a: b}]}}",
                services="{db: {image: postgres, env: {POSTGRES_DB: a}, ports: ['1:5432']}}",
                defaults="{run: {shell: bash}}",
            )
            + f"again: {{uses: ./{CI}, with: {{a: b}}, needs: [test]}}",
            "{pull_request: {branches: [main], types: [opened], paths: [a]}}",
        ),
        yaml.BaseLoader,
    )
    odd = [
        None,
        "",
        "'",
        [],
        {},
        [[]],
        [{}],
        {"a": ["b"]},
        "${{",
        "${{ a[ }}",
        "${{ github }}",
        "\0",
    ]
    draw = random.Random(1)

    def bent(value):
        if draw.random() < 0.04:
            return draw.choice(odd)
        if isinstance(value, dict):
            return {key: bent(each) for key, each in value.items()}
        return list(map(bent, value)) if isinstance(value, list) else value

    files = {f".github/workflows/{n}.yml": json.dumps(bent(whole)) for n in range(98)}
    files[".gitlab-ci.yml"] = json.dumps(
        {
            f"job{n}": {"script": "pytest", key: value}
            for n, (key, value) in enumerate(
                (key, value)
                for key in (
                    "script",
                    "extends",
                    "variables",
                    "services",
                    "rules",
                    "only",
                    "parallel",
                )
                for value in odd
            )
        }
    )
    assert "make lint" in proposal(files | {CI: workflow(job("make lint"))}).checks


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a && b; c # d\n\n e \\\n  f", ["a", "b", "c", "e f"]),
        ("a && b || c\n[ -f x ] && d", ["a && b || c", "[ -f x ] && d"]),
        ("if a; then\n b\nfi\nc |\n d", ["if a; then\n b\nfi", "c |\n d"]),
        ("echo done 'a;\n#b' $(c; d)\ne", ["echo done 'a;\n#b' $(c; d)", "e"]),
        ("cat <<EOF >x\nit's; if\nEOF\nb", ["cat <<EOF >x\nit's; if\nEOF", "b"]),
        ("case $a in\n b) c;;\nesac\nd", ["case $a in\n b) c;;\nesac", "d"]),
    ],
)
def test_a_script_is_cut_only_between_whole_statements(script, expected):
    assert list(statements(script)) == expected


@pytest.mark.parametrize(
    ("expression", "value", "is_true"),
    [
        ("matrix.os == 'LINUX' && 'a' || 'b'", "a", True),
        ("matrix.missing || format('py{0}', matrix['py'])", "py3.10", True),
        ("!startsWith(matrix.py, '3') || failure()", "false", False),
        ("contains(fromJSON('[\"3.10\"]'), matrix.py) && matrix.py > 3", "true", True),
        ("needs.changes.outputs.code == 'true'", UNKNOWN, True),
        ("needs.a.outputs.b && matrix.os != 'linux'", "false", False),
        ("secrets.TOKEN != ''", "false", False),
        ("secrets.TOKEN", SECRET, False),
        ("(" * 3000, UNKNOWN, True),
    ],
    ids=range(9),
)
def test_expressions(expression, value, is_true):
    context = {"matrix": {"os": "linux", "py": "3.10"}, "secrets": Open(SECRET)}
    assert filled(f"${{{{ {expression} }}}}", context) == value
    assert holds(expression, context) == is_true


@pytest.mark.parametrize("name", ["lint:ci", "lint:check"])
def test_a_linter_that_only_looks_is_preferred_to_one_that_mends(proposal, name):
    made = proposal(package(lint="eslint --fix .", test="jest", **{name: "eslint ."}))
    assert made.checks == [f"npm run {name}", "npm run test"]


@pytest.mark.parametrize(
    ("listed", "skipped"),
    [
        ("py{3.10, 3.11}-{a, b}\n  pypy3.11, mypy", ["py310", "py3.10-a", "3.12", "pypy3.11"]),
        ("py310, py311, pycodestyle", ["py310", "py3.10-a", "3.12", "pypy3.11"]),
        ("py39, py310, pypy311, mypy", []),
        ("py311, py310-lint", []),
    ],
)
def test_tox_runs_the_tests_with_one_python_unless_that_loses_a_gate(proposal, listed, skipped):
    files = {CI: workflow(job("pip install tox", "tox")), "tox.ini": f"[tox]\nenv_list = {listed}"}
    found = re.search("TOX_SKIP_ENV='(.*)'", proposal(files).commands[-1][-1])
    names = "py310", "py3.10-a", "3.12", "pypy3.11", "py311", "py3.11-a", "mypy", "pycodestyle"
    assert [name for name in names if found and re.match(found[1], name)] == skipped


@pytest.mark.parametrize(("command", "is_gate"), [("pip list", False), ("python all.py", True)])
def test_a_steps_name_makes_no_gate_of_a_tox_environment_that_has_none(proposal, command, is_gate):
    step = "{name: Run test suite, run: 'tox -e ${{ matrix.env }}'}"
    ci = workflow(job("pip install tox", step, strategy="{matrix: {env: [dev, type]}}"))
    tox = f"[testenv:dev]\ncommands = {command}\n[testenv:type]\ncommands = mypy\n"
    made = proposal({CI: ci, "tox.ini": tox, "all.py": ""})
    assert made.checks == ["tox -e type", *["tox -e dev"] * is_gate]
