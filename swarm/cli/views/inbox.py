from swarm.base.text import plain_text
from swarm.board.inbox import InboxItem
from swarm.cli.screen import Screen, local_time

_TO_READ = {"approval": "approval", "deploy": "deploy"}


def inbox(screen: Screen, items: list[InboxItem]) -> None:
    rows = (
        (i.get("trouble", i["kind"]), i["id"], i["from"], local_time(i["since"]), _text(i))
        for i in items
    )
    screen.table(("kind", "id", "from", "since", "text"), rows, "Nothing waits for you.")
    for item in items:
        if findings := item.get("findings"):
            lines = "\n".join(findings).splitlines()
            screen.note("\n  ".join([f"\nWhat cron-swarm found of task {item['id']}:", *lines]))
    first_of_kind = {item["kind"]: item for item in reversed(items)}
    for kind, item in reversed(first_of_kind.items()):
        to_read = _TO_READ.get(kind, "handoff")
        commands = [f"cron-swarm {to_read} show {item['id']}", *item["commands"]]
        screen.note("\n  ".join([f"\nTo read and answer {kind} {item['id']}:", *commands]))


def _text(item: InboxItem) -> str:
    text = plain_text(item["text"]) if "trouble" in item else item["text"]
    if not item.get("outcome"):
        return text
    title = f" ({item['title']})" if "title" in item else ""
    return f"task {item['reply_to']}{title} {item['outcome']}: {text}"
