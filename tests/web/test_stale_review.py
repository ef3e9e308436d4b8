"""A result that replaces the one shown is not accepted through a server."""

from playwright.sync_api import expect

from tests.repo.team import Team
from tests.web.browsing import sign_in, visit


def replace(team, task):
    team.swarm.cli("handoff", "return", task, "--as-node", "r", "--text", "Again")
    team.run("echo second >a/one")


def test_over_http(make_swarm, serve):
    team = Team(make_swarm, others={"r": {}}, reviewer="r")
    task, server = team.do("echo first >a/one"), serve(team.swarm)
    assert "+first" in server.get("handoff/diff", id=task).json()["diff"]
    replace(team, task)
    assert "replaced" in server.post("handoff/accept", id=task).text
    version = server.get("handoff/show", id=task).json()["result_version"]
    assert server.post("handoff/accept", id=task, result_version=version).status_code == 200


def test_on_the_board(make_swarm, serve, page):
    team = Team(make_swarm, others={"r": {}}, reviewer="r")
    task = team.do("echo first | tee a/one notes")
    serve(team.swarm)
    sign_in(page, team.swarm)
    main = visit(page, f"handoffs/{task}")
    expect(main.locator("#findings")).to_contain_text("Left out, as outside the domain")
    expect(main.locator(".row.in")).to_contain_text("first")
    main.get_by_role("button", name="Accept").click()
    replace(team, task)
    expect(main.locator(".row.in")).to_contain_text("second")  # under the dialog
    page.locator("#dialog [type=submit]").click()
    expect(page.locator("#dialog .problem")).to_contain_text("replaced after you saw it")
    assert team.state(task) == "review"
