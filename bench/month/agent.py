"""A light stand-in for Claude Code: asks the model, runs its commands, and prints as that does.

It knows no limit of its own, so only cron-swarm can end a loop or an overspend. It has no hook at
the end of an answer, so a late note needs a further run.
"""

import http.client
import json
import os
import shutil
import subprocess
import sys

PRICES = {"input_tokens": 3e-6, "output_tokens": 15e-6}


def say(kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields}), flush=True)


def ask(messages: list[dict]) -> dict:
    host, _, path = os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://").partition("/")
    connection = http.client.HTTPConnection(host)
    body = json.dumps({"model": "claude-sonnet-4-5", "stream": True, "messages": messages})
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "content-type": "application/json"}
    connection.request("POST", f"/{path}".rstrip("/") + "/v1/messages", body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    if response.status != 200:
        return {"api_error_status": response.status, "result": f"API Error: {text}"}
    events = [json.loads(line[6:]) for line in text.splitlines() if line.startswith("data: ")]
    start, block, delta, _, end, _ = events
    block, delta, message = block["content_block"], delta["delta"], start["message"]
    is_text = "text" in delta
    block |= {"text": delta["text"]} if is_text else {"input": json.loads(delta["partial_json"])}
    return message | {"content": [block], "usage": message["usage"] | end["usage"]}


def after_a_tool() -> list[dict]:
    """What the hooks in its settings add to the conversation."""
    settings = json.loads(sys.argv[sys.argv.index("--settings") + 1])
    added = []
    for entry in settings.get("hooks", {}).get("PostToolUse", ()):
        call = json.dumps({"hook_event_name": "PostToolUse"})
        command = entry["hooks"][0]["command"]
        if said := subprocess.check_output(command, shell=True, input=call, text=True):
            text = json.loads(said)["hookSpecificOutput"]["additionalContext"]
            added.append({"type": "text", "text": text})
    return added


def converse(prompt: str) -> int:
    messages, used = [{"role": "user", "content": prompt}], dict.fromkeys(PRICES, 0)

    def end(**fields: object) -> None:
        cost = sum(used[name] * price for name, price in PRICES.items())
        say("result", subtype="success", usage=used, total_cost_usd=cost, **fields)

    say("system", subtype="init")
    while "content" in (reply := ask(messages)):
        say("assistant", message=reply)
        used.update({name: count + reply["usage"][name] for name, count in used.items()})
        [block] = reply["content"]
        if block["type"] == "text":
            end(is_error=False, result=block["text"])
            return 0
        output = subprocess.getoutput(block["input"]["command"])
        result = {"type": "tool_result", "tool_use_id": block["id"], "content": output}
        messages += [reply, {"role": "user", "content": [result]}]
        say("user", message=messages[-1])
        messages[-1]["content"] += after_a_tool()
    end(is_error=True, **reply)
    return 1


if __name__ == "__main__":
    prompt = sys.stdin.read()
    is_a_workers = "## Your children" not in prompt and "You are reviewer" not in prompt
    is_asked_for = is_a_workers and "Use the real CLI" in prompt.partition("## Your task")[2]
    if is_asked_for or "--resume" in sys.argv:  # only the real one has conversations to resume
        others = [each for each in os.get_exec_path() if each != sys.argv[0].rpartition("/")[0]]
        real = shutil.which("claude", path=os.pathsep.join(others))
        sys.exit(subprocess.run([real, *sys.argv[1:]], input=prompt, text=True).returncode)
    sys.exit(converse(prompt))
