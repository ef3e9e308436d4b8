"""A slip of the hand, or a write meanwhile, never makes an act do more than was meant."""

from playwright.sync_api import expect

from tests.repo.team import Team
from tests.support.waiting import wait_for
from tests.web.browsing import PHONE, confirm, press, submit, tab_to, visit, written


def test_a_double_tap_or_a_held_key_confirms_nothing(page, board, swarm):
    page.set_viewport_size(PHONE)
    board(swarm)
    dialog, button = page.locator("#dialog"), page.get_by_role("button", name="Pause lead")
    # Wherever the second tap lands, the dialog is deaf to it.
    lands = """(button) => {
        button.click();
        return [...document.querySelectorAll("#dialog :is(button, input)")].filter((it) => {
            const { x, y, width, height } = it.getBoundingClientRect();
            return it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }).length;
    }"""
    assert button.evaluate(lands) == 0
    page.keyboard.press("Escape")
    tab_to(button)
    page.keyboard.down("Enter")
    dialog.get_by_label("Reason").focus()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(dialog.locator("[type=submit]")).to_be_enabled()
    expect(dialog).to_be_visible()
    assert swarm.call("status")["holds"] == []
    dialog.locator("[type=submit]").click()
    expect(page.locator("#toast")).to_contain_text("Paused lead")


def test_typed_text_outlasts_escape_back_and_a_reload(page, board, swarm):
    board(swarm)
    dialog, typed = page.locator("#dialog"), "  Mend the login\n\n    and say how"
    main = visit(page, "handoffs")
    press(main, "Send task")
    page.keyboard.type(typed)
    dialog.locator("[name=to]").select_option("editor")
    dialog.get_by_label("Attachments").set_input_files(written(swarm, "log.txt", "x"))
    for leave in (lambda: page.keyboard.press("Escape"), page.go_back):
        leave()
        expect(dialog).to_be_hidden()
        press(visit(page, "handoffs"), "Send task")
        expect(dialog.locator("textarea")).to_have_value(typed)
        assert dialog.get_by_label("Attachments").input_value().endswith("log.txt")
    page.reload()
    press(main, "Send task")
    expect(dialog).to_contain_text("Choose its attachments again")
    submit(page)
    expect(dialog).to_be_hidden()
    assert [(each["to"], each["text"]) for each in swarm.call("handoff list")] == [
        ("editor", typed)
    ]
    press(main, "Send task")
    expect(dialog.locator("textarea")).to_have_value("")
    page.keyboard.type("No")
    page.keyboard.press("Escape")
    press(main, "Send task")
    press(dialog, "Discard")
    expect(dialog.locator("textarea")).to_have_value("")


def test_a_key_that_was_written_meanwhile_is_asked_about(page, board, swarm):
    key, dialog = {"node": "lead", "key": "theme"}, page.locator("#dialog")
    swarm.call("ctx set", **key, value="first")
    board(swarm)
    main = visit(page, "keys?node=lead&key=theme")
    press(main, "Edit")
    dialog.locator("textarea").fill("mine")
    page.keyboard.press("Escape")
    swarm.call("ctx set", "lead", key="theme", value="second")
    expect(main).to_contain_text("second")
    confirm_later = dialog.locator("[type=submit]").click
    press(main, "Edit")
    submit(page)
    expect(dialog.locator(".command")).to_have_text("second")
    expect(dialog.locator("[type=submit]")).to_have_text("Overwrite it")
    confirm_later()
    expect(main.locator("li").first).to_contain_text("mine")
    press(main, "Delete")
    swarm.call("ctx set", "lead", key="theme", value="third")
    submit(page)
    expect(dialog.get_by_role("alert")).to_contain_text("written meanwhile")
    assert (
        swarm.call("ctx get", **key)["value"] == dialog.locator(".command").inner_text() == "third"
    )
    confirm_later()
    expect(page.locator("#toast")).to_contain_text("Deleted theme")


def test_resume_asks_again_about_a_hold_that_came_meanwhile(page, board, swarm):
    swarm.call("throttle", node="editor", every="6h")
    board(swarm)
    press(page, "Resume editor")
    swarm.call("pause", node="editor", reason="It leaks")
    submit(page)
    expect(page.locator("#dialog .command")).to_contain_text("It leaks")
    assert len(swarm.call("status")["holds"]) == 2
    page.keyboard.press("Escape")
    confirm(page, "Resume editor")
    assert swarm.call("status")["holds"] == []


def test_try_now_does_not_reopen_a_task_that_has_landed_meanwhile(page, board, make_swarm):
    team = Team(make_swarm, reviewer="operator")
    swarm = team.swarm
    swarm.configure({"a": team.node | {"command": ["cp", "notes", "a/one"], "wake": False}})
    task = swarm.send("a")
    swarm.run("a")
    (team.root / "a/one").write_text("mine\n")
    swarm.cli("handoff", "accept", task)
    board(swarm)
    main = visit(page, f"handoffs/{task}")
    page.route("**/pages/**", lambda route: route.abort())  # as a phone that has lost its network
    team.git("checkout", "a/one")
    swarm.cli("handoff", "retry", task)
    wait_for(lambda: swarm.handoff(task)["status"] == "done")
    press(main, "Try now")
    expect(page.locator("#toast")).to_contain_text(f"#{task} is done")
