// What really happened, in words, from an operation's answer.

const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const WAITS = {
  capacity: "waits for a place: the queue is full",
  merge: "waits to land",
  pull_request: "waits for its pull request",
  parts: "waits for its parts",
  base: "waits for its base to pass its checks",
};
const REACHES = {
  live: "its agent reads it after the tool call that is under way",
  "after-run": "a further run reads it before the result counts",
  "next-run": "its next run reads it",
  history: "no model works on it, so it is only in the task's history",
  "no-run": "its work is handed in, so no agent reads it unless it is sent back",
};

function task(it) {
  const held = JSON.parse(document.getElementById("app").dataset.held)[it.to];
  if (it.waiting_on) return WAITS[it.waiting_on] ?? `waits on ${it.waiting_on}`;
  if (it.status === "open" && held) return `is queued, but ${it.to} is ${held.replace("-", " ")}`;
  const states = { open: "is queued", backlog: "is in the backlog", review: "is in review" };
  return states[it.status] ?? `is ${it.status.replace("-", " ")}`;
}

function deploy(it) {
  // A command in the reason is a link on the request's page.
  const waits = it.waiting_on?.replace(/, until `.*/, "");
  return `deploy #${it.id} ${waits ? `waits, because ${waits}` : `is ${it.status}`}`;
}

const OUTCOMES = {
  "handoff/send": (it) =>
    it.repeated ? `Not sent again: the same task, #${it.id}, ${task(it)}` : `Task #${it.id} ${task(it)}`,
  "handoff/accept": (it) => `Accepted; task #${it.id} ${task(it)}`,
  "handoff/return": (it) => `Returned; task #${it.id} ${task(it)}`,
  "handoff/revert": (it) =>
    it.status === "done" ? `Reverted, by task #${it.id}` : `Not reverted yet: task #${it.id} ${task(it)}`,
  "handoff/comment": ({ reaches }) => `Comment added${reaches ? `; ${REACHES[reaches[0].how]}` : ""}`,
  "handoff/retry": (it) =>
    ["merge", "base"].includes(it.waiting_on) ? `Trying task #${it.id} again now` : `#${it.id} ${task(it)}`,
  "handoff/reply": (it) => `Your reply will be sent to ${it.to}`,
  "handoff/done": () => "Marked as read",
  "handoff/read": (all) => `Marked ${all.length} as read`,
  "handoff/unread": (all) => `${count(all.length, "item")} back in the inbox`,
  "approval/approve": (it) =>
    it.kind === "network" ? `Allowed, from the next run of ${it.node}`
    : it.kind === "lesson" ? "Approved; the lesson is in force"
    : it.kind === "reply" ? `The reply will be sent ${it.title}`
    : it.kind === "order" ? `Started, as a task of ${it.node}`
    : it.deploy ? `Approved; ${deploy(it.deploy)}` : `Approved; it goes back to ${it.node} as a task`,
  "approval/reject": (it) => ({ proposal: "Shelved", order: "Dropped" })[it.kind] ?? "Rejected",
  "approval/tweak": (it) => `Sent back to ${it.node} for a change`,
  "approval/reopen": (it) => `Reopened as request #${it.id}`,
  "deploy/cancel": (it) => `Deploy #${it.id} is withdrawn`,
  "deploy/resolve": (it) => `Deploy #${it.id} is recorded as ${it.status}`,
  "deploy/rollback": (it) =>
    `Rollback: ${deploy(it)}${it.auto_suspended_on ? `. AUTO is suspended on ${it.auto_suspended_on}` : ""}`,
  "network/allow": (it) => `Allowed, from the next run of ${it.node}`,
  "network/revoke": (it) => `Revoked, from the next run of ${it.node}`,
  "lesson/add": (it) => `The lesson is in force for ${it.node} and those below it`,
  "lesson/remove": () => "The lesson is removed",
  stop: (it) => `Stopping run #${it.id}${it.blocks ? `; task #${it.blocks} will wait for you` : ""}`,
  "ctx/set": (it) => `Saved ${it.key}${it.expires_at ? "" : ", with no expiry"}`,
  "ctx/delete": (it) => `Deleted ${it.key}`,
  pause: (it) =>
    `Paused ${it.node ?? "the whole swarm"}; ` +
    (it.stopped_runs.length ? `stopping ${count(it.stopped_runs.length, "run")}` : "no run is stopped"),
  resume: (it) =>
    `Lifted ${count(it.lifted.length, "hold")}${it.holds.length ? `; ${it.holds.length} still in force` : ""}`,
};

export const outcome = (op, it) => OUTCOMES[op]?.(it) ?? `#${it.id} ${task(it)}`;

// The handoffs that an undo would put back in the inbox.
export const closedBy = (op, it) =>
  ["handoff/done", "handoff/read"].includes(op) ? [it].flat().map((each) => each.id) : [];
