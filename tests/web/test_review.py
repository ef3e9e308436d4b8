"""Reviewing a change: findings, files, versions, remarks and the verdict."""

import pytest
from playwright.sync_api import expect

from swarm.repo.changed_files import Line
from swarm.web.pages.code import as_html
from tests.repo.team import Team
from tests.support.git import commit_all
from tests.support.programs import MISSING
from tests.web.browsing import do, press, tab_to, visit
from tests.web.test_accessibility import AXE, SERIOUS

PHONE = {"width": 390, "height": 780}
HUNDRED = "".join(f"value_{number} = {number}  # a note\n" for number in range(1, 101))
ODD_FILES = r"""
rm a/broken; mv a/moved.py a/renamed.py; chmod +x a/one; rm a/two; ln -s one a/link
printf 'x = "<b>\342\200\256\033\377"\r\ny' > a/größe.py; printf '\0\1' > a/logo.png
printf x > "$(printf 'a/new\nline')"; head -c 17000000 /dev/zero > a/huge
sed -i 's/= 50 /= 51 /' a/values.py; seq 3000 > a/long
mkdir a/z; for n in $(seq 100 399); do echo $n > a/z/$n; done
"""


def file_named(page, name):
    return page.locator(".file").filter(has=page.get_by_text(name, exact=True))


def opened(page, name):
    file = file_named(page, name)
    file.locator("summary").click()
    expect(file.locator(".row, .cut").first).to_be_visible()
    return file


def test_a_large_change_on_a_phone(make_swarm, board, page):
    files = {"a/values.py": HUNDRED, "a/moved.py": "import os\n" * 9}
    team = Team(make_swarm, files, reviewer="operator", checks=["test ! -e a/broken"])
    task = team.do("touch a/broken")
    team.run(ODD_FILES)
    page.set_viewport_size(PHONE)
    board(team.swarm)
    expect(visit(page, "inbox").locator(".size")).to_have_text("310 files +3,305 −2")
    asked = []
    page.on("request", lambda request: "/lines?" in request.url and asked.append(request.url))
    page.get_by_role("link", name="Review the change").click()

    expect(page.locator("#main .panel").first).to_have_id("findings")
    expect(page.locator("#findings .good")).to_contain_text("Its checks passed")
    failure = page.locator("#history li", has_text="failed with exit code")
    expect(failure).to_contain_text("past: an earlier attempt")
    page.get_by_role("link", name="Go to its 310 files").click()
    for name, words in {
        "a/renamed.py": "renamed from a/moved.py",
        "a/one": "plain file → executable",
        "a/two": "deleted",
        "a/link": "new link",
        r"a/new\nline": "new",
    }.items():
        expect(file_named(page, name).locator("summary")).to_contain_text(words)
    assert not asked
    expect(opened(page, "a/logo.png")).to_contain_text("It is not text: it has 2 bytes.")
    expect(opened(page, "a/huge")).to_contain_text("too large to show: it has 16.2 MiB")
    shown = opened(page, "a/größe.py").locator(".row code")
    expect(shown).to_have_text([r'x = "<b>\u202e\x1b\xff"CRLF', "yno newline"])

    values = opened(page, "a/values.py")
    expect(values.locator("mark")).to_have_text(["50", "51"])
    values.get_by_role("button", name="Show unchanged lines 1–46").click()
    expect(values.locator("[data-line='27']")).to_contain_text("value_27 ")
    values.locator("[data-line='50'] button").click()
    page.keyboard.type("Why?")
    page.get_by_role("button", name="1 remark").click()
    if AXE.exists():
        page.evaluate(AXE.read_text())
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(SERIOUS) == []
    page.keyboard.press("Escape")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    def read_on_to(target):
        while not target.count():
            page.evaluate("document.querySelector('[open] .pending, .rest')?.scrollIntoView()")
            page.wait_for_timeout(50)
        target.evaluate("it => it.scrollIntoView({ block: 'center' })")

    line = opened(page, "a/long").locator("[data-line='1700']")
    read_on_to(line)
    expect(file_named(page, "a/long").locator("summary")).to_be_in_viewport()
    for name in ("Accept", "Return"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    top = line.bounding_box()["y"]
    team.swarm.call("handoff comment", id=task, text="Meanwhile")
    expect(page.locator("#history")).to_contain_text("Meanwhile")
    assert line.bounding_box()["y"] == top
    page.reload()
    expect(line).to_be_in_viewport()
    assert line.bounding_box()["y"] == pytest.approx(top, abs=2)
    read_on_to(file_named(page, "a/z/399"))
    expect(page.locator(".file")).to_have_count(310)
    expect(opened(page, "a/z/399").locator(".row code")).to_have_text("399")
    if not AXE.exists():
        pytest.skip(f"{MISSING} axe-core; install it with: .ci/install axe")


def test_remarks_and_a_second_version_by_keyboard(make_swarm, board, page):
    team = Team(make_swarm, {"a/values.py": HUNDRED}, reviewer="operator")
    task = team.do("sed -i 's/= 50 /= 51 /' a/values.py; echo same > a/one")
    board(team.swarm)
    main, values = visit(page, f"handoffs/{task}"), file_named(page, "a/values.py")
    tab_to(values.get_by_role("button", name="Remark on line 47"))
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("This was right")
    for key in ("Escape", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("These two")
    for key in ("Escape", "ArrowDown", "Shift+Enter", "Escape"):
        page.keyboard.press(key)
    press(values, "Remark on the file")
    page.keyboard.type("12: is too many")
    page.reload()
    expect(values.get_by_label("Your remark on removed line 50")).to_have_value("This was right")
    expect(values.get_by_label("Your remark on lines 50–51")).to_have_value("These two")
    press(file_named(page, "a/one"), "Read, next file")
    expect(values.locator("summary")).to_be_focused()
    expect(do(main, "Return")).to_contain_text("is queued")
    for words in ("50, before the change\n> This was right", "50-51\n> These two"):
        assert f"operator wrote, on a/values.py:{words}" in team.why(task)
    assert "on a/values.py\n> 12: is too many" in team.why(task)

    commit_all(team.root, {"a/values.py": HUNDRED.replace("= 99 ", "= 0 "), "a/two": "base\n"})
    team.run("sed -i 's/_50 = 51 /_50 = 52 /' a/values.py")
    expect(main.locator("#verdict")).to_contain_text("A newer version has come")
    expect(main.get_by_role("button", name="Accept")).to_be_hidden()
    press(main, "Read it")
    expect(main.locator("#verdict").get_by_role("button")).to_have_text(["Accept", "Return"])
    expect(values.locator("summary")).to_contain_text("changed since you read it")
    expect(file_named(page, "a/one").get_by_text("read", exact=True)).to_be_visible()
    press(main, "Since you last read it", "link")
    expect(main.locator(".file")).to_have_count(1)
    changed = main.locator(".row:is(.in, .out) code")
    expect(changed).to_have_text(["value_50 = 51  # a note", "value_50 = 52  # a note"])
    do(main, "Accept")
    assert team.settled(task) == "done"


def test_a_version_that_was_only_read_counts_and_its_remarks_are_kept(make_swarm, board, page):
    team = Team(make_swarm, others={"r": {}}, reviewer="r")
    task = team.do("echo first >a/one")
    board(team.swarm)
    visit(page, f"handoffs/{task}").get_by_role("button", name="Remark on added line 1").click()
    page.keyboard.type("Too short")
    visit(page, "keys")
    for word in ("second", "third"):
        team.swarm.call("handoff return", "r", id=task, text="Again")
        team.run(f"echo {word} >a/one")
    main = visit(page, f"handoffs/{task}")
    expect(main.locator("#versions")).to_contain_text("You last read version 1.")
    expect(main.locator(".row.in")).to_contain_text("third")
    expect(main.locator(".remark")).to_have_count(0)
    do(main, "Return")
    assert "On a/one, line 1 of version 1: Too short" in team.why(task)


def test_a_finger_remarks_on_a_range_and_on_what_only_an_earlier_version_had(
    make_swarm, board, page
):
    team = Team(make_swarm, {"a/values.py": HUNDRED}, reviewer="operator")
    task = team.do("sed -i 's/= 50 /= 51 /' a/values.py; echo slip > a/one")
    page.set_viewport_size(PHONE)
    board(team.swarm)
    main, values = visit(page, f"handoffs/{task}"), file_named(page, "a/values.py")
    values.get_by_role("button", name="Remark on line 49").click()
    for line in (52, 48):
        values.get_by_role("button", name="More lines").click()
        values.locator(f"[data-line='{line}'] button").click()
    values.get_by_label("Your remark on lines 48–52").fill("All of these")
    do(main, "Return")
    assert "on a/values.py:48-52\n> All of these" in team.why(task)

    team.run("sed -i 's/_50 = 51 /_50 = 52 /' a/values.py; echo 1 > a/one")
    press(main, "Read it")
    values.get_by_role("button", name="Remark on removed line 50").click()
    page.keyboard.type("Of the base")
    press(main, "Since you last read it", "link")
    expect(values.locator(".row.out")).to_contain_text("value_50 = 51")
    expect(main.locator(".remark")).to_have_count(0)  # that line 50 is another
    values.get_by_role("button", name="Remark on removed line 50").click()
    page.keyboard.type("That was right")
    # It is as the base has it again, so the whole change does not have this file.
    file_named(page, "a/one").get_by_role("button", name="Remark on added line 1").click()
    page.keyboard.type("Why undo it?")
    page.reload()
    expect(main.locator(".remark")).to_have_count(2)
    do(main, "Return")
    for words in (
        "on a/values.py:50, before the change\n> Of the base",
        "On a/values.py, line 50 (removed since version 1): That was right\n| value_50 = 51  #",
        "On a/one, line 1: Why undo it?\n| 1",
    ):
        assert words in team.why(task)


def test_remarks_stay_with_their_swarm_and_go_on_signing_out(make_swarm, board, page):
    team = Team(make_swarm, reviewer="operator")
    task = team.do("echo uno > a/one")
    board(team.swarm)
    main = visit(page, f"handoffs/{task}")
    main.get_by_role("button", name="Remark on added line 1").click()
    page.keyboard.type("Private")
    team.swarm.configure({"a": team.node}, name="another")
    page.reload()
    expect(main.locator(".row.in")).to_be_visible()
    expect(main.locator(".remark")).to_have_count(0)
    assert "Private" in page.evaluate("JSON.stringify(localStorage)")
    do(page.locator("#app"), "Sign out")
    expect(page.locator("#door")).to_be_visible()
    assert "Private" not in page.evaluate("JSON.stringify(localStorage)")


def test_colours_follow_the_whole_file_and_alter_nothing():
    texts = ['s = """\n', "if <i> & 1\n", '"""\n', "if\tx:\u00a0\n"]
    lines = [Line("+", None, number, text) for number, text in enumerate(texts, 1)]
    assert as_html("a/x.py", lines, [1, 3]) == {
        1: '<span class="string">if &lt;i&gt; &amp; 1</span>',
        3: '<span class="keyword">if</span>\tx:<b class="odd">\\xa0</b>',
    }
