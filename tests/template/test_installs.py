"""However CI spells an install, `setup` installs the same and nothing else."""

import pytest

from tests.support.workflows import job, proposal_fixture

proposal = pytest.fixture(proposal_fixture)


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("uv tool install --python-preference only-managed -p 3.14 tox -w tox-uv", "tox tox-uv"),
        ("uv tool install --an-option-to-come value --force tox@4.1", "tox==4.1"),
        ("uv tool install --with='tox-uv >= 1' -q tox@latest", "tox 'tox-uv >= 1'"),
        ("uv tool install --from git+https://example.com/t@1 tox", "git+https://example.com/t@1"),
        ("uv tool install tox --with-requirements ci.txt", "tox -r ci.txt"),
        ('pipx install --python "$(command -v python)" --suffix new tox', "tox"),
        ("pipx install -i https://example.com/s tox", "tox --index-url https://example.com/s"),
    ],
)
def test_the_value_of_an_option_is_never_installed_as_a_package(proposal, written, wanted):
    assert proposal(job(written, "tox")).setup == [f"pip install {wanted}"]


@pytest.mark.parametrize("install", ["npx npm@7 ci", "npx -y pnpm@9 install", "npx yarn@1"])
def test_a_package_manager_that_npx_starts_installs(proposal, install):
    made = proposal(job(install, "npm test"))
    assert (made.setup, made.checks) == ([install], ["npm test"])


def test_with_no_ci_poetry_installs_the_versions_that_its_tables_ask_for(proposal):
    tables = "[tool.poetry.group.test]\noptional = true\ndependencies = {pytest = '^7'}\n"
    made = proposal({"pyproject.toml": tables, "Makefile": "test:\n\tpytest\n"})
    assert made.setup[0].endswith("poetry install --with test")
    assert [each.rpartition("; ")[2] for each in made.checks] == ["poetry run make test"]
