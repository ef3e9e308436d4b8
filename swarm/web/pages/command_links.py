"""cron-swarm's own sentences name commands. On the board, each becomes a link to its page."""

import re

from markupsafe import Markup, escape

from swarm.base.text import plain_text

_NAME, _ID = r"(\w(?:[\w.-]*\w)?)", r"(\d+)"
_PLACES = {
    rf"(?:logs|runs --node) {_NAME}": ("the runs of {}", "/board/runs?hours=0&node={}"),
    rf"handoff list --node {_NAME}": ("the tasks of {}", "/board/handoffs?node={}"),
    rf"handoff revert {_ID}": ("Revert, on task #{}", "/board/handoffs/{}"),
    rf"handoff retry {_ID}": ("Retry, on #{}", "/board/handoffs/{}"),
    rf'handoff unblock {_ID} --text "[^"\n]*"': ("Unblock, on task #{}", "/board/handoffs/{}"),
    rf"handoff \w+ {_ID}(?: --text T)?": ("handoff #{}", "/board/handoffs/{}"),
    rf"deploy resolve {_ID}(?: --outcome [\w|]+)?": ("Resolve deploy #{}", "/board/approvals/{}"),
    rf"(?:deploy|approval) show {_ID}": ("request #{}", "/board/approvals/{}"),
    rf"ctx list --node {_NAME}": ("the keys of {}", "/board/keys?node={}"),
    r"resume --backend \S*\w": ("Lift, on the Overview", "/#notices"),
    r"resume --swarm": ("Resume, on the Overview", "/"),
    rf"resume {_NAME}": ("Resume {}", "/board/nodes/{}"),
    r"handoff list": ("Handoffs", "/board/handoffs?kind=all"),
    r"(?:approval|deploy) list(?: --\w+ \S*\w)*": ("Deploys", "/board/deploys"),
    r"inbox": ("the Inbox", "/board/inbox"),
    r"status": ("the Overview", "/"),
}
_ONLY_IN_A_TERMINAL = r"doctor|install|validate|daemon --once"
_COMMAND = re.compile(
    "|".join(
        [r"`[^`\n]+`", *(rf"cron-swarm (?:{each})" for each in (*_PLACES, _ONLY_IN_A_TERMINAL))]
    )
)


def with_links(text: str | None, *, as_written: bool = False) -> Markup:
    """Where a text may quote others, a link keeps the command's words.

    That is so with `as_written`, and below the first line.
    """
    text, html, at = plain_text(text or ""), Markup(), 0
    for found in _COMMAND.finditer(text):
        html += escape(text[at : found.start()]) + _shown(
            found[0], as_written or "\n" in text[: found.start()]
        )
        at = found.end()
    html += text[at:]
    has_lines = "\n" in text and not as_written
    return Markup('<span class="text">{}</span>').format(html) if has_lines else html


def _shown(written: str, as_written: bool) -> Markup:
    command = written.strip("`")
    for pattern, (label, address) in _PLACES.items():
        if found := re.fullmatch(f"cron-swarm {pattern}", command):
            link = Markup('<a class="link" href="{}">{}</a>')
            words = written if as_written else label.format(*found.groups())
            return link.format(address.format(*found.groups()), words)
    if as_written or not command.startswith("cron-swarm "):
        return escape(written)
    return Markup("<code>{}</code> (in a terminal)").format(command)
